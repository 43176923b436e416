//! A run as the SDK sees it: a workflow with one signal.

use std::collections::VecDeque;

use flowmcp_runs::Request;
use temporalio_common::data_converters::RawValue;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{SyncWorkflowContext, WorkflowContext, WorkflowResult};

use super::driver::Driver;
use crate::payload::unpack;
use crate::wire::{Ask, Settlement, Signal, Start};

/// What people have asked, until the driver gets to it.
#[workflow]
#[derive(Default)]
pub struct FlowRun {
    pub asked_at: String,
    pub cancelled_by: Option<String>,
    pub decisions: VecDeque<Request>,
    pub settlements: Vec<Settlement>,
}

#[workflow_methods]
impl FlowRun {
    /// Gives the head of the run's chain.
    #[run(name = "flowmcp")]
    pub async fn run(ctx: &mut WorkflowContext<Self>, input: RawValue) -> WorkflowResult<String> {
        let refusal = match Start::read(&input.payloads) {
            Ok(start) => match Driver::run(ctx, start).await {
                Ok(termination) => return termination,
                Err(error) => error,
            },
            Err(error) => error,
        };
        tracing::warn!(run = ctx.workflow_id(), code = refusal.code.as_str(), "{refusal}");
        // Failing only the task leaves the run to a worker that can read it.
        ctx.force_task_fail(refusal);
        std::future::pending().await
    }

    #[signal(name = "ask")]
    pub fn ask(&mut self, _ctx: &mut SyncWorkflowContext<Self>, input: RawValue) {
        let Ok(Signal { at, ask }) = unpack(&input.payloads) else { return };
        self.asked_at = at;
        match ask {
            Ask::Request(Request::Cancel { by }) => self.cancelled_by = Some(by),
            Ask::Request(decision) => self.decisions.push_back(decision),
            Ask::Settle(settlement) => self.settlements.push(settlement),
        }
    }
}
