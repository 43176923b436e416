//! One server of a script.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use flowmcp_mcp::client::{Client, Endpoint, Failure, Options, Program, Remote, Upstream};
use flowmcp_mcp::source::{Definition, Server};
use flowmcp_runs::Terms;
use flowmcp_tool::{Code, Error, Result, Secrets};
use serde_json::Value as Json;

use super::input::{Input, SETTINGS};
use super::watch::Watch;
use super::{lock, within};
use crate::App;

pub struct Connection {
    upstream: Upstream,
    /// If it is one that the user added.
    added: Option<Server>,
    /// The client's own limit, which allows for a download, applies unless the user set one.
    start_limit: Duration,
    /// By name, of the tools that the script has selected or listed.
    hints: Mutex<HashMap<String, Hints>>,
    watches: Mutex<Vec<Weak<Watch>>>,
    has_ended: AtomicBool,
}

#[derive(Clone, Copy)]
pub struct Hints {
    pub read_only: bool,
    idempotent: bool,
}

impl Connection {
    /// Starts nothing.
    pub fn new(app: &App, terms: &Terms, input: Input) -> Result<Self> {
        let added = input.has("name").then(|| app.servers.find(input.text("name")?)).transpose()?;
        let upstream = match &added {
            Some(server) => server.upstream(&server.keys(&app.keys)?, Options::default()),
            None => own_upstream(terms, input)?,
        };
        let start_limit = terms.timeout.map_or(Duration::MAX, Duration::from_secs_f64);
        Ok(Self {
            upstream,
            added,
            start_limit,
            hints: Mutex::default(),
            watches: Mutex::default(),
            has_ended: AtomicBool::new(false),
        })
    }

    /// Gives the server's name.
    pub async fn start(&self) -> Result<String> {
        let client = self.client().await?;
        let own = || client.info().server_info.as_ref().map(|info| info.name.clone());
        Ok(self.added.as_ref().map(|server| server.name.clone()).or_else(own).unwrap_or_default())
    }

    /// A server that had to be started again gets its subscriptions back before any other request.
    pub async fn client(&self) -> Result<Client> {
        if self.has_ended.load(Ordering::Relaxed) {
            return Err(Error::new(Code::ServerEnded, "The server is used after its disconnect()")
                .fix("Disconnect later, or connect again with ConnectMCPServer."));
        }
        if let Some(client) = self.upstream.running() {
            return Ok(client);
        }
        let starting = async {
            let client = self.upstream.client().await.map_err(|failure| self.explain(failure))?;
            let watches: Vec<_> = lock(&self.watches).iter().filter_map(Weak::upgrade).collect();
            for watch in watches {
                // One that is refused now says so when it is awaited.
                watch.open(&client).await.ok();
            }
            Ok(client)
        };
        within(self.start_limit, "greeting from the server", Box::pin(starting)).await
    }

    pub async fn ask<T, F>(&self, limit: Duration, request: impl FnOnce(Client) -> F) -> Result<T>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let answer = request(self.client().await?);
        within(limit, "answer", async { answer.await.map_err(|it| self.explain(it)) }).await
    }

    fn explain(&self, failure: Failure) -> Error {
        match &self.added {
            Some(server) => server.explain(failure),
            None => failure.into(),
        }
    }

    pub fn keep(&self, watch: &Arc<Watch>) {
        lock(&self.watches).push(Arc::downgrade(watch));
    }

    /// From one tool or a list of them, as the script got it.
    pub fn learn(&self, tools: &Json) {
        for tool in tools.as_array().map_or(std::slice::from_ref(tools), Vec::as_slice) {
            let hint = |name: &str| tool["annotations"][name] == true;
            let hints =
                Hints { read_only: hint("readOnlyHint"), idempotent: hint("idempotentHint") };
            lock(&self.hints).extend(tool["name"].as_str().map(|name| (name.to_owned(), hints)));
        }
    }

    pub fn hints(&self, tool: &str) -> Option<Hints> {
        lock(&self.hints).get(tool).copied()
    }

    pub fn is_write(&self, tool: &str) -> bool {
        self.hints(tool).is_none_or(|hints| !hints.read_only && !hints.idempotent)
    }

    /// From now on it cannot be used.
    pub fn end(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
    }

    pub async fn close(&self) {
        self.end();
        self.upstream.close().await;
    }
}

/// Nothing in the script's text is expanded, so no input can name one of the user's keys.
fn own_upstream(terms: &Terms, input: Input) -> Result<Upstream> {
    SETTINGS.iter().try_for_each(|name| input.check_settings(name))?;
    let (args, env, headers) =
        (input.words("args"), input.settings("envVars"), input.settings("headers"));
    let url = input.has("url").then(|| input.text("url")).transpose()?.map(str::trim);
    let described = Definition {
        args: args.clone(),
        env: env.iter().cloned().collect(),
        url: url.map(str::to_owned),
        headers: headers.iter().cloned().collect(),
        ..Definition::default()
    };
    let endpoint = match url {
        Some(url) => Endpoint::Http(Remote { headers, ..Remote::new(url) }),
        None if terms.may_spawn && !terms.read_only => {
            let (command, cwd) =
                (input.text("command")?.trim().to_owned(), Some(terms.cwd.clone()));
            Endpoint::Stdio(Program { command, args, env, cwd })
        }
        None => {
            return Err(Error::new(Code::FlowUnsupported, "a script that is called as a tool cannot start a command")
                .fix("Add the server with `flowmcp server add` and connect to it by name, or use `flowmcp flow run`."));
        }
    };
    let secrets = described.secrets(&Secrets::default());
    Ok(Upstream::new(endpoint, Options { secrets, hides_env: true, ..Options::default() }))
}
