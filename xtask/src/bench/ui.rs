//! `cargo xtask bench-ui`: a large flow and a long run, timed inside Chromium.

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;

use super::report;
use crate::peers::Peers;
use crate::process::output;
use crate::{cargo, editor};

#[derive(clap::Args)]
pub struct Args {
    /// Measure this executable instead of building the release binary
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// The size of the flow
    #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(50..=1000))]
    nodes: u32,
    /// The length of the run
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(4..))]
    events: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let flowmcp = args.bin.clone().map_or_else(cargo::build_release, Ok)?;
    let mut node = editor::node(&Peers::install()?, &flowmcp)?;
    node.arg("e2e/bench.mjs").args([args.nodes, args.events & !1].map(|size| size.to_string()));
    println!("{}", output(&mut node)?);
    println!("{}. Without a GPU; 60 frames a second is 17 ms a frame.", report::machine());
    Ok(())
}
