//! What starts runs under `serve --http`: requests, the clock, and runs that were left unfinished.

mod routes;
mod routines;
mod schedules;

use std::sync::Arc;
use std::time::Duration;

use flowmcp_flow::ir::Trigger;
use flowmcp_runs::{Filter, Journal, State, Terms};
use flowmcp_tool::Result;

use super::live::Live;
use crate::App;

#[derive(Clone)]
pub(super) struct Triggers {
    pub live: Arc<Live>,
    /// For each step, and for how long a request waits for its run.
    pub timeout: Duration,
}

impl Triggers {
    /// Must be called within a tokio runtime.
    pub fn start(self) -> axum::Router {
        let app = self.live.last();
        for flow in app.shelf.flows().iter() {
            let when = match &flow.outline.trigger {
                Some(Trigger::Controller { route, method }) => format!("{method} {route}"),
                Some(Trigger::Cron(cron)) => format!("cron {cron}"),
                Some(Trigger::FixedRate(rate)) => format!("every {rate} ms"),
                Some(Trigger::Event(event)) => format!("event {event}"),
                None => continue,
            };
            tracing::info!(flow = flow.outline.name, when, "trigger");
        }
        let clock = routines::keep_time(self.clone());
        tokio::spawn(async move {
            if let Err(error) = resume_interrupted(&app).await {
                tracing::warn!(code = error.code.as_str(), "{error}");
            }
            // Only now, so that a routine sees its resumed run.
            clock.await;
        });
        routes::router(self)
    }

    fn terms(&self) -> Terms {
        Terms { timeout: Some(self.timeout.as_secs_f64()), ..Terms::default() }
    }
}

async fn resume_interrupted(app: &Arc<App>) -> Result<()> {
    if app.temporal.is_some() || !Journal::exists(&app.home.runs()) {
        return Ok(());
    }
    let interrupted = Filter { state: Some(State::Interrupted), ..Filter::default() };
    for run in app.journal()?.list(&interrupted)?.iter().rev() {
        tracing::info!(run = run.run_id, flow = run.flow, "resuming");
        app.resume_in_turn(run.run_id.clone());
    }
    Ok(())
}
