//! Starting runs on Temporal, and asking things of them.

mod connect;
mod follow;
mod listing;
mod mirror;
mod schedules;

use std::path::Path;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use flowmcp_flow::Machine;
use flowmcp_runs::{
    CancellationToken, Cluster, Doubt, Drive, Equip, Filter, Journal, Order, Remote, Request,
    Retention, Standing, Summary, now, random_id,
};
use flowmcp_tool::{Code, Error, Result};
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;
use temporalio_client::grpc::WorkflowService;
use temporalio_client::tonic::{self, IntoRequest, Status};
use temporalio_common::protos::temporal::api::common::v1::{Memo, WorkflowExecution, WorkflowType};
use temporalio_common::protos::temporal::api::enums::v1::WorkflowIdReusePolicy;
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::workflow::v1::NewWorkflowExecutionInfo;
use temporalio_common::protos::temporal::api::workflowservice::v1::{
    SignalWorkflowExecutionRequest, StartWorkflowExecutionRequest,
};

use self::mirror::Mirror;
use crate::payload::{only, pack, pack_within_limit};
use crate::wire::{Ask, MEMO, SIGNAL, Settlement, Signal, Start, WORKFLOW};

pub struct Client {
    service: temporalio_client::Client,
    cluster: Cluster,
    /// By run, the one that was used last at the end.
    mirrors: Mutex<IndexMap<String, Arc<Mutex<Mirror>>>>,
}

#[async_trait]
impl Remote for Client {
    async fn start(&self, order: Order) -> Result<String> {
        let id = order.run.id.clone().unwrap_or_else(random_id);
        let NewWorkflowExecutionInfo { workflow_type, task_queue, input, memo, .. } =
            self.workflow(order)?;
        let request = StartWorkflowExecutionRequest {
            namespace: self.namespace(),
            workflow_id: id.clone(),
            workflow_type,
            task_queue,
            input,
            memo,
            request_id: request_id(),
            workflow_id_reuse_policy: WorkflowIdReusePolicy::RejectDuplicate.into(),
            ..Default::default()
        };
        match WorkflowService::start_workflow_execution(&mut self.service(), request.into_request())
            .await
        {
            Ok(_) => Ok(id),
            Err(status) if status.code() == tonic::Code::AlreadyExists => {
                Err(Error::new(Code::RunState, format!("There is a run {id} already")))
            }
            Err(status) => Err(self.failure(&status)),
        }
    }

    async fn record(&self, id: &str) -> Result<Journal> {
        Ok(follow::lock(&self.catch_up(id).await?).journal.clone())
    }

    async fn follow(&self, id: &str, after: u64, drive: &Drive) -> Result<Standing> {
        self.await_stop(id, after, drive).await
    }

    async fn request(&self, run: &str, request: Request) -> Result<()> {
        self.signal(run, Ask::Request(request)).await
    }

    async fn settle(&self, run: &str, seq: u64, doubt: Doubt, steps: &[String]) -> Result<()> {
        self.signal(run, Ask::Settle(Settlement { seq, doubt, steps: steps.to_vec() })).await
    }

    async fn list(&self, filter: &Filter<'_>) -> Result<Vec<Summary>> {
        self.list_runs(filter).await
    }

    async fn prune(&self, retention: Retention, dry_run: bool) -> Result<usize> {
        self.prune_runs(retention, dry_run).await
    }

    async fn schedule(
        &self,
        routines: Vec<Order>,
        is_ours: &(dyn for<'a> Fn(&'a Path) -> bool + Sync),
    ) -> Result<()> {
        self.keep_schedules(routines, is_ours).await
    }

    fn work(&self, equip: Equip, stop: CancellationToken) -> LocalBoxFuture<'_, Result<()>> {
        Box::pin(crate::worker::work(self.service(), &self.cluster.task_queue, equip, stop))
    }
}

impl Client {
    fn service(&self) -> temporalio_client::Client {
        self.service.clone()
    }

    fn namespace(&self) -> String {
        self.cluster.namespace.clone()
    }

    fn queue(&self) -> Option<TaskQueue> {
        Some(TaskQueue { name: self.cluster.task_queue.clone(), ..Default::default() })
    }

    /// Fails if the input does not fit the program.
    fn workflow(&self, order: Order) -> Result<NewWorkflowExecutionInfo> {
        Machine::start(&order.run.program, &order.run.input)?;
        Ok(NewWorkflowExecutionInfo {
            workflow_type: Some(WorkflowType { name: WORKFLOW.to_owned() }),
            task_queue: self.queue(),
            memo: Some(Memo { fields: [(MEMO.to_owned(), pack(&Summary::of(&order.run)))].into() }),
            input: only(pack_within_limit(&Start::new(order, None), "The flow with its input")?),
            ..Default::default()
        })
    }

    /// A run that has ended meanwhile is no failure: following it tells how.
    async fn signal(&self, run: &str, ask: Ask) -> Result<()> {
        let signal = Signal { at: now(), ask };
        let request = SignalWorkflowExecutionRequest {
            namespace: self.namespace(),
            workflow_execution: execution(run, ""),
            signal_name: SIGNAL.to_owned(),
            input: only(pack_within_limit(&signal, "The note")?),
            request_id: request_id(),
            ..Default::default()
        };
        let sent = self.service().signal_workflow_execution(request.into_request()).await;
        self.found(sent).map(drop)
    }

    /// `None` if the server knows no such workflow or schedule.
    fn found<T>(&self, answer: Result<tonic::Response<T>, Status>) -> Result<Option<T>> {
        match answer {
            Ok(response) => Ok(Some(response.into_inner())),
            Err(status) if status.code() == tonic::Code::NotFound => Ok(None),
            Err(status) => Err(self.failure(&status)),
        }
    }

    fn failure(&self, status: &Status) -> Error {
        let (address, why) = (&self.cluster.address, reason(status));
        Error::new(Code::Temporal, format!("A request to Temporal at {address} failed: {why}"))
    }
}

/// One of a run's workflows; the latest if `segment` is empty.
fn execution(run: &str, segment: &str) -> Option<WorkflowExecution> {
    Some(WorkflowExecution { workflow_id: run.to_owned(), run_id: segment.to_owned() })
}

/// With it, a request that the SDK sends again counts once. Some databases insist on a UUID.
fn request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// What the server said, or what kept it from saying anything.
fn reason(status: &Status) -> String {
    match (std::error::Error::source(status), status.message()) {
        (Some(cause), _) => root_cause(cause),
        (None, "") => status.code().description().to_owned(),
        (None, message) => message.to_owned(),
    }
}

pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
