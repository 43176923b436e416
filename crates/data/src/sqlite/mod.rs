//! SQLite connections that can be handed other people's SQL.

mod guard;
mod rows;
mod statement;
mod storage;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use flowmcp_tool::{Code, Error, Result};
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use self::rows::{Rows, to_sql};
pub use self::storage::{create, create_if_missing, is_blank, relocate};
pub use self::tables::{DeclaredQuery, derive_tables};
use crate::on_thread;

/// How many of SQLite's instructions run between two looks at the clock.
const STEPS_BETWEEN_CHECKS: i32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub struct Database {
    connection: Connection,
    file: PathBuf,
    access: Access,
}

/// Opens a database and runs `work` off the runtime's threads. Dropping the future stops the query.
pub async fn with_database<T: Send + 'static>(
    path: &Path,
    access: Access,
    deadline: Instant,
    work: impl FnOnce(&Database) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (path, caller) = (path.to_owned(), Arc::new(()));
    let waiting = Arc::downgrade(&caller);
    let is_over = move || waiting.strong_count() == 0 || Instant::now() >= deadline;
    on_thread(move || work(&Database::open_until(&path, access, deadline, is_over)?)).await
}

impl Database {
    /// Never creates a file. Whatever still runs at the deadline is stopped.
    pub fn open(path: &Path, access: Access, deadline: Instant) -> Result<Self> {
        Self::open_until(path, access, deadline, move || Instant::now() >= deadline)
    }

    fn open_until(
        path: &Path,
        access: Access,
        deadline: Instant,
        is_over: impl FnMut() -> bool + Send + 'static,
    ) -> Result<Self> {
        let unreadable = |why: String| {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
            let message = format!("RES033: Failed to open database \"{}\": {why}", path.display());
            Error::new(Code::ResourceUnreadable, message)
        };
        // An absolute path cannot be taken for a `file:` URI or for `:memory:`.
        let file = match fs::canonicalize(path) {
            Ok(file) if file.is_file() => file,
            Ok(_) => return Err(unreadable("it is not a file".to_owned())),
            Err(_) if !path.exists() => return Err(unreadable("there is no such file".to_owned())),
            Err(cause) => return Err(unreadable(cause.to_string())),
        };
        let flags = match access {
            Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
            Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
        };
        let open = || -> rusqlite::Result<Connection> {
            let mut connection =
                Connection::open_with_flags(&file, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            let patience = deadline.saturating_duration_since(Instant::now());
            connection.busy_timeout(patience.min(guard::LONGEST_LOCK_WAIT))?;
            // Opening reads nothing, so only this tells a database from another file.
            connection.query_row("PRAGMA schema_version", [], |_| Ok(()))?;
            guard::install(&mut connection, access)?;
            connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(is_over))?;
            Ok(connection)
        };
        let connection = open().map_err(|cause| unreadable(cause.to_string()))?;
        Ok(Self { connection, file, access })
    }

    /// The guards stay in force. Pass its errors through `failure`.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }
}

/// One of SQLite's errors as users see it.
pub fn failure(cause: rusqlite::Error) -> Error {
    let (code, text) = match &cause {
        rusqlite::Error::SqlInputError { error, msg, .. } => (Some(error.code), msg.clone()),
        other => (other.sqlite_error_code(), other.to_string()),
    };
    let error = |code| Error::new(code, format!("SQL error: {text}"));
    match code {
        Some(ErrorCode::OperationInterrupted) => {
            Error::new(Code::Timeout, "The query timed out, and was stopped")
                .fix("Narrow it, or allow more time with --timeout SECONDS.")
        }
        Some(ErrorCode::ReadOnly) => error(Code::QueryRefused).fix(guard::EXPLANATION),
        // A refused function has no result code of its own.
        _ if code == Some(ErrorCode::AuthorizationForStatementDenied)
            || text.starts_with("not authorized") =>
        {
            error(Code::QueryRefused).fix(guard::EXPLANATION)
        }
        _ if matches!(cause, rusqlite::Error::MultipleStatement) => {
            error(Code::Query).fix("Send one statement in each call.")
        }
        _ if matches!(cause, rusqlite::Error::Empty) => {
            Error::new(Code::Query, "SQL error: there is no statement")
        }
        _ => error(Code::Query),
    }
}
