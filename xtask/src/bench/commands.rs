//! Whole commands, timed from start to exit as a user meets them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::contender::Contender;
use super::mock::Mock;
use super::report::{self, Row};
use super::scenario::{self, Kind, Scenario};
use super::{Bench, SETTLING_TIME, catalog, launcher};

#[derive(clap::Args)]
pub struct Options {
    /// Also measure the Node CLI, given its src/index.mjs, and give the ratios
    #[arg(long, value_name = "PATH")]
    node_cli: Option<PathBuf>,
    /// Run only these scenarios (repeatable, or separated by commas)
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub only: Vec<Kind>,
    /// A running HTTPS proxy that answers the requests of each --call
    #[arg(long, value_name = "URL", requires_all = ["ca_file", "call"])]
    pub proxy: Option<String>,
    /// The certificate authority of the proxy
    #[arg(long, value_name = "PEM", requires = "proxy")]
    pub ca_file: Option<PathBuf>,
    /// A tool of the catalog to call through the proxy (repeatable)
    #[arg(long, value_name = "TOOL", requires = "proxy")]
    pub call: Vec<String>,
    /// The arguments of a --call; give one for each, in the same order
    #[arg(long, value_name = "JSON", requires = "call")]
    pub call_args: Vec<String>,
}

pub fn run(bench: &Bench) -> Result<String> {
    let (options, runs) = (&bench.args.commands, bench.runs(11));
    let scenarios = scenario::select(options)?;
    let programs: Vec<_> = std::iter::once(&bench.flowmcp).chain(&options.node_cli).collect();
    let mock = Mock::start()?;

    let mut rows = Vec::new();
    for group in scenarios.chunk_by(|a, b| a.catalog_copies == b.catalog_copies) {
        let scratch = tempfile::Builder::new().prefix("flowmcp-bench-").tempdir()?;
        let catalog = scratch.path().join("catalog");
        write_catalog(bench, &catalog, group[0].catalog_copies, &mock)?;
        let contenders = std::iter::zip(&programs, ["bin-home", "peer-home"])
            .map(|(program, home)| Contender::new(program, scratch.path().join(home), &catalog))
            .collect::<Result<Vec<_>>>()?;
        let tools = count_tools(&contenders)?;
        for scenario in group {
            eprintln!("Measuring {}", scenario.title);
            let samples = measure(scenario, &contenders, runs)?;
            rows.push(Row::new(&scenario.title, tools, &samples));
        }
    }

    Ok(format!("{}\n{}", report::comparison(&rows), report::conditions(runs)?))
}

fn write_catalog(bench: &Bench, folder: &Path, copies: usize, mock: &Mock) -> Result<()> {
    bench.write_catalog(folder)?;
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
