//! What people ask of a run. Whichever process holds the run, now or next, carries it out.

use flowmcp_tool::{Code, Error, Result};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Journal, Summary};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Decide { step: String, approved: bool, note: String, by: String },
    Cancel { by: String },
}

impl Journal {
    /// The first decision on a step stands, and any later one is refused.
    pub fn request(&self, run: &Summary, request: &Request) -> Result<()> {
        let step = match request {
            Request::Decide { step, .. } => step,
            Request::Cancel { .. } => "",
        };
        let body = serde_json::json!(request).to_string();
        let added = self.write(true, |transaction| {
            transaction.execute(
                "INSERT OR IGNORE INTO requests SELECT number, ?, ? FROM runs
                 WHERE number = ? AND state NOT IN ('completed', 'failed', 'cancelled')",
                params![step, body, run.number],
            )
        })?;
        if added == 0 && !step.is_empty() {
            let fix = format!("If the run has not gone on: flowmcp runs resume {}", run.run_id);
            return Err(Error::new(Code::RunState, format!("{step} is already decided")).fix(fix));
        }
        Ok(())
    }

    /// A cancellation comes first.
    pub(crate) fn requests(&self, run: &Summary) -> Result<Vec<Request>> {
        let bodies: Vec<String> = self.read(|connection| {
            let select = "SELECT body FROM requests WHERE run = ? ORDER BY step";
            connection.prepare_cached(select)?.query_map([run.number], |row| row.get(0))?.collect()
        })?;
        let parse = |body: &String| {
            serde_json::from_str(body)
                .map_err(|cause| crate::chain::altered(format!("a request is malformed: {cause}")))
        };
        bodies.iter().map(parse).collect()
    }
}
