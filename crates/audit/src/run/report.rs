//! How ready a run's change is, and why.

use std::fmt;

use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value as Json;

use super::list::DRY_RUN;
use super::{Record, StageResult};
use crate::contract::{Status, write_name};
use crate::perform::{Issue, planned_files};
use crate::project::Scoring;
use crate::workspace::{Patterns, some_of};

const VERSION: u32 = 1;
const MOST_FOR_DRIFT: usize = 30;
const MOST_FOR_REMARKS: usize = 20;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Readiness {
    Ready,
    NeedsReview,
    NeedsFix,
    Blocked,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    version: u32,
    pub run_id: String,
    pub goal: String,
    #[serde(rename = "status")]
    pub readiness: Readiness,
    pub score: usize,
    pub summary: String,
    pub(super) run_status: Status,
    dry_run: bool,
    pub(super) risk: Risk,
    pub(super) checks_state: &'static str,
    pub(super) reviewer_verdict: &'static str,
    pub(super) reviewer_findings: Vec<Issue>,
    pub(super) changed_files: Vec<String>,
    /// Changed files that the plan does not list.
    scope_drift: Vec<String>,
    /// All that keeps the run from being ready.
    pub blockers: Vec<String>,
    pub(super) missing_evidence: Vec<String>,
    git: Json,
    pub(super) stages: Vec<StageResult>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    version: u32,
    run_id: String,
    pub ready: bool,
    exit_code: u8,
    pub next_action: &'static str,
    blockers: Vec<String>,
    pub report: Report,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    version: u32,
    pub summary: String,
    score_delta: isize,
    pub only_in_a: Vec<String>,
    pub only_in_b: Vec<String>,
    run_a: Report,
    run_b: Report,
}

impl Report {
    pub(crate) fn of(record: &Record, status: Status) -> Self {
        let (plan, scoring) = (&record.plan, &record.plan.scoring);
        let (checks, verdicts, changed) = (record.checks(), record.verdicts(), record.written());
        let checks_fail = checks.values().any(|passed| !passed);
        let review_fails = verdicts.iter().any(|verdict| !verdict.passes());
        let is_reviewed = !verdicts.is_empty() && !review_fails;
        let owes_review =
            !changed.is_empty() && !is_reviewed && plan.writes.require_review_after_writes;
        let has_failed = matches!(status, Status::Failed | Status::Cancelled);
        let risk = changed.iter().map(|file| risk_of(file, scoring)).max().unwrap_or(Risk::Low);
        let drift = drift(record, &changed);
        let remarks = verdicts.iter().flat_map(|verdict| &verdict.non_blocking_issues);

        let costs = &scoring.readiness.penalties;
        let penalties = [
            (has_failed, costs.failed_run),
            (review_fails, costs.reviewer_fail),
            (checks_fail, costs.checks_failed),
            (checks.is_empty() && !changed.is_empty(), costs.checks_skipped_with_source_changes),
            (owes_review, costs.post_write_review_pending_or_failed),
            (risk == Risk::High, costs.high_risk_files),
            (risk == Risk::Medium, costs.medium_risk_files),
        ];
        let lost = penalties
            .iter()
            .map(|(applies, cost)| usize::from(*applies) * usize::from(*cost))
            .sum::<usize>()
            + MOST_FOR_DRIFT.min(drift.len() * usize::from(costs.scope_drift_warning))
            + MOST_FOR_REMARKS
                .min(remarks.clone().count() * usize::from(costs.non_blocking_reviewer_issue));
        let score = if plan.dry_run { 0 } else { 100_usize.saturating_sub(lost) };

        let idle = record.idle_stages();
        // Without an agent or a flow, a run makes no change that a review could judge.
        let only_checks = !plan.delegates();
        let missing_evidence = holding([
            (plan.dry_run, DRY_RUN.to_owned()),
            (!idle.is_empty(), format!("No real executor ran {}", idle.join(", "))),
            (plan.may_write() && changed.is_empty(), "No stage changed a file".to_owned()),
            (checks.is_empty(), "No check ran on the final code".to_owned()),
            (verdicts.is_empty() && !only_checks, "No review judged the final code".to_owned()),
        ]);
        let least = usize::from(scoring.readiness.ready_minimum_score);
        let risky = changed.iter().filter(|file| risk_of(file, scoring) == Risk::High);
        let unfinished = record.obstacle().or_else(|| record.missing_checks());
        let mut blockers = holding([
            (
                status != Status::Passed,
                unfinished.unwrap_or_else(|| "The run has not ended".to_owned()),
            ),
            (checks_fail, "A check failed".to_owned()),
            (review_fails, "A review's verdict is FAIL".to_owned()),
            (risk == Risk::High, format!("High-risk files changed: {}", some_of(risky))),
            (!drift.is_empty(), format!("The plan does not list {}", some_of(&drift))),
            (score < least && !plan.dry_run, format!("The score is below {least}")),
        ]);
        blockers.extend(missing_evidence.iter().cloned());
        let readiness = match () {
            () if checks_fail && only_checks => Readiness::NeedsFix,
            () if has_failed || owes_review => Readiness::Blocked,
            () if checks_fail || review_fails => Readiness::NeedsFix,
            () if blockers.is_empty() => Readiness::Ready,
            () => Readiness::NeedsReview,
        };
        let blocking = verdicts.iter().flat_map(|verdict| &verdict.blocking_issues);
        Self {
            version: VERSION,
            run_id: record.run_id.clone(),
            goal: plan.contract.goal.clone(),
            readiness,
            score,
            summary: format!("{readiness}, with a score of {score}"),
            run_status: status,
            dry_run: plan.dry_run,
            risk,
            checks_state: state(checks.is_empty(), checks_fail, ["skipped", "failed", "passed"]),
            reviewer_verdict: state(
                verdicts.is_empty(),
                review_fails,
                ["unavailable", "FAIL", "PASS"],
            ),
            reviewer_findings: blocking.chain(remarks).cloned().collect(),
            changed_files: changed,
            scope_drift: drift,
            blockers,
            missing_evidence,
            git: record.git.clone(),
            stages: record.ended.iter().map(|ended| ended.result.clone()).collect(),
        }
    }

    pub fn prove(self) -> Proof {
        let ready = self.readiness == Readiness::Ready;
        let next_action = match self.readiness {
            Readiness::Ready => "Commit the changes yourself.",
            Readiness::NeedsReview => "Supply what is missing, or review the changes yourself.",
            Readiness::NeedsFix | Readiness::Blocked => "Resolve the blockers, and run again.",
        };
        let (run_id, blockers) = (self.run_id.clone(), self.blockers.clone());
        let exit_code = u8::from(!ready);
        Proof { version: VERSION, run_id, ready, exit_code, next_action, blockers, report: self }
    }

    pub fn compare(self, other: Self) -> Result<Comparison> {
        if self.run_id == other.run_id {
            return Err(Error::new(Code::InvalidArguments, "Name two different runs to compare"));
        }
        let only = |one: &Self, two: &Self| {
            one.changed_files.iter().filter(|it| !two.changed_files.contains(it)).cloned().collect()
        };
        Ok(Comparison {
            version: VERSION,
            summary: format!("A is {}. B is {}", self.summary, other.summary),
            score_delta: other.score.cast_signed() - self.score.cast_signed(),
            only_in_a: only(&self, &other),
            only_in_b: only(&other, &self),
            run_a: self,
            run_b: other,
        })
    }
}

impl Proof {
    pub fn error(&self) -> Option<Error> {
        let message = format!("The run is {}: {}", self.report.readiness, self.blockers.join("; "));
        (!self.ready).then(|| Error::new(Code::NotReady, message).fix(self.next_action))
    }
}

impl fmt::Display for Readiness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

fn holding<const N: usize>(claims: [(bool, String); N]) -> Vec<String> {
    claims.into_iter().filter_map(|(holds, claim)| holds.then_some(claim)).collect()
}

fn state(
    is_missing: bool,
    fails: bool,
    [missing, failed, passed]: [&'static str; 3],
) -> &'static str {
    match (is_missing, fails) {
        (true, _) => missing,
        (_, true) => failed,
        _ => passed,
    }
}

/// A rule that ends in a slash is a start of the path, and any other a part of it.
fn risk_of(file: &str, scoring: &Scoring) -> Risk {
    let (file, rules) = (file.to_lowercase(), &scoring.risk_rules);
    let matches = |rules: &[String]| {
        let mut rules = rules.iter().map(|rule| rule.to_lowercase());
        rules.any(
            |rule| if rule.ends_with('/') { file.starts_with(&rule) } else { file.contains(&rule) },
        )
    };
    if matches(&rules.high_risk_paths) {
        Risk::High
    } else if matches(&rules.medium_risk_paths) && !matches(&rules.low_risk_paths) {
        Risk::Medium
    } else {
        Risk::Low
    }
}

fn drift(record: &Record, changed: &[String]) -> Vec<String> {
    let rules = &record.plan.scoring.scope_drift;
    let planned = record.plan_text().and_then(planned_files).filter(|_| rules.enabled);
    let Some(Ok(planned)) = planned.map(|files| Patterns::allowing(&files)) else {
        return Vec::new();
    };
    let is_excused = |file: &str| {
        (rules.allow_unlisted_test_files && (file.contains("test") || file.contains(".spec.")))
            || (rules.allow_unlisted_docs_files
                && (file.starts_with("docs/") || file.ends_with(".md")))
    };
    let unlisted = changed.iter().filter(|file| planned.find(file).is_none());
    unlisted.filter(|file| !is_excused(&file.to_lowercase())).cloned().collect()
}
