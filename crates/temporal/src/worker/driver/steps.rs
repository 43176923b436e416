//! Effects as activities, which also carry the run's events into the history.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll};
use std::time::Duration;

use flowmcp_flow::Effect;
use flowmcp_flow::ir::Action;
use flowmcp_flow::limits::EFFECTS_AT_ONCE;
use flowmcp_runs::{Terms, recorded_input};
use flowmcp_tool::{Code, Error, Result};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value as Json;
use temporalio_common::data_converters::RawValue;
use temporalio_sdk::{
    ActivityExecutionError, ActivityOptions, LocalActivityOptions, WorkflowCancellationToken,
};

use super::Driver;
use crate::payload::{LIMIT, check_size, pack, raw, unpack};
use crate::wire::{Done, Parcel, Returned, Task};
use crate::worker::activities::{Activities, HEARTBEAT};
use crate::worker::workflow::FlowRun;

/// A performer keeps each step's timeout, and heartbeats tell of a dead worker, so this never ends one.
const NO_DEADLINE: Duration = Duration::from_secs(365 * 86_400);
const SILENCE: Duration = HEARTBEAT.saturating_mul(5);
/// Three of its own, and three of the workflow task that follows.
const ACTIVITY_EVENTS: usize = 6;
/// Temporal ends a workflow whose history passes 50 MiB.
const HISTORY_BYTES: usize = 45 << 20;

type Answer = Result<RawValue, ActivityExecutionError>;

pub struct Running<'w> {
    step: String,
    node: &'w str,
    write: bool,
    /// For `Ledger::deliver`.
    mark: usize,
    answer: LocalBoxFuture<'w, Answer>,
}

impl<'w> Driver<'w> {
    /// Whether another step may start. The history must hold the results of all that are under way,
    /// which are taken to be as large as can be until their node has given one.
    pub(super) fn has_room(&self) -> bool {
        let expected = |step: &Running| {
            self.largest_results.get(step.node).map_or(LIMIT, |it| LIMIT.min(2 * it))
        };
        let expected: usize = self.running.iter().map(expected).sum();
        let fits = self.course.record.history.bytes + expected + LIMIT <= HISTORY_BYTES;
        self.running.is_empty() || fits && self.running.len() < EFFECTS_AT_ONCE
    }

    pub(super) async fn start(&mut self, effect: Effect<'w>) -> Result<()> {
        let Effect { id, action, .. } = &effect;
        let write = matches!(action, Action::Tool { tool, .. } if self.order.writes.contains(tool));
        // Nothing outside can tell that these were run again, and no other step waits for them.
        let is_local = matches!(action, Action::Script { .. } | Action::Log)
            && self.running.is_empty()
            && self.course.unstarted.is_empty()
            && !self.slow_nodes.contains(&*effect.at.node);
        let own_input =
            (is_local || matches!(action, Action::Model { .. })).then(|| effect.input.to_json());
        let recorded = recorded_input(&effect);
        if let Err(error) = check_size(
            &(action, &recorded, own_input.as_ref().filter(|_| !is_local)),
            "the step's input",
        ) {
            self.course.begin(&effect, Json::Null, false);
            self.course.finish(id, Err(error));
            return Ok(());
        }
        self.course.begin(&effect, recorded, write);
        if **action == Action::Approval {
            return Ok(());
        }
        let terms = Terms { cwd: Default::default(), ..self.order.run.terms };
        let (step, action, at) = (id.clone(), Action::clone(action), effect.at.clone());
        let task = Some(Task { step, action, at, input: own_input, write, terms });
        let mut parcel = Parcel { events: Vec::new(), task };
        if is_local {
            match read(self.send_locally(&parcel).await)? {
                Some(Returned::Abandoned) => self.slow_nodes.insert(&effect.at.node),
                returned => {
                    if let Some(Returned::Done(done)) = &returned {
                        self.course.record.hold_back(Duration::from_millis(done.milliseconds));
                    }
                    self.finish(id, write, returned);
                    return Ok(());
                }
            };
            parcel.task = parcel.task.map(|task| Task { input: None, ..task });
        }
        parcel.events = self.course.record.take();
        let (mark, answer) = self.send(&parcel);
        self.running.push(Running { step: effect.id, node: &effect.at.node, write, mark, answer });
        Ok(())
    }

    /// Returns when a step has ended, the run is cancelled, or `is_asked` holds.
    pub(super) async fn await_step(&mut self, is_asked: impl Fn(&FlowRun) -> bool) -> Result<()> {
        let context = self.context;
        let asked = context.wait_condition(|run| run.cancelled_by.is_some() || is_asked(run));
        self.await_step_until(asked).await.map(drop)
    }

    /// False if `until` came first.
    pub(super) async fn await_step_until(&mut self, until: impl Future) -> Result<bool> {
        let mut answered = poll_fn(|waker| Poll::Ready(self.poll_steps(waker))).await;
        if answered.is_none() {
            self.flush().await;
            let mut until = pin!(until);
            let poll = |waker: &mut Context| match self.poll_steps(waker) {
                None => until.as_mut().poll(waker).map(|_| None),
                answered => Poll::Ready(answered),
            };
            answered = poll_fn(poll).await;
        }
        let Some((position, answer)) = answered else { return Ok(false) };
        let Running { step, node, write, mark, .. } = self.running.remove(position);
        self.course.record.deliver(mark);
        self.course.record.receive(0, size(&answer));
        let largest = self.largest_results.entry(node).or_default();
        *largest = size(&answer).max(*largest);
        self.finish(&step, write, read(answer)?);
        Ok(true)
    }

    /// In a fixed order. `FuturesUnordered` wakes itself, which the SDK takes for non-determinism.
    fn poll_steps(&mut self, waker: &mut Context) -> Option<(usize, Answer)> {
        self.running.iter_mut().enumerate().find_map(|(position, step)| {
            let Poll::Ready(answer) = step.answer.poll_unpin(waker) else { return None };
            Some((position, answer))
        })
    }

    fn finish(&mut self, step: &str, write: bool, returned: Option<Returned>) {
        match returned {
            Some(Returned::Done(Done { at, notes, result, .. })) => {
                self.course.record.set_time(at);
                notes.into_iter().for_each(|note| self.course.note(note));
                match result {
                    Some(result) => self.course.finish(step, result),
                    None => self.course.lose(step),
                }
                self.course.record.omit_result(step);
            }
            // Only an operator can end an activity in another way.
            _ if write => self.course.lose(step),
            _ => self.course.finish(
                step,
                Err(Error::new(Code::Temporal, "the step's activity was ended from outside")),
            ),
        }
    }

    /// Puts every event into the history.
    pub(super) async fn flush(&mut self) {
        while !self.course.record.is_empty() {
            if self.course.record.is_task_full() {
                self.end_task().await;
            } else {
                let events = self.course.record.take();
                self.send_locally(&Parcel { events, task: None }).await.ok();
            }
        }
    }

    /// An activity that only carries events. Waiting for it ends the workflow task.
    pub(super) async fn end_task(&mut self) {
        let events = self.course.record.take();
        let (mark, answer) = self.send(&Parcel { events, task: None });
        answer.await.ok();
        self.course.record.deliver(mark);
    }

    /// With tokens of their own, activities outlast a cancellation, so that a write can still end.
    fn send(&mut self, parcel: &Parcel) -> (usize, LocalBoxFuture<'w, Answer>) {
        let options = ActivityOptions::with_start_to_close_timeout(NO_DEADLINE)
            .heartbeat_timeout(SILENCE)
            .cancellation_token(WorkflowCancellationToken::new());
        let parcel = pack(parcel);
        let mark = self.course.record.send(ACTIVITY_EVENTS, parcel.data.len());
        (
            mark,
            self.context
                .execute_activity(Activities::step, raw(parcel), options.build())
                .boxed_local(),
        )
    }

    async fn send_locally(&mut self, parcel: &Parcel) -> Answer {
        let options = LocalActivityOptions::builder()
            .start_to_close_timeout(NO_DEADLINE)
            .cancellation_token(WorkflowCancellationToken::new());
        let answer = self
            .context
            .execute_local_activity(Activities::step, raw(pack(parcel)), options.build())
            .await;
        self.course.record.send(1, size(&answer));
        answer
    }
}

/// `None` if the activity failed.
fn read(answer: Answer) -> Result<Option<Returned>> {
    answer.ok().map(|it| unpack(&it.payloads)).transpose()
}

fn size(answer: &Answer) -> usize {
    answer.iter().flat_map(|value| &value.payloads).map(|payload| payload.data.len()).sum()
}
