//! Calls to the catalog's tools.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use flowmcp_flow::Effect;
use flowmcp_flow::ir::{Action, Program};
use flowmcp_tool::{Annotations, CallContext, Code, Error, Result, ToolCaller};
use serde_json::{Value as Json, json};

use crate::{Performer, StepContext};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Tools {
    caller: Arc<dyn ToolCaller>,
    context: CallContext,
    annotations: Mutex<HashMap<String, Annotations>>,
}

impl Tools {
    pub fn new(caller: Arc<dyn ToolCaller>, context: CallContext) -> Self {
        Self { caller, context, annotations: Mutex::default() }
    }

    /// The program's tools that could do harm if a call were repeated.
    pub fn writes_of(&self, program: &Program) -> BTreeSet<String> {
        let tools =
            program.actions().filter(|action| self.handles(action)).filter_map(Action::subject);
        tools.filter(|tool| self.writes(tool)).map(str::to_owned).collect()
    }

    fn writes(&self, tool: &str) -> bool {
        let Annotations { read_only_hint, idempotent_hint, .. } = self.annotations(tool);
        !read_only_hint && !idempotent_hint
    }

    /// A tool that cannot be described is taken for a write.
    fn annotations(&self, tool: &str) -> Annotations {
        let mut known = self.annotations.lock().expect("no holder panics");
        if let Some(annotations) = known.get(tool) {
            return *annotations;
        }
        let found = self.caller.describe(tool).map(|spec| spec.annotations);
        found.map(|found| *known.entry(tool.to_owned()).or_insert(found)).unwrap_or_default()
    }

    async fn call(&self, effect: &Effect<'_>, context: &CallContext) -> Result<Json> {
        let (tool, _) = target(effect);
        if context.read_only && !self.annotations(tool).read_only_hint {
            let message = format!("{tool} may change something, and this run is read-only");
            return Err(Error::new(Code::NotServed, message));
        }
        let Json::Object(arguments) = effect.input.to_json() else {
            return Err(Error::new(Code::InvalidArguments, "the arguments must be a JSON object"));
        };
        self.caller.call(tool, &arguments, context).await
    }
}

#[async_trait]
impl Performer for Tools {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Tool { .. })
    }

    fn is_write(&self, effect: &Effect<'_>) -> bool {
        self.writes(target(effect).0)
    }

    async fn perform(&self, effect: &Effect<'_>, context: &StepContext) -> Result<Json> {
        let occasion = Some(format!("{} {}", context.run_id, effect.id));
        let (call, mut pause) = (CallContext { occasion, ..self.context.clone() }, FIRST_PAUSE);
        for attempt in 1..=target(effect).1 {
            match self.call(effect, &call).await {
                Err(error) if may_retry(&error, self.is_write(effect)) => {
                    context.note("step.retried", &json!({ "attempt": attempt, "error": error }));
                }
                result => return result,
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        self.call(effect, &call).await
    }

    async fn preview(&self, effect: &Effect<'_>) -> Option<Result<Json>> {
        Some(self.call(effect, &CallContext { dry_run: true, ..self.context.clone() }).await)
    }
}

fn target<'p>(effect: &Effect<'p>) -> (&'p str, u32) {
    match effect.action {
        Action::Tool { tool, retries } => (tool, *retries),
        _ => unreachable!("only tools are handled"),
    }
}

/// A write is tried again only if it was answered with a failure, or never sent.
fn may_retry(error: &Error, is_write: bool) -> bool {
    match error.code {
        Code::HttpStatus | Code::ToolFailed | Code::ServerUnreachable => true,
        Code::Timeout | Code::Transport | Code::ServerEnded | Code::ServerRefused => !is_write,
        Code::Handler | Code::ResponseUnreadable => !is_write,
        _ => false,
    }
}
