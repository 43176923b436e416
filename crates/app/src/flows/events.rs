//! Events between flows.

use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_flow::ir::{Action, Function, Trigger};
use flowmcp_flow::{Effect, Type};
use flowmcp_runs::{NewRun, Performer, StepContext, Terms};
use flowmcp_tool::{Arguments, Code, Error, Result};
use serde_json::{Value, json};

use super::shelf::Shelved;
use crate::App;

/// Starts a run of each flow that listens, and does not wait for them.
pub(super) struct Events {
    pub app: Arc<App>,
    /// Those of the runs that it starts.
    pub terms: Terms,
}

#[async_trait]
impl Performer for Events {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Emit { .. })
    }

    /// Each listener's run has an id that follows from the step, so emitting again adds none.
    fn is_write(&self, _: &Effect<'_>) -> bool {
        false
    }

    async fn perform(&self, effect: &Effect<'_>, context: &StepContext) -> Result<Value> {
        let flows = self.app.shelf.flows();
        let payload = effect.input.to_json()["payload"].take();
        // One that cannot start fails the step, but keeps no other from starting.
        let mut runs = Vec::new();
        for flow in Vec::from_iter(listeners(&flows, effect)) {
            runs.push(self.start(flow, &payload, &[&context.run_id, &effect.id]).await);
        }
        runs.into_iter().collect()
    }

    async fn preview(&self, effect: &Effect<'_>) -> Option<Result<Value>> {
        let flows = self.app.shelf.flows();
        let names: Vec<_> = listeners(&flows, effect).map(|flow| &flow.outline.name).collect();
        Some(Ok(json!({ "listeners": names })))
    }
}

impl Events {
    async fn start(&self, flow: &Shelved, payload: &Value, occasion: &[&str]) -> Result<String> {
        let (app, id) = (&self.app, flow.address.run_id(&self.app, occasion));
        let input = input(flow.outline.entry(), payload);
        let start = async {
            let new = flow.address.new_run(app, input, self.terms.clone(), "event")?;
            app.start_in_turn(NewRun { id: Some(id.clone()), ..new }).await
        };
        match start.await {
            // It was started before a crash.
            Err(error) if error.code == Code::RunState => app.resume_in_turn(id.clone()),
            Err(error) => {
                let error = Error { messages: Vec::new(), ..error };
                return Err(error.within(format!("the listener {}", flow.outline.name)));
            }
            Ok(()) => {}
        }
        Ok(id)
    }
}

fn listeners<'f>(flows: &'f [Shelved], effect: &Effect<'f>) -> impl Iterator<Item = &'f Shelved> {
    let event = effect.action.subject().map(|name| Trigger::Event(name.to_owned()));
    flows.iter().filter(move |flow| flow.outline.trigger == event)
}

/// A single input gets the payload. Otherwise each input gets the payload's field of its name.
fn input(listener: &Function, payload: &Value) -> Arguments {
    let inputs: Vec<_> =
        listener.parameters.iter().map(|it| listener.variable(it.variable)).collect();
    match inputs[..] {
        [only] if only.of == Type::Json || !payload.is_object() => {
            Arguments::from_iter([(only.name.clone(), payload.clone())])
        }
        _ => {
            let field = |name: &String| Some((name.clone(), payload.get(name)?.clone()));
            inputs.iter().filter_map(|input| field(&input.name)).collect()
        }
    }
}
