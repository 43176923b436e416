//! Reading a repository. git writes nothing, and runs nothing that a config names.

use std::path::{Path, PathBuf};
use std::time::Duration;

use flowmcp_tool::{Code, Error, Result};

use crate::command::{self, Finished, Limits};

const LIMITS: Limits = Limits { time: Duration::from_secs(120), bytes: 64 << 20 };
const SETTINGS: [(&str, &str); 4] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.untrackedCache", "false"),
    ("core.quotePath", "false"),
];
/// Looking into a submodule would start a git that obeys the submodule's own config.
const NO_SUBMODULES: &str = "--ignore-submodules=dirty";
const PLAIN_DIFF: [&str; 5] =
    ["--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"];

pub struct Git {
    /// The top of the work tree, where all paths start.
    pub top: PathBuf,
    /// Where the config and the hooks are.
    pub directory: PathBuf,
    settings: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// `None` if the head is detached.
    pub branch: Option<String>,
    pub tracked: Vec<Vec<u8>>,
    pub untracked: Vec<Vec<u8>>,
    /// A folder that is ignored as a whole is one entry, which ends in a slash.
    pub ignored: Vec<Vec<u8>>,
}

/// What is tracked, but whose changes `status` omits.
#[derive(Default)]
pub struct Unwatched {
    /// The files marked `skip-worktree` or `assume-unchanged`.
    pub marked: Vec<Vec<u8>>,
    pub submodules: Vec<Vec<u8>>,
}

impl Git {
    pub async fn open(workspace: &Path) -> Result<Self> {
        let settings = SETTINGS.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let mut git = Self { top: workspace.to_owned(), directory: PathBuf::new(), settings };
        let ask = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
        let places = String::from_utf8_lossy(&git.read(&ask).await?).into_owned();
        let mut places = places.lines().map(PathBuf::from);
        (git.top, git.directory) = places
            .next()
            .zip(places.next())
            .filter(|(top, _)| workspace.starts_with(top))
            .ok_or_else(|| failure("its work tree is another folder"))?;

        // No switch turns all filters off, and `status` runs them.
        let names = git.read(&["config", "--list", "--name-only", "-z"]).await?;
        for name in names.split(|byte| *byte == 0).filter(|name| name.starts_with(b"filter.")) {
            let name = str::from_utf8(name).map_err(|_| failure("a filter's name is not UTF-8"))?;
            let off = if name.ends_with(".required") { "false" } else { "" };
            git.settings.push((name.to_owned(), off.to_owned()));
        }
        Ok(git)
    }

    pub async fn status(&self) -> Result<Status> {
        let ask = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames \
                   --untracked-files=all --ignored=matching";
        let listing = self.read(&Vec::from_iter(ask.split(' ').chain([NO_SUBMODULES]))).await?;
        let mut status = Status::default();
        for entry in listing.split(|byte| *byte == 0) {
            let after = |fields: usize| {
                entry.splitn(fields + 1, |byte| *byte == b' ').last().map(<[u8]>::to_vec)
            };
            let header = |unless: &str| {
                Some(String::from_utf8_lossy(&after(2)?).into_owned()).filter(|it| it != unless)
            };
            match entry.first() {
                Some(b'1') => status.tracked.extend(after(8)),
                Some(b'u') => status.tracked.extend(after(10)),
                Some(b'?') => status.untracked.extend(after(1)),
                Some(b'!') => status.ignored.extend(after(1)),
                _ if entry.starts_with(b"# branch.oid ") => status.head = header("(initial)"),
                _ if entry.starts_with(b"# branch.head ") => status.branch = header("(detached)"),
                _ => {}
            }
        }
        Ok(status)
    }

    pub async fn unwatched(&self) -> Result<Unwatched> {
        let listing = self.read(&["ls-files", "-v", "--stage", "-z"]).await?;
        let mut unwatched = Unwatched::default();
        for entry in listing.split(|byte| *byte == 0) {
            let name = || entry.splitn(2, |byte| *byte == b'\t').nth(1).map(<[u8]>::to_vec);
            match entry {
                [_, b' ', mode @ ..] if mode.starts_with(b"160000") => {
                    unwatched.submodules.extend(name())
                }
                [b'S' | b'a'..=b'z', ..] => unwatched.marked.extend(name()),
                _ => {}
            }
        }
        Ok(unwatched)
    }

    /// The patch of tracked files since `HEAD`, without those in `hidden`.
    pub async fn diff(&self, hidden: &[String], bytes: usize) -> Result<String> {
        let hidden: Vec<_> = hidden.iter().map(|it| format!(":(exclude,literal){it}")).collect();
        let start = [&["diff-index", "-p", NO_SUBMODULES][..], &PLAIN_DIFF, &["HEAD", "--"]];
        let mut ask = start.concat();
        ask.extend(hidden.iter().map(String::as_str));
        Ok(succeeded(self.run(&ask, bytes).await?)?.stdout.text())
    }

    /// The patch that creates a file. It is empty for what is no file, such as another repository.
    pub async fn creation(&self, file: &str, bytes: usize) -> Result<String> {
        let ask = [&["diff", "--no-index"][..], &PLAIN_DIFF, &["--", "/dev/null", file]].concat();
        Ok(self.run(&ask, bytes).await?.stdout.text())
    }

    async fn read(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let finished = succeeded(self.run(arguments, LIMITS.bytes).await?)?;
        finished.stdout.bytes().ok_or_else(|| failure("it has too many changed files"))
    }

    async fn run(&self, arguments: &[&str], bytes: usize) -> Result<Finished> {
        let mut git = flowmcp_process::command("git");
        git.args(["--no-pager", "--no-optional-locks"]).args(arguments).current_dir(&self.top);
        // A partial clone would fetch what it lacks, by a command of its config's choosing.
        git.envs([("GIT_ALLOW_PROTOCOL", ""), ("GIT_NO_LAZY_FETCH", "1"), ("LC_ALL", "C")]);
        git.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (at, (name, value)) in self.settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{at}"), name);
            git.env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        command::run(git, b"", Limits { bytes, ..LIMITS }).await.map_err(|cause| {
            failure(&format!("git does not start: {cause}")).fix("Install git 2.31 or later.")
        })
    }
}

fn succeeded(finished: Finished) -> Result<Finished> {
    let Some(how) = finished.failure() else { return Ok(finished) };
    let said = finished.stderr.text();
    Err(failure(said.lines().next().unwrap_or(&format!("git {how}"))))
}

fn failure(why: &str) -> Error {
    Error::new(Code::Git, format!("The workspace cannot be read as a git work tree: {why}"))
}
