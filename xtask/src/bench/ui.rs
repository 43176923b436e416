//! A large flow and a long run in the editor, timed inside Chromium.

use anyhow::Result;

use super::Bench;
use super::report::table;
use crate::editor;
use crate::peers::Peers;
use crate::process::output;

pub fn run(bench: &Bench) -> Result<String> {
    let mut node = editor::node(&Peers::install()?, &bench.flowmcp)?;
    let rows = Vec::from_iter(output(node.arg("e2e/bench.mjs"))?.lines().map(str::to_owned));
    Ok(format!("{}\nWithout a GPU; 60 frames a second is 17 ms a frame.\n", table(&rows)))
}
