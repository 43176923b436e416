//! Where a workflow stops: for a person, to continue as a new one, or for good.

use flowmcp_flow::Fault;
use flowmcp_flow::limits::GRACE;
use flowmcp_runs::{Ending, Event, Record, Request, State, Summary};
use flowmcp_tool::{Error, Result};
use futures::FutureExt;
use serde_json::Value as Json;
use temporalio_sdk::{
    ApplicationFailure, ContinueAsNewOptions, MemoValue, SignalWorkflowOptions, TimerOptions,
    WorkflowCancellationToken, WorkflowResult, WorkflowTermination,
};

use super::{Driver, STRETCH};
use crate::payload::{check_size, pack, pack_within_limit, raw};
use crate::wire::{Continued, MEMO, Settlement, Start};
use crate::worker::firing::Firing;
use crate::worker::ledger::Length;
use crate::worker::workflow::FlowRun;

/// Temporal ends a workflow at 51,200 events or 50 MiB.
const LONGEST: Length = Length { events: 40_000, bytes: 32 << 20 };

impl Driver<'_> {
    pub(super) async fn await_decision(&mut self) -> Result<()> {
        self.pause(State::Waiting).await?;
        let is_awaited =
            |it: &Request| matches!(it, Request::Decide { step, .. } if self.course.awaits(step));
        if self.await_person(|run| run.decisions.iter().any(is_awaited)).await {
            self.note_signal();
            self.resume();
        }
        Ok(())
    }

    pub(super) async fn await_settlement(&mut self) -> Result<()> {
        self.pause(State::InDoubt).await?;
        let seq = self.course.record.head.seq;
        let answers = |it: &Settlement| it.seq == seq;
        if !self.await_person(|run| run.settlements.iter().any(answers)).await {
            return Ok(());
        }
        self.note_signal();
        let settlements = self.context.state_mut(|run| std::mem::take(&mut run.settlements));
        if let Some(Settlement { doubt, steps, .. }) = settlements.into_iter().find(answers)
            && self.course.settle(doubt, &steps).is_ok()
            && self.course.halt().is_none()
        {
            self.resume();
        }
        Ok(())
    }

    async fn pause(&mut self, state: State) -> Result<()> {
        self.stop(state, Ending::default()).await?;
        self.list_as(state);
        if let Some(firing) = self.firing.take() {
            let firing = self.context.external_workflow(firing, None);
            // An earlier workflow of this run may have released it.
            firing.signal(Firing::release, (), SignalWorkflowOptions::default()).await.ok();
        }
        Ok(())
    }

    /// False if the run is cancelled instead.
    async fn await_person(&self, is_asked: impl Fn(&FlowRun) -> bool) -> bool {
        self.context.wait_condition(|run| run.cancelled_by.is_some() || is_asked(run)).await.ok();
        self.canceller().is_none()
    }

    fn resume(&mut self) {
        self.course.record.add(Event::resumed());
        self.list_as(State::Running);
    }

    /// Gives nothing if the run must go on here for now.
    pub(super) async fn renew(&mut self) -> Result<Option<WorkflowResult<String>>> {
        // Signals may come meanwhile, and would be lost.
        if !self.course.record.is_empty() {
            self.flush().await;
            return Ok(None);
        }
        let (machine, approvals) = self.course.save();
        let (started_at, head) = (self.started_at.clone(), self.course.record.head.clone());
        let start = Start::new(
            self.order.clone(),
            Some(Continued { started_at, head, machine, approvals }),
        );
        let history = self.course.record.history;
        match pack_within_limit(&start, "what this long run keeps in its variables") {
            Ok(start) => {
                self.list_as(State::Running);
                let renewed =
                    self.context.continue_as_new(raw(start), ContinueAsNewOptions::default());
                Ok(Some(renewed.map(|never| match never {})))
            }
            Err(error) if history.exceeds(LONGEST) => {
                self.end(State::Failed, self.failure(error)).await.map(Some)
            }
            Err(_) => {
                let Length { events, bytes } = history;
                self.renewal =
                    Length { events: events + STRETCH.events, bytes: bytes + STRETCH.bytes };
                Ok(None)
            }
        }
    }

    pub(super) async fn end(
        &mut self,
        mut state: State,
        mut ending: Ending,
    ) -> Result<WorkflowResult<String>> {
        if self.course.has_open_writes() && !self.running.is_empty() {
            let timer =
                TimerOptions::builder(GRACE).cancellation_token(WorkflowCancellationToken::new());
            let mut grace = self.context.timer(timer.build()).boxed_local();
            while self.course.has_open_writes() && self.await_step_until(&mut grace).await? {}
        }
        if let Err(error) = check_size(&ending, "the run's result") {
            (state, ending) = (State::Failed, self.failure(error));
        }
        let fault = ending.fault.clone();
        self.stop(state, ending).await?;
        Ok(match (state, fault) {
            (State::Cancelled, _) => Err(WorkflowTermination::cancelled()),
            (_, Some(Fault { code, .. })) => {
                let message =
                    format!("{code}. See: flowmcp runs show {}", self.context.workflow_id());
                Err(WorkflowTermination::failed_application(ApplicationFailure::non_retryable(
                    message,
                )))
            }
            _ => Ok(self.course.record.head.hash.clone()),
        })
    }

    fn failure(&self, error: Error) -> Ending {
        Ending { fault: Some(Fault::of_run(error, &self.order.run.program)), ..Ending::default() }
    }

    async fn stop(&mut self, state: State, ending: Ending) -> Result<()> {
        let mut ending = self.course.complete(state, ending)?;
        if check_size(&ending, "").is_err() {
            // Their `step.started` events have them.
            ending
                .waiting
                .iter_mut()
                .chain(&mut ending.in_doubt)
                .for_each(|it| it.input = Json::Null);
        }
        self.course.record.add(Event::new(state.event_kind(), None, &ending));
        self.flush().await;
        Ok(())
    }

    /// Lists read a run's memo, and not its history.
    pub(super) fn list_as(&self, state: State) {
        let mut summary = Summary::of(&self.order.run);
        (summary.state, summary.started_at) = (state, self.started_at.clone());
        summary.updated_at.clone_from(&self.course.record.now);
        let memo = MemoValue::new(raw(pack(&summary)));
        self.context.upsert_memo([(MEMO, Some(memo))]).expect("a payload needs no conversion");
    }
}
