//! The runs that this process drives in the background, each on a thread of its own.

use std::sync::{Arc, Mutex, Weak};
use std::thread;

use flowmcp_runs::{CancellationToken, Drive, Journal, NewRun, Observer, Run, Standing};
use flowmcp_tool::{Code, Error, Result};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};

use crate::{App, Home};

/// Each holds a file open, and 1,024 is a common limit on those.
const RUNS_AT_ONCE: usize = 500;
const DEEPEST_RUN: u32 = 16;
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// It outlives reloads of the settings.
#[derive(Default)]
pub(crate) struct Engine {
    journal: Mutex<Option<Journal>>,
    active: watch::Sender<usize>,
    pub stop: CancellationToken,
}

/// The right to drive one run.
pub(crate) struct Place(Arc<Engine>);

/// A run in the background, which goes on if this is dropped.
pub(crate) struct Started {
    pub id: String,
    /// Can be upgraded until the run stops.
    pub alive: Weak<()>,
    ending: oneshot::Receiver<Result<Standing>>,
}

impl Engine {
    /// One connection, so that runs share their syncs.
    pub fn journal(&self, home: &Home) -> Result<Journal> {
        let mut held = self.journal.lock().expect("no holder panics");
        let journal = held.take().map_or_else(|| super::journal(home), Ok)?;
        Ok(held.insert(journal).clone())
    }

    pub fn place(self: &Arc<Self>) -> Result<Place> {
        let is_taken = self.active.send_if_modified(|active| {
            let is_free = *active < RUNS_AT_ONCE;
            *active += usize::from(is_free);
            is_free
        });
        is_taken.then(|| Place(self.clone())).ok_or_else(|| {
            Error::new(Code::RunBusy, format!("{RUNS_AT_ONCE} runs are going on already"))
                .fix("Try again when some have ended.")
        })
    }

    pub async fn has_room(&self) {
        self.active.subscribe().wait_for(|active| *active < RUNS_AT_ONCE / 2).await.ok();
    }

    pub async fn idle(&self) {
        self.active.subscribe().wait_for(|active| *active == 0).await.ok();
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.active.send_modify(|active| *active -= 1);
    }
}

impl App {
    pub(crate) fn journal(&self) -> Result<Journal> {
        self.engine.journal(&self.home)
    }

    /// Cancelling it sets aside every run of this process as interrupted.
    pub fn stop_signal(&self) -> CancellationToken {
        self.engine.stop.clone()
    }

    pub(crate) fn start(
        self: &Arc<Self>,
        new: NewRun,
        observer: Option<Observer>,
    ) -> Result<Started> {
        if new.terms.depth > DEEPEST_RUN {
            let message = format!("flows have started each other more than {DEEPEST_RUN} deep");
            return Err(Error::new(Code::FlowLimit, message)
                .fix("Look for a flow that calls itself, or emits the event that it listens to."));
        }
        let place = self.engine.place()?;
        self.spawn(place, self.journal()?.create(new)?, observer)
    }

    pub(crate) fn resume(self: &Arc<Self>, id: &str) -> Result<Started> {
        let place = self.engine.place()?;
        self.spawn(place, self.journal()?.claim(id)?, None)
    }

    fn spawn(
        self: &Arc<Self>,
        place: Place,
        run: Run,
        observer: Option<Observer>,
    ) -> Result<Started> {
        let (app, runtime) = (self.clone(), Handle::current());
        let (id, (sender, ending)) = (run.summary.run_id.clone(), oneshot::channel());
        let drive = Drive { observer, stop: self.stop_signal(), ..Drive::default() };
        let life = Arc::new(());
        let alive = Arc::downgrade(&life);
        let work = move || {
            let (run_id, flow) = (run.summary.run_id.clone(), run.summary.flow.clone());
            let standing = runtime.block_on(super::drive(&app, run, drive));
            // Nobody else will hear of it.
            if let Err(standing) = sender.send(standing)
                && let Some(error) = standing.map_or_else(Some, |standing| standing.error())
            {
                tracing::warn!(run = run_id, code = error.code.as_str(), "{flow}: {error}");
            }
            drop((life, place));
        };
        let thread = thread::Builder::new().name("run".into()).stack_size(STACK_BYTES).spawn(work);
        thread.map(|_| Started { id, alive, ending }).map_err(|cause| {
            Error::new(Code::RunInterrupted, format!("Cannot start a thread for the run: {cause}"))
        })
    }
}

impl Started {
    /// When it has ended or is set aside. Dropping this future loses nothing.
    pub async fn standing(&mut self) -> Result<Standing> {
        (&mut self.ending).await.unwrap_or_else(|_| {
            Err(Error::new(Code::RunInterrupted, format!("Run {} broke off", self.id)))
        })
    }
}
