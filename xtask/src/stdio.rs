//! A client of `serve` over stdio, which does no more than write and read lines.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result};

use crate::handshake::{INITIALIZED, initialize};
use crate::user::User;

pub struct Client {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
    last_id: usize,
}

impl Client {
    /// Starts `serve` with these further arguments, and shakes hands.
    pub fn start(user: &User, arguments: &[&str]) -> Result<Self> {
        let mut serve = user.flowmcp(&["serve"]);
        serve.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = serve.spawn()?;
        let answers = BufReader::with_capacity(1 << 20, server.stdout.take().context("no pipe")?);
        let mut client = Self { server, answers: answers.lines(), last_id: 0 };
        client.write(initialize())?;
        client.receive()?;
        client.write(INITIALIZED.to_owned())?;
        Ok(client)
    }

    fn write(&mut self, message: String) -> Result<()> {
        let input = self.server.stdin.as_mut().context("no pipe")?;
        Ok(input.write_all((message + "\n").as_bytes())?)
    }

    /// `params` is a JSON object.
    pub fn send(&mut self, method: &str, params: impl Display) -> Result<()> {
        self.last_id += 1;
        let id = self.last_id;
        self.write(format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#
        ))
    }

    pub fn send_call(&mut self, tool: &str, arguments: impl Display) -> Result<()> {
        self.send("tools/call", format_args!(r#"{{"name":"{tool}","arguments":{arguments}}}"#))
    }

    pub fn receive(&mut self) -> Result<String> {
        Ok(self.answers.next().context("the server hung up")??)
    }

    pub fn call(&mut self, tool: &str, arguments: impl Display) -> Result<String> {
        self.send_call(tool, arguments)?;
        self.receive()
    }
}

impl Drop for Client {
    /// Waiting closes the server's input, which ends it.
    fn drop(&mut self) {
        self.server.wait().ok();
    }
}
