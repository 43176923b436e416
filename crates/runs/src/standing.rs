//! Where a run stands.

use std::fmt;
use std::str::FromStr;

use flowmcp_flow::Fault;
use flowmcp_tool::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{Event, Journal, Step, kinds};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Running,
    /// For a person's approval. No process holds it.
    Waiting,
    /// Its process ended before it did.
    Interrupted,
    InDoubt,
    Completed,
    Failed,
    Cancelled,
}

impl State {
    pub const ALL: [Self; 7] = [
        Self::Running,
        Self::Waiting,
        Self::Interrupted,
        Self::InDoubt,
        Self::Completed,
        Self::Failed,
        Self::Cancelled,
    ];

    pub fn is_final(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    /// The event with which a run comes to this state.
    pub fn event_kind(self) -> &'static str {
        match self {
            Self::Running => "run.running",
            Self::Waiting => "run.waiting",
            Self::Interrupted => "run.interrupted",
            Self::InDoubt => "run.in-doubt",
            Self::Completed => "run.completed",
            Self::Failed => "run.failed",
            Self::Cancelled => "run.cancelled",
        }
    }

    /// The state to which an event brings its run, if it changes it.
    pub fn after(event: &Event) -> Option<Self> {
        let told = Self::ALL.into_iter().find(|state| state.event_kind() == event.kind);
        told.or((event.kind == kinds::RUN_RESUMED).then_some(Self::Running))
    }

    pub fn as_str(self) -> &'static str {
        &self.event_kind()["run.".len()..]
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for State {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|state| state.as_str().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("a state is one of {}", Self::ALL.map(Self::as_str).join(", ")))
    }
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub run_id: String,
    pub state: State,
    /// The hash of the last event, unless the run is running or was killed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    #[serde(flatten)]
    pub ending: Ending,
}

/// The data of the event with which a run stops.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ending {
    pub content: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// The approvals that are open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<Step>,
    /// The writes that were begun and have no result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_doubt: Vec<Step>,
}

impl Standing {
    /// Why the run has no content and will get none by itself.
    pub fn error(&self) -> Option<Error> {
        let id = &self.run_id;
        let doubts: Vec<_> = self.ending.in_doubt.iter().map(Step::title).collect();
        let doubt = format!("{} may or may not have taken effect", doubts.join(", "));
        let one_by_one =
            if doubts.len() > 1 { ". Add --step STEP to settle one at a time." } else { "" };
        let inner = self.ending.in_doubt.iter().find_map(|step| step.error.clone());
        Some(match self.state {
            State::InDoubt if let Some(inner) = inner => {
                let fix = format!("{}\nThen: flowmcp runs resume {id} --retry", inner.fix.clone().unwrap_or_default());
                Error { code: Code::RunInDoubt, ..inner }.within(doubts.join(", ")).fix(fix)
            }
            State::Running | State::Waiting | State::Completed => return None,
            State::Failed => self.ending.fault.clone()?.into(),
            State::InDoubt => Error::new(Code::RunInDoubt, format!("The run is in doubt: {doubt}"))
                .fix(format!(
                    "Find out which. If it did not: flowmcp runs resume {id} --retry. If it did: flowmcp runs resume {id} --skip{one_by_one}"
                )),
            State::Cancelled if doubts.is_empty() => {
                Error::new(Code::RunCancelled, "The run was cancelled")
            }
            State::Cancelled => {
                Error::new(Code::RunCancelled, format!("The run was cancelled; {doubt}"))
            }
            State::Interrupted => Error::new(Code::RunInterrupted, "The run was interrupted")
                .fix(format!("Go on with: flowmcp runs resume {id}")),
        })
    }
}

impl Journal {
    pub fn standing(&self, id: &str) -> Result<Standing> {
        let run = self.find(id)?;
        let last = self.last_event(&run)?.filter(|last| last.kind == run.state.event_kind());
        Ok(Standing {
            ending: last.as_ref().map(|last| last.read()).transpose()?.unwrap_or_default(),
            head: last.map(|last| last.hash),
            run_id: run.run_id,
            state: run.state,
        })
    }
}
