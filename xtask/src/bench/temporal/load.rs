//! The same runs through flowmcp's workers or Python's, with one server and one API.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::usage;
use crate::bench::Bench;
use crate::bench::flow::counter::Counter;
use crate::bench::flow::graphs::looping;
use crate::bench::report::timed;
use crate::peers::Peers;
use crate::process::{in_parallel, output};
use crate::temporal::{Server, Worker};
use crate::user::User;

#[derive(Clone, Copy)]
pub enum Side {
    Flowmcp,
    Python,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// An activity that sends a request, and is not tried again.
    Post,
    /// A local activity that adds one.
    Script,
}

#[derive(Clone, Copy)]
pub struct Load {
    pub kind: Kind,
    pub workers: usize,
    pub runs: usize,
    /// In each run, one after the other.
    pub steps: usize,
}

/// The milliseconds are CPU time for one step.
pub struct Measured {
    pub steps_a_second: f64,
    pub workers_milliseconds: f64,
    pub server_milliseconds: f64,
    pub worker_mebibytes: f64,
}

pub struct Rig<'a> {
    peers: &'a Peers,
    python: PathBuf,
    server: Server<'a>,
    counter: Counter,
    user: User<'a>,
}

impl<'a> Rig<'a> {
    pub fn new(bench: &'a Bench, peers: &'a Peers) -> Result<Self> {
        let (user, counter) = (bench.user()?, Counter::start()?);
        user.save("catalog/providers/counter/counter.mjs", counter.schema())?;
        user.run(&["folder", "add", "catalog"])?;
        user.save("post.rocketflow", looping(Some(json!({"tool": "post_counter"})), false))?;
        user.save("script.rocketflow", looping(None, false))?;
        let python = peers.python_with("temporal-sdk", "temporal.txt")?;
        Ok(Self { peers, python, server: Server::start(peers)?, counter, user })
    }

    pub fn workers(&self, side: Side, count: usize) -> Result<Vec<Worker>> {
        let start = |number| {
            let (name, mut command) = match side {
                Side::Flowmcp => (
                    "flowmcp",
                    self.user.flowmcp(&["worker", "--temporal", &self.server.address()]),
                ),
                Side::Python => {
                    ("python", self.python("work", &[&self.counter.address.to_string()]))
                }
            };
            Worker::start(&mut command, &self.user.home().join(format!("{name}{number}.log")))
        };
        (0..count).map(start).collect()
    }

    pub fn measure(&self, side: Side, workers: &[Worker], load: &Load) -> Result<Measured> {
        let ids: Vec<_> = workers.iter().map(|worker| worker.child.id()).collect();
        let spent = || {
            anyhow::Ok([
                usage::cpu_milliseconds(&ids)?,
                usage::cpu_milliseconds(&[self.server.process_id()])?,
            ])
        };
        let (before, seconds, after) = (spent()?, self.seconds_for(side, load)?, spent()?);
        let steps = load.runs * load.steps;
        let requests = if matches!(load.kind, Kind::Post) { steps } else { 0 };
        ensure!(self.counter.take_count() == requests, "requests were lost or repeated");
        Ok(Measured {
            steps_a_second: steps as f64 / seconds,
            workers_milliseconds: (after[0] - before[0]) / steps as f64,
            server_milliseconds: (after[1] - before[1]) / steps as f64,
            worker_mebibytes: usage::peak_mebibytes(ids[0])?,
        })
    }

    /// Ours is one `flow run` for each run, timed from start to exit. Python's one client times itself.
    fn seconds_for(&self, side: Side, &Load { kind, runs, steps, .. }: &Load) -> Result<f64> {
        let kind = match kind {
            Kind::Post => "post",
            Kind::Script => "script",
        };
        if let Side::Python = side {
            let mut client = self.python("run", &[kind, &runs.to_string(), &steps.to_string()]);
            return Ok(output(&mut client)?.trim().parse()?);
        }
        let (file, input) = (format!("{kind}.rocketflow"), format!("steps={steps}"));
        let run = |(): &()| {
            let ran = self.user.run(&[
                "flow",
                "run",
                &file,
                &input,
                "--temporal",
                &self.server.address(),
            ])?;
            ensure!(ran["content"] == steps, "the run gave {ran}");
            Ok(())
        };
        Ok(timed(|| in_parallel(runs, &vec![(); runs], run))?.0 / 1000.0)
    }

    fn python(&self, role: &str, arguments: &[&str]) -> Command {
        let mut command = self.user.command(&self.python);
        command.arg(self.peers.folder.join("temporal_steps.py"));
        command.args([role, &self.server.address(), "python"]).args(arguments);
        command
    }
}
