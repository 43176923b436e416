//! A report as files.

use super::Report;
use crate::json;

impl Report {
    pub(crate) fn files(&self) -> [(&'static str, String); 2] {
        let stage = |result: &super::StageResult| {
            format!("{}: {}. {}", result.stage_id, result.status, result.summary)
        };
        let findings = self.reviewer_findings.iter().map(|issue| issue.summary.clone());
        let parts = [
            format!("# {}\n\n{}\n", text(&self.run_id), text(&self.goal)),
            self.standing(),
            list("Stages", self.stages.iter().map(stage)),
            list("Review findings", findings),
        ];
        [("run-report.md", parts.concat()), ("run-report.json", json::pretty(self))]
    }

    pub(crate) fn pull_request(&self) -> (&'static str, String) {
        let (title, run) = (text(self.goal.lines().next().unwrap_or_default()), text(&self.run_id));
        ("pr-summary.md", format!("# {title}\n\nMade by the run {run}.\n{}", self.standing()))
    }

    fn standing(&self) -> String {
        let facts = [
            self.summary.clone(),
            format!("Run: {}", self.run_status),
            format!("Checks: {}", self.checks_state),
            format!("Review: {}", self.reviewer_verdict),
            format!("Risk: {}", serde_json::json!(self.risk).as_str().unwrap_or_default()),
        ];
        list("Standing", facts)
            + &list("Blockers", self.blockers.clone())
            + &list("Changed files", self.changed_files.clone())
    }
}

fn list(title: &str, items: impl IntoIterator<Item = String>) -> String {
    let items: String = items.into_iter().map(|item| format!("- {}\n", text(&item))).collect();
    if items.is_empty() { items } else { format!("\n## {title}\n\n{items}") }
}

/// An agent's words stay words: no link, image, tag or new line of theirs takes effect.
fn text(words: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '[' | '<' | '`' | '*' | '#' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    words.chars().map(escape).collect()
}
