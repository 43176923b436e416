//! Finds runs in Temporal's visibility store, which lags a moment behind them.

use flowmcp_runs::{Filter, Retention, State, Summary};
use flowmcp_tool::Result;
use temporalio_client::grpc::WorkflowService;
use temporalio_client::tonic::IntoRequest;
use temporalio_common::protos::temporal::api::enums::v1::WorkflowExecutionStatus as Status;
use temporalio_common::protos::temporal::api::workflow::v1::WorkflowExecutionInfo;
use temporalio_common::protos::temporal::api::workflowservice::v1::{
    DeleteWorkflowExecutionRequest, ListWorkflowExecutionsRequest,
};

use super::Client;
use crate::payload::unpack;
use crate::wire::{MEMO, WORKFLOW, time};

const PAGE: i32 = 1000;
const LONGEST_ID: usize = 200;
/// A run's earlier workflows have that status.
const LATEST: &str = "ExecutionStatus != 'ContinuedAsNew'";

impl Client {
    pub(super) async fn list_runs(&self, filter: &Filter<'_>) -> Result<Vec<Summary>> {
        let status = match filter.state {
            None => LATEST,
            Some(State::Completed) => "ExecutionStatus = 'Completed'",
            Some(State::Cancelled) => "ExecutionStatus = 'Canceled'",
            Some(State::Failed) => "ExecutionStatus IN ('Failed', 'Terminated', 'TimedOut')",
            Some(_) => "ExecutionStatus = 'Running'",
        };
        let is_wanted = |run: &Summary| {
            filter.flow.is_none_or(|flow| flow == run.flow)
                && filter.state.is_none_or(|it| it == run.state)
        };
        let (mut runs, limit) = (Vec::new(), filter.limit.unwrap_or(usize::MAX));
        self.visit(status, |page| {
            runs.extend(page.iter().filter_map(summary).filter(is_wanted));
            runs.sort_by(|a, b| b.started_at.cmp(&a.started_at));
            runs.truncate(limit);
            // Pages are in the order of closing, the latest first, and no run starts after it closes.
            let closed_at = page.last().and_then(|it| it.close_time).map(|it| time(Some(it)));
            runs.len() < limit
                || runs.last().is_some_and(|last| closed_at.is_none_or(|it| it >= last.started_at))
        })
        .await?;
        Ok(runs)
    }

    /// The id of the one run that begins so.
    pub(super) async fn complete(&self, start: &str) -> Result<String> {
        let mut found = Vec::new();
        if may_be_id(start) {
            let condition = format!("{LATEST} AND WorkflowId STARTS_WITH '{start}'");
            self.visit(&condition, |page| {
                found.extend(page.iter().filter_map(summary));
                found.len() < 2
            })
            .await?;
        }
        Summary::choose(start, found).map(|run| run.run_id)
    }

    pub(super) async fn prune_runs(&self, retention: Retention, dry_run: bool) -> Result<usize> {
        let (runs, cutoff) = (self.list_runs(&Filter::default()).await?, retention.cutoff());
        let ended = runs.iter().filter(|run| run.state.is_final()).skip(retention.keep as usize);
        let old: Vec<_> =
            ended.filter(|run| run.updated_at <= cutoff && may_be_id(&run.run_id)).collect();
        for run in old.iter().filter(|_| !dry_run) {
            let mut workflows = Vec::new();
            let condition =
                format!("WorkflowId = '{}' AND ExecutionStatus != 'Running'", run.run_id);
            self.visit(&condition, |page| {
                workflows.extend(page.into_iter().map(|it| it.execution));
                true
            })
            .await?;
            for workflow_execution in workflows.into_iter().rev() {
                let request = DeleteWorkflowExecutionRequest {
                    namespace: self.namespace(),
                    workflow_execution,
                };
                self.found(self.service().delete_workflow_execution(request.into_request()).await)?;
            }
        }
        Ok(old.len())
    }

    /// Gives the pages of this task queue's workflows to `wants_more`.
    async fn visit(
        &self,
        condition: &str,
        mut wants_more: impl FnMut(Vec<WorkflowExecutionInfo>) -> bool,
    ) -> Result<()> {
        let queue = &self.cluster.task_queue;
        let mut request = ListWorkflowExecutionsRequest {
            namespace: self.namespace(),
            query: format!("WorkflowType = '{WORKFLOW}' AND TaskQueue = '{queue}' AND {condition}"),
            page_size: PAGE,
            ..Default::default()
        };
        loop {
            let page =
                self.service().list_workflow_executions(request.clone().into_request()).await;
            let page = page.map_err(|status| self.failure(&status))?.into_inner();
            if !wants_more(page.executions) || page.next_page_token.is_empty() {
                return Ok(());
            }
            request.next_page_token = page.next_page_token;
        }
    }
}

/// Text that passes is safe inside a query's quotes.
pub(super) fn may_be_id(text: &str) -> bool {
    (1..=LONGEST_ID).contains(&text.len())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_:".contains(it))
}

fn summary(workflow: &WorkflowExecutionInfo) -> Option<Summary> {
    let memo = workflow.memo.as_ref()?.fields.get(MEMO)?;
    let mut run: Summary = unpack(std::slice::from_ref(memo)).ok()?;
    run.run_id = workflow.execution.as_ref()?.workflow_id.clone();
    if run.started_at.is_empty() {
        (run.started_at, run.updated_at) = (time(workflow.start_time), time(workflow.start_time));
    }
    run.state = match workflow.status() {
        Status::Completed => State::Completed,
        Status::Canceled => State::Cancelled,
        Status::Failed | Status::Terminated | Status::TimedOut => State::Failed,
        _ => return Some(run),
    };
    run.updated_at = time(workflow.close_time);
    Some(run)
}
