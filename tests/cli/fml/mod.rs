//! FML scripts against servers.

mod actions;
mod faults;
mod resuming;
mod secrets;
mod tools;

use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Ran, User, fixture};

/// The shell server of the server tests, which notes its starts and all that it receives.
const SHELL: &str =
    r#"MCPServer s = MCP::ConnectMCPServer(command = "/bin/sh", args = "../server.sh");"#;

fn user() -> User {
    let user = User::new();
    user.write("server.sh", include_str!("../servers/server.sh"));
    user
}

/// A line that connects `s` to the fixture. `more` follows the command.
fn connect(more: &str) -> String {
    format!(r#"MCPServer s = MCP::ConnectMCPServer(command = "{}"{more});"#, fixture().display())
}

fn run(user: &User, script: &str) -> Ran {
    user.write("project/test.fml", script);
    user.run_or_kill(&["flow", "run", "test.fml"])
}

#[track_caller]
fn content(user: &User, script: &str) -> Value {
    run(user, script).ok()["content"].take()
}

fn start(user: &User, script: &str, input: &[&str]) -> Child {
    user.write("project/test.fml", script);
    let mut command = user.command(&[&["flow", "run", "test.fml"], input].concat());
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Kills the run once its record holds `part`, and gives its id.
fn kill_at(user: &User, mut run: Child, part: &str) -> String {
    let deadline = Instant::now() + Duration::from_secs(20);
    loop {
        let id = user.run(&["runs", "list"]).json()["runs"][0]["runId"].as_str().map(str::to_owned);
        if let Some(id) = id.filter(|id| user.run(&["runs", "export", id]).stdout.contains(part)) {
            run.kill().and_then(|()| run.wait()).unwrap();
            return id;
        }
        assert!(Instant::now() < deadline, "the run never came to {part}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn lines(user: &User, in_home: &str) -> Vec<String> {
    fs::read_to_string(user.path(in_home)).unwrap_or_default().lines().map(Into::into).collect()
}

/// How many calls of the tool the shell server has had.
fn calls(user: &User, tool: &str) -> usize {
    let name = format!(r#""name":"{tool}""#);
    lines(user, "received").iter().filter(|line| line.contains(&name)).count()
}
