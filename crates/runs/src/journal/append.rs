//! Adding runs and events.

use std::sync::{Arc, OnceLock, PoisonError};

use flowmcp_tool::Result;
use rusqlite::{Transaction, params};

use super::{Journal, Pinned, Summary};
use crate::chain::Head;
use crate::{Event, NewRun, State};

/// Events of one run that are written together or not at all.
pub(crate) struct Batch {
    pub run: i64,
    /// Each with the text to store.
    pub events: Vec<(Event, String)>,
    /// The run's state after the last event, if it changes.
    pub state: Option<State>,
    pub sync: bool,
}

pub(super) type Queued = Arc<(Batch, OnceLock<Result<()>>)>;

impl Journal {
    /// Whoever gets the connection writes every batch that is waiting, so runs share one sync.
    pub(crate) fn append(&self, batch: Batch, mut written: impl FnMut(&Event)) -> Result<()> {
        let queue = || self.0.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let own = Arc::new((batch, OnceLock::new()));
        queue().push(own.clone());
        let mut database = self.database();
        if own.1.get().is_none() {
            let all = std::mem::take(&mut *queue());
            let batches = || all.iter().map(|queued| &queued.0);
            let result = database.write(batches().any(|batch| batch.sync), |transaction| {
                batches().try_for_each(|batch| write_batch(transaction, batch))
            });
            let result = result.map_err(|cause| self.failure(cause));
            all.iter().for_each(|queued| drop(queued.1.set(result.clone())));
        }
        drop(database);
        own.1.get().expect("the batch was tried").clone()?;
        own.0.events.iter().for_each(|(event, _)| written(event));
        Ok(())
    }

    pub(crate) fn insert(
        &self,
        new: &NewRun,
        run_id: &str,
        pinned: &Pinned,
        mut event: Event,
    ) -> Result<Summary> {
        let body = Head::default().link(&mut event);
        let mut summary = Summary {
            run_id: run_id.to_owned(),
            started_at: event.at.clone(),
            updated_at: event.at.clone(),
            head: event.hash.clone(),
            ..Summary::of(new)
        };
        summary.number = self.write(false, |transaction| {
            pinned.store(transaction)?;
            let Summary { run_id, flow, file, scope, started_at, head, .. } = &summary;
            let labels = serde_json::json!(summary.labels).to_string();
            let run = transaction
                .prepare_cached(
                    "INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, 'running', ?7, ?7, ?8)",
                )?
                .insert(params![
                    run_id,
                    flow,
                    file,
                    pinned.digest,
                    scope,
                    labels,
                    started_at,
                    head
                ])?;
            let events = vec![(event, body)];
            write_batch(transaction, &Batch { run, events, state: None, sync: false })?;
            Ok(run)
        })?;
        Ok(summary)
    }
}

fn write_batch(transaction: &Transaction, batch: &Batch) -> rusqlite::Result<()> {
    let mut insert = transaction.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?)")?;
    for (event, body) in &batch.events {
        insert.execute(params![batch.run, event.seq as i64, body, event.hash])?;
    }
    let Some((state, (last, _))) = batch.state.zip(batch.events.last()) else { return Ok(()) };
    transaction
        .prepare_cached("UPDATE runs SET state = ?, updated_at = ?, head = ? WHERE number = ?")?
        .execute(params![state.as_str(), last.at, last.hash, batch.run])?;
    if state.is_final() {
        transaction.prepare_cached("DELETE FROM requests WHERE run = ?")?.execute([batch.run])?;
    }
    Ok(())
}
