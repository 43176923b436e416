//! The web app in `ui/`, and the scripts there that drive it in Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::cargo::workspace;
use crate::peers::Peers;
use crate::process::output;

/// Builds the app, and gives a `node` in its folder that knows which binary to serve it with.
pub fn node(peers: &Peers, flowmcp: &Path) -> Result<Command> {
    let command = |program| {
        let mut command = peers.command(program);
        command.current_dir(workspace().join("ui"));
        command
    };
    let changed = |file| fs::metadata(workspace().join(file)).and_then(|it| it.modified()).ok();
    if changed("ui/node_modules/.package-lock.json") < changed("ui/package-lock.json") {
        output(command("npm").args(["ci", "--no-audit", "--no-fund", "--ignore-scripts"]))?;
    }
    output(command("npm").args(["run", "build"]))?;
    let mut node = command("node");
    node.env("FLOWMCP", std::path::absolute(flowmcp)?);
    Ok(node)
}
