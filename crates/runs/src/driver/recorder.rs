//! Collects a run's events, and writes them in batches.

use flowmcp_tool::Result;

use super::Drive;
use crate::chain::Head;
use crate::journal::Batch;
use crate::standing::Ending;
use crate::{Event, Performers, Record, Run, Standing, State};

const BATCH_EVENTS: usize = 64;
const LARGE_EVENT_BYTES: usize = 16 << 10;

pub struct Recorder<'r> {
    run: &'r Run,
    performers: &'r Performers,
    drive: &'r Drive,
    head: Head,
    events: Vec<(Event, String)>,
}

impl<'r> Recorder<'r> {
    pub fn new(run: &'r Run, performers: &'r Performers, drive: &'r Drive, head: Head) -> Self {
        Self { run, performers, drive, head, events: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.events.len() >= BATCH_EVENTS
            || self.events.iter().any(|(_, body)| body.len() > LARGE_EVENT_BYTES)
    }

    pub fn commit(&mut self, state: Option<State>, sync: bool) -> Result<()> {
        if self.events.is_empty() {
            return Ok(());
        }
        let events = std::mem::take(&mut self.events);
        let batch = Batch { run: self.run.summary.number, events, state, sync };
        self.run.journal.append(batch, |event| {
            self.performers.0.iter().for_each(|performer| performer.witness(event));
            self.drive.observer.iter().for_each(|observe| observe(event));
        })
    }

    pub fn stop(&mut self, state: State, ending: Ending, sync: bool) -> Result<Standing> {
        self.add(Event::new(state.event_kind(), None, &ending));
        self.commit(Some(state), sync)?;
        let (run_id, head) = (self.run.summary.run_id.clone(), Some(self.head.hash.clone()));
        Ok(Standing { run_id, state, head, ending })
    }
}

impl Record for Recorder<'_> {
    fn add(&mut self, mut event: Event) -> &Event {
        let body = self.head.link(&mut event);
        &self.events.push_mut((event, body)).0
    }
}
