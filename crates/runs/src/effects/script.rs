//! JavaScript in the sandbox, without network.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use flowmcp_flow::ir::Action;
use flowmcp_flow::{Effect, ScriptBody};
use flowmcp_sandbox::{Network, Request, Response, Sandbox, Script, Setup};
use flowmcp_tool::{Code, Error, Result};
use serde_json::{Value as Json, json};
use tokio::sync::Semaphore;

use crate::{Performer, StepContext};

const SANDBOXES: usize = 16;

/// Keeps its sandboxes for the length of a run, since starting one costs more than most scripts.
pub struct Scripts {
    timeout: Duration,
    idle: Mutex<Vec<Sandbox>>,
    turns: Semaphore,
}

impl Scripts {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, idle: Mutex::default(), turns: Semaphore::new(SANDBOXES) }
    }

    /// As `Surroundings::script_faults`. Scripts that exhaust the sandbox are left to fail in a run.
    pub fn faults(scripts: &[ScriptBody]) -> Vec<(usize, String)> {
        if scripts.is_empty() {
            return Vec::new();
        }
        let found = start().and_then(|mut sandbox| sandbox.inspect("faults", json!(scripts)));
        let mut found: Vec<(usize, String)> =
            found.ok().and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default();
        found.retain(|(at, _)| *at < scripts.len());
        found
    }

    async fn run(&self, code: &str, input: Json) -> Result<Json> {
        let _turn = self.turns.acquire().await;
        let idle = self.idle.lock().expect("no holder panics").pop();
        let mut sandbox = idle.map_or_else(start, Ok)?;
        let script = [("code", code.into()), ("input", input)].into_iter().collect();
        let result = tokio::time::timeout(self.timeout, sandbox.call("run", script, &NoNetwork));
        let result = result.await.map_err(|_| {
            let seconds = self.timeout.as_secs_f64();
            Error::new(Code::Timeout, format!("the script did not end in {seconds} s"))
                .fix("Allow each step more time with --timeout SECONDS.")
        })??;
        self.idle.lock().expect("no holder panics").push(sandbox);
        Ok(result)
    }
}

fn start() -> Result<Sandbox> {
    Sandbox::start(Setup {
        module: Script { name: "script".to_owned(), text: String::new() },
        driver: include_str!("script.js"),
        libraries: Vec::new(),
        library_dir: None,
        log: Arc::new(|line| tracing::info!("{line}")),
    })
}

#[async_trait]
impl Performer for Scripts {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Script { .. })
    }

    fn is_write(&self, _: &Effect<'_>) -> bool {
        false
    }

    async fn perform(&self, effect: &Effect<'_>, _: &StepContext) -> Result<Json> {
        let Action::Script { code } = effect.action else {
            unreachable!("only scripts are handled")
        };
        let result = self.run(code, effect.input.to_json()).await;
        result.map_err(|error| Error { code: Code::FlowScript, ..error })
    }

    async fn preview(&self, _: &Effect<'_>) -> Option<Result<Json>> {
        None
    }
}

struct NoNetwork;

#[async_trait]
impl Network for NoNetwork {
    async fn fetch(&self, _: Request) -> Result<Response> {
        Err(Error::new(Code::FlowScript, "a script has no network; use a toolNode"))
    }
}
