//! Durable steps beside LangGraph, long runs, and a large graph.

pub mod counter;
pub mod graphs;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::counter::Counter;
use super::Bench;
use super::launcher::{self, Sample};
use super::report::{median, table};
use crate::peers::Peers;
use crate::process::output;
use crate::user::User;

const STEPS: usize = 3000;
const FLOW: &str = "bench.rocketflow";

struct Stage<'a> {
    flowmcp: &'a Path,
    user: User<'a>,
    peers: Peers,
    counter: Counter,
}

pub fn run(bench: &Bench) -> Result<String> {
    let (user, counter) = (bench.user()?, Counter::start()?);
    super::catalog::write_schema(
        &user.home().join("catalog"),
        "counter/counter.mjs",
        &counter.schema(),
    )?;
    user.run(&["folder", "add", "catalog"])?;
    let stage = Stage { flowmcp: &bench.flowmcp, user, peers: Peers::install()?, counter };
    let steps = stage.steps(&bench.program("examples/steps")?, bench.runs(3).into())?;
    Ok(format!("{steps}\n{}", stage.sizes()?))
}

impl Stage<'_> {
    /// Ours is timed from start to exit, and LangGraph inside its process.
    fn steps(&self, engine: &Path, runs: usize) -> Result<String> {
        let mut rows = vec!["Steps a second | flowmcp | LangGraph | Times faster".to_owned()];
        let mut compare =
            |title: &str, method: &str, ours: &dyn Fn() -> Result<Sample>| -> Result<()> {
                let pair = |_| Ok((ours()?.wall_time.as_secs_f64(), self.langgraph(method)?));
                let (ours, peer): (Vec<_>, Vec<_>) = (0..runs).map(pair).collect::<Result<_>>()?;
                let requests = if method.is_empty() { 0 } else { 2 * runs * STEPS };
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
            let flow = graphs::looping(tool.map(|tool| json!({"tool": tool})), false);
            compare(title, method, &|| Ok(self.run_flow(&flow, STEPS)?.0))?;
        }
        Ok(table(&rows))
    }

    fn sizes(&self) -> Result<String> {
        let mut rows = vec!["Command | Time (ms) | Peak RSS (MiB)".to_owned()];
        let mut add = |title: String, sample: Sample| {
            rows.push(format!(
                "{title} | {:.1} | {:.1}",
                sample.milliseconds(),
                sample.mebibytes()
            ));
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
        launcher::measure_as(&self.user, program, arguments)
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
