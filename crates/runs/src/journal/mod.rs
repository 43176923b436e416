//! All runs and their events, in one SQLite file that many processes share.

mod append;
mod copy;
mod lease;
mod programs;
mod prune;
mod read;
mod requests;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use flowmcp_tool::{Code, Error, Result, files};
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

pub(crate) use self::append::Batch;
pub(crate) use self::lease::Lease;
pub(crate) use self::programs::Pinned;
pub use self::prune::Retention;
pub use self::read::{Filter, Summary};
pub use self::requests::Request;

const VERSION: u32 = 1;
const FILE_NAME: &str = "journal.db";
const LOCK_WAIT: Duration = Duration::from_secs(30);

/// A cheap handle. Its calls block, for as long as a disk sync takes.
#[derive(Clone)]
pub struct Journal(Arc<Shared>);

struct Shared {
    folder: PathBuf,
    database: Mutex<Database>,
    queue: Mutex<Vec<append::Queued>>,
    /// Its run is held elsewhere, so it has no lease.
    is_copy: bool,
}

struct Database {
    connection: Connection,
    /// Whether commits now wait for the disk.
    syncs: bool,
}

impl Journal {
    /// Makes the folder and the file, for the owner alone, if they do not exist.
    pub fn open(folder: &Path) -> Result<Self> {
        files::create_private_dir(folder).map_err(|cause| files::error("make", folder, &cause))?;
        let path = folder.join(FILE_NAME);
        let fail = |cause| failure(&path, cause);
        let connection = Connection::open(&path).map_err(fail)?;
        connection.busy_timeout(LOCK_WAIT).map_err(fail)?;
        let version = || connection.pragma_query_value(None, "user_version", |row| row.get(0));
        let mut found: u32 = version().map_err(fail)?;
        if found == 0 {
            // SQLite does not wait for a lock when it switches to WAL.
            let _lock = files::lock(&folder.join("setup.lock"))?;
            if version().map_err(fail)? == 0 {
                keep_private(&path)?;
                let tables = include_str!("schema.sql");
                let setup = format!(
                    "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {tables} PRAGMA user_version = {VERSION}; COMMIT;"
                );
                connection.execute_batch(&setup).map_err(fail)?;
            }
            found = version().map_err(fail)?;
        }
        if found > VERSION {
            let message = format!("{} has version {found}, which is newer", path.display());
            return Err(Error::new(Code::Journal, message).fix("Update flowmcp."));
        }
        // macOS needs `fullfsync` for a sync to reach the disk.
        let settings = "PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON;";
        connection.execute_batch(settings).map_err(fail)?;
        let database = Mutex::new(Database { connection, syncs: false });
        Ok(Self(Arc::new(Shared {
            folder: folder.to_owned(),
            database,
            queue: Mutex::default(),
            is_copy: false,
        })))
    }

    /// One that is out of reach counts, so that opening it says why.
    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE_NAME).try_exists().unwrap_or(true)
    }

    fn database(&self) -> MutexGuard<'_, Database> {
        self.0.database.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        read(&self.database().connection).map_err(|cause| self.failure(cause))
    }

    fn write<T>(
        &self,
        sync: bool,
        write: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.database().write(sync, write).map_err(|cause| self.failure(cause))
    }

    fn failure(&self, cause: rusqlite::Error) -> Error {
        failure(&self.0.folder.join(FILE_NAME), cause)
    }
}

impl Database {
    /// Without `sync`, a commit survives the death of the process but not a loss of power.
    fn write<T>(
        &mut self,
        sync: bool,
        write: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        if sync != self.syncs {
            self.connection.pragma_update(None, "synchronous", if sync { 2 } else { 1 })?;
            self.syncs = sync;
        }
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let written = write(&transaction)?;
        transaction.commit().map(|()| written)
    }
}

/// SQLite gives the files beside it the same permissions.
fn keep_private(path: &Path) -> Result<()> {
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))
        .map_err(|cause| files::error("protect", path, &cause))?;
    Ok(())
}

fn failure(path: &Path, cause: rusqlite::Error) -> Error {
    let error =
        Error::new(Code::Journal, format!("The journal {} failed: {cause}", path.display()));
    match cause.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            error.fix("Free some disk space. What was recorded is whole, and runs can be resumed.")
        }
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
            error.fix("Make it and its folder writable, which reading runs needs too.")
        }
        // Without a code, SQLite has read a row or a table that we never wrote.
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => error.fix(
            "It is damaged. Restore it from a backup, or move its folder aside to start a new one.",
        ),
        _ => error,
    }
}
