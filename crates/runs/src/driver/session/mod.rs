//! One process's turn at a run.

mod decisions;

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use flowmcp_flow::ir::Action;
use flowmcp_flow::{Effect, Machine, Value};
use flowmcp_tool::{Code, Error, Result};
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use indexmap::IndexMap;
use serde_json::Value as Json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::Instant;

use super::Drive;
use super::recorder::Recorder;
use super::replay::{Replayed, replay};
use crate::mask::{HIDDEN, Mask};
use crate::standing::Ending;
use crate::steps::Intent;
use crate::{Event, Performers, Run, Standing, State, Step, StepContext, kinds};

const EFFECTS_AT_ONCE: usize = 256;
const REQUEST_POLL: Duration = Duration::from_millis(100);
/// How long a run that stops early waits for its writes, which are otherwise left in doubt.
const GRACE: Duration = Duration::from_secs(2);

pub struct Session<'r> {
    run: &'r Run,
    performers: &'r Performers,
    machine: Machine<'r>,
    mask: Mask,
    recorder: Recorder<'r>,
    unstarted: VecDeque<Effect<'r>>,
    running: FuturesUnordered<BoxFuture<'r, (String, Result<Json>)>>,
    /// The `step.started` of each open approval and write.
    approvals: IndexMap<String, Event>,
    writes: IndexMap<String, Event>,
    notes: (UnboundedSender<Event>, UnboundedReceiver<Event>),
    /// A step whose own run was set aside, so that it has neither a result nor a failure.
    unsettled: Option<(String, Error)>,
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
        let mut session = Self {
            run,
            performers,
            machine,
            mask,
            recorder: Recorder::new(run, performers, drive, head),
            unstarted: VecDeque::new(),
            running: FuturesUnordered::new(),
            approvals: IndexMap::new(),
            writes: IndexMap::new(),
            notes: unbounded_channel(),
            unsettled: None,
            scripts: HashSet::new(),
            must_commit: false,
            has_written: false,
        };
        let mut doubted = IndexMap::new();
        for (id, (effect, started)) in open {
            match started {
                Some(event) if *effect.action == Action::Approval => {
                    session.approvals.insert(id, event);
                }
                Some(event) if event.read::<Intent>()?.write => {
                    session.writes.insert(id.clone(), event);
                    doubted.insert(id, effect);
                }
                _ => session.unstarted.push_back(effect),
            }
        }
        if !run.is_new
            && let Some(standing) = session.take_up(drive, doubted).await?
        {
            return Ok(standing);
        }
        session.work(drive).await
    }

    async fn work(&mut self, drive: &Drive) -> Result<Standing> {
        let mut next_poll = Instant::now() + REQUEST_POLL;
        loop {
            if let Some(outcome) = self.machine.outcome().cloned() {
                let state = if outcome.is_ok() { State::Completed } else { State::Failed };
                let fault = outcome.as_ref().err().map(|it| self.mask.hide_fault(it.clone()));
                let content = self.mask.hide(outcome.unwrap_or_default());
                return self.stop(state, Ending { content, fault, ..Ending::default() }).await;
            }
            if drive.stop.is_cancelled() {
                return self.stop(State::Interrupted, Ending::default()).await;
            }
            if let Some((id, _)) = &self.unsettled {
                let state =
                    if self.writes.contains_key(id) { State::InDoubt } else { State::Interrupted };
                return self.stop(state, Ending::default()).await;
            }
            self.start_effects()?;
            if self.running.is_empty() {
                if self.withdraw_pointless_approval() {
                    continue;
                }
                return self.stop(State::Waiting, Ending::default()).await;
            }
            tokio::select! {
                biased;
                Some((id, result)) = self.running.next() => self.finish(&id, result, false),
                Some(note) = self.notes.1.recv() => {
                    self.recorder.add(self.mask.hide_note(note));
                    self.must_commit = true;
                }
                () = drive.stop.cancelled() => {}
                () = tokio::time::sleep_until(next_poll) => {}
            }
            // Results that are already here share the next commit.
            while let Some(Some((id, result))) = self.running.next().now_or_never() {
                self.finish(&id, result, false);
            }
            if Instant::now() >= next_poll && self.machine.outcome().is_none() {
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
            && let Some(effect) = self.unstarted.pop_front()
        {
            let performer = self.performers.of(effect.action);
            self.mask.prepare(&self.run.program, &effect, performer);
            let intent = Intent {
                kind: effect.action.kind().to_owned(),
                name: effect.action.subject().map(str::to_owned),
                node: effect.at.node.clone(),
                input: self.mask.hide(performer.recorded_input(&effect)),
                write: performer.is_write(&effect),
            };
            let started = Event::new(kinds::STEP_STARTED, Some(&effect.id), &intent);
            match effect.action {
                Action::Script { .. } => drop(self.scripts.insert(effect.id.clone())),
                _ => self.must_commit = true,
            }
            if *effect.action == Action::Approval {
                self.approvals.insert(effect.id, started.clone());
                self.recorder.add(started);
                continue;
            }
            if intent.write {
                self.writes.insert(effect.id.clone(), started.clone());
                (sync, self.has_written) = (true, true);
            }
            self.recorder.add(started);
            let run_id = self.run.summary.run_id.clone();
            let context =
                StepContext { run_id, step: effect.id.clone(), notes: self.notes.0.clone() };
            // It does nothing until it is polled, which is after the commit.
            self.running.push(Box::pin(async move {
                let result = performer.perform(&effect, &context).await;
                (effect.id, result)
            }));
        }
        if std::mem::take(&mut self.must_commit) || self.recorder.is_full() {
            self.recorder.commit(None, sync)?;
        }
        Ok(())
    }

    fn finish(&mut self, id: &str, result: Result<Json>, skipped: bool) {
        while let Ok(note) = self.notes.1.try_recv() {
            self.recorder.add(self.mask.hide_note(note));
        }
        if let Err(error @ Error { code: Code::RunInterrupted | Code::RunInDoubt, .. }) = result {
            self.unsettled = Some((id.to_owned(), error));
            return;
        }
        self.writes.swap_remove(id);
        self.must_commit |= !self.scripts.remove(id);
        // What is too deep to be read back is recorded as the failure that it is.
        let result = result.and_then(|output| Value::check_depth_of(&output).map(|()| output));
        let result = match result {
            Ok(output) if self.mask.withholds_result_of(id) => {
                self.mask.learn_values(id, [output.clone()].into_iter());
                self.recorder.add_result(id, Ok(HIDDEN.into()), skipped).and(Ok(output))
            }
            _ => self.mask.reveal(self.recorder.add_result(id, self.mask.conceal(result), skipped)),
        };
        self.machine.resolve(id, result);
        self.unstarted.extend(self.machine.advance());
    }

    async fn stop(&mut self, state: State, mut ending: Ending) -> Result<Standing> {
        let deadline = Instant::now() + GRACE;
        while !self.writes.is_empty()
            && let Ok(Some((id, result))) =
                tokio::time::timeout_at(deadline, self.running.next()).await
        {
            self.finish(&id, result, false);
            self.recorder.commit(None, false)?;
        }
        self.running.clear();
        let steps = |started: &IndexMap<String, Event>| -> Result<Vec<Step>> {
            started.values().filter_map(|event| Step::started_by(event).transpose()).collect()
        };
        ending.in_doubt = steps(&self.writes)?;
        if let Some((id, error)) = self.unsettled.take()
            && let Some(step) = ending.in_doubt.iter_mut().find(|step| step.step == id)
        {
            step.error = Some(error);
        }
        if !state.is_final() {
            ending.waiting = steps(&self.approvals)?;
        }
        self.recorder.stop(state, ending, self.has_written || state == State::Waiting)
    }
}
