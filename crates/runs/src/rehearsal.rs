//! A dry run: the flow as far as it can go without touching anything, and without a journal.

use std::collections::VecDeque;

use flowmcp_flow::Machine;
use flowmcp_flow::ir::{Action, Program};
use flowmcp_tool::{Arguments, Error, Result};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::mask::Mask;
use crate::{Performers, StepContext};

const MOST_STEPS: usize = 1000;

#[derive(Debug, Serialize)]
pub struct Rehearsal {
    pub steps: Vec<RehearsedStep>,
    /// Only if no result had to be made up.
    pub content: Json,
    /// Why the flow's end was not reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct RehearsedStep {
    pub step: String,
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub input: Json,
    /// What would be sent.
    #[serde(skip_serializing_if = "Json::is_null")]
    pub request: Json,
}

/// An effect that is left out gives null, and an approval is granted. So a failure counts only if
/// it comes before the first of those; later it may be their fault, and just ends the rehearsal.
pub async fn rehearse(
    program: &Program,
    input: &Arguments,
    performers: Performers,
) -> Result<Rehearsal> {
    let mut machine = Machine::start(program, input)?;
    let mut mask = Mask::new("", program, input);
    let mut ahead = VecDeque::from(machine.advance());
    let (mut steps, mut is_exact) = (Vec::new(), true);
    let (notes, _) = tokio::sync::mpsc::unbounded_channel();
    let context = StepContext::new("", "", notes);
    while steps.len() < MOST_STEPS
        && machine.outcome().is_none()
        && let Some(effect) = ahead.pop_front()
    {
        let performer = performers.of(effect.action);
        mask.prepare(program, &effect, performer);
        let (request, result) = match performer.preview(&effect).await {
            None => (Json::Null, performer.perform(&effect, &context).await),
            Some(Err(error)) => (Json::Null, Err(error)),
            Some(Ok(request)) => {
                is_exact = false;
                let approval = *effect.action == Action::Approval;
                (request, Ok(json!(approval.then(|| json!({ "approved": true, "note": "" })))))
            }
        };
        machine.resolve(&effect.id, result);
        ahead.extend(machine.advance());
        let (kind, name) = (effect.action.kind(), effect.action.subject().map(str::to_owned));
        let (input, request) = (mask.hide(performer.recorded_input(&effect)), mask.hide(request));
        steps.push(RehearsedStep { step: effect.id, kind, name, input, request });
    }
    performers.close().await;
    let outcome = machine.outcome().cloned().map(|outcome| {
        outcome.map(|content| mask.hide(content)).map_err(|fault| mask.hide_fault(fault))
    });
    let (content, stopped) = match outcome {
        Some(outcome) if is_exact => (outcome?, None),
        Some(Ok(_)) => (Json::Null, None),
        Some(Err(fault)) => {
            (Json::Null, Some(format!("The rest needs real results. {}", Error::from(fault))))
        }
        None => (Json::Null, Some(format!("A dry run ends after {MOST_STEPS} steps."))),
    };
    Ok(Rehearsal { steps, content, stopped })
}
