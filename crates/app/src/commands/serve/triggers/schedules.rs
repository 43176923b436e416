//! Routines on Temporal, whose own clock starts them. A server only keeps the schedules current.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flowmcp_flow::ir::Trigger;
use flowmcp_tool::{Arguments, Result};

use super::Triggers;
use crate::App;
use crate::flows::Shelved;

/// How long to wait after a failure.
const RETRY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Schedules {
    /// The flows that were last looked at, and when to try again if that failed.
    kept: Option<(Arc<Vec<Shelved>>, Option<Instant>)>,
}

impl Schedules {
    /// It does nothing unless a flow or a setting has changed.
    pub async fn keep(&mut self, triggers: &Triggers, app: &Arc<App>) {
        let flows = app.shelf.flows();
        if let Some((known, retry)) = &self.kept
            && Arc::ptr_eq(known, &flows)
            && retry.is_none_or(|retry| Instant::now() < retry)
        {
            return;
        }
        let scheduled = schedule(triggers, app, &flows).await;
        let failure = scheduled
            .inspect_err(|error| tracing::warn!(code = error.code.as_str(), "{error}"))
            .err();
        self.kept = Some((flows, failure.map(|_| Instant::now() + RETRY)));
    }
}

async fn schedule(triggers: &Triggers, app: &Arc<App>, flows: &[Shelved]) -> Result<()> {
    let Some(remote) = app.remote().await? else { return Ok(()) };
    let (mut routines, mut compiled) = (Vec::new(), Ok(()));
    for Shelved { address, outline } in flows {
        if let Some(Trigger::Cron(_) | Trigger::FixedRate(_)) = outline.trigger {
            let new = address.new_run(app, Arguments::new(), triggers.terms(), "routine");
            match new.and_then(|new| app.order(new)) {
                Ok(routine) => routines.push(routine),
                Err(error) => {
                    compiled = Err(error.within(format!("{} is not scheduled", outline.name)))
                }
            }
        }
    }
    let is_ours = |file: &Path| app.shelf.folders.iter().any(|folder| file.starts_with(folder));
    remote.schedule(routines, &is_ours).await.and(compiled)
}
