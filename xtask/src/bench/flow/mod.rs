//! `cargo xtask bench-flow`: durable steps beside LangGraph, long runs, and a large graph.

mod counter;
mod graphs;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use self::counter::Counter;
use super::launcher::{self, Sample};
use super::mcp::table;
use super::report::{machine, median};
use crate::cargo;
use crate::peers::Peers;
use crate::process::output;
use crate::user::User;

const RUNS: usize = 3;
const STEPS: usize = 3000;
const FLOW: &str = "bench.rocketflow";

#[derive(clap::Args)]
pub struct Args {
    /// Measure this executable instead of building the release binary
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Measure this build of the runs crate's `steps` example
    #[arg(long, value_name = "PATH")]
    steps: Option<PathBuf>,
}

struct Bench<'a> {
    flowmcp: &'a Path,
    user: User<'a>,
    peers: &'a Peers,
    counter: Counter,
}

pub fn run(args: &Args) -> Result<()> {
    let flowmcp =
        args.bin.as_ref().map_or_else(cargo::build_release, |bin| Ok(bin.canonicalize()?))?;
    let build =
        || cargo::build(&["--release", "--workspace", "--example", "steps"])?.executable("steps");
    let engine = args.steps.as_ref().map_or_else(build, |steps| Ok(steps.canonicalize()?))?;
    let peers = Peers::install()?;
    let user = User::new(&flowmcp, &peers)?;
    let bench = Bench { flowmcp: &flowmcp, user, peers: &peers, counter: Counter::start()? };
    let providers = bench.user.home().join("catalog/providers/counter");
    fs::create_dir_all(&providers)?;
    fs::write(providers.join("counter.mjs"), bench.counter.schema())?;
    bench.user.run(&["folder", "add", "catalog"])?;
    println!("{}\n{}\nMeasured on {}.", bench.steps(&engine)?, bench.sizes()?, machine());
    Ok(())
}

impl Bench<'_> {
    /// Ours is timed from start to exit, and LangGraph inside its process.
    fn steps(&self, engine: &Path) -> Result<String> {
        let mut rows = vec!["Steps a second | flowmcp | LangGraph | Times faster".to_owned()];
        let mut compare =
            |title: &str, method: &str, ours: &dyn Fn() -> Result<Sample>| -> Result<()> {
                let pair = |_| Ok((ours()?.wall_time.as_secs_f64(), self.langgraph(method)?));
                let (ours, peer): (Vec<_>, Vec<_>) = (0..RUNS).map(pair).collect::<Result<_>>()?;
                let requests = if method.is_empty() { 0 } else { 2 * RUNS * STEPS };
                ensure!(
                    self.counter.take_count() == requests,
                    "{title}: requests were lost or repeated"
                );
                let [ours, peer] =
                    [ours, peer].map(|times| STEPS as f64 / median(times.into_iter()));
                rows.push(format!("{title} | {ours:.0} | {peer:.0} | {:.1}", ours / peer));
                Ok(())
            };
        let steps = STEPS.to_string();
        for (title, kind) in [("Empty step, synced", "write"), ("Empty step, read-only", "read")] {
            compare(title, "", &|| Ok(self.time(engine, &["engine", &steps, kind])?.0))?;
        }
        for (title, method, tool) in [
            ("`flow run`: POST to loopback, synced", "POST", Some("post_counter")),
            ("`flow run`: GET from loopback", "GET", Some("get_counter")),
            ("`flow run`: script that adds one", "", None),
        ] {
            compare(title, method, &|| Ok(self.run_flow(&graphs::looping(tool, false), STEPS)?.0))?;
        }
        Ok(table(&rows))
    }

    fn sizes(&self) -> Result<String> {
        let mut rows = vec!["Command | Time (ms) | Peak RSS (MiB)".to_owned()];
        let mut add = |title: String, Sample { wall_time, peak_bytes, .. }| {
            let (time, memory) =
                (wall_time.as_secs_f64() * 1000.0, peak_bytes as f64 / f64::from(1 << 20));
            rows.push(format!("{title} | {time:.1} | {memory:.1}"));
        };
        for steps in [1, 10_000, 100_000] {
            let (sample, ran) = self.run_flow(&graphs::looping(None, true), steps)?;
            add(format!("`flow run`, script steps: {steps}"), sample);
            let id = ran["runId"].as_str().unwrap_or_default();
            let (sample, resumed) = self.time(self.flowmcp, &["runs", "approve", id])?;
            ensure!(resumed["content"] == steps, "the run gave {resumed}");
            add("Resuming it".to_owned(), sample);
        }
        for nodes in [1000, 10_000] {
            fs::write(self.user.home().join(FLOW), graphs::large(nodes))?;
            add(
                format!("`flow check`, nodes: {nodes}"),
                self.time(self.flowmcp, &["flow", "check", FLOW])?.0,
            );
        }
        Ok(table(&rows))
    }

    fn run_flow(&self, flow: &str, steps: usize) -> Result<(Sample, Value)> {
        fs::write(self.user.home().join(FLOW), flow)?;
        self.time(self.flowmcp, &["flow", "run", FLOW, &format!("steps={steps}")])
    }

    fn time(&self, program: &Path, arguments: &[&str]) -> Result<(Sample, Value)> {
        let (sample, output) = launcher::measure(program, |command| {
            self.user.enter(command).args(arguments);
        })?;
        ensure!(sample.succeeded, "{} failed: {output:?}", program.display());
        Ok((sample, serde_json::from_slice(&output.stdout).unwrap_or_default()))
    }

    /// In seconds.
    fn langgraph(&self, method: &str) -> Result<f64> {
        let folder = TempDir::new_in(self.user.home())?;
        let mut python = self.peers.command(self.peers.python_with("langgraph", "langgraph.txt")?);
        python.arg("langgraph_steps.py").arg(folder.path().join("checkpoints.db"));
        python.args([&STEPS.to_string(), method, &self.counter.address.to_string()]);
        Ok(output(&mut python)?.trim().parse()?)
    }
}
