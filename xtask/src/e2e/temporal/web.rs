//! `serve --http` and `ui`, as their clients see them.

use std::fs::File;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::member::Member;
use crate::http::{Connection, Message};
use crate::process::Listening;

const TOKEN: &str = "token-of-every-replica";
const REVISION: &str = "2026-07-28";

pub struct Web(Listening);

impl Web {
    pub fn serve(member: &Member) -> Result<Self> {
        Self::start(member, &["serve", "--tools", "all"])
    }

    pub fn editor(member: &Member) -> Result<Self> {
        member.user.save("app/index.html", "<title>editor</title>")?;
        Self::start(member, &["ui", "--no-open", "--assets", "app"])
    }

    fn start(member: &Member, arguments: &[&str]) -> Result<Self> {
        let log = File::create(member.user.home().join(format!("{}.log", arguments[0])))?;
        let started = Listening::start(|port| {
            let mut command = member.user.flowmcp(arguments);
            command.args(["--http", &port.to_string()]).env("FLOWMCP_TOKEN", TOKEN).stderr(log);
            command
        });
        started.map(Self)
    }

    /// `line` is a method and a path. The answer's JSON gets the field `http`, with its status.
    pub fn send(&self, line: &str, body: Value) -> Result<Value> {
        self.exchange(line, &[], &if body.is_null() { String::new() } else { body.to_string() })
    }

    /// One of the editor's requests.
    pub fn api(&self, request: &str, fields: Value) -> Result<Value> {
        self.send(&format!("POST /api/{request}"), fields)
    }

    /// The result of a request from a stateless client that knows tasks.
    pub fn mcp(&self, method: &str, mut params: Value) -> Result<Value> {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientCapabilities": {"extensions": {"io.modelcontextprotocol/tasks": {}}},
        });
        let headers = [
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", REVISION),
            ("mcp-method", method),
            ("mcp-name", params["name"].as_str().or(params["taskId"].as_str()).unwrap_or_default()),
        ];
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let answer = self.exchange("POST /mcp", &headers, &request.to_string())?;
        answer.get("result").cloned().with_context(|| format!("{method}: {answer}"))
    }

    fn exchange(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Result<Value> {
        let mut connection = Connection::open(self.0.port)?;
        connection.add_header("authorization", &format!("Bearer {TOKEN}"));
        headers.iter().for_each(|(name, value)| connection.add_header(name, value));
        let Message { first_line, body, .. } = connection.exchange(line, body)?;
        let event = body.lines().rev().find_map(|line| line.strip_prefix("data:"));
        let mut answer: Value = serde_json::from_str(event.unwrap_or(&body))
            .with_context(|| format!("{line} got {first_line} {body}"))?;
        answer["http"] = first_line.split(' ').nth(1).unwrap_or_default().parse::<u16>()?.into();
        Ok(answer)
    }
}
