//! Deleting old runs.

use std::time::Duration;

use flowmcp_tool::Result;
use rusqlite::params;

use super::Journal;
use crate::event::timestamp;

/// A run goes only if it has ended and passes both tests.
#[derive(Debug, Clone, Copy)]
pub struct Retention {
    pub older_than: Duration,
    /// How many of the newest ended runs stay, whatever their age.
    pub keep: u32,
}

const OLD_RUNS: &str = "SELECT number FROM (
    SELECT number, updated_at FROM runs WHERE state IN ('completed', 'failed', 'cancelled')
    ORDER BY number DESC LIMIT -1 OFFSET ?1
) WHERE updated_at <= ?2";

impl Journal {
    /// How many runs `prune` would delete.
    pub fn count_old(&self, retention: Retention) -> Result<usize> {
        let select = format!("SELECT count(*) FROM ({OLD_RUNS})");
        let values = params![retention.keep, retention.cutoff()];
        self.read(|connection| connection.query_row(&select, values, |row| row.get(0)))
            .map(|count: u32| count as usize)
    }

    /// Gives the number of runs deleted, and their space back to the disk.
    pub fn prune(&self, retention: Retention) -> Result<usize> {
        let values = params![retention.keep, retention.cutoff()];
        let deleted = self.write(true, |transaction| {
            transaction
                .execute(&format!("DELETE FROM events WHERE run IN ({OLD_RUNS})"), values)?;
            let runs = format!("DELETE FROM runs WHERE number IN ({OLD_RUNS})");
            let deleted = transaction.execute(&runs, values)?;
            let unused = "DELETE FROM programs WHERE digest NOT IN (SELECT program FROM runs)";
            transaction.execute(unused, []).map(|_| deleted)
        })?;
        if deleted > 0 {
            self.read(|connection| connection.execute_batch("VACUUM"))?;
        }
        Ok(deleted)
    }
}

impl Retention {
    /// Runs that ended at this time or before are old.
    pub fn cutoff(self) -> String {
        let cutoff = jiff::Timestamp::now().checked_sub(self.older_than);
        timestamp(cutoff.unwrap_or_default().max(jiff::Timestamp::UNIX_EPOCH))
    }
}
