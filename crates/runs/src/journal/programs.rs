//! The programs that runs have pinned, each stored once.

use flowmcp_flow::ir::{self, Program};
use flowmcp_tool::{Code, Error, Result, digest};
use rusqlite::{OptionalExtension, Transaction, params};
use serde::Deserialize;

use super::Journal;
use crate::chain::altered;

pub(crate) struct Pinned {
    pub digest: String,
    body: String,
}

impl Pinned {
    pub fn of(program: &Program) -> Self {
        let body = serde_json::to_string(program).expect("a program is JSON");
        Self { digest: digest([&body]), body }
    }

    pub(super) fn store(&self, transaction: &Transaction) -> rusqlite::Result<usize> {
        transaction
            .prepare_cached("INSERT OR IGNORE INTO programs VALUES (?, ?, ?)")?
            .execute(params![self.digest, ir::VERSION, self.body])
    }
}

impl Journal {
    pub(crate) fn program(&self, wanted: &str) -> Result<Program> {
        let row: Option<(u32, String)> = self.read(|connection| {
            let select = "SELECT version, body FROM programs WHERE digest = ?";
            connection.query_row(select, [wanted], |row| row.try_into()).optional()
        })?;
        let (version, body) = row
            .filter(|(_, body)| digest([body]) == wanted)
            .ok_or_else(|| altered("the pinned flow is missing or changed".to_owned()))?;
        let mut reader = serde_json::Deserializer::from_str(&body);
        // The front ends limit nesting, but each level of theirs is several of JSON's.
        reader.disable_recursion_limit();
        let program = Program::deserialize(&mut reader).ok().filter(|_| version <= ir::VERSION);
        program.ok_or_else(|| {
            Error::new(Code::Journal, "A newer flowmcp started this run").fix("Update flowmcp.")
        })
    }
}
