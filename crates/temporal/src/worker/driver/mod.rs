//! One workflow's turn at a run. All that it decides follows from its history, so it can be replayed.

mod steps;
mod stops;

use std::collections::{HashMap, HashSet};

use flowmcp_flow::Machine;
use flowmcp_runs::{Course, Ending, Event, Order, Record, Request, State};
use flowmcp_tool::Result;
use temporalio_sdk::{WorkflowContext, WorkflowResult};

use self::steps::Running;
use super::ledger::{Ledger, Length};
use super::workflow::FlowRun;
use crate::wire::{Start, time};

/// After this much, a run continues as a new workflow. Temporal suggests it at 4,096 events.
const STRETCH: Length = Length { events: 4000, bytes: 8 << 20 };
/// Those of a signal and its workflow task.
const SIGNAL_EVENTS: usize = 4;

pub struct Driver<'w> {
    context: &'w WorkflowContext<FlowRun>,
    order: &'w Order,
    started_at: String,
    course: Course<'w, Ledger>,
    running: Vec<Running<'w>>,
    /// In bytes, by node.
    largest_results: HashMap<&'w str, usize>,
    /// The scripts that were too slow for a local activity.
    slow_nodes: HashSet<&'w str>,
    /// The length at which to continue as new.
    renewal: Length,
    /// The workflow that started this run for a schedule, until it is released.
    firing: Option<String>,
}

impl<'w> Driver<'w> {
    /// The outer error means that this worker cannot drive the run.
    pub async fn run(
        context: &WorkflowContext<FlowRun>,
        start: Start,
    ) -> Result<WorkflowResult<String>> {
        let now = time(context.info().start_time());
        let (opening, first) = start.opening(context.workflow_id(), now.clone());
        let Start { order, continued, .. } = start;
        let (machine, effects, started, head) = match continued {
            Some(continued) => {
                let (machine, effects) = Machine::restore(&order.run.program, continued.machine)?;
                (machine, effects, continued.approvals, continued.head)
            }
            None => {
                let mut machine = Machine::start(&order.run.program, &order.run.input)?;
                let effects = machine.advance();
                (machine, effects, Vec::new(), first)
            }
        };
        let mut started = started.into_iter();
        let open = effects.into_iter().map(|effect| (effect, started.next()));
        let course = Course::new(machine, open, Ledger::new(head, now))?;
        let driver = Driver {
            context,
            order: &order,
            started_at: opening.at,
            course,
            running: Vec::new(),
            largest_results: HashMap::new(),
            slow_nodes: HashSet::new(),
            renewal: STRETCH,
            firing: context.info().parent().map(|parent| parent.workflow_id().to_owned()),
        };
        if driver.firing.is_some() {
            // A child workflow cannot be started with a memo.
            driver.list_as(State::Running);
        }
        driver.drive().await
    }

    async fn drive(mut self) -> Result<WorkflowResult<String>> {
        loop {
            if let Some((state, ending)) = self.course.outcome() {
                return self.end(state, ending).await;
            }
            if let Some(by) = self.canceller() {
                self.note_signal();
                self.course.record.add(Event::cancel_requested(&by));
                return self.end(State::Cancelled, Ending::default()).await;
            }
            let is_in_doubt = self.course.halt().is_some();
            let is_long = self.course.record.history.exceeds(self.renewal);
            let may_start = !is_in_doubt && !is_long && self.has_room();
            if !is_in_doubt
                && let Some(Request::Decide { step, approved, note, by }) = self.decision()
            {
                self.note_signal();
                self.course.decide(&step, approved, &note, &by);
            } else if self.course.record.is_task_full() || self.course.record.is_overdue() {
                self.end_task().await;
            } else if may_start && let Some(effect) = self.course.unstarted.pop_front() {
                self.start(effect).await?;
            } else if !self.running.is_empty() {
                self.await_step(|run| !is_in_doubt && !run.decisions.is_empty()).await?;
            } else if is_in_doubt {
                self.await_settlement().await?;
            } else if is_long {
                if let Some(ended) = self.renew().await? {
                    return Ok(ended);
                }
            } else if !self.course.withdraw_pointless_approval() {
                self.await_decision().await?;
            }
        }
    }

    /// Temporal's own tools can cancel a run too.
    fn canceller(&self) -> Option<String> {
        let by_temporal =
            || self.context.cancellation_token().is_cancelled().then(|| "temporal".to_owned());
        self.context.state(|run| run.cancelled_by.clone()).or_else(by_temporal)
    }

    fn decision(&self) -> Option<Request> {
        let has_one = self.context.state(|run| !run.decisions.is_empty());
        has_one.then(|| self.context.state_mut(|run| run.decisions.pop_front())).flatten()
    }

    fn note_signal(&mut self) {
        self.course.record.receive(SIGNAL_EVENTS, 0);
        self.course.record.set_time(self.context.state(|run| run.asked_at.clone()));
    }
}
