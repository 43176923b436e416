//! A journal that mirrors one run of another engine, so that it is read like any other.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use flowmcp_tool::Result;
use rusqlite::Connection;

use super::{Batch, Database, Journal, Pinned, Shared, Summary, failure};
use crate::{Event, NewRun, State};

impl Journal {
    /// `first` is the run's `run.started`. The journal is a temporary file, which goes with its last handle.
    pub fn copy(new: &NewRun, run_id: &str, first: Event) -> Result<(Self, Summary)> {
        let folder = PathBuf::from("(a temporary copy)");
        let connection = Connection::open("")
            .and_then(|it| it.execute_batch(include_str!("schema.sql")).map(|()| it))
            .map_err(|cause| failure(&folder, cause))?;
        let database = Mutex::new(Database { connection, syncs: false });
        let journal =
            Self(Arc::new(Shared { folder, database, queue: Mutex::default(), is_copy: true }));
        let run = journal.insert(new, run_id, &Pinned::of(&new.program), first)?;
        Ok((journal, run))
    }

    pub(crate) fn is_copy(&self) -> bool {
        self.0.is_copy
    }

    /// Adds events as they are, so that `verify` checks the other engine's chain.
    pub fn extend(&self, run: &Summary, events: &[Event]) -> Result<()> {
        let stored =
            |event: &Event| (event.clone(), Event { hash: String::new(), ..event.clone() }.body());
        events.split_inclusive(|event| State::after(event).is_some()).try_for_each(|events| {
            let state = events.last().and_then(State::after);
            let events = events.iter().map(stored).collect();
            self.append(Batch { run: run.number, events, state, sync: false }, |_| ())
        })
    }
}
