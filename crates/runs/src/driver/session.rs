//! One process's turn at a run.

use std::collections::HashSet;
use std::time::Duration;

use flowmcp_flow::ir::Action;
use flowmcp_flow::limits::{EFFECTS_AT_ONCE, GRACE};
use flowmcp_tool::Result;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde_json::Value as Json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::Instant;

use super::Drive;
use super::recorder::Recorder;
use super::replay::{Replayed, replay};
use crate::{
    Course, Ending, Event, Performers, Record, Request, Run, Standing, State, StepContext,
};

const REQUEST_POLL: Duration = Duration::from_millis(100);

pub struct Session<'r> {
    run: &'r Run,
    performers: &'r Performers,
    course: Course<'r, Recorder<'r>>,
    running: FuturesUnordered<BoxFuture<'r, (String, Result<Json>)>>,
    notes: (UnboundedSender<Event>, UnboundedReceiver<Event>),
    scripts: HashSet<String>,
    /// False while all that is unwritten is about scripts, which nobody can tell were run again.
    must_commit: bool,
    has_written: bool,
}

impl<'r> Session<'r> {
    pub async fn run(
        run: &'r Run,
        performers: &'r Performers,
        drive: &'r Drive,
    ) -> Result<Standing> {
        let Replayed { machine, head, mask, open } = replay(run, performers)?;
        let recorder = Recorder::new(run, performers, drive, head);
        let mut course = Course::new(machine, open.into_values(), recorder)?;
        course.mask = mask;
        let mut session = Self {
            run,
            performers,
            course,
            running: FuturesUnordered::new(),
            notes: unbounded_channel(),
            scripts: HashSet::new(),
            must_commit: !run.is_new,
            has_written: false,
        };
        if !run.is_new
            && let Some(standing) = session.take_up(drive).await?
        {
            return Ok(standing);
        }
        session.work(drive).await
    }

    /// Gives a standing if the run cannot go on.
    async fn take_up(&mut self, drive: &Drive) -> Result<Option<Standing>> {
        let Run { journal, summary, .. } = self.run;
        let requests = journal.requests(summary)?;
        if let Some(Request::Cancel { .. }) = requests.first() {
            return self.obey(requests).await;
        }
        let is_awaited =
            |it: &Request| matches!(it, Request::Decide { step, .. } if self.course.awaits(step));
        match (summary.state, drive.doubt) {
            (State::Waiting, _) if !requests.iter().any(is_awaited) => {
                return journal.standing(&summary.run_id).map(Some);
            }
            (State::InDoubt, None) => return journal.standing(&summary.run_id).map(Some),
            (_, Some(doubt)) => self.course.settle(doubt, &drive.doubted_steps)?,
            (_, None) => {}
        }
        if self.course.has_open_writes() {
            return self.stop(State::InDoubt, Ending::default()).await.map(Some);
        }
        self.course.record.add(Event::resumed());
        self.course.record.commit(Some(State::Running), false)?;
        self.obey(requests).await
    }

    async fn obey(&mut self, requests: Vec<Request>) -> Result<Option<Standing>> {
        for request in requests {
            match request {
                Request::Cancel { by } => {
                    self.course.record.add(Event::cancel_requested(&by));
                    return self.stop(State::Cancelled, Ending::default()).await.map(Some);
                }
                Request::Decide { step, approved, note, by } => {
                    self.course.decide(&step, approved, &note, &by);
                }
            }
        }
        Ok(None)
    }

    async fn work(&mut self, drive: &Drive) -> Result<Standing> {
        let mut next_poll = Instant::now() + REQUEST_POLL;
        loop {
            if let Some((state, ending)) = self.course.outcome() {
                return self.stop(state, ending).await;
            }
            let interruption = drive.stop.is_cancelled().then_some(State::Interrupted);
            if let Some(state) = interruption.or(self.course.halt()) {
                return self.stop(state, Ending::default()).await;
            }
            self.start_effects()?;
            if self.running.is_empty() {
                if self.course.withdraw_pointless_approval() {
                    self.must_commit = true;
                    continue;
                }
                return self.stop(State::Waiting, Ending::default()).await;
            }
            tokio::select! {
                biased;
                Some((id, result)) = self.running.next() => self.finish(&id, result),
                Some(note) = self.notes.1.recv() => {
                    self.course.note(note);
                    self.must_commit = true;
                }
                () = drive.stop.cancelled() => {}
                () = tokio::time::sleep_until(next_poll) => {}
            }
            // Results that are already here share the next commit.
            while let Some(Some((id, result))) = self.running.next().now_or_never() {
                self.finish(&id, result);
            }
            if Instant::now() >= next_poll && !self.course.has_ended() {
                // Effects that end at once would otherwise never let a signal through.
                tokio::task::yield_now().await;
                next_poll = Instant::now() + REQUEST_POLL;
                self.must_commit = true;
                let requests = self.run.journal.requests(&self.run.summary)?;
                if let Some(standing) = self.obey(requests).await? {
                    return Ok(standing);
                }
            }
        }
    }

    /// Commits all that has happened, with the intents of the effects that now start.
    fn start_effects(&mut self) -> Result<()> {
        let mut sync = false;
        while self.running.len() < EFFECTS_AT_ONCE
            && let Some(effect) = self.course.unstarted.pop_front()
        {
            let performer = self.performers.of(effect.action);
            self.course.mask.prepare(&self.run.program, &effect, performer);
            let write = performer.is_write(&effect);
            self.course.begin(&effect, performer.recorded_input(&effect), write);
            match effect.action {
                Action::Script { .. } => drop(self.scripts.insert(effect.id.clone())),
                _ => self.must_commit = true,
            }
            if *effect.action == Action::Approval {
                continue;
            }
            sync |= write;
            let context =
                StepContext::new(&self.run.summary.run_id, &effect.id, self.notes.0.clone());
            // It does nothing until it is polled, which is after the commit.
            self.running.push(Box::pin(async move {
                let result = performer.perform(&effect, &context).await;
                (effect.id, result)
            }));
        }
        self.has_written |= sync;
        if std::mem::take(&mut self.must_commit) || self.course.record.is_full() {
            self.course.record.commit(None, sync)?;
        }
        Ok(())
    }

    fn finish(&mut self, id: &str, result: Result<Json>) {
        while let Ok(note) = self.notes.1.try_recv() {
            self.course.note(note);
        }
        self.must_commit |= !self.scripts.remove(id);
        self.course.finish(id, result);
    }

    async fn stop(&mut self, state: State, ending: Ending) -> Result<Standing> {
        let deadline = Instant::now() + GRACE;
        while self.course.has_open_writes()
            && let Ok(Some((id, result))) =
                tokio::time::timeout_at(deadline, self.running.next()).await
        {
            self.finish(&id, result);
            self.course.record.commit(None, false)?;
        }
        self.running.clear();
        let ending = self.course.complete(state, ending)?;
        self.course.record.stop(state, ending, self.has_written || state == State::Waiting)
    }
}
