//! Runs the state machine against the journal: nothing starts before what led to it is recorded.

mod recorder;
mod replay;
mod session;

use std::sync::Arc;

use flowmcp_tool::Result;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use self::session::Session;
use crate::{Event, Performers, Run, Standing};

/// Gets each new event once it is written.
pub type Observer = Arc<dyn Fn(&Event) + Send + Sync>;

/// What to do with writes that were begun and have no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Doubt {
    Retry,
    /// Go on as if each had returned null.
    Skip,
}

#[derive(Clone, Default)]
pub struct Drive {
    pub doubt: Option<Doubt>,
    /// Sets the run aside as interrupted.
    pub stop: CancellationToken,
    pub observer: Option<Observer>,
}

impl Run {
    /// Runs until the flow ends, waits for a person, or is stopped. An error means that the journal
    /// failed; a failure of the flow is in the `Standing`.
    ///
    /// It blocks while it writes, so a server gives each run a thread.
    pub async fn drive(self, performers: Performers, drive: Drive) -> Result<Standing> {
        let standing = Session::run(&self, &performers, &drive).await;
        performers.close().await;
        if standing.as_ref().is_ok_and(|standing| standing.state.is_final()) {
            self.lease.discard();
        }
        standing
    }
}
