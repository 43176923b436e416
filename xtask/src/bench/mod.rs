//! `cargo xtask bench`: whole commands, timed from start to exit as a user meets them.

pub mod audit;
mod catalog;
mod contender;
pub mod flow;
pub mod fml;
mod generate;
pub mod grading;
pub mod gtfs;
pub mod java;
pub mod launcher;
pub mod mcp;
mod mock;
pub mod openapi;
mod report;
mod scenario;
pub mod ui;
mod words;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use contender::Contender;
use mock::Mock;
use report::Row;
use scenario::{Kind, Scenario};

/// The index re-reads files that changed moments ago, which a catalog in use has none of.
const SETTLING_TIME: Duration = Duration::from_millis(250);
/// The size of FlowMCP's public catalog.
const PUBLIC_SCHEMAS: usize = 364;

#[derive(clap::Args)]
pub struct Args {
    /// Measure this executable instead of building the release binary
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Also measure this executable, such as the Node CLI, and give the ratios
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// Use a copy of this catalog, the folder that holds providers/, instead of generating one
    #[arg(long, value_name = "DIR")]
    catalog: Option<PathBuf>,
    /// Shared lists to copy into the catalog as _lists/
    #[arg(long, value_name = "DIR", requires = "catalog")]
    lists: Option<PathBuf>,
    /// Number of schemas to generate
    #[arg(long, value_name = "N", default_value_t = PUBLIC_SCHEMAS, conflicts_with = "catalog")]
    schemas: usize,
    /// Seed of the generated catalog
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "catalog")]
    seed: u64,
    /// Run only these scenarios (repeatable, or separated by commas)
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<Kind>,
    /// Measured runs of each program in each scenario, after one warm-up
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = value_parser!(u16).range(1..))]
    runs: u16,
    /// A running HTTPS proxy that answers the requests of each --call
    #[arg(long, value_name = "URL", requires_all = ["ca_file", "call"])]
    proxy: Option<String>,
    /// The certificate authority of the proxy
    #[arg(long, value_name = "PEM", requires = "proxy")]
    ca_file: Option<PathBuf>,
    /// A tool of the catalog to call through the proxy (repeatable)
    #[arg(long, value_name = "TOOL", requires = "proxy")]
    call: Vec<String>,
    /// The arguments of a --call; give one for each, in the same order
    #[arg(long, value_name = "JSON", requires = "call")]
    call_args: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let scenarios = scenario::select(args)?;
    let bin = args.bin.clone().map_or_else(crate::cargo::build_release, Ok)?;
    let programs: Vec<&Path> = std::iter::once(&bin).chain(&args.peer).map(AsRef::as_ref).collect();
    let mock = Mock::start()?;

    let mut rows = Vec::new();
    for group in scenarios.chunk_by(|a, b| a.catalog_copies == b.catalog_copies) {
        let scratch = tempfile::Builder::new().prefix("flowmcp-bench-").tempdir()?;
        let catalog = scratch.path().join("catalog");
        write_catalog(args, &catalog, group[0].catalog_copies, &mock)?;
        let contenders = std::iter::zip(&programs, ["bin-home", "peer-home"])
            .map(|(program, home)| Contender::new(program, scratch.path().join(home), &catalog))
            .collect::<Result<Vec<_>>>()?;
        let tools = count_tools(&contenders)?;
        for scenario in group {
            eprintln!("Measuring {}", scenario.title);
            let samples = measure(scenario, &contenders, args.runs)?;
            rows.push(Row::new(&scenario.title, tools, &samples));
        }
    }

    print!("{}", report::table(&rows));
    print!("\n{}", report::conditions(args.runs, launcher::memory_floor()?));
    Ok(())
}

fn write_catalog(args: &Args, folder: &Path, copies: usize, mock: &Mock) -> Result<()> {
    match &args.catalog {
        Some(source) => catalog::import(source, args.lists.as_deref(), folder)?,
        None => generate::catalog(folder, args.schemas, args.seed)?,
    }
    catalog::multiply(folder, copies)?;
    catalog::write_schema(folder, "mock/rows.mjs", &mock.schema())?;
    std::thread::sleep(SETTLING_TIME);
    Ok(())
}

/// Skipping part of the catalog would be an easy way to be fast, so the binary must see no fewer
/// tools than its peer.
fn count_tools(contenders: &[Contender]) -> Result<usize> {
    let counts = contenders.iter().map(Contender::count_tools).collect::<Result<Vec<_>>>()?;
    if let [ours, theirs] = counts[..] {
        ensure!(ours >= theirs, "the binary lists {ours} tools, but its peer lists {theirs}");
    }
    Ok(counts[0])
}

/// The programs take turns, so that a change in the machine's load reaches both.
fn measure(
    scenario: &Scenario,
    contenders: &[Contender],
    runs: u16,
) -> Result<Vec<Vec<launcher::Sample>>> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for round in 0..=runs {
        for (contender, samples) in contenders.iter().zip(&mut samples) {
            let sample = contender.measure(scenario).with_context(|| scenario.title.clone())?;
            let is_warm_up = round == 0;
            if !is_warm_up {
                samples.push(sample);
            }
        }
    }
    Ok(samples)
}
