//! The release archive, packed around the binary under test.

use anyhow::Result;
use tempfile::TempDir;

use super::Stage;
use crate::dist;

pub fn run(stage: &Stage) -> Result<String> {
    let folder = TempDir::with_prefix("flowmcp-dist-")?;
    dist::trial::run(&dist::pack(&stage.flowmcp, folder.path())?)
}
