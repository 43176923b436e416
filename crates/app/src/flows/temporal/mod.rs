//! Temporal as the engine of flows, in place of the journal.

mod rules;
mod settings;

use std::sync::Arc;

use flowmcp_flow::Compiled;
use flowmcp_runs::effects::Tools;
use flowmcp_runs::{Cluster, NewRun, Order, Remote};
use flowmcp_tool::{KeyStore, Result};

pub(crate) use self::rules::refusals;
pub use self::settings::{EngineChoice, EngineName};
pub(crate) use self::settings::{Settings, cluster};
use crate::App;

const API_KEY: &str = "TEMPORAL_API_KEY";

/// The connection, and the settings with which it was made.
#[derive(Default)]
pub(super) struct Link(tokio::sync::Mutex<Option<(Cluster, Arc<dyn Remote>)>>);

impl App {
    /// `None` on the local engine.
    pub(crate) async fn remote(&self) -> Result<Option<Arc<dyn Remote>>> {
        let Some(settings) = &self.temporal else { return Ok(None) };
        let cluster = cluster(settings, &self.home, self.keys.get(API_KEY)?)?;
        let mut link = self.engine.link.0.lock().await;
        let remote = match link.take().filter(|(known, _)| *known == cluster) {
            Some((_, remote)) => remote,
            None => connect(cluster.clone()).await?,
        };
        Ok(Some(link.insert((cluster, remote)).1.clone()))
    }

    /// Fails if the flow cannot leave this machine.
    pub(crate) fn order(self: &Arc<Self>, run: NewRun) -> Result<Order> {
        let diagnostics = refusals(&run.program);
        if !diagnostics.is_empty() {
            Compiled { program: None, diagnostics }.into_program()?;
        }
        let writes = Tools::new(self.clone(), run.terms.call_context()).writes_of(&run.program);
        Ok(Order { run, writes })
    }
}

#[cfg(feature = "temporal")]
async fn connect(cluster: Cluster) -> Result<Arc<dyn Remote>> {
    Ok(Arc::new(flowmcp_temporal::Client::connect(cluster).await?))
}

#[cfg(not(feature = "temporal"))]
async fn connect(_: Cluster) -> Result<Arc<dyn Remote>> {
    Err(flowmcp_tool::Error::new(
        flowmcp_tool::Code::Temporal,
        "This flowmcp was built without Temporal",
    )
    .fix("Install it with --features temporal, or use --engine local."))
}
