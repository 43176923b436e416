//! The folder that a run works in: what has changed there, and whether it may.

mod git;
mod patterns;
pub mod safety;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, Stamp, digest};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use self::git::Git;
pub use self::patterns::Patterns;
use crate::run::ID_START;

const DIFF_BYTES: usize = 1 << 20;
const NEW_FILES_SHOWN: usize = 200;
/// A larger file is known by its size and change time.
const LARGEST_HASHED: u64 = 8 << 20;
/// Installing and building fill these with copies of other files, by the hundred thousand.
const GENERATED: [&str; 9] =
    ["node_modules", "vendor", "Pods", "target", "build", "dist", "coverage", ".next", ".gradle"];
/// A cache and a Python environment have one of these, whatever they are called.
const GENERATED_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Its files are named from its own folder, so others in the repository begin with `../`.
pub struct Workspace {
    path: PathBuf,
    git: Git,
    runs_root: PathBuf,
    /// These are watched even where git ignores them.
    guarded: Patterns,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub head: Option<String>,
    pub branch: Option<String>,
    /// A fingerprint of each file that differs from the head.
    pub changed: BTreeMap<String, String>,
    /// The same for guarded or marked files that git passes over, and for its own config and hooks.
    unseen: BTreeMap<String, String>,
}

impl Workspace {
    pub async fn open(path: &Path, runs_root: &Path, guarded: &[String]) -> Result<Self> {
        if !path.is_dir() {
            let message = format!("The workspace {} does not exist", path.display());
            return Err(Error::new(Code::Git, message));
        }
        let (git, guarded) = (Git::open(path).await?, Patterns::forbidding(guarded)?);
        Ok(Self { path: path.to_owned(), git, runs_root: runs_root.to_owned(), guarded })
    }

    /// `configs` are the files that say what a run may do, which no stage may change.
    pub async fn snapshot(&self, configs: &[PathBuf]) -> Result<Snapshot> {
        let status = self.git.status().await?;
        let unwatched = self.git.unwatched().await?;
        let entry = |file: PathBuf| (self.name(&file), fingerprint(&file));
        let changed = self.files(&status.tracked).chain(self.files(&status.untracked));

        let is_guarded = |name: &str| self.guarded.find(name).is_some();
        let is_named = |folder: &Path| {
            let name = self.name(folder) + "/";
            is_guarded(&name) || self.guarded.leads_into(&name)
        };
        let is_worth_a_look = |entry: &DirEntry| match entry.path() {
            path if entry.file_name() == ".git" || self.is_of_a_run(path) => false,
            path => !(entry.file_type().is_dir() && is_generated(path)) || is_named(path),
        };
        // git lists an ignored folder, a submodule or a repository inside this one as a single entry.
        let nested = self.files(&status.untracked).filter(|path| path.is_dir());
        let unlisted =
            self.files(&status.ignored).chain(self.files(&unwatched.submodules)).chain(nested);
        let inside = unlisted.flat_map(|path| walk(path, is_worth_a_look));
        let guarded = inside.filter(|file| is_guarded(&self.name(file)));
        // A sparse checkout marks all the files that it lacks.
        let watched = guarded.chain(self.files(&unwatched.marked).filter(|file| file.exists()));
        let mut unseen: BTreeMap<_, _> = watched.chain(configs.to_vec()).map(entry).collect();
        let own = &self.git.directory;
        let settings = ["config", "hooks", "info"].map(|name| own.join(name));
        for file in settings.into_iter().flat_map(|path| walk(path, |_| true)) {
            let name = Path::new(".git").join(file.strip_prefix(own).unwrap_or(&file));
            unseen.insert(name.display().to_string(), fingerprint(&file));
        }
        let changed = changed.map(entry).collect();
        Ok(Snapshot { head: status.head, branch: status.branch, changed, unseen })
    }

    /// All that is not committed, but for the content of guarded files, which may be secret.
    pub async fn diff(&self) -> Result<String> {
        let status = self.git.status().await?;
        let sort = |entries| -> (Vec<_>, Vec<_>) {
            self.files(entries).partition(|file| self.guarded.find(&self.name(file)).is_some())
        };
        let in_git = |file: &PathBuf| relative(file, &self.git.top);
        let ((hidden, tracked), (_, mut new)) = (sort(&status.tracked), sort(&status.untracked));
        let mut diff = String::new();
        match status.head {
            Some(_) if tracked.is_empty() => {}
            Some(_) => {
                let hidden: Vec<_> = hidden.iter().map(in_git).collect();
                diff = self.git.diff(&hidden, DIFF_BYTES).await?;
            }
            None => new.extend(tracked),
        }
        for (at, file) in new.iter().enumerate() {
            if at == NEW_FILES_SHOWN || diff.len() > DIFF_BYTES {
                return Ok(format!("{diff}[{} new files were left out]\n", new.len() - at));
            }
            diff += &self.git.creation(&in_git(file), DIFF_BYTES / 4).await?;
        }
        Ok(diff)
    }

    /// Keeps other runs from writing in the repository until the result is dropped.
    pub fn reserve(&self) -> Result<Option<fs::File>> {
        // Not every system can lock a folder.
        let Ok(folder) = fs::File::open(&self.git.top) else { return Ok(None) };
        match folder.try_lock() {
            Err(fs::TryLockError::WouldBlock) => {
                Err(Error::new(Code::WriteUnsafe, "Another run is writing in the workspace"))
            }
            _ => Ok(Some(folder)),
        }
    }

    pub fn name(&self, file: &Path) -> String {
        relative(file, &self.path)
    }

    /// Without the run folders, which may lie in the workspace.
    fn files<'a>(&'a self, entries: &'a [Vec<u8>]) -> impl Iterator<Item = PathBuf> + 'a {
        let files = entries.iter().map(|entry| self.git.top.join(path_of(entry)));
        files.filter(|file| !self.is_of_a_run(file))
    }

    fn is_of_a_run(&self, file: &Path) -> bool {
        file.strip_prefix(&self.runs_root).is_ok_and(|inner| {
            let name = inner.to_string_lossy();
            let date = name.strip_prefix(ID_START).and_then(|rest| rest.get(..8));
            date.is_some_and(|date| date.parse::<u32>().is_ok()) && inner.components().count() > 1
        })
    }
}

impl Snapshot {
    pub fn changes_since(&self, before: &Self) -> Vec<String> {
        let mut names = BTreeSet::new();
        for (now, then) in [(&self.changed, &before.changed), (&self.unseen, &before.unseen)] {
            let all = now.keys().chain(then.keys());
            names.extend(all.filter(|name| now.get(*name) != then.get(*name)).cloned());
        }
        names.into_iter().collect()
    }
}

fn relative(file: &Path, from: &Path) -> String {
    let mut shared = from.ancestors().enumerate();
    let found = shared.find_map(|(up, folder)| Some((up, file.strip_prefix(folder).ok()?)));
    let (up, rest) = found.unwrap_or((0, file));
    let down: Vec<_> = rest.iter().map(|part| part.to_string_lossy()).collect();
    "../".repeat(up) + &down.join("/")
}

fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

fn walk(path: PathBuf, is_wanted: impl FnMut(&DirEntry) -> bool) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter().filter_entry(is_wanted);
    entries.flatten().filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path)
}

fn is_generated(folder: &Path) -> bool {
    GENERATED.iter().any(|name| folder.ends_with(name))
        || GENERATED_MARKS.iter().any(|mark| folder.join(mark).is_file())
}

fn fingerprint(path: &Path) -> String {
    let Ok(about) = fs::symlink_metadata(path) else { return "missing".to_owned() };
    let content = if about.is_symlink() {
        fs::read_link(path).ok().map(|target| target.into_os_string().into_encoded_bytes())
    } else {
        (about.is_file() && about.len() <= LARGEST_HASHED).then(|| fs::read(path).ok()).flatten()
    };
    let content = content.unwrap_or_else(|| format!("{:?}", Stamp::of(path)).into_bytes());
    digest([content, format!("{:?}", about.permissions()).into_bytes()])[..16].to_owned()
}

/// The first few, and how many more there are.
pub fn some_of<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const SHOWN: usize = 10;
    let names: Vec<_> = names.into_iter().map(String::as_str).collect();
    match names.split_at_checked(SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
