//! The official TypeScript client against `serve --orchestrator-root`, on a real git repository.

use anyhow::{Result, ensure};

use super::Stage;
use crate::process::output;

const SCENES: usize = 3;

pub fn run(stage: &Stage) -> Result<String> {
    let (user, script) = (stage.user()?, stage.peers.folder.join("audit-client.mjs"));
    let passed = output(user.command("node").arg(script).arg(&stage.flowmcp))?;
    let passed: Vec<_> = passed.lines().collect();
    ensure!(passed.len() == SCENES, "only these ran: {passed:?}");
    Ok(passed.join("; "))
}
