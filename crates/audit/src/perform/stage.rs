//! One attempt at a stage: what comes before its executor, and what is made of the outcome.

use flowmcp_runs::StepContext;
use flowmcp_tool::{Code, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Stages, Verdict};
use crate::contract::{Kind, Stage, Status, slug};
use crate::json;
use crate::plan::{Executor, Plan};
use crate::run::{Artefact, Ended, Evidence, StageResult, note, save};
use crate::workspace::Snapshot;

pub struct Attempt<'a> {
    pub run: &'a Stages,
    pub plan: &'a Plan,
    pub at: usize,
    pub stage: &'a Stage,
    pub executor: &'a Executor,
    /// Counted from 1. A fix loop makes more.
    pub number: usize,
    pub context: &'a StepContext,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Begun {
    /// Why the executor must not start.
    refusal: Option<String>,
    before: Option<Snapshot>,
    /// What an approval asks.
    message: String,
}

/// What an executor made of a stage.
#[derive(Default, Serialize, Deserialize)]
pub struct Done {
    pub passed: bool,
    pub summary: String,
    /// Whether the failure is a finding about the code, which a fix might answer.
    pub fixable: bool,
    pub artefacts: Vec<Artefact>,
    pub metadata: Json,
    pub evidence: Evidence,
}

impl Done {
    pub fn new(passed: bool, summary: impl Into<String>) -> Self {
        Self { passed, summary: summary.into(), ..Self::default() }
    }

    pub fn fail(&mut self, summary: String, fixable: bool) {
        (self.passed, self.summary, self.fixable) = (false, summary, fixable);
    }
}

impl<'a> Attempt<'a> {
    pub fn new(run: &'a Stages, at: usize, context: &'a StepContext) -> Self {
        let (stage, executor) = run.plan.stage(at);
        let number = run.read(|record| {
            let own = record.ended.iter().filter(|ended| ended.result.stage_id == stage.id);
            own.filter(|ended| ended.result.status != Status::Skipped).count() + 1
        });
        Self { run, plan: &run.plan, at, stage, executor, number, context }
    }

    pub async fn run(&self) -> Ended {
        let begun = self.begin().await;
        let done = if begun.refusal.is_none() { self.execute().await } else { Done::default() };
        self.end(begun, done).await
    }

    pub async fn begin(&self) -> Begun {
        let Stage { kind, required, .. } = self.stage;
        self.note(
            "stage.started",
            json!({"kind": kind, "required": required, "attempt": self.number}),
        );
        let refusal = self.run.folder().refusal();
        let before = match refusal {
            Some(refusal) => Err(refusal),
            None => self.guard_before().await.map_err(|error| error.message),
        };
        let mut begun = Begun { refusal: before.as_ref().err().cloned(), ..Begun::default() };
        begun.before = before.unwrap_or_default();
        if matches!(self.executor, Executor::Approval) && !self.plan.dry_run {
            begun.message = self.run.read(|record| self.question(record));
            self.note("approval.requested", json!({"message": begun.message}));
        }
        begun
    }

    /// Reads the result of the step between `begin` and `end`.
    pub fn take_over(&self, done: Json) -> Result<Done> {
        if done.is_null() {
            return Ok(Done::new(true, "The stage was cut off, and a person said to go on"));
        }
        let Some(approved) = done["approved"].as_bool() else {
            return json::take(done, Code::Journal);
        };
        let said = |before: &str, name: &str| {
            let text = done[name].as_str().filter(|text| !text.is_empty());
            text.map(|text| format!("{before}{text}")).unwrap_or_default()
        };
        let verb = if approved { "Approved" } else { "Rejected" };
        let summary = format!("{verb}{}{}", said(" by ", "by"), said(": ", "note"));
        self.note("approval.decided", done.clone());
        Ok(Done { metadata: done, ..Done::new(approved, summary) })
    }

    pub async fn end(&self, begun: Begun, mut done: Done) -> Ended {
        if let Some(refusal) = begun.refusal {
            return self.without_work(Status::Failed, refusal);
        }
        if self.stage.kind.is_review() && self.works() && done.passed {
            judge_review(&mut done);
        }
        let changed_files = match &begun.before {
            Some(before) => self.guard_after(before, &mut done).await,
            None => Vec::new(),
        };
        let Done { passed, summary, fixable, artefacts, metadata, evidence } = done;
        let status = if passed { Status::Passed } else { Status::Failed };
        let result = StageResult {
            artefacts,
            changed_files,
            metadata,
            ..StageResult::new(self.stage, status, summary)
        };
        if !self.works() && !matches!(self.executor, Executor::Checks(_)) {
            self.save("stage-result.json", &json::pretty(&result));
        }
        let is_rejected = self.stage.kind == Kind::Approval && !passed;
        Ended { halts: is_rejected || !evidence.violations.is_empty(), fixable, result, evidence }
    }

    pub fn unmet(&self) -> Ended {
        let status = if self.stage.required { Status::Failed } else { Status::Skipped };
        self.without_work(
            status,
            format!("onlyIf does not hold: {}", self.stage.only_if.join(", ")),
        )
    }

    pub fn unused(&self) -> Ended {
        self.without_work(Status::Skipped, "Nothing before it called for a fix".to_owned())
    }

    fn without_work(&self, status: Status, summary: String) -> Ended {
        let (result, halts) =
            (StageResult::new(self.stage, status, summary), status == Status::Failed);
        Ended { result, halts, fixable: false, evidence: Evidence::default() }
    }

    pub fn works(&self) -> bool {
        self.executor.works() && !self.plan.dry_run
    }

    pub fn note(&self, kind: &'static str, payload: Json) {
        note(self.context, kind, Some(self.stage), payload);
    }

    /// A file of this attempt, from the stage's folder.
    pub fn in_stage(&self, name: &str) -> String {
        match self.number {
            1 => name.to_owned(),
            later => format!("attempt-{later}/{name}"),
        }
    }

    /// The same from the run's folder.
    pub fn in_run(&self, name: &str) -> String {
        format!("stages/{}/{}", slug(&self.stage.id), self.in_stage(name))
    }

    pub fn save(&self, name: &str, text: &str) -> Artefact {
        save(self.context, &self.in_run(name), text);
        Artefact::new(self.in_stage(name))
    }
}

fn judge_review(done: &mut Done) {
    match Verdict::read(&done.evidence.answer) {
        Ok(verdict) => {
            done.summary = verdict.summary();
            (done.passed, done.fixable) = (verdict.passes(), !verdict.passes());
            done.metadata["verdict"] = json!(verdict);
            done.evidence.verdict = Some(verdict);
        }
        Err(problem) => done.fail(format!("The review has no usable verdict: {problem}"), false),
    }
}
