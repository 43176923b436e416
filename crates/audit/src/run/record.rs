//! A run's journal, folded into its audit events, its files and its stages' results.

use std::path::PathBuf;
use std::sync::Arc;

use flowmcp_runs::{Event, Journal, State, StepContext, Summary, kinds};
use flowmcp_tool::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Ended, StageResult};
use crate::contract::{Stage, Status};
use crate::json;
use crate::plan::Plan;

pub const AUDIT_FILE: &str = "audit.ndjson";
pub const RESULT_FILE: &str = "result.json";
pub const FILE_WRITTEN: &str = "file.written";

pub struct Record {
    pub plan: Arc<Plan>,
    pub run_id: String,
    pub status: Status,
    pub events: Vec<AuditEvent>,
    /// Every attempt, in order.
    pub ended: Vec<Ended>,
    /// The size of each file in the run's folder, but for the audit log.
    pub files: IndexMap<String, usize>,
    /// The latest state of the repository.
    pub git: Json,
    /// Why the run failed.
    pub reason: Option<String>,
    /// The stage that has begun and not ended, or at which the run failed.
    pub current: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuditEvent {
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    run_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    occurred_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    executor_id: Option<String>,
    payload: Json,
}

/// Adds an audit event to the journal, which supplies its type, run and time.
pub fn note(context: &StepContext, kind: &'static str, stage: Option<&Stage>, payload: Json) {
    let names_executor = kind.starts_with("executor.") || kind.starts_with("command.");
    let executor_id = stage.filter(|_| names_executor).map(|stage| stage.executor.clone());
    let stage_id = stage.map(|stage| stage.id.clone());
    context.note(kind, &AuditEvent { stage_id, executor_id, payload, ..AuditEvent::default() });
}

/// Adds a file of the run's folder to the journal.
pub fn save(context: &StepContext, path: &str, text: &str) {
    context.note(FILE_WRITTEN, &json!({"path": path, "text": text}));
}

impl From<State> for Status {
    fn from(state: State) -> Self {
        match state {
            State::Running => Self::Running,
            State::Waiting => Self::NeedsApproval,
            State::Interrupted | State::InDoubt => Self::Interrupted,
            State::Completed => Self::Passed,
            State::Failed => Self::Failed,
            State::Cancelled => Self::Cancelled,
        }
    }
}

impl Record {
    /// `file` gets the path and the text of each file that the events hold.
    pub fn read(
        journal: &Journal,
        run: &Summary,
        plan: Arc<Plan>,
        mut file: impl FnMut(String, String),
    ) -> Result<Self> {
        let mut record = Self {
            plan,
            run_id: run.run_id.clone(),
            status: Status::Running,
            events: Vec::new(),
            ended: Vec::new(),
            files: IndexMap::new(),
            git: Json::Null,
            reason: None,
            current: None,
        };
        journal.events(run, 0, |event| {
            record.apply(&event)?.into_iter().for_each(|(path, text)| file(path, text));
            Ok(())
        })?;
        // No event says that a process was killed.
        if record.status == Status::Running && run.state == State::Interrupted {
            record.status = Status::Interrupted;
        }
        Ok(record)
    }

    /// Gives the file that the event writes, if it writes one.
    pub fn apply(&mut self, event: &Event) -> Result<Option<(String, String)>> {
        let state = State::ALL.into_iter().find(|state| state.event_kind() == event.kind);
        let state = state.or((event.kind == kinds::RUN_RESUMED).then_some(State::Running));
        let file = match (&*event.kind, state) {
            (_, Some(state)) => {
                self.change_state(event, state)?;
                Some((RESULT_FILE.to_owned(), json::pretty(&self.result(self.status))))
            }
            (FILE_WRITTEN, _) => {
                let mut data: IndexMap<String, String> = event.read()?;
                data.swap_remove("path").zip(data.swap_remove("text"))
            }
            (kinds::STEP_FINISHED, _) => self.finish_step(event).map(|()| None)?,
            (kind, _) if kind == kinds::RUN_STARTED || kind.starts_with("step.") => None,
            (kind, _) => {
                let mut noted: AuditEvent = event.read()?;
                match kind {
                    "stage.started" => self.current.clone_from(&noted.stage_id),
                    "git.captured" => self.git = noted.payload.clone(),
                    _ if event.step.is_none() => noted.payload = event.read()?,
                    _ => {}
                }
                self.add(event, kind, noted);
                None
            }
        };
        self.files.extend(file.iter().map(|(path, text)| (path.clone(), text.len())));
        Ok(file)
    }

    fn finish_step(&mut self, event: &Event) -> Result<()> {
        let output = event.read::<Json>()?["output"].take();
        if let Some(stage) = output.get("failedStageId") {
            self.current = stage.as_str().map(str::to_owned);
        } else if let Ok(ended) = Ended::deserialize(&output) {
            let StageResult { stage_id, status, summary, .. } = &ended.result;
            let payload = json!({"status": status, "summary": summary});
            let noted =
                AuditEvent { stage_id: Some(stage_id.clone()), payload, ..Default::default() };
            self.add(event, "stage.completed", noted);
            self.ended.push(ended);
            self.current = None;
        }
        Ok(())
    }

    fn change_state(&mut self, event: &Event, state: State) -> Result<()> {
        self.status = state.into();
        let (status, stage) = (self.status, &self.current);
        let (kind, payload) = match state {
            State::Completed => {
                ("run.completed", json!({"status": status, "completedStages": self.ended.len()}))
            }
            State::Waiting => {
                ("run.completed", json!({"status": status, "blockingStageId": stage}))
            }
            State::Failed => {
                self.reason = event.read::<Json>()?["fault"]["message"].as_str().map(str::to_owned);
                (
                    "run.failed",
                    json!({"status": status, "failedStageId": stage, "reason": self.reason}),
                )
            }
            _ => (&*event.kind, json!({"status": status, "stageId": stage})),
        };
        self.add(event, kind, AuditEvent { payload, ..AuditEvent::default() });
        Ok(())
    }

    fn add(&mut self, event: &Event, kind: &str, noted: AuditEvent) {
        let (kind, run_id) = (kind.to_owned(), self.run_id.clone());
        // To the millisecond, as JavaScript writes a time.
        let occurred_at = format!("{:.23}Z", event.at);
        self.events.push(AuditEvent { kind, run_id, occurred_at, ..noted });
    }

    pub fn directory(&self) -> PathBuf {
        self.plan.runs_root.join(&self.run_id)
    }

    /// With the stage at which the run stands, if it stands at one.
    pub fn stage_results(&self) -> Vec<StageResult> {
        let stages = &self.plan.contract.stages;
        let open = stages.iter().find(|stage| Some(&stage.id) == self.current.as_ref());
        let open = open.filter(|_| self.status != Status::Failed).map(|stage| {
            let summary = self.obstacle().unwrap_or_else(|| "The stage is running".to_owned());
            StageResult::new(stage, self.status, summary)
        });
        self.ended.iter().map(|ended| ended.result.clone()).chain(open).collect()
    }

    /// Why the run has not passed, unless it is still running.
    pub fn obstacle(&self) -> Option<String> {
        let id = &self.run_id;
        match self.status {
            Status::NeedsApproval => {
                Some(format!("A person must decide: flowmcp runs approve {id}"))
            }
            Status::Interrupted => Some(format!("The run was cut off: flowmcp runs resume {id}")),
            Status::Cancelled => Some("The run was cancelled".to_owned()),
            _ => self.reason.clone(),
        }
    }

    pub fn result(&self, status: Status) -> Json {
        let mut result = json!({
            "runId": self.run_id,
            "status": status,
            "stageResults": self.stage_results(),
            "auditPath": self.directory().join(AUDIT_FILE),
            "artefactsDir": self.directory(),
            "dryRun": self.plan.dry_run,
        });
        if let Some(reason) = self.obstacle() {
            result["reason"] = reason.into();
        }
        result
    }
}
