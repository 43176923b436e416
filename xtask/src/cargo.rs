//! Builds that tasks need.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The executables of one build, wherever the target folder is.
pub struct Built(Vec<PathBuf>);

impl Built {
    pub fn executable(&self, name: &str) -> Result<PathBuf> {
        let found = self.0.iter().find(|path| path.file_stem().is_some_and(|stem| stem == name));
        found.cloned().with_context(|| format!("cargo built no {name}"))
    }
}

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// Every build names the same packages and features, so that no dependency is compiled twice.
const EVERYTHING: [&str; 3] = ["--workspace", "--features", "temporal"];

pub fn command() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // `cargo run` sets these for us. ring's build script watches them, and would start afresh.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
        cargo.env_remove(name);
    }
    cargo.current_dir(workspace());
    cargo
}

pub fn build(targets: &[&str]) -> Result<Built> {
    build_with(command(), targets)
}

pub fn build_with_editor(options: &[&str]) -> Result<Built> {
    let mut cargo = command();
    cargo.env("FLOWMCP_EDITOR", "embed");
    build_with(cargo, options)
}

/// Builds as packages do: optimised, with the editor and Temporal.
pub fn build_release(targets: &[&str]) -> Result<Built> {
    build_with_editor(&[&["--release"], targets].concat())
}

/// The given executable, or else a release build.
pub fn flowmcp(given: Option<&Path>) -> Result<PathBuf> {
    match given {
        Some(path) => {
            path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
        }
        None => build_release(&["--bin", "flowmcp"])?.executable("flowmcp"),
    }
}

fn build_with(mut cargo: Command, options: &[&str]) -> Result<Built> {
    let output = cargo
        .args(["build", "--locked", "--message-format=json-render-diagnostics"])
        .args(EVERYTHING)
        .args(options)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start cargo")?;
    ensure!(output.status.success(), "the build failed");
    let executables = String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .collect();
    Ok(Built(executables))
}
