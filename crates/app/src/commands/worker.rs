//! `worker`: drives Temporal's runs, and performs their steps with this machine's tools and keys.

use std::sync::Arc;

use flowmcp_runs::Terms;
use flowmcp_tool::Result;

use super::serve::Live;
use crate::Home;
use crate::flows::{self, EngineChoice, EngineName};

/// After `stopped`, it returns when the steps that are under way have ended.
pub async fn work(home: &Home, stopped: impl Future<Output = ()> + Send + 'static) -> Result<()> {
    let engine = EngineChoice { engine: Some(EngineName::Temporal), ..home.engine.clone() };
    let live = Live::new(&Home { engine, ..home.clone() })?;
    let app = live.last();
    let stop = app.stop_signal();
    tokio::spawn(async move {
        stopped.await;
        stop.cancel();
    });
    let remote = app.remote().await?.expect("the engine is Temporal");
    let equip = move |terms: &Terms| flows::performers(&live.last_good(), terms);
    let worked = remote.work(Arc::new(equip), app.stop_signal()).await;
    app.close().await;
    worked
}
