//! The editor, used in a real Chromium.

use anyhow::{Context, Result};

use super::Stage;
use crate::process::output;

pub fn run(stage: &Stage) -> Result<String> {
    let mut node = crate::editor::node(&stage.peers, &stage.flowmcp)?;
    node.env("MCP_FIXTURE", stage.built.executable("mcp-fixture")?);
    node.args(["--experimental-strip-types", "--test", "--test-reporter=tap", "e2e/*.test.mjs"]);
    let report = output(&mut node)?;
    let passed = report.lines().find_map(|line| line.strip_prefix("# pass "));
    Ok(format!("{} tests", passed.filter(|count| *count != "0").context("no test ran")?))
}
