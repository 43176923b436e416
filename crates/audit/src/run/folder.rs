//! A run's folder, kept as a view of its journal.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use flowmcp_runs::{Event, Journal, Summary};
use flowmcp_tool::{Error, Result, files};
use indexmap::IndexMap;

use super::Record;
use super::record::AUDIT_FILE;
use crate::contract::AuditMode;
use crate::plan::Plan;

pub struct Folder {
    pub record: Record,
    /// The first write that failed.
    failure: Option<Error>,
}

impl Folder {
    /// Writes all that the journal holds, which mends what a crash or a person left undone.
    pub fn restore(journal: &Journal, run: &Summary, plan: Arc<Plan>) -> Result<Self> {
        let mut texts = IndexMap::new();
        let record = Record::read(journal, run, plan, |path, text| drop(texts.insert(path, text)))?;
        let mut folder = Self { record, failure: None };
        let log = folder.write(AUDIT_FILE, &folder.lines(0));
        let written = texts.iter().try_for_each(|(path, text)| folder.write(path, text));
        folder.heed(log.and(written));
        Ok(folder)
    }

    pub fn witness(&mut self, event: &Event) {
        let logged = self.record.events.len();
        let written = self.record.apply(event).and_then(|file| {
            self.append(&self.lines(logged))?;
            file.map_or(Ok(()), |(path, text)| self.write(&path, &text))
        });
        self.heed(written);
    }

    /// Why no more work may start.
    pub fn refusal(&self) -> Option<String> {
        let is_required = self.record.plan.contract.audit.mode == AuditMode::Required;
        let failure = self.failure.as_ref().filter(|_| is_required)?;
        Some(format!("auditMode is required, and the run's folder is incomplete. {failure}"))
    }

    fn heed(&mut self, written: Result<()>) {
        if let (Err(error), None) = (written, &self.failure) {
            tracing::warn!(code = error.code.as_str(), "{error}");
            self.failure = Some(error);
        }
    }

    fn lines(&self, from: usize) -> String {
        let line = |event| serde_json::to_string(event).expect("an event is JSON") + "\n";
        self.record.events[from..].iter().map(line).collect()
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        files::write_private(&self.record.directory().join(path), text.as_bytes())
    }

    fn append(&self, lines: &str) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let path = self.record.directory().join(AUDIT_FILE);
        let log = File::options().append(true).open(&path);
        log.and_then(|mut log| log.write_all(lines.as_bytes()))
            .map_err(|cause| files::error("write", &path, &cause))
    }
}
