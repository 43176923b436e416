//! Performs one step, with this worker's own tools and keys.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use flowmcp_flow::ir::Action;
use flowmcp_flow::{Effect, Value};
use flowmcp_runs::{Equip, Event, Performers, Step, StepContext, Terms, now};
use flowmcp_tool::{Code, Error, Result};
use serde_json::Value as Json;
use temporalio_common::data_converters::RawValue;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::sync::mpsc::unbounded_channel;

use crate::payload::{pack, pack_within_limit, raw, unpack};
use crate::wire::{Done, Parcel, Returned, Task};

pub const HEARTBEAT: Duration = Duration::from_secs(3);
/// While local activities run, no signal reaches their run, and no client sees its steps.
pub const LOCAL_TIME: Duration = Duration::from_secs(1);
/// Bounds on the performers that are kept. Each may hold a sandbox, and old settings.
const KEPT_RUNS: usize = 512;
const KEPT_TIME: Duration = Duration::from_secs(5);

pub struct Activities {
    equip: Equip,
    /// By run, since runs share no sandbox; and since when.
    kept: Mutex<(HashMap<String, Arc<Performers>>, Instant)>,
}

#[activities]
impl Activities {
    /// A step's failure is a result. Temporal retries only what a worker did not bring to an end.
    #[activity(name = "step")]
    pub async fn step(
        self: Arc<Self>,
        ctx: ActivityContext,
        input: RawValue,
    ) -> Result<RawValue, ActivityError> {
        let Parcel { mut events, task } = unpack(&input.payloads)?;
        let Some(task) = task else {
            events.retain(|_| ctx.info().is_local);
            return Ok(raw(pack(&Returned::Events(events))));
        };
        let (step, (sender, mut receiver)) = (task.step.clone(), unbounded_channel());
        let context =
            StepContext::new(ctx.info().workflow_id.as_deref().unwrap_or_default(), &step, sender);
        let began = Instant::now();
        let result = match task.write && ctx.info().attempt > 1 {
            true => None,
            false => tokio::select! {
                biased;
                result = self.perform(task, events.last(), &context) => Some(result),
                () = tokio::time::sleep(LOCAL_TIME), if ctx.info().is_local => {
                    return Ok(raw(pack(&Returned::Abandoned)));
                }
                () = heartbeat(&ctx) => return Err(Error::new(Code::Temporal, "the step was broken off").into()),
            },
        };
        let done = |notes, result| {
            Returned::Done(Done {
                step: step.clone(),
                at: now(),
                milliseconds: began.elapsed().as_millis() as u64,
                notes,
                result,
            })
        };
        let notes = std::iter::from_fn(|| receiver.try_recv().ok()).collect();
        let packed = pack_within_limit(&done(notes, result), "the step's result");
        Ok(raw(packed.unwrap_or_else(|error| pack(&done(Vec::new(), Some(Err(error)))))))
    }
}

impl Activities {
    pub fn new(equip: Equip) -> Self {
        Self { equip, kept: Mutex::new((HashMap::new(), Instant::now())) }
    }

    async fn perform(
        &self,
        task: Task,
        started: Option<&Event>,
        context: &StepContext,
    ) -> Result<Json> {
        let Task { step, action, at, input, write, terms } = task;
        // Clients refuse such a flow, but other programs can start a workflow too.
        if let Action::Mcp(_) = action {
            return Err(Error::new(
                Code::FlowUnsupported,
                "a worker opens no connection that a flow names",
            ));
        }
        let recorded =
            || started.and_then(|event| Step::started_by(event).ok()?).map(|it| it.input);
        let input = input.or_else(recorded).unwrap_or_default().try_into()?;
        let (effect, performers) = (
            Effect { id: step, action: &action, input, at: &at },
            self.performers(&context.run_id, &terms),
        );
        let performer = performers.of(&action);
        if !write && performer.is_write(&effect) {
            let tool = action.subject().unwrap_or_default();
            let message = format!(
                "this worker lacks {tool} or takes it for a write, unlike the machine that started the run"
            );
            return Err(
                Error::new(Code::Temporal, message).fix("Give every machine the same tools.")
            );
        }
        match performer.perform(&effect, context).await {
            Ok(output) => Value::check_depth_of(&output).map(|()| output),
            // Only a write can be in doubt, and nothing else stops a run here.
            Err(error @ Error { code: Code::RunInterrupted | Code::RunInDoubt, .. }) if !write => {
                Err(Error { code: Code::Temporal, ..error })
            }
            failure => failure,
        }
    }

    fn performers(&self, run: &str, terms: &Terms) -> Arc<Performers> {
        let (kept, since) = &mut *self.kept.lock().expect("no holder panics");
        if kept.len() >= KEPT_RUNS || since.elapsed() > KEPT_TIME {
            kept.clear();
            *since = Instant::now();
        }
        kept.entry(run.to_owned()).or_insert_with(|| Arc::new((self.equip)(terms))).clone()
    }
}

/// Returns when the run has ended, the server has given the step to another, or the worker must stop.
async fn heartbeat(context: &ActivityContext) {
    while tokio::time::timeout(HEARTBEAT, context.cancelled()).await.is_err() {
        context.record_heartbeat(()).await.ok();
    }
}

#[cfg(test)]
mod tests {
    use flowmcp_flow::ir::{Mcp, Origin};
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_worker_starts_no_command_that_a_workflow_names() {
        let activities = Activities::new(Arc::new(|_| panic!("no performer is asked")));
        let task = Task {
            step: "connect".to_owned(),
            action: Action::Mcp(Mcp::Connect),
            at: Origin::default(),
            input: Some(serde_json::json!({"command": "true"})),
            write: true,
            terms: Terms { may_spawn: true, ..Terms::default() },
        };
        let context = StepContext::new("run", "connect", unbounded_channel().0);
        let result = activities.perform(task, None, &context).now_or_never().unwrap();
        assert_eq!(result.unwrap_err().code, Code::FlowUnsupported);
    }
}
