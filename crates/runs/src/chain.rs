//! The hash chain over a run's events, and its check.

use flowmcp_tool::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_json::value::to_raw_value;
use sha2::{Digest, Sha256};

use crate::run::Opening;
use crate::{Event, Journal, State};

const EXPORT_VERSION: u32 = 1;

/// The end of a chain.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Head {
    pub seq: u64,
    pub hash: String,
}

impl Head {
    /// Makes the event the chain's next, and gives the text to store.
    pub fn link(&mut self, event: &mut Event) -> String {
        (event.seq, event.hash) = (self.seq + 1, String::new());
        let body = event.body();
        self.extend(&body);
        event.hash.clone_from(&self.hash);
        body
    }

    /// Moves past a stored event, unless it is not the one that was written here.
    pub(crate) fn follow(&mut self, seq: u64, body: &str, hash: &str) -> Result<()> {
        self.extend(body);
        if seq != self.seq {
            return Err(altered(format!("event {seq} stands where event {} should", self.seq)));
        }
        if hash != self.hash {
            return Err(altered(format!("event {seq} does not match its hash")));
        }
        Ok(())
    }

    fn extend(&mut self, body: &str) {
        self.seq += 1;
        self.hash =
            hex::encode(Sha256::new().chain_update(&self.hash).chain_update(body).finalize());
    }

    fn must_be(&self, expected: &str, whose: &str) -> Result<()> {
        if self.hash.eq_ignore_ascii_case(expected.trim()) {
            return Ok(());
        }
        Err(altered(format!("the events end at {}, but {whose} is {expected}", self.hash)))
    }
}

pub(crate) fn altered(how: String) -> Error {
    Error::new(Code::JournalAltered, format!("The record was altered: {how}"))
}

/// A run's whole record, which can be verified without the journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Export {
    pub version: u32,
    pub run_id: String,
    pub head: String,
    pub events: Vec<Event>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verified {
    pub run_id: String,
    pub events: u64,
    pub head: String,
}

impl Export {
    pub fn parse(text: &str) -> Result<Self> {
        let export: Self = serde_json::from_str(text).map_err(|cause| {
            Error::new(Code::JournalAltered, format!("This is not a run's export: {cause}"))
        })?;
        if export.version > EXPORT_VERSION {
            let message = format!("The export has version {}, which is newer", export.version);
            return Err(Error::new(Code::Journal, message).fix("Update flowmcp."));
        }
        Ok(export)
    }

    /// White space in the file does not count.
    pub fn verify(self, expected_head: Option<&str>) -> Result<Verified> {
        let first = self.events.first().ok_or_else(|| altered("it has no events".to_owned()))?;
        if first.read::<Opening>()?.run_id != self.run_id {
            return Err(altered("the events belong to another run".to_owned()));
        }
        let mut head = Head::default();
        for mut event in self.events {
            let hash = std::mem::take(&mut event.hash);
            event.data = to_raw_value(&event.read::<Json>()?).expect("it was JSON before");
            head.follow(event.seq, &event.body(), &hash)?;
        }
        head.must_be(&self.head, "the export's head")?;
        verified(self.run_id, head, expected_head)
    }
}

impl Journal {
    pub fn export(&self, id: &str) -> Result<Export> {
        let run = self.find(id)?;
        let mut events = Vec::new();
        let head = self.follow(&run, |event| {
            events.push(event);
            Ok(())
        })?;
        Ok(Export { version: EXPORT_VERSION, run_id: run.run_id, head: head.hash, events })
    }

    pub fn verify(&self, id: &str, expected_head: Option<&str>) -> Result<Verified> {
        let run = self.find(id)?;
        let head = self.follow(&run, |_| Ok(()))?;
        self.program(&self.opening(&run)?.program)?;
        verified(run.run_id, head, expected_head)
    }

    /// Visits each event after checking it. The run's row tells whether the last ones are missing.
    pub(crate) fn follow(
        &self,
        run: &crate::Summary,
        mut visit: impl FnMut(Event) -> Result<()>,
    ) -> Result<Head> {
        let (mut head, mut has_recorded_head) = (Head::default(), false);
        self.rows(run, 0, |seq, body, hash| {
            if self.is_copy() && seq > head.seq + 1 {
                let message = "The start of this run's record is older than Temporal's retention";
                return Err(Error::new(Code::Temporal, message).fix("`runs events` has the rest."));
            }
            head.follow(seq, body, hash)?;
            let event = Event::from_row(seq, body, hash)?;
            if hash == run.head {
                has_recorded_head = true;
                let told = State::after(&event).filter(|state| *state != State::Running);
                let is_running = matches!(run.state, State::Running | State::Interrupted);
                if told.map_or(!is_running, |told| told != run.state) {
                    return Err(altered(format!("no event says that the run is {}", run.state)));
                }
            }
            visit(event)
        })?;
        if !has_recorded_head || run.state.is_final() {
            head.must_be(&run.head, "the run's head")?;
        }
        Ok(head)
    }
}

fn verified(run_id: String, head: Head, expected: Option<&str>) -> Result<Verified> {
    expected.map_or(Ok(()), |expected| head.must_be(expected, "the head given"))?;
    Ok(Verified { run_id, events: head.seq, head: head.hash })
}
