//! Other people's programs, installed under `target/e2e` at the versions that `xtask/peers` pins.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::cargo::workspace;
use crate::process::output;

const OLDEST_NODE: u32 = 22;

pub struct Peers {
    /// Holds `node_modules`, and a copy of the files in `xtask/peers`.
    pub folder: PathBuf,
    /// A `PATH` that begins with a recent Node and the npm packages' programs.
    pub path: OsString,
}

impl Peers {
    pub fn install() -> Result<Self> {
        let folder = workspace().join("target/e2e");
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(workspace().join("xtask/peers"))? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                fs::copy(entry.path(), folder.join(entry.file_name()))?;
            }
        }
        let ours = ["node/bin", "node_modules/.bin", "temporal/bin"].map(|bin| folder.join(bin));
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(ours.into_iter().chain(env::split_paths(&inherited)))?;
        let peers = Self { folder, path };
        if peers.node_version().is_none_or(|major| major < OLDEST_NODE) {
            peers.install_program("node", "nodejs=24").with_context(|| {
                format!("put Node {OLDEST_NODE} or later on PATH, or micromamba")
            })?;
        }
        peers.once("package-lock.json", || {
            output(peers.command("npm").args(["ci", "--no-audit", "--no-fund", "--ignore-scripts"]))
        })?;
        Ok(peers)
    }

    /// `program` may be `node`, or a program of one of the npm packages.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env("PATH", &self.path).current_dir(&self.folder);
        command
    }

    /// The path of a program of one of the npm packages.
    pub fn npm_program(&self, name: &str) -> PathBuf {
        self.folder.join("node_modules/.bin").join(name)
    }

    /// A Python that has the packages of `requirements.txt`.
    pub fn python(&self) -> Result<PathBuf> {
        self.python_with("python", "requirements.txt")
    }

    /// A Python in a folder of its own, with the packages of `list`.
    pub fn python_with(&self, folder: &str, list: &str) -> Result<PathBuf> {
        let python = self.folder.join(folder).join("bin/python");
        self.once(list, || {
            output(self.command("python3").args(["-m", "venv", "--clear", folder]))?;
            output(self.command(&python).args(["-m", "pip", "install", "-r", list]))
        })?;
        Ok(python)
    }

    /// Puts `temporal` on the path: Temporal's command line, which holds its development server.
    pub fn install_temporal(&self) -> Result<()> {
        if output(self.command("temporal").arg("--version")).is_err() {
            self.install_program("temporal", "temporalio-cli=1.7")
                .context("put temporal on PATH, or micromamba")?;
        }
        Ok(())
    }

    fn node_version(&self) -> Option<u32> {
        let version = output(self.command("node").arg("--version")).ok()?;
        version.trim_start_matches('v').split('.').next()?.parse().ok()
    }

    fn install_program(&self, folder: &str, package: &str) -> Result<String> {
        eprintln!("Installing {package}");
        let mut micromamba = self.command("micromamba");
        micromamba.args(["create", "--yes", "--channel", "conda-forge", package, "--prefix"]);
        output(micromamba.arg(self.folder.join(folder)))
    }

    /// Runs `install` unless it has succeeded with this very list of packages.
    fn once(&self, list: &str, install: impl FnOnce() -> Result<String>) -> Result<()> {
        let wanted = fs::read(self.folder.join(list))?;
        let record = self.folder.join(format!("{list}.installed"));
        if fs::read(&record).ok().as_ref() != Some(&wanted) {
            eprintln!("Installing the packages of {list}");
            install()?;
            fs::write(record, wanted)?;
        }
        Ok(())
    }
}
