//! What a stage's executor is told, and what a person is asked.

use flowmcp_tool::Result;

use super::answer::{PLAN_TAG, VERDICT_TAG};
use super::stage::Attempt;
use crate::contract::{Kind, Status};
use crate::plan::Executor;
use crate::run::Record;
use crate::workspace::some_of;

const QUOTED_BYTES: usize = 100 << 10;

impl Attempt<'_> {
    pub async fn prompt(&self) -> Result<String> {
        let (contract, kind) = (&self.plan.contract, self.stage.kind);
        let mut parts = vec![
            format!("# Stage {} ({kind}) of {}", self.stage.id, contract.flow),
            format!("## Goal\n\n{}", contract.goal),
            format!("## Your task\n\n{}", instruction(kind)),
            format!("## Rules\n\n- {}", self.rules().join("\n- ")),
        ];
        let own = self.plan.prompts.get(&kind.to_string());
        parts.extend(own.map(|text| format!("## This project's instructions\n\n{}", text.trim())));
        parts.extend(self.run.read(|record| history(record, kind)));
        let reads_diff = !matches!(kind, Kind::Plan | Kind::Build)
            && !matches!(self.executor, Executor::Checks(_));
        if reads_diff
            && self.works()
            && let Ok(workspace) = self.workspace().await
        {
            parts.push(quoted("The changes so far", &self.diff(&workspace).await?));
        }
        Ok(parts.join("\n\n") + "\n")
    }

    fn rules(&self) -> Vec<String> {
        let contract = &self.plan.contract;
        let mut rules = vec![
            format!("The workspace is {}.", contract.workspace.display()),
            "Do not commit, push, or switch branches.".to_owned(),
        ];
        if !self.stage.kind.may_write() {
            rules.push("Change no file in this stage.".to_owned());
        }
        let lists = [
            ("Only these paths may change", &contract.allowed_paths),
            ("These paths must not change", &contract.forbidden_paths),
            ("These paths are blocked", &self.plan.writes.blocked_paths),
            ("These checks must pass", &contract.required_checks),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        rules.extend(lists.map(|(rule, list)| format!("{rule}: {}", list.join(", "))));
        rules
    }

    pub fn question(&self, record: &Record) -> String {
        let changed = record.written();
        let changed = if changed.is_empty() { "nothing".to_owned() } else { some_of(&changed) };
        let (goal, folder) = (&self.plan.contract.goal, record.directory());
        format!("{goal}\nChanged: {changed}\nEvidence: {}", folder.display())
    }
}

fn instruction(kind: Kind) -> String {
    match kind {
        Kind::Plan => format!(
            "Read the code and write a short plan for the goal. End it with a fenced block tagged \
             `{PLAN_TAG}` that holds a JSON list of the files to change."
        ),
        Kind::Review | Kind::FinalReview => format!(
            "Review the changes against the goal. Your answer must hold exactly one fenced block \
             tagged `{VERDICT_TAG}`, with this JSON: {{\"verdict\": \"PASS\" or \"FAIL\", \
             \"blockingIssues\": [], \"nonBlockingIssues\": []}}. Each issue is {{\"severity\": \
             \"low\", \"medium\" or \"high\", \"summary\": text, \"files\": [paths]}}. FAIL needs \
             a blocking issue, and PASS may have none."
        ),
        Kind::Build => "Make the change, then say in a few lines what you did.".to_owned(),
        Kind::Fix => "Mend the cause of the failure below, and change nothing else.".to_owned(),
        Kind::Check => "Check that the workspace meets the goal.".to_owned(),
        Kind::Approval => "A person approves or rejects the run.".to_owned(),
        Kind::Report => "Sum up what this run did and what is left.".to_owned(),
        Kind::Github => {
            "Draft the title and the text of a pull request. Do not open it.".to_owned()
        }
    }
}

fn history(record: &Record, kind: Kind) -> Vec<String> {
    let line = |result: &crate::run::StageResult| {
        format!("- {}: {}. {}", result.stage_id, result.status, result.summary)
    };
    let lines: Vec<_> = record.ended.iter().map(|ended| line(&ended.result)).collect();
    let mut parts =
        Vec::from_iter((!lines.is_empty()).then(|| format!("## So far\n\n{}", lines.join("\n"))));
    parts.extend(record.plan_text().map(|plan| quoted("The plan", plan)));
    let failure = record.ended.iter().rfind(|ended| ended.result.status == Status::Failed);
    if let Some(failure) = failure.filter(|_| kind == Kind::Fix) {
        parts.push(quoted(
            &format!("Why {} failed", failure.result.stage_id),
            &failure.evidence.answer,
        ));
    }
    parts
}

/// In a fence that the text cannot close.
fn quoted(title: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let shown = &text[..text.floor_char_boundary(QUOTED_BYTES)];
    let rest = if shown.len() < text.len() { "\n[The rest was left out]" } else { "" };
    format!("## {title}\n\n{fence}\n{}{rest}\n{fence}", shown.trim_end())
}

pub fn end_of(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
