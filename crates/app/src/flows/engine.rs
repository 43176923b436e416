//! Runs in the background: each on a thread of this process, or else on Temporal's workers.

use std::sync::{Arc, Mutex};
use std::thread;

use flowmcp_runs::{
    CancellationToken, Drive, Journal, NewRun, Observer, Remote, Request, Run, Standing,
};
use flowmcp_tool::{Code, Error, Result};
use futures_util::future::BoxFuture;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch};

use super::temporal::Link;
use crate::{App, Home};

/// Each holds a file open, and 1,024 is a common limit on those.
const RUNS_AT_ONCE: usize = 500;
const LONGEST_QUEUE: usize = 10_000;
const DEEPEST_RUN: u32 = 16;
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// It outlives reloads of the settings.
pub(crate) struct Engine {
    journal: Mutex<Option<Journal>>,
    pub(super) link: Link,
    turns: Arc<Semaphore>,
    /// The runs that are going on, or waiting for a turn.
    unfinished: watch::Sender<usize>,
    pub stop: CancellationToken,
}

/// Counts a run as unfinished.
struct Ticket(Arc<Engine>);

/// The right to drive one run.
pub(crate) struct Place {
    _turn: OwnedSemaphorePermit,
    _ticket: Ticket,
}

/// A run in the background, which goes on if this is dropped.
pub(crate) struct Started {
    pub id: String,
    ending: BoxFuture<'static, Result<Standing>>,
}

impl Default for Engine {
    fn default() -> Self {
        let turns = Arc::new(Semaphore::new(RUNS_AT_ONCE));
        Self {
            journal: Mutex::default(),
            link: Link::default(),
            turns,
            unfinished: watch::Sender::new(0),
            stop: CancellationToken::new(),
        }
    }
}

impl Engine {
    /// One connection, so that runs share their syncs.
    pub fn journal(&self, home: &Home) -> Result<Journal> {
        let mut held = self.journal.lock().expect("no holder panics");
        let journal = held.take().map_or_else(|| super::journal(home), Ok)?;
        Ok(held.insert(journal).clone())
    }

    fn ticket(self: &Arc<Self>) -> Ticket {
        self.unfinished.send_modify(|count| *count += 1);
        Ticket(self.clone())
    }

    pub fn place(self: &Arc<Self>) -> Result<Place> {
        let turn = self.turns.clone().try_acquire_owned().map_err(|_| {
            Error::new(Code::RunBusy, format!("{RUNS_AT_ONCE} runs are going on already"))
                .fix("Try again when some have ended.")
        })?;
        Ok(Place { _turn: turn, _ticket: self.ticket() })
    }

    pub async fn idle(&self) {
        self.unfinished.subscribe().wait_for(|count| *count == 0).await.ok();
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.unfinished.send_modify(|count| *count -= 1);
    }
}

impl App {
    pub(crate) fn journal(&self) -> Result<Journal> {
        self.engine.journal(&self.home)
    }

    /// A journal that has the run, on whichever engine.
    pub(crate) async fn record(&self, id: &str) -> Result<Journal> {
        match self.remote().await? {
            Some(remote) => remote.record(id).await,
            None => self.journal(),
        }
    }

    /// For whoever drives the run, now or next.
    pub(crate) async fn request(&self, id: &str, request: Request) -> Result<()> {
        match self.remote().await? {
            Some(remote) => remote.request(id, request).await,
            None => self.journal().and_then(|it| it.request(&it.find(id)?, &request)),
        }
    }

    /// For a caller who cannot wait. `close` does.
    pub(crate) fn request_soon(self: &Arc<Self>, id: String, request: Request) {
        let (app, ticket) = (self.clone(), self.engine.ticket());
        tokio::spawn(async move {
            if let Err(error) = app.request(&id, request).await {
                tracing::warn!(run = id, code = error.code.as_str(), "{error}");
            }
            drop(ticket);
        });
    }

    /// Cancelling it sets aside every run of this process as interrupted.
    pub fn stop_signal(&self) -> CancellationToken {
        self.engine.stop.clone()
    }

    pub(crate) async fn start(
        self: &Arc<Self>,
        new: NewRun,
        observer: Option<Observer>,
    ) -> Result<Started> {
        check_depth(&new)?;
        if let Some(remote) = self.remote().await? {
            let id = remote.start(self.order(new)?).await?;
            return Ok(Started::elsewhere(remote, id, observer));
        }
        let place = self.engine.place()?;
        self.spawn(place, self.journal()?.create(new)?, observer)
    }

    /// Like `start`, but if too many are going on, the run is recorded and waits for its turn.
    pub(crate) async fn start_in_turn(self: &Arc<Self>, new: NewRun) -> Result<()> {
        if self.temporal.is_some() {
            return self.start(new, None).await.map(drop);
        }
        check_depth(&new)?;
        if *self.engine.unfinished.borrow() > LONGEST_QUEUE {
            let message = format!("more than {LONGEST_QUEUE} runs wait for their turn");
            return Err(Error::new(Code::FlowLimit, message).fix("Emit one event with a list."));
        }
        let run = self.journal()?.create(new)?;
        if let Ok(place) = self.engine.place() {
            return self.spawn(place, run, None).map(drop);
        }
        let id = run.summary.run_id.clone();
        drop(run);
        self.resume_in_turn(id);
        Ok(())
    }

    /// It does nothing if the run has ended or is held, as each on Temporal is.
    pub(crate) fn resume_in_turn(self: &Arc<Self>, id: String) {
        if self.temporal.is_some() {
            return;
        }
        let (app, ticket) = (self.clone(), self.engine.ticket());
        let resume = move |turn| {
            let run = app.journal().and_then(|journal| journal.claim(&id));
            let place = Place { _turn: turn, _ticket: ticket };
            if let Err(error) = run.and_then(|run| app.spawn(place, run, None))
                && !matches!(error.code, Code::RunBusy | Code::RunState)
            {
                tracing::warn!(run = id, code = error.code.as_str(), "{error}");
            }
        };
        let (turns, stop) = (self.engine.turns.clone(), self.stop_signal());
        match turns.clone().try_acquire_owned() {
            Ok(turn) => resume(turn),
            Err(_) => drop(tokio::spawn(
                stop.run_until_cancelled_owned(async { turns.acquire_owned().await.map(resume) }),
            )),
        }
    }

    pub(crate) async fn resume(self: &Arc<Self>, id: &str) -> Result<Started> {
        if let Some(remote) = self.remote().await? {
            return Ok(Started::elsewhere(remote, id.to_owned(), None));
        }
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
        let work = move || {
            let (run_id, flow) = (run.summary.run_id.clone(), run.summary.flow.clone());
            let standing = runtime.block_on(super::drive(&app, run, drive));
            // Nobody else will hear of it.
            if let Err(standing) = sender.send(standing)
                && let Some(error) = standing.map_or_else(Some, |standing| standing.error())
            {
                tracing::warn!(run = run_id, code = error.code.as_str(), "{flow}: {error}");
            }
            drop(place);
        };
        let thread = thread::Builder::new().name("run".into()).stack_size(STACK_BYTES).spawn(work);
        let broke_off = Error::new(Code::RunInterrupted, format!("Run {id} broke off"));
        let ending = Box::pin(async { ending.await.unwrap_or(Err(broke_off)) });
        thread.map(|_| Started { id, ending }).map_err(|cause| {
            Error::new(Code::RunInterrupted, format!("Cannot start a thread for the run: {cause}"))
        })
    }
}

fn check_depth(new: &NewRun) -> Result<()> {
    if new.terms.depth <= DEEPEST_RUN {
        return Ok(());
    }
    let message = format!("flows have started each other more than {DEEPEST_RUN} deep");
    Err(Error::new(Code::FlowLimit, message)
        .fix("Look for a flow that calls itself, or emits the event that it listens to."))
}

impl Started {
    fn elsewhere(remote: Arc<dyn Remote>, id: String, observer: Option<Observer>) -> Self {
        let (run, drive) = (id.clone(), Drive { observer, ..Drive::default() });
        Self { id, ending: Box::pin(async move { remote.follow(&run, 0, &drive).await }) }
    }

    /// When it has ended or is set aside. Dropping this future loses nothing.
    pub async fn standing(&mut self) -> Result<Standing> {
        (&mut self.ending).await
    }
}
