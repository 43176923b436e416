//! Reads a run's events out of its workflows' histories, into a journal.

use std::collections::HashMap;

use flowmcp_flow::Fault;
use flowmcp_runs::{Ending, Event, Head, Journal, State, Step, Summary};
use flowmcp_tool::{Code, Error, Result};
use serde_json::Value as Json;
use temporalio_common::protos::temporal::api::common::v1::{Payload, Payloads};
use temporalio_common::protos::temporal::api::history::v1::HistoryEvent;
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;

use crate::payload::unpack;
use crate::wire::{Done, Parcel, Returned, Start, time};

pub struct Mirror {
    pub journal: Journal,
    pub run: Summary,
    /// Temporal's id of the run's first workflow. It tells a pruned run from a new one of its name.
    pub origin: String,
    pub cursor: Cursor,
    /// The workflows that were read to their end.
    pub passed: Vec<String>,
    pub is_closed: bool,
    head: Head,
    /// Those that no event has taken yet.
    results: HashMap<String, Result<Json>>,
}

/// How far a history has been read.
#[derive(Clone, Default, PartialEq)]
pub struct Cursor {
    /// Temporal's id of the workflow.
    pub segment: String,
    pub token: Vec<u8>,
    pub last_event: i64,
}

impl Mirror {
    /// `started` is the first event of the oldest of the run's workflows that Temporal still has.
    pub fn new(id: &str, segment: String, started: &HistoryEvent) -> Result<Self> {
        let Some(Attributes::WorkflowExecutionStartedEventAttributes(it)) = &started.attributes
        else {
            return Err(Error::new(Code::Temporal, format!("The history of {id} has no start")));
        };
        let start = Start::read(inside(&it.input))?;
        let (opening, mut head) = start.opening(id, time(started.event_time));
        let (journal, run) = Journal::copy(&start.order.run, id, opening)?;
        if let Some(continued) = start.continued {
            journal.extend(&run, &continued.approvals)?;
            head = continued.head;
        }
        let (cursor, origin) =
            (Cursor { segment, ..Cursor::default() }, it.first_execution_run_id.clone());
        let (passed, results) = Default::default();
        Ok(Self { journal, run, origin, cursor, passed, is_closed: false, head, results })
    }

    /// Takes the page that follows the cursor.
    pub fn read(&mut self, page: Vec<HistoryEvent>, token: Vec<u8>) -> Result<()> {
        self.cursor.token = token;
        for HistoryEvent { event_id, event_time, attributes, .. } in page {
            self.cursor.last_event = event_id;
            match attributes {
                Some(Attributes::ActivityTaskScheduledEventAttributes(it)) => {
                    self.add(unpack::<Parcel>(inside(&it.input))?.events)?;
                }
                Some(Attributes::ActivityTaskCompletedEventAttributes(it)) => {
                    self.take(&it.result)?
                }
                Some(Attributes::MarkerRecordedEventAttributes(mut it)) => {
                    self.take(&it.details.remove("result"))?
                }
                Some(Attributes::WorkflowExecutionContinuedAsNewEventAttributes(it)) => {
                    let next = Cursor { segment: it.new_execution_run_id, ..Cursor::default() };
                    self.passed.push(std::mem::replace(&mut self.cursor, next).segment);
                }
                Some(Attributes::WorkflowExecutionTerminatedEventAttributes(it)) => {
                    self.close(&it.reason, time(event_time))?;
                }
                Some(
                    Attributes::WorkflowExecutionCompletedEventAttributes(_)
                    | Attributes::WorkflowExecutionFailedEventAttributes(_)
                    | Attributes::WorkflowExecutionCanceledEventAttributes(_)
                    | Attributes::WorkflowExecutionTimedOutEventAttributes(_),
                ) => self.close("it gave no reason", time(event_time))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn take(&mut self, returned: &Option<Payloads>) -> Result<()> {
        // An activity that an operator ended may have any result.
        match unpack(inside(returned)) {
            Ok(Returned::Events(events)) => return self.add(events),
            Ok(Returned::Done(Done { step, result: Some(result), .. })) => {
                drop(self.results.insert(step, result))
            }
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, mut events: Vec<Event>) -> Result<()> {
        for event in events.iter_mut().filter(|event| event.data.get() == "null") {
            if let Some((step, result)) =
                event.step.as_ref().and_then(|it| self.results.remove_entry(it))
            {
                event.data = Event::of_result(&step, result, false).0.data;
            }
        }
        if let Some(Event { seq, hash, .. }) = events.last() {
            self.head = Head { seq: *seq, hash: hash.clone() };
        }
        self.journal.extend(&self.run, &events)
    }

    /// A run that Temporal ended has no last event of its own.
    fn close(&mut self, reason: &str, at: String) -> Result<()> {
        self.is_closed = true;
        if self.journal.find(&self.run.run_id)?.state.is_final() {
            return Ok(());
        }
        let error = Error::new(Code::Temporal, format!("Temporal ended the run: {reason}"));
        let fault = Some(Fault::of_run(error, &self.journal.program_of(&self.run)?));
        let in_doubt = self.journal.steps(&self.run, 0)?.0.into_iter().filter(|it: &Step| it.write);
        let ending = Ending { fault, in_doubt: in_doubt.collect(), ..Ending::default() };
        let mut event = Event { at, ..Event::new(State::Failed.event_kind(), None, &ending) };
        self.head.link(&mut event);
        self.journal.extend(&self.run, &[event])
    }
}

fn inside(payloads: &Option<Payloads>) -> &[Payload] {
    payloads.as_ref().map_or(&[], |it| &it.payloads)
}
