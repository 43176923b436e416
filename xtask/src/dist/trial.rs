//! Using an archive as someone would who has no checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::{COMPLETIONS, LICENCES, MAN_PAGES};
use crate::process::output;
use crate::stdio::Client;
use crate::user::User;

/// Returns one line that says what passed.
pub fn run(archive: &Path) -> Result<String> {
    let folder = TempDir::with_prefix("flowmcp-unpacked-")?;
    let root = folder.path();
    output(
        Command::new("tar").arg("-xzf").arg(archive).arg("--strip-components=1").current_dir(root),
    )?;
    let flowmcp = root.join("bin/flowmcp");
    let user = User::without_peers(&flowmcp)?;

    let readme = fs::read_to_string(root.join("README.md"))?;
    let first = readme.split("```sh\n").nth(1).and_then(|block| block.lines().next());
    let first = first.and_then(|line| line.strip_prefix("cargo run -- "));
    let words = Vec::from_iter(first.context("the README starts with no run")?.split(' '));
    holds(&user.run(&words)?["content"].to_string(), &["42.16"])?;

    let call = json!({"name": "hash_text_local", "arguments": {"text": "a", "algorithm": "md5"}});
    holds(
        &Client::start(&user, &[])?.call("call_tool", call)?,
        &["0cc175b9c0f1b6a831c399e269772661"],
    )?;

    let flows = root.join("examples/flows").display().to_string();
    let clock = format!("{flows}/world-clock.rocketflow");
    let ran = user.run(&["flow", "run", &clock, "time=2027-03-14T09:30Z"])?;
    holds(&ran["content"].to_string(), &["Asia/Tokyo: 2027-03-14T18:30"])?;

    let (_editor, mut connection) = user.ui(&[&flows])?;
    holds(&connection.send("GET /", "")?.body, &["editor.js"])?;
    holds(&connection.send("GET /editor.js", "")?.body, &["react-flow"])?;
    holds(&connection.send("POST /api/files", "{}")?.body, &["world-clock.rocketflow"])?;

    for (_, place, file) in COMPLETIONS {
        holds(&fs::read_to_string(root.join(place).join(file))?, &["describe", "dry-run"])?;
    }
    holds(&fs::read_to_string(root.join(MAN_PAGES).join("flowmcp.1"))?, &[".TH flowmcp 1"])?;
    let licences = fs::read_to_string(root.join(LICENCES))?;
    holds(&licences, &["- temporalio-sdk ", "- oxc_parser ", "Fabrice Bellard", "## react-dom"])?;
    let size = fs::metadata(archive)?.len() >> 20;
    Ok(format!("{size} MiB; the README's first command, serve, a flow and ui ran"))
}

fn holds(text: &str, parts: &[&str]) -> Result<()> {
    for part in parts {
        ensure!(text.contains(part), "expected {part} in {text:.800}");
    }
    Ok(())
}
