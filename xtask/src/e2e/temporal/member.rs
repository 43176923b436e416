//! One machine of a team.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{excerpt, items};
use crate::e2e::Stage;
use crate::process::eventually;
use crate::temporal::Worker;
use crate::user::User;

/// A command that follows a run would wait for ever if no worker took it on.
const SECONDS_FOR_A_COMMAND: &str = "600";
const CONFIG: &str = ".flowmcp/config.json";
const KEYS: &str = ".flowmcp/.env";

pub struct Member<'a> {
    pub user: User<'a>,
    stage: &'a Stage,
}

impl<'a> Member<'a> {
    pub fn new(stage: &'a Stage) -> Result<Self> {
        Ok(Self { user: stage.user()?, stage })
    }

    pub fn use_temporal(&self, settings: Value) -> Result<()> {
        let mut config: Value = serde_json::from_slice(&fs::read(self.user.home().join(CONFIG))?)?;
        (config["engine"], config["temporal"]) = (json!("temporal"), settings);
        self.user.save(CONFIG, config).map(drop)
    }

    pub fn set_key(&self, name: &str, value: &str) -> Result<()> {
        let others = fs::read_to_string(self.user.home().join(KEYS)).unwrap_or_default();
        self.user.save(KEYS, format!("{others}{name}='{value}'\n")).map(drop)
    }

    /// Saves it as `NAME.rocketflow` in the current folder.
    pub fn save_flow(&self, flow: &Value) -> Result<PathBuf> {
        self.save_in(".", flow)
    }

    /// Makes it a tool, and a route, routine or listener.
    pub fn shelve(&self, flow: &Value) -> Result<PathBuf> {
        self.save_in(".flowmcp/flows", flow)
    }

    fn save_in(&self, folder: &str, flow: &Value) -> Result<PathBuf> {
        let name = flow["name"].as_str().context("a flow has a name")?;
        self.user.save(&format!("{folder}/{name}.rocketflow"), flow)
    }

    pub fn work(&self, flags: &[&str]) -> Result<Worker> {
        Worker::start(
            self.user.flowmcp(&["worker"]).args(flags),
            &self.user.home().join("worker.log"),
        )
    }

    pub fn spawn(&self, arguments: &[&str]) -> Result<Child> {
        Ok(self.user.flowmcp(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?)
    }

    /// A command's JSON, whether it succeeds or not.
    pub fn ask(&self, arguments: &[&str]) -> Result<Value> {
        let mut command = self.user.command("timeout");
        let output =
            command.arg(SECONDS_FOR_A_COMMAND).arg(&self.stage.flowmcp).args(arguments).output()?;
        let (status, stderr) = (output.status, String::from_utf8_lossy(&output.stderr));
        let answer: Value = serde_json::from_slice(&output.stdout)
            .with_context(|| format!("{arguments:?} ended with {status}: {stderr}"))?;
        let agrees = (answer["status"] == false) != status.success();
        ensure!(agrees, "{arguments:?} ended with {status}: {}", excerpt(&answer));
        Ok(answer)
    }

    /// Runs one of the flows in the current folder.
    pub fn run(&self, flow: &str, input: Value) -> Result<Value> {
        self.ask(&["flow", "run", &format!("{flow}.rocketflow"), &input.to_string()])
    }

    pub fn runs(&self, flags: &[&str]) -> Result<Vec<Value>> {
        let listed = self.user.run(&[&["runs", "list", "--limit", "1000"], flags].concat())?;
        Ok(items(&listed["runs"]).to_vec())
    }

    /// Temporal's list of workflows lags behind them.
    pub fn await_runs(&self, flags: &[&str], count: usize) -> Result<Vec<Value>> {
        eventually(&format!("`runs list` with {flags:?} has {count}"), || {
            Ok(Some(self.runs(flags)?).filter(|runs| runs.len() == count))
        })
    }

    /// Gives what `runs show` then says.
    pub fn await_state(&self, id: &str, state: &str) -> Result<Value> {
        eventually(&format!("run {id} is {state}"), || {
            let shown = self.ask(&["runs", "show", id])?;
            let may_change =
                ["running", "waiting", "in-doubt", state].iter().any(|it| shown["state"] == *it);
            ensure!(may_change, "the run will not be {state}: {}", excerpt(&shown));
            Ok(Some(shown).filter(|shown| shown["state"] == state))
        })
    }
}
