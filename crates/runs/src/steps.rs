//! A run's events, folded into its steps.

use flowmcp_tool::{Error, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{Event, Journal, Summary, kinds};

/// The data of `step.started`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Intent {
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub node: String,
    pub input: Json,
    /// Whether doing it twice would do harm.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub write: bool,
}

/// The data of `step.finished`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Finish {
    pub output: Json,
    /// A person said to go on without the result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub step: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub node: String,
    pub state: StepState,
    pub write: bool,
    pub started_at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
    pub input: Json,
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub output: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    Open,
    Finished,
    Failed,
    Skipped,
}

impl Step {
    /// The step that an event starts, if it starts one.
    pub fn started_by(event: &Event) -> Result<Option<Self>> {
        let Some(step) = event.step.clone().filter(|_| event.kind == kinds::STEP_STARTED) else {
            return Ok(None);
        };
        let Intent { kind, name, node, input, write } = event.read()?;
        Ok(Some(Self {
            step,
            kind,
            name,
            node,
            state: StepState::Open,
            write,
            started_at: event.at.clone(),
            duration_ms: None,
            input,
            output: Json::Null,
            error: None,
        }))
    }

    /// Takes in one of the step's later events.
    pub fn apply(&mut self, event: &Event) -> Result<()> {
        match &*event.kind {
            kinds::STEP_FINISHED => {
                let Finish { output, skipped } = event.read()?;
                self.state = if skipped { StepState::Skipped } else { StepState::Finished };
                self.output = output;
            }
            kinds::STEP_FAILED => (self.state, self.error) = (StepState::Failed, event.read()?),
            _ => return Ok(()),
        }
        let time = |text: &str| text.parse::<jiff::Timestamp>().ok();
        let span = time(&event.at).zip(time(&self.started_at));
        self.duration_ms = span.map(|(end, start)| end.duration_since(start).as_millis_f64());
        Ok(())
    }

    pub fn is_approval(&self) -> bool {
        self.kind == flowmcp_flow::ir::Action::Approval.kind()
    }

    pub fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("{} ({name})", self.step),
            None => self.step.clone(),
        }
    }
}

impl Journal {
    /// The last `limit` steps that have ended and all that are open, in the order in which they
    /// started; and how many steps there are in all.
    pub fn steps(&self, run: &Summary, limit: usize) -> Result<(Vec<Step>, usize)> {
        let mut open = IndexMap::<String, (u64, Step)>::new();
        let (mut ended, mut ended_count) = (std::collections::VecDeque::new(), 0);
        self.events(run, 0, |event| {
            let Some(id) = &event.step else { return Ok(()) };
            if let Some(step) = Step::started_by(&event)? {
                open.insert(id.clone(), (event.seq, step));
            } else if let Some((_, step)) = open.get_mut(id) {
                step.apply(&event)?;
                if step.state != StepState::Open {
                    ended.extend(open.swap_remove(id));
                    ended.drain(..ended.len().saturating_sub(limit));
                    ended_count += 1;
                }
            }
            Ok(())
        })?;
        let total = ended_count + open.len();
        let mut steps: Vec<_> = ended.into_iter().chain(open.into_values()).collect();
        steps.sort_by_key(|(seq, _)| *seq);
        Ok((steps.into_iter().map(|(_, step)| step).collect(), total))
    }
}
