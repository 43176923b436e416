//! Keeps runs' mirrors up with the server.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use flowmcp_runs::{Drive, Standing, State};
use flowmcp_tool::{Code, Error, Result};
use temporalio_client::grpc::WorkflowService;
use temporalio_client::tonic::{self, IntoRequest, Status};
use temporalio_common::protos::temporal::api::enums::v1::TaskQueueType;
use temporalio_common::protos::temporal::api::history::v1::HistoryEvent;
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use temporalio_common::protos::temporal::api::workflow::v1::WorkflowExecutionInfo;
use temporalio_common::protos::temporal::api::workflowservice::v1::{
    DescribeTaskQueueRequest, DescribeWorkflowExecutionRequest, GetWorkflowExecutionHistoryRequest,
};
use tokio::time::sleep;

use super::mirror::{Cursor, Mirror};
use super::{Client, execution};
use crate::wire::{WORKFLOW, time};

const MIRRORS_KEPT: usize = 64;
/// A follower asks less often the longer a run takes, so that the server can spend its time on steps.
const PAUSE_SHARE: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// A page of this many events means that more are probably there.
const FULL_PAGE: usize = 100;
const PATIENCE: Duration = Duration::from_secs(3);
/// A worker's poll lasts a minute.
const WORKER_SILENCE: Duration = Duration::from_secs(70);

type Shared = Arc<Mutex<Mirror>>;
type Page = (Vec<HistoryEvent>, Vec<u8>);

impl Client {
    /// The run's mirror, with all that had happened when this was called.
    pub(super) async fn catch_up(&self, id: &str) -> Result<Shared> {
        let latest = match self.describe(id).await? {
            Some(latest) => latest,
            None => self.describe(&self.complete(id).await?).await?.ok_or_else(|| gone(id))?,
        };
        let (id, segment) =
            latest.execution.map(|it| (it.workflow_id, it.run_id)).unwrap_or_default();
        let known =
            self.mirrors().shift_remove(&id).filter(|it| lock(it).origin == latest.first_run_id);
        let mirror = match known {
            Some(mirror) => mirror,
            None => Arc::new(Mutex::new(self.open(&id, segment.clone()).await?)),
        };
        let behind = || {
            let Mirror { cursor, passed, is_closed, .. } = &*lock(&mirror);
            let has_reached =
                cursor.segment == segment && cursor.last_event >= latest.history_length;
            (!is_closed && !has_reached && !passed.contains(&segment)).then(|| cursor.clone())
        };
        self.mirrors().insert(id.clone(), mirror.clone());
        while let Some(cursor) = behind() {
            let page = self.page(&id, &cursor, 0).await.map_err(|status| self.failure(&status));
            page.and_then(|page| read(&mirror, &cursor, page))
                .inspect_err(|_| drop(self.mirrors().shift_remove(&id)))?;
        }
        let mut mirrors = self.mirrors();
        let surplus = mirrors.len().saturating_sub(MIRRORS_KEPT);
        mirrors.drain(..surplus);
        Ok(mirror)
    }

    pub(super) async fn await_stop(&self, id: &str, after: u64, drive: &Drive) -> Result<Standing> {
        let mirror = self.catch_up(id).await?;
        tokio::select! {
            biased;
            followed = self.follow_mirror(&mirror, after, drive) => followed?,
            () = drive.stop.cancelled() => {}
            () = self.look_for_workers() => {}
        }
        let Mirror { journal, run, .. } = &*lock(&mirror);
        journal.standing(&run.run_id)
    }

    async fn follow_mirror(&self, mirror: &Shared, after: u64, drive: &Drive) -> Result<()> {
        let (began, mut shown) = (Instant::now(), after);
        let mut pause = Duration::ZERO;
        loop {
            let (id, cursor) = {
                let Mirror { journal, run, cursor, is_closed, .. } = &*lock(mirror);
                let last = journal.last_event(run)?.ok_or_else(|| gone(&run.run_id))?;
                if let Some(observe) = &drive.observer {
                    journal.events(run, shown, |event| {
                        observe(&event);
                        Ok(())
                    })?;
                    shown = last.seq;
                }
                let has_stopped = State::after(&last).is_some_and(|it| it != State::Running);
                if *is_closed || has_stopped && last.seq > after {
                    return Ok(());
                }
                (run.run_id.clone(), cursor.clone())
            };
            sleep(pause).await;
            pause = match self.page(&id, &cursor, 0).await {
                Ok(page) => {
                    let is_full = page.0.len() >= FULL_PAGE;
                    read(mirror, &cursor, page)?;
                    if is_full {
                        Duration::ZERO
                    } else {
                        LONGEST_PAUSE.min(began.elapsed() / PAUSE_SHARE)
                    }
                }
                Err(status) if is_passing(&status) => LONGEST_PAUSE,
                Err(status) => {
                    return Err(self
                        .failure(&status)
                        .within(format!("Run {id} goes on, but cannot be followed")));
                }
            };
        }
    }

    /// Never returns.
    async fn look_for_workers(&self) {
        sleep(PATIENCE).await;
        let request = DescribeTaskQueueRequest {
            namespace: self.namespace(),
            task_queue: self.queue(),
            task_queue_type: TaskQueueType::Workflow.into(),
            ..Default::default()
        };
        let lately = time(Some(std::time::SystemTime::now() - WORKER_SILENCE));
        if let Ok(queue) = self.service().describe_task_queue(request.into_request()).await
            && queue.get_ref().pollers.iter().all(|it| time(it.last_access_time) < lately)
        {
            let queue = &self.cluster.task_queue;
            tracing::warn!(
                "No worker polls the task queue {queue}. Start one with: flowmcp worker"
            );
        }
        std::future::pending().await
    }

    /// The run's latest workflow.
    async fn describe(&self, id: &str) -> Result<Option<WorkflowExecutionInfo>> {
        if !super::listing::may_be_id(id) {
            return Ok(None);
        }
        let request = DescribeWorkflowExecutionRequest {
            namespace: self.namespace(),
            execution: execution(id, ""),
        };
        let described =
            self.found(self.service().describe_workflow_execution(request.into_request()).await)?;
        let is_run = |info: &WorkflowExecutionInfo| {
            info.r#type.as_ref().is_some_and(|it| it.name == WORKFLOW)
        };
        Ok(described.and_then(|it| it.workflow_execution_info).filter(is_run))
    }

    /// Goes back as far as the namespace's retention allows.
    async fn open(&self, id: &str, mut segment: String) -> Result<Mirror> {
        let mut oldest = None;
        while !segment.is_empty() {
            let cursor = Cursor { segment: std::mem::take(&mut segment), ..Cursor::default() };
            let started = match self.page(id, &cursor, 1).await {
                Ok((events, _)) => events.into_iter().next(),
                Err(status) if status.code() == tonic::Code::NotFound => break,
                Err(status) => return Err(self.failure(&status)),
            };
            if let Some(Attributes::WorkflowExecutionStartedEventAttributes(it)) =
                started.as_ref().and_then(|it| it.attributes.as_ref())
            {
                segment.clone_from(&it.continued_execution_run_id);
            }
            oldest = started.map(|started| (cursor.segment, started));
        }
        let (segment, started) = oldest.ok_or_else(|| gone(id))?;
        Mirror::new(id, segment, &started)
    }

    /// If no event follows the cursor, the server waits a while for one. A `size` of 0 leaves it to the server.
    async fn page(&self, id: &str, cursor: &Cursor, size: i32) -> Result<Page, Status> {
        let request = GetWorkflowExecutionHistoryRequest {
            namespace: self.namespace(),
            execution: execution(id, &cursor.segment),
            next_page_token: cursor.token.clone(),
            maximum_page_size: size,
            wait_new_event: true,
            skip_archival: true,
            ..Default::default()
        };
        let page = self
            .service()
            .get_workflow_execution_history(request.into_request())
            .await?
            .into_inner();
        Ok((page.history.unwrap_or_default().events, page.next_page_token))
    }

    fn mirrors(&self) -> MutexGuard<'_, indexmap::IndexMap<String, Shared>> {
        self.mirrors.lock().expect("no holder panics")
    }
}

/// Another reader of the same run may have been faster.
fn read(mirror: &Shared, cursor: &Cursor, (events, token): Page) -> Result<()> {
    let mut mirror = lock(mirror);
    if mirror.cursor == *cursor { mirror.read(events, token) } else { Ok(()) }
}

pub(super) fn lock(mirror: &Shared) -> MutexGuard<'_, Mirror> {
    mirror.lock().expect("no holder panics")
}

/// As while a server restarts.
fn is_passing(status: &Status) -> bool {
    use tonic::Code::{Cancelled, DeadlineExceeded, ResourceExhausted, Unavailable, Unknown};
    matches!(
        status.code(),
        Unavailable | DeadlineExceeded | Cancelled | ResourceExhausted | Unknown
    )
}

fn gone(id: &str) -> Error {
    Error::new(Code::RunNotFound, format!("Temporal no longer has the run \"{id}\""))
}
