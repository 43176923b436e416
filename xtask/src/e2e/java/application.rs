//! Building, starting and calling a generated project.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::{Listening, output};
use crate::user::User;

/// A flow's content, or the code of its error.
pub type Outcome = Result<Value, String>;

/// javac runs with `-Xlint:all`, and this makes it the linter of the template and of all generated code.
const MAVEN_OPTIONS: &str = "-Dmaven.compiler.failOnWarning=true -XX:TieredStopAtLevel=1";

/// A user with flows in the home folder, and one project in `project`.
pub struct Workplace<'a> {
    pub user: User<'a>,
}

impl<'a> Workplace<'a> {
    pub fn new(user: User<'a>) -> Self {
        Self { user }
    }

    pub fn save(&self, path: &str, text: impl std::fmt::Display) -> Result<PathBuf> {
        self.user.save(path, text)
    }

    pub fn sources(&self) -> PathBuf {
        self.user.home().join("project/src/main/java/com/example")
    }

    /// The JSON of `flow COMMAND`, whether it succeeds or not.
    pub fn flow(&self, command: &str, file: &Path, arguments: &[&str]) -> Result<Value> {
        report(self.user.flowmcp(&["flow", command]).arg(file).args(arguments))
    }

    /// Adds a flow to the project. Gives its method and route, if it has a controller.
    pub fn build(&self, file: &Path) -> Result<Option<String>> {
        let report = self.flow("build", file, &["--out", "project"])?;
        ensure!(report["status"] == true, "{}: {report:#}", file.display());
        let mut files = report["files"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let Some(controller) = files.find(|path| path.ends_with("Controller.java")) else {
            return Ok(None);
        };
        let text = fs::read_to_string(self.user.home().join("project").join(controller))?;
        let mapping =
            text.lines().find_map(|line| line.trim().strip_prefix('@')?.split_once("Mapping(\""));
        Ok(mapping.map(|(method, rest)| {
            format!("{} {}", method.to_uppercase(), rest.trim_end_matches("\")"))
        }))
    }

    pub fn run(&self, file: &Path, input: &Value) -> Result<Outcome> {
        let mut report = self.flow("run", file, &[&input.to_string()])?;
        Ok(report["code"]
            .as_str()
            .map(str::to_owned)
            .map_or_else(|| Ok(report["content"].take()), Err))
    }

    pub fn smoke(&self, file: &Path) -> Result<Value> {
        report(self.with_maven(self.user.flowmcp(&["flow", "smoke", "--out", "project"]).arg(file)))
    }

    pub fn package(&self) -> Result<PathBuf> {
        let (mut maven, project) = (self.user.command("mvn"), self.user.home().join("project"));
        output(
            self.with_maven(
                maven.args(["--batch-mode", "--quiet", "package"]).current_dir(&project),
            ),
        )?;
        Ok(project.join("target/flows.jar"))
    }

    /// Maven finds its JDK and its repositories through the machine's environment.
    fn with_maven<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let options = format!("{} {MAVEN_OPTIONS}", env::var("MAVEN_OPTS").unwrap_or_default());
        command.envs(env::vars_os().filter(|(name, _)| name != "HOME")).env("MAVEN_OPTS", options)
    }
}

fn report(command: &mut Command) -> Result<Value> {
    let output = command.output()?;
    serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

pub struct Application(Listening);

impl Application {
    pub fn start(
        place: &Workplace<'_>,
        jar: &Path,
        tools: &Listening,
        instances: &Value,
    ) -> Result<Self> {
        let token = fs::read_to_string(place.user.home().join(".flowmcp/token"))?;
        let started = Listening::start(|port| {
            let mut java = place.user.command("java");
            java.args(["-XX:TieredStopAtLevel=1", "-jar"])
                .arg(jar)
                .env("SERVER_PORT", port.to_string());
            java.env("FLOWMCP_URL", tools.url()).env("FLOWMCP_TOKEN", token);
            java.env("LLM_INSTANCES", instances.to_string());
            java
        });
        started.map(Self)
    }

    /// `route` is a method and a path.
    pub fn send(&self, route: &str, body: &str) -> Result<Outcome> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.0.port))?;
        write!(stream, "{route} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
        let mut response = String::new();
        stream.read_to_string(&mut response)?;
        let (head, body) = response.split_once("\r\n\r\n").context("the response has no body")?;
        if head.contains("text/plain") {
            return Ok(Ok(body.into()));
        }
        let json: Value =
            serde_json::from_str(body).with_context(|| format!("{route}: {response}"))?;
        Ok(match head.starts_with("HTTP/1.1 200") {
            true => Ok(json),
            false => Err(json["code"].as_str().unwrap_or(body).to_owned()),
        })
    }
}
