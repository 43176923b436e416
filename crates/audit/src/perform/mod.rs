//! Carrying out a stage list's tasks. All that they leave goes into the journal, and from there
//! into the run's folder.

mod answer;
mod executors;
mod guard;
mod launch;
mod preview;
mod prompt;
mod stage;

use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use flowmcp_flow::Effect;
use flowmcp_flow::ir::Action;
use flowmcp_runs::{Event, Journal, Performer, Run, StepContext, Terms};
use flowmcp_tool::{Code, Error, Result};
use serde::Deserialize;
use serde_json::{Value as Json, json};

pub use self::answer::{Issue, Verdict, planned_files};
pub use self::preview::previewer;
use self::stage::{Attempt, Begun};
use crate::contract::Status;
use crate::plan::Plan;
use crate::run::{Folder, Record, note, save};
use crate::{Host, json};

/// What an `Action::Stage` may ask for.
pub mod task {
    pub const OPEN: &str = "open";
    pub const CLOSE: &str = "close";
    /// The three parts of a stage, and all three as one.
    pub const BEGIN: &str = "begin";
    pub const EXECUTE: &str = "execute";
    pub const END: &str = "end";
    pub const STAGE: &str = "run";
    /// A stage whose `onlyIf` does not hold.
    pub const UNMET: &str = "unmet";
    /// A fix stage that no failure called for.
    pub const UNUSED: &str = "unused";
}

struct Stages {
    plan: Arc<Plan>,
    host: Arc<dyn Host>,
    journal: Journal,
    terms: Terms,
    /// The driver commits before it starts a task, so a task finds the record complete.
    folder: Mutex<Folder>,
    reservation: Mutex<Option<File>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input {
    stage: usize,
    begun: Begun,
    done: Json,
    stopped_at: Option<usize>,
}

/// The performer for a run, if it is a stage list's. The run's folder is brought up to date.
pub fn performer(run: &Run, host: Arc<dyn Host>) -> Result<Option<Box<dyn Performer>>> {
    let Some(plan) = Plan::of(&run.program)?.map(Arc::new) else { return Ok(None) };
    if !plan.dry_run && (!run.terms.may_spawn || run.terms.read_only) {
        let message = "A stage list starts commands, which this run may not";
        return Err(Error::new(Code::FlowUnsupported, message).fix("Run its file with flow run."));
    }
    let journal = run.journal().clone();
    let folder = Folder::restore(&journal, &run.summary, plan.clone())?.into();
    let (terms, reservation) = (run.terms.clone(), Mutex::default());
    Ok(Some(Box::new(Stages { plan, host, journal, terms, folder, reservation })))
}

fn task_of<'p>(effect: &Effect<'p>) -> &'p str {
    effect.action.subject().unwrap_or_default()
}

fn read_input(effect: &Effect<'_>) -> Result<Input> {
    json::take(effect.input.to_json(), Code::Journal)
}

impl Stages {
    fn folder(&self) -> MutexGuard<'_, Folder> {
        self.folder.lock().expect("no holder panics")
    }

    fn read<T>(&self, read: impl FnOnce(&Record) -> T) -> T {
        read(&self.folder().record)
    }

    fn open(&self, context: &StepContext) {
        let Plan { contract, dry_run, .. } = &*self.plan;
        let stages = contract.stages.iter().map(|stage| {
            json!({"id": stage.id, "kind": stage.kind, "executor": stage.executor, "required": stage.required})
        });
        save(context, "run-contract.json", &json::pretty(contract));
        note(context, "run.created", None, json!({"contract": contract, "dryRun": dry_run}));
        let selected = json!({"flow": contract.flow, "stages": Vec::from_iter(stages)});
        note(context, "flow.selected", None, selected);
    }

    /// Gives the run's result, or the failure for the program to throw.
    fn verdict(&self, stopped_at: Option<usize>) -> Json {
        let folder = self.folder();
        let (record, stage) = (&folder.record, stopped_at.map(|at| &self.plan.stage(at).0.id));
        let failure = match stage.and_then(|id| record.latest(id)) {
            Some(ended) => {
                Some(format!("Stage {} failed: {}", ended.result.stage_id, ended.result.summary))
            }
            None => record.missing_checks().or_else(|| folder.refusal()),
        };
        let Some(message) = failure else {
            return json!({"result": record.result(Status::Passed)});
        };
        let fix = format!("The evidence is in {}", record.directory().display());
        let failure = json!({"message": message, "code": Code::StageFailed, "fix": fix});
        json!({"failure": failure, "failedStageId": stage})
    }
}

#[async_trait]
impl Performer for Stages {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Stage { .. })
    }

    fn is_write(&self, effect: &Effect<'_>) -> bool {
        task_of(effect) == task::EXECUTE
    }

    async fn perform(&self, effect: &Effect<'_>, context: &StepContext) -> Result<Json> {
        let Input { stage, begun, done, stopped_at } = read_input(effect)?;
        let attempt = Attempt::new(self, stage, context);
        Ok(match task_of(effect) {
            task::OPEN => json!(self.open(context)),
            task::CLOSE => self.verdict(stopped_at),
            task::BEGIN => json!(attempt.begin().await),
            task::EXECUTE => json!(attempt.execute().await),
            task::END => json!(attempt.end(begun, attempt.take_over(done)?).await),
            task::STAGE => json!(attempt.run().await),
            task::UNMET => json!(attempt.unmet()),
            task::UNUSED => json!(attempt.unused()),
            other => return Err(Error::new(Code::FlowUnsupported, format!("no task \"{other}\""))),
        })
    }

    /// The plan is evidence of the terms. Any other input only repeats earlier results.
    fn recorded_input(&self, effect: &Effect<'_>) -> Json {
        match task_of(effect) {
            task::OPEN => effect.input.to_json(),
            _ => json!({}),
        }
    }

    fn witness(&self, event: &Event) {
        self.folder().witness(event);
    }
}
