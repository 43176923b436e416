//! The process that drives workflows and performs their activities.

mod activities;
mod driver;
mod firing;
mod ledger;
mod workflow;

use std::time::Duration;

use flowmcp_runs::{CancellationToken, Equip};
use flowmcp_tool::{Code, Error, Result};
use temporalio_common::worker::WorkerDeploymentOptions;
use temporalio_sdk::runtime::RuntimeOptions;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};

use self::activities::{Activities, HEARTBEAT};
use self::firing::Firing;
use self::workflow::FlowRun;

/// Steps mostly wait for the network, and one that calls a flow waits for that flow's steps.
const STEPS_AT_ONCE: usize = 1000;
const WORKFLOW_TASKS_AT_ONCE: usize = 100;
/// How long a run waits for the worker that has it in memory, which may be dead.
const STICKINESS: Duration = Duration::from_secs(5);
/// How long a worker that stops waits for its steps.
const SHUTDOWN: Duration = Duration::from_secs(30);

pub async fn work(
    client: temporalio_client::Client,
    queue: &str,
    equip: Equip,
    stop: CancellationToken,
) -> Result<()> {
    let slots = FixedSizeSlotSupplier::new;
    let tuner = TunerHolder::builder()
        .workflow_task_slot_supplier(slots(WORKFLOW_TASKS_AT_ONCE))
        .activity_task_slot_supplier(slots(STEPS_AT_ONCE))
        .local_activity_task_slot_supplier(slots(WORKFLOW_TASKS_AT_ONCE))
        .nexus_task_slot_supplier(slots(1));
    let options = WorkerOptions::new(queue)
        .register_activities(Activities::new(equip))
        .register_workflow::<FlowRun>()
        .and_then(|options| options.register_workflow::<Firing>())
        .map_err(failure)?
        .deployment_options(WorkerDeploymentOptions::from_build_id(
            env!("CARGO_PKG_VERSION").into(),
        ))
        .tuner(tuner.build())
        .sticky_queue_schedule_to_start_timeout(STICKINESS)
        .max_heartbeat_throttle_interval(HEARTBEAT)
        .graceful_shutdown_period(SHUTDOWN);
    let runtime = Runtime::from_current_tokio(RuntimeOptions::default()).map_err(failure)?;
    let mut worker = Worker::new(&runtime, client, options.build()).map_err(failure)?;
    let shut_down = worker.shutdown_handle();
    let shut_down = async {
        stop.cancelled().await;
        shut_down();
        std::future::pending().await
    };
    tracing::info!(queue, "polling");
    tokio::select! {
        ended = worker.run() => ended.map_err(failure),
        never = shut_down => never,
    }
}

fn failure(cause: impl std::error::Error + 'static) -> Error {
    Error::new(Code::Temporal, format!("The worker failed: {}", crate::client::root_cause(&cause)))
}
