use std::process::ExitCode;

use flowmcp_app::commands::worker::work;
use flowmcp_tool::Result;
use tokio::sync::oneshot;

use super::call::block_on;
use super::engine::TemporalFlags;
use crate::signals::Signals;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp worker --temporal 127.0.0.1:7233
  flowmcp flow run trip.rocketflow city=Oslo --temporal 127.0.0.1:7233

Steps use this machine's tools and keys. Ctrl-C lets those that are under way end; a second stops at once.")]
pub struct Args {
    #[command(flatten)]
    temporal: TemporalFlags,
}

impl Args {
    /// On one thread, as a step takes less CPU time than handing it to another would.
    pub fn run(self) -> Result<ExitCode> {
        let home = self.temporal.home()?;
        block_on(async {
            let (mut signals, (stop, stopped)) = (Signals::new()?, oneshot::channel());
            let stop_on_signals = async {
                signals.next().await;
                tracing::info!("stopping");
                stop.send(()).ok();
                signals.next().await;
            };
            tokio::select! {
                worked = work(&home, async { stopped.await.unwrap_or_default() }) => worked?,
                () = stop_on_signals => {}
            }
            Ok(ExitCode::SUCCESS)
        })?
    }
}
