//! Listing runs from their rows in the journal, without reading an event or a file.

use flowmcp_runs::{Filter, Summary};
use flowmcp_tool::{Arguments, Result};
use serde_json::Value as Json;

use super::History;
use crate::contract::Status;

pub const STATUSES: [&str; 8] =
    ["all", "pending", "running", "passed", "failed", "blocked", "cancelled", "unknown"];
pub const DRY_RUN: &str = "Dry run: nothing was executed";

impl Status {
    /// As lists have it, where `blocked` is whatever needs a person.
    pub(super) fn listed(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NeedsApproval | Self::Interrupted => "blocked",
            Self::Skipped => "skipped",
            Self::Running => "running",
            Self::Cancelled => "cancelled",
        }
    }
}

impl History {
    /// Newest first.
    pub fn list(&self, status: &str, limit: Option<usize>) -> Result<Vec<Json>> {
        let mut runs = Vec::new();
        for root in &self.runs_roots {
            let limit = limit.filter(|_| status == "all");
            runs.extend(self.journal.list(&Filter {
                scope: root.to_str(),
                limit,
                ..Filter::default()
            })?);
        }
        runs.retain(|run| status == "all" || Status::from(run.state).listed() == status);
        runs.sort_by(|a, b| b.started_at.cmp(&a.started_at));
        Ok(runs.into_iter().take(limit.unwrap_or(usize::MAX)).map(summary).collect())
    }
}

/// It moves each text, since `json!` would copy them all, ten thousand times over.
fn summary(run: Summary) -> Json {
    let Summary { run_id, flow, state, started_at, updated_at, mut labels, .. } = run;
    let [goal, mode] = ["goal", "mode"].map(|name| labels.get_mut(name).map(Json::take));
    let (status, mode) = (Status::from(state), mode.unwrap_or_default());
    let warnings = match status {
        Status::NeedsApproval => Some("Waits for a person's approval"),
        Status::Interrupted => Some("Was cut off, and can be resumed"),
        _ => (mode == "dry-run").then_some(DRY_RUN),
    };
    let fields = [
        ("id", run_id.into()),
        ("title", goal.unwrap_or_default()),
        ("status", status.listed().into()),
        ("subtitle", flow.into()),
        ("mode", mode),
        ("warnings", warnings.into_iter().collect()),
        ("startedAt", started_at.into()),
        ("completedAt", updated_at.into()),
    ];
    let count = fields.len() - usize::from(!state.is_final());
    let fields = fields.into_iter().take(count).map(|(name, value)| (name.to_owned(), value));
    Arguments::from_iter(fields).into()
}
