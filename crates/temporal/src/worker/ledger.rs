//! A workflow's events on their way into its history, and how full that history is.

use std::collections::VecDeque;
use std::time::Duration;

use flowmcp_runs::{Event, Head, Record, kinds};
use serde_json::value::RawValue;

use super::activities::LOCAL_TIME;

/// What a workflow task may hold before its last step. With one input and one result of the largest
/// size, that stays under gRPC's 4 MiB.
const TASK_BYTES: usize = 200_000;
/// What Temporal adds to each payload, and an event to its data.
const OVERHEAD: usize = 300;

/// A measure of a history. It is counted here, as the server's figures can differ in a replay.
#[derive(Clone, Copy, Default)]
pub struct Length {
    pub events: usize,
    pub bytes: usize,
}

impl Length {
    pub fn exceeds(self, limit: Self) -> bool {
        self.events > limit.events || self.bytes > limit.bytes
    }
}

pub struct Ledger {
    pub head: Head,
    /// The time of the next event.
    pub now: String,
    pub history: Length,
    pending: VecDeque<Event>,
    pending_bytes: usize,
    held_back: Duration,
    /// The bytes of all commands, and of those that are known to be in finished workflow tasks.
    sent: usize,
    delivered: usize,
}

impl Ledger {
    pub fn new(head: Head, now: String) -> Self {
        let (history, pending, pending_bytes, held_back, sent, delivered) = Default::default();
        Self { head, now, history, pending, pending_bytes, held_back, sent, delivered }
    }

    /// Machines' clocks differ, but a run's time never goes back.
    pub fn set_time(&mut self, time: String) {
        self.now = time.max(std::mem::take(&mut self.now));
    }

    /// Drops the data of a step's last event, which a client takes from the activity's result.
    pub fn omit_result(&mut self, step: &str) {
        let ends_it = |event: &&mut Event| {
            event.step.as_deref() == Some(step)
                && matches!(&*event.kind, kinds::STEP_FINISHED | kinds::STEP_FAILED)
        };
        if let Some(event) = self.pending.back_mut().filter(ends_it) {
            self.pending_bytes -= size(event);
            event.data = RawValue::NULL.to_owned();
            self.pending_bytes += size(event);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// Whether the workflow task must end before more is added to it.
    pub fn is_task_full(&self) -> bool {
        self.sent - self.delivered + self.pending_bytes > TASK_BYTES
    }

    /// Counts the time of a local activity, during which clients see none of the pending events.
    pub fn hold_back(&mut self, time: Duration) {
        self.held_back += time;
    }

    pub fn is_overdue(&self) -> bool {
        self.held_back > LOCAL_TIME
    }

    /// The oldest events: all of them, unless the task was full before the last was added.
    pub fn take(&mut self) -> Vec<Event> {
        self.held_back = Duration::ZERO;
        let (mut events, before) = (Vec::new(), self.pending_bytes);
        while before - self.pending_bytes <= TASK_BYTES
            && let Some(event) = self.pending.pop_front()
        {
            self.pending_bytes -= size(&event);
            events.push(event);
        }
        events
    }

    /// Counts a command, and gives the mark to `deliver` when the server has answered it.
    pub fn send(&mut self, history_events: usize, bytes: usize) -> usize {
        self.receive(history_events, bytes);
        self.sent += bytes + OVERHEAD;
        self.sent
    }

    pub fn receive(&mut self, history_events: usize, bytes: usize) {
        self.history.events += history_events;
        self.history.bytes += bytes + history_events * OVERHEAD;
    }

    pub fn deliver(&mut self, mark: usize) {
        self.delivered = self.delivered.max(mark);
    }
}

impl Record for Ledger {
    fn add(&mut self, mut event: Event) -> &Event {
        event.at.clone_from(&self.now);
        self.head.link(&mut event);
        self.pending_bytes += size(&event);
        self.pending.push_back_mut(event)
    }
}

fn size(event: &Event) -> usize {
    event.data.get().len() + event.step.as_ref().map_or(0, String::len) + OVERHEAD
}
