//! Temporal's development server, and workers that poll it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::peers::Peers;
use crate::process::{Listening, eventually, output};

/// A server on loopback, with a database file.
pub struct Server<'a> {
    process: Listening,
    launch: Launch<'a>,
}

struct Launch<'a> {
    peers: &'a Peers,
    folder: TempDir,
}

impl Launch<'_> {
    /// Without the machine's environment, which may name another server.
    fn temporal(&self) -> Command {
        let mut command = Command::new("temporal");
        command.env_clear().env("PATH", &self.peers.path).env("HOME", self.folder.path());
        command
    }

    fn server(&self, port: u16) -> Command {
        let mut command = self.temporal();
        command.args(["server", "start-dev", "--headless", "--log-level", "never"]);
        command.args(["--ip", "127.0.0.1", "--port", &port.to_string(), "--db-filename"]);
        command.arg(self.folder.path().join("temporal.db"));
        command.args(["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]);
        command
    }
}

impl<'a> Server<'a> {
    pub fn start(peers: &'a Peers) -> Result<Self> {
        peers.install_temporal()?;
        let launch = Launch { peers, folder: TempDir::with_prefix("flowmcp-temporal-")? };
        let server = Self { process: Listening::start(|port| launch.server(port))?, launch };
        eventually("Temporal answers", || Ok(server.ask(&["workflow", "count"]).ok()))?;
        Ok(server)
    }

    /// Kills it, and starts another on the same port and database.
    pub fn crash_and_restart(&mut self) -> Result<()> {
        let Listening { child, port } = &mut self.process;
        child.kill().and_then(|()| child.wait())?;
        self.process = Listening::start_on(*port, self.launch.server(*port))?;
        Ok(())
    }

    pub fn address(&self) -> String {
        self.process.address()
    }

    pub fn process_id(&self) -> u32 {
        self.process.child.id()
    }

    /// Runs a `temporal` command. Payloads stay as they are stored, in Base64.
    pub fn ask(&self, arguments: &[&str]) -> Result<Value> {
        let mut command = self.launch.temporal();
        command.args(arguments).args(["--address", &self.address()]);
        let printed = output(command.args(["--output", "json", "--no-json-shorthand-payloads"]))?;
        Ok(if printed.trim().is_empty() { Value::Null } else { serde_json::from_str(&printed)? })
    }
}

/// It is killed when this is dropped.
pub struct Worker {
    pub child: Child,
    log: PathBuf,
}

impl Worker {
    /// Waits until the command has written "polling" to stderr, which goes to `log`.
    pub fn start(command: &mut Command, log: &Path) -> Result<Self> {
        let child = command.stdout(Stdio::null()).stderr(File::create(log)?).spawn()?;
        let mut worker = Self { child, log: log.to_owned() };
        eventually("the worker polls", || match worker.child.try_wait()? {
            Some(status) => bail!("the worker ended with {status}:\n{}", worker.log()?),
            None => Ok(worker.log()?.contains("polling").then_some(())),
        })?;
        Ok(worker)
    }

    pub fn log(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.log)?)
    }

    /// Sends SIGTERM, and waits for a clean exit.
    pub fn stop(mut self) -> Result<()> {
        output(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]))?;
        let status = eventually("the worker exits", || Ok(self.child.try_wait()?))?;
        ensure!(status.success(), "the worker ended with {status}:\n{}", self.log()?);
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
