//! `cargo xtask bench-java`: `flow build` on large flows, from the start of the process to its exit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use clap::value_parser;
use serde_json::Value;

use super::report::{machine, median};
use crate::graphs::random;
use crate::process::output;

#[derive(clap::Args)]
pub struct Args {
    /// Measure this executable instead of building the release binary
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// The sizes of the random flows
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "100,1000,5000")]
    nodes: Vec<usize>,
    /// Measured runs of each command
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = value_parser!(u16).range(1..))]
    runs: u16,
}

pub fn run(args: &Args) -> Result<()> {
    let bin = args.bin.clone().map_or_else(crate::cargo::build_release, Ok)?.canonicalize()?;
    let scratch = tempfile::Builder::new().prefix("flowmcp-bench-").tempdir()?;
    let folder = scratch.path();
    for (name, subflow) in random::subflows() {
        fs::write(folder.join(name + ".rocketflow"), subflow.to_string())?;
    }
    println!(
        "| Nodes | Lines of Java | Check (ms) | Build (ms) | Build again (ms) |\n|--:|--:|--:|--:|--:|"
    );
    for &size in &args.nodes {
        let flow = random::flow("large", 1, size);
        fs::write(folder.join("large.rocketflow"), format!("{flow:#}"))?;
        let time = |arguments: &dyn Fn(u16) -> String| -> Result<f64> {
            let times = (0..args.runs).map(|run| milliseconds(&bin, folder, &arguments(run)));
            Ok(median(times.collect::<Result<Vec<_>>>()?.into_iter()))
        };
        let check = time(&|_| "check large.rocketflow".to_owned())?;
        let build = |run| format!("build large.rocketflow --out {size}-{run}");
        let (first, again) = (time(&build)?, time(&build)?);
        let service = format!("{size}-0/src/main/java/com/example/flow/LargeService.java");
        let lines = fs::read_to_string(folder.join(service))?.lines().count();
        let nodes = flow["nodes"].as_array().map_or(0, Vec::<Value>::len);
        println!("| {nodes} | {lines} | {check:.1} | {first:.1} | {again:.1} |");
    }
    println!("\nMedians of {} runs on {}.", args.runs, machine());
    Ok(())
}

fn milliseconds(bin: &Path, folder: &Path, arguments: &str) -> Result<f64> {
    let mut command = Command::new(bin);
    command
        .arg("flow")
        .args(arguments.split(' '))
        .env_clear()
        .env("HOME", folder)
        .current_dir(folder);
    let start = Instant::now();
    output(&mut command)?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}
