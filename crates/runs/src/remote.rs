//! The contract with an engine that keeps and drives runs on other machines.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_tool::Result;
use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::{
    Doubt, Drive, Filter, Journal, NewRun, Performers, Request, Retention, Standing, Summary, Terms,
};

/// Where such an engine is, and how to be let in.
#[derive(Clone, PartialEq)]
pub struct Cluster {
    pub address: String,
    pub namespace: String,
    /// Letters, digits, `-`, `_` and `.` alone.
    pub task_queue: String,
    pub tls: Option<Tls>,
    pub api_key: Option<String>,
}

/// The files are PEM.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Tls {
    pub ca: Option<PathBuf>,
    pub cert: Option<PathBuf>,
    pub key: Option<PathBuf>,
    pub server_name: Option<String>,
}

/// A run to start elsewhere.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub run: NewRun,
    /// The tools that are neither read-only nor idempotent.
    pub writes: BTreeSet<String>,
}

/// Gives a worker what performs the effects of one run.
pub type Equip = Arc<dyn Fn(&Terms) -> Performers + Send + Sync>;

/// An `id` may be the start of a run's id, if no other shares it. A `run` is a whole one.
#[async_trait]
pub trait Remote: Send + Sync {
    /// Gives the run's id. One that is taken fails with `Code::RunState`.
    async fn start(&self, order: Order) -> Result<String>;

    /// A copy of the run's record as it is now.
    async fn record(&self, id: &str) -> Result<Journal>;

    /// Waits until the run stops with an event past `after`, or `drive` says to stop waiting.
    async fn follow(&self, id: &str, after: u64, drive: &Drive) -> Result<Standing>;

    async fn request(&self, run: &str, request: Request) -> Result<()>;

    /// It counts only while the run's last event is still `seq`, so no write is retried twice unseen.
    async fn settle(&self, run: &str, seq: u64, doubt: Doubt, steps: &[String]) -> Result<()>;

    /// Newest first.
    async fn list(&self, filter: &Filter<'_>) -> Result<Vec<Summary>>;

    /// Gives the number of runs that are, or would be, deleted.
    async fn prune(&self, retention: Retention, dry_run: bool) -> Result<usize>;

    /// Has the clock start these routines, and no others of the files that `is_ours` accepts.
    async fn schedule(
        &self,
        routines: Vec<Order>,
        is_ours: &(dyn for<'a> Fn(&'a Path) -> bool + Sync),
    ) -> Result<()>;

    /// Drives runs and performs their effects, until it is stopped.
    fn work(&self, equip: Equip, stop: CancellationToken) -> LocalBoxFuture<'_, Result<()>>;
}
