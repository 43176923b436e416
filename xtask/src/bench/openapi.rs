//! Importing GitHub's OpenAPI description beside FastMCP, and using it beside a catalog.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::contender::Contender;
use super::launcher::{self, Sample};
use super::mock::Mock;
use super::report::{self, Row};
use super::scenario::{Expected, FEW_ROWS, Scenario};
use super::{Bench, SETTLING_TIME, catalog, mock};
use crate::peers::Peers;
use crate::process::output;

const PACKAGE: &str = "@octokit/openapi@24.0.0";
const IN_PACKAGE: &str = "package/generated/api.github.com.json";
const ISSUES: &str = r#"{"owner":"o","repo":"r","state":"open","per_page":5}"#;

pub fn run(bench: &Bench) -> Result<String> {
    let (bin, runs) = (&bench.flowmcp, bench.runs(3));
    let python = Peers::install()?.python_with("fastmcp", "fastmcp.txt")?;
    let document = download()?;
    let (mock, scratch) = (Mock::start()?, tempfile::TempDir::with_prefix("flowmcp-bench-")?);
    let (folder, empty) = (scratch.path().join("catalog"), scratch.path().join("empty"));
    bench.write_catalog(&folder)?;
    for folder in [&folder, &empty] {
        catalog::write_schema(folder, "mock/rows.mjs", &mock.schema())?;
    }
    std::thread::sleep(SETTLING_TIME);
    let with_github = Contender::new(bin, scratch.path().join("github-home"), &empty)?;
    let with_catalog = Contender::new(bin, scratch.path().join("catalog-home"), &folder)?;

    let (path, url) = (document.to_string_lossy(), mock.rows_url(FEW_ROWS));
    let words = ["openapi", "add", &path, "--namespace", "github", "--base-url", &url];
    let mut add = Scenario::new("add", &words, Expected::Text(r#""skipped":[]"#.to_owned()));
    add.without_cache = true;
    let (mut ours, mut loads, mut processes, mut peer_tools) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for _ in 0..runs {
        eprintln!("Measuring the imports");
        ours.push(with_github.measure(&add)?);
        let (process, load);
        (process, load, peer_tools) = fastmcp(&python, &document)?;
        processes.push(process);
        loads.push(load);
    }
    let tools = with_github.count_tools()?;
    ensure!(tools >= peer_tools, "the binary lists {tools} tools, but FastMCP lists {peer_tools}");
    let imports = [
        Row::new("`openapi add`, beside FastMCP's load alone", peer_tools, &[ours.clone(), loads]),
        Row::new("`openapi add`, beside FastMCP's process", peer_tools, &[ours, processes]),
    ];

    let last_row = Expected::Text(mock::row_id(FEW_ROWS));
    let pairs = [
        [Scenario::search("`search`", "create an issue"), Scenario::search("", mock::SENTENCE)],
        [
            Scenario::call("`call`", "issues_list_for_repo_github", ISSUES, last_row),
            Scenario::fetch_rows("", FEW_ROWS),
        ],
    ];
    let catalog_tools = with_catalog.count_tools()?;
    let mut uses = Vec::new();
    for [on_github, on_catalog] in &pairs {
        let both = |_| Ok((with_github.measure(on_github)?, with_catalog.measure(on_catalog)?));
        let (first, second) = (0..runs * 10).map(both).collect::<Result<(Vec<_>, Vec<_>)>>()?;
        uses.push(Row::new(&on_github.title, tools, &[first, second]));
    }

    let [imports, uses] = [&imports[..], &uses].map(report::comparison);
    let peer =
        format!("Afterwards; the peer is the same binary on a catalog of {catalog_tools} tools.");
    Ok(format!("{imports}\n{peer}\n\n{uses}\n{}", report::conditions(runs)?))
}

/// The whole process, the same with the time of the load alone, and the number of tools.
fn fastmcp(python: &Path, document: &Path) -> Result<(Sample, Sample, usize)> {
    let script = crate::cargo::workspace().join("xtask/peers/fastmcp_load.py");
    let (process, printed) = launcher::measure(python, |command| {
        command.arg(script).arg(document);
    })?;
    ensure!(process.succeeded, "FastMCP failed:\n{}", String::from_utf8_lossy(&printed.stderr));
    let load: Value = serde_json::from_slice(&printed.stdout)?;
    let seconds = load["seconds"].as_f64().context("FastMCP gave no time")?;
    let tools = load["tools"].as_u64().context("FastMCP gave no tools")?;
    Ok((
        process,
        Sample { wall_time: std::time::Duration::from_secs_f64(seconds), ..process },
        tools.try_into()?,
    ))
}

fn download() -> Result<PathBuf> {
    let folder = crate::cargo::workspace().join("target/e2e/github");
    if !folder.join(IN_PACKAGE).exists() {
        fs::create_dir_all(&folder)?;
        let archive =
            output(Command::new("npm").args(["pack", "--silent", PACKAGE]).current_dir(&folder))?;
        output(Command::new("tar").args(["xzf", archive.trim(), IN_PACKAGE]).current_dir(&folder))?;
    }
    Ok(folder.join(IN_PACKAGE))
}
