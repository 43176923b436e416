//! Runs the state machine against the journal: nothing starts before what led to it is recorded.

mod recorder;
mod replay;
mod session;

use std::sync::Arc;

use flowmcp_tool::{Code, Error, Result};
use tokio_util::sync::CancellationToken;

use self::recorder::Recorder;
use self::session::Session;
use crate::{Doubt, Event, Performers, Record, Request, Run, Standing, State};

/// Gets each new event once it is written.
pub type Observer = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Drive {
    pub doubt: Option<Doubt>,
    /// The steps that `doubt` is about, or none for all that are in doubt.
    pub doubted_steps: Vec<String>,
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
        match &standing {
            Ok(standing) if standing.state.is_final() => self.lease.discard(),
            Err(error) if error.code == Code::FlowUnsupported => return self.refuse(error.clone()),
            _ => {}
        }
        standing
    }

    /// In place of `drive`, for a run that cannot be replayed. It can still be cancelled.
    pub fn refuse(self, why: Error) -> Result<Standing> {
        let requests = self.journal.requests(&self.summary)?;
        let Some(Request::Cancel { by }) = requests.first() else { return Err(why) };
        let head = self.journal.follow(&self.summary, |_| Ok(()))?;
        let (performers, drive) = (Performers::default(), Drive::default());
        let mut recorder = Recorder::new(&self, &performers, &drive, head);
        recorder.add(Event::cancel_requested(by));
        recorder.stop(State::Cancelled, Default::default(), false).inspect(|_| self.lease.discard())
    }
}
