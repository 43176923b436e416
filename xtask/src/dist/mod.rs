//! `cargo xtask dist`: the release archive. Its `bin` and `share` are laid out as under `/usr/local`.

mod licences;
pub mod trial;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use crate::cargo::{self, workspace};
use crate::process::output;
use crate::user::User;

const FROM_CHECKOUT: [&str; 8] = [
    "README.md",
    "ARCHITECTURE.md",
    "CHANGELOG.md",
    "LICENSE",
    "SECURITY.md",
    "docs",
    "examples",
    "schema",
];
const COMPLETIONS: [(&str, &str, &str); 3] = [
    ("bash", "share/bash-completion/completions", "flowmcp"),
    ("zsh", "share/zsh/site-functions", "_flowmcp"),
    ("fish", "share/fish/vendor_completions.d", "flowmcp.fish"),
];
const MAN_PAGES: &str = "share/man/man1";
const LICENCES: &str = "THIRD-PARTY-LICENSES.md";

#[derive(clap::Args)]
pub struct Args {
    /// Pack this executable instead of building one. It must have the editor and Temporal
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let folder = workspace().join("target/dist");
    fs::create_dir_all(&folder)?;
    let archive = pack(&cargo::flowmcp(args.binary.as_deref())?, &folder)?;
    eprintln!("Unpacked elsewhere: {}", trial::run(&archive)?);
    println!("{}", archive.display());
    Ok(())
}

/// Writes the archive into `folder`, and gives its path.
pub fn pack(binary: &Path, folder: &Path) -> Result<PathBuf> {
    let user = User::without_peers(binary)?;
    let about = user.run(&["version"])?;
    ensure!(
        about["features"] == json!(["editor", "temporal"]),
        "{} has only {}: build it with FLOWMCP_EDITOR=embed and --features temporal",
        binary.display(),
        about["features"]
    );
    let name = format!("flowmcp-{}-{ARCH}-{OS}", about["version"].as_str().context("no version")?);
    let staging = TempDir::with_prefix("flowmcp-dist-")?;
    let root = staging.path().join(&name);

    fs::create_dir_all(root.join("bin"))?;
    fs::copy(binary, root.join("bin/flowmcp"))?;
    output(Command::new("cp").arg("-R").args(FROM_CHECKOUT).arg(&root).current_dir(workspace()))?;
    for (shell, place, file) in COMPLETIONS {
        fs::create_dir_all(root.join(place))?;
        fs::write(
            root.join(place).join(file),
            output(&mut user.flowmcp(&["completions", shell]))?,
        )?;
    }
    output(user.flowmcp(&["manual", "--man"]).arg(root.join(MAN_PAGES)))?;
    fs::write(root.join(LICENCES), licences::document(&user)?)?;

    let archive = folder.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.args(["--owner=0", "--group=0", "--numeric-owner", "-czf"]).arg(&archive);
    output(tar.arg("-C").arg(staging.path()).arg(name))?;
    Ok(archive)
}
