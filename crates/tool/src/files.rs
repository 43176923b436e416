//! Reading and writing files, with errors that name the path.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::{Code, Error, Result};

const PRIVATE: u32 = 0o600;

/// In any letter case.
pub fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|found| wanted.iter().any(|one| found.eq_ignore_ascii_case(one)))
}

pub fn error(action: &str, path: &Path, cause: &io::Error) -> Error {
    let error = Error::new(Code::File, format!("Cannot {action} {}: {cause}", path.display()));
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            error.fix("Free some disk space, and try again.")
        }
        io::ErrorKind::ReadOnlyFilesystem => error.fix(
            "Use a folder that can be written. flowmcp's own files are under the one that HOME names.",
        ),
        io::ErrorKind::PermissionDenied => {
            error.fix("Check the owner and the permissions of the file and its folder.")
        }
        _ => error,
    }
}

/// The file's UTF-8 text without a byte order mark, or `None` if there is no such file.
pub fn read_optional(path: &Path) -> Result<Option<String>> {
    // UTF-16 without a mark is valid UTF-8, but has a zero in its first character. What Windows
    // PowerShell's `>>` adds to a UTF-8 file has one after each line.
    let is_utf8 =
        |text: &String| !text.bytes().take(2).any(|byte| byte == 0) && !text.contains("\n\0");
    let text = fs::read_to_string(path).and_then(|text| {
        Some(text).filter(is_utf8).ok_or_else(|| io::ErrorKind::InvalidData.into())
    });
    match text {
        Ok(text) => Ok(Some(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))),
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(None)
        }
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => Err(Error::new(
            Code::File,
            format!("Cannot read {}: its encoding is not UTF-8", path.display()),
        )
        .fix("Save the file as UTF-8. Some Windows programs, such as PowerShell with > or >>, write UTF-16 or ANSI.")),
        Err(cause) => Err(error("read", path, &cause)),
    }
}

pub fn read(path: &Path) -> Result<String> {
    read_optional(path)?.ok_or_else(|| missing(path))
}

pub fn missing(path: &Path) -> Error {
    Error::new(Code::File, format!("There is no file {}", path.display()))
}

/// Creates a folder and its missing parents for the owner alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Waits until no other process holds the lock file, which is the owner's alone. Dropping the result frees it.
pub fn lock(path: &Path) -> Result<fs::File> {
    let lock = || {
        create_private_dir(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
        let file = with_mode(PRIVATE).create(true).append(true).open(path)?;
        file.lock().map(|()| file)
    };
    lock().map_err(|cause| error("lock", path, &cause))
}

fn with_mode(mode: u32) -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    options
}

/// Replaces a disposable file in one step. It is the owner's alone.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, PRIVATE, |_| Ok(()))
}

/// Replaces one of the user's files in one step that survives a crash.
/// It keeps its permissions, and a link to it stays a link.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    replace(&target, bytes, PRIVATE, |file| {
        if let Ok(old) = fs::metadata(&target) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    })
}

/// Like `rewrite`, but a new file and its folders get the usual permissions, as a project's should.
pub fn write_shared(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.exists() {
        return rewrite(path, bytes);
    }
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.map_err(|cause| error("write", path, &cause))?;
    replace(path, bytes, 0o666, |_| Ok(()))
}

fn replace(
    path: &Path,
    bytes: &[u8],
    mode: u32,
    finish: impl FnOnce(&fs::File) -> io::Result<()>,
) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        create_private_dir(folder)?;
        // tempfile's own ways to open and write would put the draft's name into every error.
        let open = |draft: &Path| with_mode(mode).write(true).create_new(true).open(draft);
        let draft = tempfile::Builder::new().make_in(folder, open)?;
        draft.as_file().write_all(bytes)?;
        finish(draft.as_file())?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| error("write", path, &cause))
}
