//! What a schedule starts. It starts the routine's run, and lasts until that ends or needs a person.
//! So the schedule skips a firing while a run is running, but not while one waits.

use std::pin::pin;

use futures::future::select;
use temporalio_common::data_converters::RawValue;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ChildWorkflowOptions, ParentClosePolicy, SyncWorkflowContext, WorkflowContext,
    WorkflowIdReusePolicy, WorkflowResult,
};

use super::workflow::FlowRun;
use crate::wire::FIRING;

#[workflow]
#[derive(Default)]
pub struct Firing {
    is_released: bool,
}

#[workflow_methods]
impl Firing {
    #[run(name = "flowmcp-firing")]
    pub async fn run(ctx: &mut WorkflowContext<Self>, start: RawValue) -> WorkflowResult<()> {
        let run_id = ctx.workflow_id().replacen(&format!("{FIRING}-"), "", 1);
        let options = ChildWorkflowOptions::builder()
            .workflow_id(run_id)
            .id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate)
            .parent_close_policy(ParentClosePolicy::Abandon);
        let run = ctx.start_child_workflow(FlowRun::run, start, options.build()).await?;
        select(pin!(run.result()), pin!(ctx.wait_condition(|firing| firing.is_released))).await;
        Ok(())
    }

    #[signal(name = "release")]
    pub fn release(&mut self, _ctx: &mut SyncWorkflowContext<Self>) {
        self.is_released = true;
    }
}
