//! One process at a time: a lease is a lock on a file, which the system frees when its holder dies.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;

use flowmcp_tool::{Code, Error, Result, digest, files};

use super::Journal;

/// `is_leased` holds a lock for an instant, so one refusal proves nothing.
const TRIES: usize = 10;
const PAUSE: Duration = Duration::from_millis(5);

pub(crate) struct Lease {
    path: PathBuf,
    _file: File,
}

impl Lease {
    /// Only for a run that has ended: two processes could each lock a file of this name afterwards.
    pub fn discard(&self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Journal {
    pub(crate) fn lease(&self, id: &str) -> Result<Lease> {
        let path = self.lease_path(id);
        let fail = |cause| files::error("lock", &path, &cause);
        let file = File::options().create(true).append(true).open(&path).map_err(fail)?;
        for _ in 0..TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Lease { path, _file: file }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                Err(TryLockError::Error(cause)) => return Err(fail(cause)),
            }
        }
        Err(Error::new(Code::RunBusy, format!("Another process is running {id}"))
            .fix(format!("Wait for it, or stop it with: flowmcp runs cancel {id}")))
    }

    pub(super) fn is_leased(&self, id: &str) -> bool {
        self.is_copy()
            || File::open(self.lease_path(id)).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    fn lease_path(&self, id: &str) -> PathBuf {
        self.0.folder.join(digest([id])).with_extension("lease")
    }
}
