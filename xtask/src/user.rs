//! Someone with an empty home folder, who runs the binary.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::http::Connection;
use crate::peers::Peers;
use crate::process::{Listening, output};

pub struct User<'a> {
    flowmcp: &'a Path,
    path: OsString,
    home: TempDir,
}

impl<'a> User<'a> {
    pub fn new(flowmcp: &'a Path, peers: &Peers) -> Result<Self> {
        Ok(Self { path: peers.path.clone(), ..Self::without_peers(flowmcp)? })
    }

    pub fn without_peers(flowmcp: &'a Path) -> Result<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        Ok(Self { flowmcp, path, home: TempDir::with_prefix("flowmcp-user-")? })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// `path` starts at the home folder.
    pub fn save(&self, path: &str, text: impl Display) -> Result<PathBuf> {
        let path = self.home().join(path);
        fs::create_dir_all(path.parent().context("it is in a folder")?)?;
        fs::write(&path, format!("{text:#}"))?;
        Ok(path)
    }

    /// Gives a command this user's folder, and an environment of nothing but `HOME` and `PATH`.
    pub fn enter<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .env_clear()
            .env("HOME", self.home())
            .env("PATH", &self.path)
            .current_dir(self.home())
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        self.enter(&mut command);
        command
    }

    pub fn flowmcp(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(self.flowmcp);
        command.args(arguments);
        command
    }

    /// Runs a command that must succeed, and returns its JSON.
    pub fn run(&self, arguments: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&output(&mut self.flowmcp(arguments))?)?)
    }

    /// Starts `ui` with these further arguments, and connects with its token.
    pub fn ui(&self, arguments: &[&str]) -> Result<(Listening, Connection)> {
        const TOKEN: &str = "a-token-for-one-run-of-xtask";
        let editor = Listening::start(|port| {
            let mut command = self.flowmcp(&["ui", "--no-open", "--http", &port.to_string()]);
            command.args(arguments).env("FLOWMCP_TOKEN", TOKEN);
            command
        })?;
        let mut connection = Connection::open(editor.port)?;
        connection.add_header("authorization", &format!("Bearer {TOKEN}"));
        Ok((editor, connection))
    }

    /// Starts `serve --http` with these further arguments. It logs to `serve.log` in the home folder.
    pub fn serve(&self, arguments: &[&str]) -> Result<Listening> {
        let log = File::create(self.home().join("serve.log"))?;
        Listening::start(|port| {
            let mut command = self.flowmcp(&["serve", "--http", &format!("127.0.0.1:{port}")]);
            command.args(arguments).stderr(log);
            command
        })
    }
}
