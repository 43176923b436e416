//! Performs a script's MCP actions, on connections that belong to its run.
//!
//! A handle's id is that of the effect which opened it. After a resume, each is rebuilt from that
//! effect's input, and reaches its server when it is next used.

mod call;
mod connection;
mod input;
mod listing;
mod stream;
mod watch;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use flowmcp_flow::Effect;
use flowmcp_flow::ir::{Action, Mcp};
use flowmcp_runs::{Performer, StepContext, Terms};
use flowmcp_tool::{Code, Error, Result};
use futures_util::future::join_all;
use serde_json::{Value as Json, json};

use self::call::ToolCall;
use self::connection::Connection;
use self::input::{Input, SETTINGS};
use self::stream::Stream;
use self::watch::Watch;
use crate::App;

const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

pub struct McpActions {
    app: Arc<App>,
    terms: Terms,
    servers: Handles<Connection>,
    streams: Handles<Stream>,
    watches: Handles<Watch>,
}

/// What cannot be rebuilt after a resume fails when it is used.
struct Handles<T>(Mutex<HashMap<String, Result<Arc<T>>>>);

impl McpActions {
    pub fn new(app: &Arc<App>, terms: &Terms) -> Self {
        let (servers, streams, watches) = (Handles::new(), Handles::new(), Handles::new());
        Self { app: app.clone(), terms: terms.clone(), servers, streams, watches }
    }

    fn timeout(&self, input: Input) -> Result<Duration> {
        let usual = self.terms.timeout.map_or(USUAL_TIMEOUT, Duration::from_secs_f64);
        Ok(input.seconds("timeout")?.unwrap_or(usual))
    }

    fn server(&self, input: Input) -> Result<Arc<Connection>> {
        self.servers.get(input, "server")
    }

    fn tool_call(&self, input: Input) -> Result<ToolCall> {
        ToolCall::new(self.server(input)?, input, self.timeout(input)?, self.terms.read_only)
    }

    fn open_server(&self, effect: &Effect) -> Result<Arc<Connection>> {
        self.servers.add(effect, Connection::new(&self.app, &self.terms, Input(&effect.input)))
    }

    fn open_stream(&self, effect: &Effect) -> Result<Arc<Stream>> {
        self.streams.add(effect, self.tool_call(Input(&effect.input)).map(Stream::new))
    }

    fn open_watch(&self, effect: &Effect) -> Result<Arc<Watch>> {
        let input = Input(&effect.input);
        let server = self.server(input)?;
        let watch = self.watches.add(effect, Watch::new(&server, input))?;
        server.keep(&watch);
        Ok(watch)
    }
}

#[async_trait]
impl Performer for McpActions {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Mcp(_))
    }

    fn is_write(&self, effect: &Effect<'_>) -> bool {
        let input = Input(&effect.input);
        let is_write = || Ok::<_, Error>(self.server(input)?.is_write(input.tool_name()?));
        matches!(kind(effect), Mcp::CallTool | Mcp::StreamTool) && is_write().unwrap_or(false)
    }

    async fn perform(&self, effect: &Effect<'_>, context: &StepContext) -> Result<Json> {
        let (input, id) = (Input(&effect.input), &effect.id);
        let limit = self.timeout(input)?;
        match kind(effect) {
            Mcp::Connect => {
                Ok(json!({ "id": id, "name": self.open_server(effect)?.start().await? }))
            }
            Mcp::Disconnect => {
                self.server(input)?.close().await;
                Ok(Json::Null)
            }
            Mcp::CallTool => {
                let note = |progress| context.note("step.progress", &call::event(progress));
                self.tool_call(input)?.send(note).await
            }
            Mcp::StreamTool => {
                self.open_stream(effect)?.start().await.map(|()| json!({ "id": id }))
            }
            Mcp::NextProgress => self.streams.get(input, "stream")?.next().await,
            Mcp::StreamResult => self.streams.get(input, "stream")?.result().await,
            Mcp::Subscribe => {
                self.open_watch(effect)?.start(limit).await.map(|()| json!({ "id": id }))
            }
            Mcp::AwaitNotification => self.watches.get(input, "subscription")?.next(limit).await,
            Mcp::Unsubscribe => {
                self.watches.get(input, "subscription")?.end();
                Ok(Json::Null)
            }
            action => listing::ask(&*self.server(input)?, action, input, limit).await,
        }
    }

    /// Handles are shown by name, and settings without their values.
    fn recorded_input(&self, effect: &Effect<'_>) -> Json {
        let input = Input(&effect.input);
        let shown = |name: &str| match name {
            "server" | "tool" => input.part(name, "name").unwrap_or(input.get(name)).to_json(),
            _ if SETTINGS.contains(&name) => {
                input.settings(name).into_iter().map(|(name, _)| (name, "***")).collect()
            }
            _ => input.get(name).to_json(),
        };
        input.names().map(|name| (name, shown(name))).collect()
    }

    /// Each value, then each as JSON spells it, since many tools answer with JSON in a text.
    fn withheld(&self, effect: &Effect<'_>) -> Vec<String> {
        let settings = SETTINGS.iter().flat_map(|name| Input(&effect.input).settings(name));
        let values: Vec<String> = settings.map(|(_, value)| value).collect();
        let quoted = values.iter().map(|value| Json::from(value.as_str()).to_string());
        let escaped = quoted.map(|quoted| quoted[1..quoted.len() - 1].to_owned());
        values.iter().cloned().chain(escaped).collect()
    }

    fn recall(&self, effect: &Effect<'_>, result: &Result<Json>) {
        let input = Input(&effect.input);
        let stream = || self.streams.get(input, "stream");
        match (kind(effect), result) {
            (Mcp::StreamResult, _) | (Mcp::NextProgress, Err(_)) => {
                drop(stream().map(|it| it.recall_result(result.clone())))
            }
            (_, Err(_)) => {}
            (Mcp::Connect, _) => drop(self.open_server(effect)),
            (Mcp::Disconnect, _) => drop(self.server(input).map(|server| server.end())),
            (Mcp::StreamTool, _) => drop(self.open_stream(effect)),
            (Mcp::NextProgress, _) => drop(stream().map(|it| it.recall_event())),
            (Mcp::Subscribe, _) => drop(self.open_watch(effect)),
            (Mcp::Unsubscribe, _) => {
                drop(self.watches.get(input, "subscription").map(|it| it.end()))
            }
            (Mcp::SelectTool | Mcp::ListTools, Ok(tools)) => {
                drop(self.server(input).map(|server| server.learn(tools)));
            }
            _ => {}
        }
    }

    async fn close(&self) {
        self.streams.drain().iter().for_each(|stream| stream.abort());
        self.watches.drain().iter().for_each(|watch| watch.end());
        join_all(self.servers.drain().iter().map(|server| server.close())).await;
    }
}

impl<T> Handles<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn add(&self, effect: &Effect, opened: Result<T>) -> Result<Arc<T>> {
        let opened = opened.map(Arc::new);
        lock(&self.0).insert(effect.id.clone(), opened.clone());
        opened
    }

    fn get(&self, input: Input, name: &str) -> Result<Arc<T>> {
        let id = input.part(name, "id").and_then(|id| id.text().ok());
        let found = id.and_then(|id| lock(&self.0).get(id).cloned());
        found.unwrap_or_else(|| Err(Error::new(Code::FlowType, format!("the {name} is null"))))
    }

    fn drain(&self) -> Vec<Arc<T>> {
        lock(&self.0).drain().flat_map(|(_, handle)| handle).collect()
    }
}

fn kind(effect: &Effect) -> Mcp {
    match effect.action {
        Action::Mcp(action) => *action,
        _ => unreachable!("only MCP actions are handled"),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

async fn within<T>(
    limit: Duration,
    what: &str,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
        let message = format!("no {what} came within {} s", limit.as_secs_f64());
        let fix =
            "Allow more time with --timeout SECONDS, or with the action's timeout if it has one.";
        Err(Error::new(Code::Timeout, message).fix(fix))
    })
}
