//! Starting a configured command, and recording what it did.

use std::path::Path;
use std::time::Duration;

use flowmcp_tool::{Code, Error, Result, Secrets};
use serde_json::json;

use super::Stages;
use super::stage::Attempt;
use crate::command::{self, Limits};
use crate::contract::Location;
use crate::plan::{self, Executor};
use crate::project::{Launch, Root};
use crate::run::Artefact;
use crate::{json, redact};

pub const OUTPUT_BYTES: usize = 256 << 10;
pub const ANSWER_FILE: &str = "{answerFile}";

pub struct Launched {
    /// What went wrong, as the end of a sentence.
    pub failure: Option<String>,
    pub has_started: bool,
    pub stdout: String,
    pub stderr: String,
    pub artefacts: Vec<Artefact>,
}

impl Stages {
    /// Every secret that any of the run's commands is given.
    pub fn secrets(&self) -> Result<Secrets> {
        let mut known = Vec::new();
        for (at, executor) in self.plan.executors.iter().enumerate() {
            let launches = match executor {
                Executor::Checks(checks) => &checks[..],
                Executor::Agent { launch, .. } => std::slice::from_ref(launch),
                _ => &[],
            };
            for launch in launches {
                known.extend(self.unmask(at, launch).into_iter().flat_map(|it| it.masked().1));
                for name in &launch.keys {
                    known.extend(self.host.keys().get(name)?);
                }
            }
        }
        Ok(Secrets::new(known.into_iter().map(|secret| (String::new(), secret)).collect()))
    }

    /// The journal holds no secret, so a command that has one is looked up in the config again.
    fn unmask(&self, at: usize, pinned: &Launch) -> Result<Launch> {
        if !pinned.is_masked() {
            return Ok(pinned.clone());
        }
        let plan = &self.plan;
        let location =
            Location { config_path: plan.configs.first().cloned(), ..Location::default() };
        let (project, _) = Root::open(&plan.root)?.locate(&location)?;
        let mut now = project.iter().flat_map(|project| {
            let agent = project.agent(plan.stage(at).0, &plan.contract.workspace);
            plan::checks(project, &plan.contract).into_iter().chain(agent.map(|(launch, _)| launch))
        });
        now.find(|launch| launch.masked().0 == *pinned).ok_or_else(|| {
            let message = format!("{} has changed in the config since the run began", pinned.name);
            Error::new(Code::Project, message)
        })
    }
}

impl Attempt<'_> {
    /// The names of its files begin with `stem`.
    pub async fn launch(
        &self,
        pinned: &Launch,
        stem: &str,
        input: &str,
        answer_file: &Path,
    ) -> Result<Launched> {
        let launch = self.run.unmask(self.at, pinned)?;
        let (keys, secrets) =
            (Secrets::gather(&launch.keys, self.run.host.keys())?, self.run.secrets()?);
        let answer_file = answer_file.to_string_lossy();
        let mut command = flowmcp_process::command(&launch.command);
        command.args(launch.args.iter().map(|word| word.replace(ANSWER_FILE, &answer_file)));
        command.current_dir(&launch.cwd).envs(&launch.env).envs(keys.iter()).envs([
            (crate::RUN_VARIABLE, self.context.run_id.clone()),
            ("FLOWMCP_STAGE_ID", self.stage.id.clone()),
            ("FLOWMCP_STAGE_KIND", self.stage.kind.to_string()),
        ]);
        let Launch { name, command: program, args, cwd, .. } = pinned;
        let mut about = json!({"name": name, "command": program, "args": args, "cwd": cwd});
        let file = |ending: &str| format!("{stem}-{ending}");
        let mut artefacts = vec![self.save(&file("command.json"), &json::pretty(&about))];
        self.note("command.started", about.clone());

        let time = Duration::from_secs(launch.timeout_seconds.into());
        let ran =
            command::run(command, input.as_bytes(), Limits { time, bytes: OUTPUT_BYTES }).await;
        let (failure, outputs) = match &ran {
            Ok(ran) => (ran.failure(), [ran.stdout.text(), ran.stderr.text()]),
            Err(cause) => (Some(format!("cannot start {program}: {cause}")), Default::default()),
        };
        let [stdout, stderr] = outputs.map(|text| redact::log(&text, &secrets));
        let (ran, success) = (ran.ok(), failure.is_none());
        let (code, signal) = ran.as_ref().map(|ran| (ran.code(), ran.signal())).unwrap_or_default();
        let duration = ran.as_ref().map_or(0, |ran| ran.duration.as_millis() as u64);
        let timed_out = ran.as_ref().is_some_and(|ran| ran.status.is_none());
        let exit = json!({
            "success": success, "code": code, "signal": signal, "durationMs": duration, "timedOut": timed_out,
        });
        let files =
            [("stdout.log", &stdout), ("stderr.log", &stderr), ("exit.json", &json::pretty(&exit))];
        artefacts.extend(files.map(|(ending, text)| self.save(&file(ending), text)));
        let ending = json!({
            "exitCode": code, "signal": signal, "success": success, "durationMs": duration, "timedOut": timed_out,
            "stdoutPath": self.in_run(&file("stdout.log")), "stderrPath": self.in_run(&file("stderr.log")),
        });
        json::extend(&mut about, ending);
        self.note("command.completed", about);
        Ok(Launched { failure, has_started: ran.is_some(), stdout, stderr, artefacts })
    }
}
