//! What a record shows about the code as it now is.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Ended, Record};
use crate::contract::{Kind, Status};
use crate::perform::Verdict;
use crate::plan::Executor;

impl Record {
    pub fn latest(&self, stage: &str) -> Option<&Ended> {
        self.ended.iter().rfind(|ended| ended.result.stage_id == stage)
    }

    /// The files that any stage changed.
    pub fn touched(&self) -> Vec<String> {
        changed_by(self.ended.iter())
    }

    /// The same, without what checks left behind.
    pub fn written(&self) -> Vec<String> {
        changed_by(self.ended.iter().filter(|ended| ended.result.kind != Kind::Check))
    }

    pub fn plan_text(&self) -> Option<&str> {
        let plan = self.ended.iter().rfind(|ended| ended.result.kind == Kind::Plan)?;
        Some(plan.evidence.answer.as_str()).filter(|text| !text.is_empty())
    }

    /// What was checked or reviewed before the last write was other code.
    fn since_last_write(&self) -> &[Ended] {
        let wrote =
            |it: &Ended| it.result.kind != Kind::Check && !it.result.changed_files.is_empty();
        &self.ended[self.ended.iter().rposition(wrote).map_or(0, |at| at + 1)..]
    }

    /// Whether each check passed. A check stage with an agent or a flow is a check of its own name.
    pub fn checks(&self) -> IndexMap<&str, bool> {
        let mut checks = IndexMap::new();
        for Ended { result, evidence, .. } in self.since_last_write() {
            checks.extend(evidence.checks.iter().map(|check| (check.name.as_str(), check.success)));
            let mut stages = self.plan.contract.stages.iter().zip(&self.plan.executors);
            let is_delegated =
                stages.any(|(stage, it)| stage.id == result.stage_id && it.is_delegate());
            if result.kind == Kind::Check
                && result.status != Status::Skipped
                && is_delegated
                && !self.plan.dry_run
            {
                checks.insert(&result.stage_id, result.status == Status::Passed);
            }
        }
        checks
    }

    /// Each review stage's latest.
    pub fn verdicts(&self) -> Vec<&Verdict> {
        let reviews = self.since_last_write().iter();
        let latest: IndexMap<_, _> = reviews
            .filter_map(|ended| Some((&ended.result.stage_id, ended.evidence.verdict.as_ref()?)))
            .collect();
        latest.into_values().collect()
    }

    /// Why the required checks fail the run. A dry run only needs a stage that would run them.
    pub fn missing_checks(&self) -> Option<String> {
        let (plan, checks) = (&self.plan, self.checks());
        let would_run =
            plan.dry_run && plan.executors.iter().any(|it| matches!(it, Executor::Checks(_)));
        let required = plan.contract.required_checks.iter().map(String::as_str);
        let missing: Vec<_> = required.filter(|name| checks.get(name) != Some(&true)).collect();
        (!missing.is_empty() && !would_run).then(|| {
            let names = missing.join(", ");
            format!("requiredChecks never ran, or did not pass after the last write: {names}")
        })
    }

    /// The stages of a real run that had no real executor.
    pub fn idle_stages(&self) -> Vec<&str> {
        let idle = self.ended.iter().filter(|ended| ended.result.metadata["dryRun"] == true);
        idle.filter(|_| !self.plan.dry_run).map(|ended| ended.result.stage_id.as_str()).collect()
    }
}

fn changed_by<'a>(attempts: impl Iterator<Item = &'a Ended>) -> Vec<String> {
    let files: BTreeSet<_> = attempts.flat_map(|ended| &ended.result.changed_files).collect();
    files.into_iter().cloned().collect()
}
