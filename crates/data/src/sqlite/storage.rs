//! A database's files: making, backing up and moving them.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;
use std::{fs, io};

use flowmcp_tool::{Error, Result, files};
use rusqlite::{Connection, OpenFlags};

use super::{Access, Database, failure, guard};

/// These may hold changes that the main file lacks, so they travel with it.
const COMPANIONS: [&str; 3] = ["-wal", "-shm", "-journal"];

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn folder_of(path: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(path)?.parent().ok_or(io::ErrorKind::InvalidInput)?.to_owned();
    files::create_private_dir(&folder).map(|()| folder)
}

/// Makes an empty database for the owner alone, unless something is there already.
pub fn create_if_missing(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let create = || {
        tempfile::NamedTempFile::new_in(folder_of(path)?)?
            .persist_noclobber(path)
            .map_err(|failed| failed.error)
    };
    match create() {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => {
            Err(files::error("create", path, &cause))
        }
        _ => Ok(()),
    }
}

/// Whether there is no file, or a database with nothing in it.
pub fn is_blank(path: &Path, deadline: Instant) -> bool {
    let first = |database: Database| database.rows("SELECT 1 FROM sqlite_master", [], 1);
    !path.exists()
        || Database::open(path, Access::Read, deadline)
            .and_then(first)
            .is_ok_and(|found| found.rows.is_empty())
}

/// Makes the database if need be, and runs all of the statements or none.
pub fn create(path: &Path, statements: &[String], deadline: Instant) -> Result<()> {
    create_if_missing(path)?;
    let database = Database::open(path, Access::Write, deadline)?;
    let transaction = database.connection.unchecked_transaction().map_err(failure)?;
    statements.iter().try_for_each(|sql| transaction.execute_batch(sql)).map_err(failure)?;
    transaction.commit().map_err(failure)
}

/// Before this process first writes to a database, copies it to `<name>.bak`.
pub(super) fn back_up_once(file: &Path) -> Result<()> {
    static DONE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut done = DONE.lock().expect("no holder panics");
    if done.iter().any(|path| path == file) {
        return Ok(());
    }
    let backup = with_suffix(file, ".bak");
    let unwritable = |cause: io::Error| files::error("write", &backup, &cause);
    let draft = folder_of(file).and_then(tempfile::NamedTempFile::new_in).map_err(unwritable)?;
    // Unlike a copy of the file, this is consistent while others write, and includes the log.
    let snapshot = || {
        let source = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        source.busy_timeout(guard::LONGEST_LOCK_WAIT)?;
        source.execute("VACUUM INTO ?", [draft.path().to_string_lossy()])
    };
    let failed = |error: Error| error.within("Nothing was written, since the backup failed");
    snapshot().map_err(failure).map_err(failed)?;
    draft.persist(&backup).map_err(|failed| unwritable(failed.error))?;
    done.push(file.to_owned());
    Ok(())
}

/// Moves a database with its log. Nothing is replaced, and the old files stay until all new ones are there.
pub fn relocate(from: &Path, to: &Path) -> Result<()> {
    let pairs =
        [""].iter().chain(&COMPANIONS).map(|end| (with_suffix(from, end), with_suffix(to, end)));
    let mut pairs: Vec<_> = pairs.collect();
    if let Some((_, taken)) = pairs.iter().find(|(_, new)| new.symlink_metadata().is_ok()) {
        return Err(files::error("write", taken, &io::Error::other("it exists already")));
    }
    pairs.retain(|(old, _)| old.exists());
    for (done, (old, new)) in pairs.iter().enumerate() {
        if let Err(cause) = duplicate(old, new) {
            pairs[..done].iter().for_each(|(_, new)| drop(fs::remove_file(new)));
            return Err(files::error("write", new, &cause));
        }
    }
    let remove = |(old, _): &(PathBuf, PathBuf)| {
        fs::remove_file(old).map_err(|cause| files::error("remove", old, &cause))
    };
    pairs.iter().try_for_each(remove)
}

/// A link costs nothing, but cannot lead to another disk.
fn duplicate(old: &Path, new: &Path) -> io::Result<()> {
    let (old, folder) = (fs::canonicalize(old)?, folder_of(new)?);
    fs::hard_link(&old, new).or_else(|_| {
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        fs::copy(&old, draft.path())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(new).map(drop).map_err(|failed| failed.error)
    })
}
