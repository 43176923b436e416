//! The new database while it is written, beside the one that it will replace.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

/// `<target>.new`. Under a fixed name, what a killed conversion leaves is removed by the next.
pub struct Draft {
    pub path: PathBuf,
    pub file: File,
    target: PathBuf,
    _turn: Option<File>,
}

impl Draft {
    pub fn create(target: &Path) -> io::Result<Self> {
        // A link to the database stays a link.
        let target = fs::canonicalize(target).or_else(|_| std::path::absolute(target))?;
        if target.exists() && !target.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        if fs::metadata(&target).is_ok_and(|file| file.len() > 0) && !is_converted(&target) {
            return Err(io::Error::other(
                "it holds something other than a converted feed; remove it, or choose another path",
            ));
        }
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        flowmcp_tool::files::create_private_dir(folder)?;
        // Conversions into one folder take turns, where the file system can lock a folder.
        let turn = File::open(folder).ok().filter(|folder| folder.lock().is_ok());
        let path = target.with_added_extension("new");
        fs::remove_file(&path).ok();
        Ok(Self { file: File::create_new(&path)?, path, target, _turn: turn })
    }

    pub fn replace_target(self) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.target) {
            self.file.set_permissions(old.permissions())?;
        }
        self.file.sync_all()?;
        fs::rename(&self.path, &self.target)?;
        // SQLite would apply what the old database left in these to the new one.
        for suffix in ["-journal", "-wal", "-shm"] {
            let mut name = self.target.clone().into_os_string();
            name.push(suffix);
            fs::remove_file(name).ok();
        }
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

/// A forced conversion has the key too, with an empty value.
fn is_converted(path: &Path) -> bool {
    let sql = "SELECT 1 FROM meta WHERE key = 'qualitySeal'";
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .and_then(|database| database.query_row(sql, [], |_| Ok(())))
        .is_ok()
}
