//! What each sort of executor does with a stage.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use flowmcp_flow::ir::Program;
use flowmcp_runs::{Doubt, Drive, NewRun, Terms};
use flowmcp_tool::{Arguments, Code, Error, Result, as_text, files};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::answer::VERDICT_TAG;
use super::launch::{ANSWER_FILE, OUTPUT_BYTES};
use super::prompt::end_of;
use super::stage::{Attempt, Done};
use crate::contract::{Kind, Status, slug};
use crate::plan::Executor;
use crate::project::Launch;
use crate::run::{CheckRun, Report};
use crate::{json, redact};

const SUMMARY_LETTERS: usize = 200;
const LOG_BYTES_FOR_A_FIX: usize = 8 << 10;

impl Attempt<'_> {
    /// An executor's error is a failed stage.
    pub async fn execute(&self) -> Done {
        let done = self.invoke().await.unwrap_or_else(|error| {
            Done::new(
                false,
                Vec::from_iter([error.message].into_iter().chain(error.fix)).join(". "),
            )
        });
        let status = if done.passed { Status::Passed } else { Status::Failed };
        let ending =
            json!({"status": status, "summary": done.summary, "artefacts": done.artefacts});
        self.note("executor.completed", ending);
        done
    }

    async fn invoke(&self) -> Result<Done> {
        // After a crash, this process may not have been the one that began the stage.
        self.reserve_workspace().await?;
        let prompt = self.prompt().await?;
        let prompt_file = self.save("prompt.md", &prompt);
        self.note("prompt.generated", json!({"path": self.in_run("prompt.md")}));
        let is_checks = matches!(self.executor, Executor::Checks(_));
        let mut invoked = json!({"kind": self.stage.kind, "capabilities": {
            "stageKinds": if is_checks { &[Kind::Check][..] } else { &Kind::ALL },
            "writesWorkspace": self.plan.writes_at(self.at),
            "streamsOutput": false,
        }});
        if let Some(model) = self.plan.model_at(self.at) {
            invoked["model"] = model.into();
        }
        self.note("executor.invoked", invoked);
        let idle = |summary| Done { metadata: json!({"dryRun": true}), ..Done::new(true, summary) };
        let mut done = match self.executor {
            Executor::Checks(checks) => self.check(checks).await?,
            Executor::Approval => idle("Dry run: a real run would wait for a person here"),
            _ if self.plan.dry_run => idle("Dry run: nothing was executed"),
            Executor::StandIn => idle("The stage has no real executor, so nothing was executed"),
            Executor::Agent { launch, .. } => self.ask_agent(launch, &prompt).await?,
            Executor::Flow { program, .. } => self.run_flow(program, prompt).await?,
            Executor::Report => self.report(),
        };
        done.artefacts.insert(0, prompt_file);
        Ok(done)
    }

    async fn check(&self, checks: &[Launch]) -> Result<Done> {
        let (total, unknown) = (checks.len(), self.plan.unknown_checks(checks));
        let mut done = match (self.plan.dry_run, total) {
            _ if !unknown.is_empty() => {
                Done::new(false, format!("The config has no check named {}", unknown.join(", ")))
            }
            (true, _) => Done::new(true, format!("Dry run: {total} check(s) were not executed")),
            (_, 0) => Done::new(true, "The config has no checks, so nothing was executed"),
            _ => Done::new(true, format!("{total} check(s) passed")),
        };
        for (at, check) in checks.iter().enumerate() {
            if !done.passed || self.plan.dry_run {
                break;
            }
            let stem = format!("checks/{:02}-{:.100}", at + 1, slug(&check.name));
            let launched = self.launch(check, &stem, "", Path::new(ANSWER_FILE)).await?;
            let success = launched.failure.is_none();
            done.evidence.checks.push(CheckRun { name: check.name.clone(), success });
            done.artefacts.extend(launched.artefacts);
            if let Some(how) = launched.failure {
                done.fail(format!("The check {} {how}", check.name), launched.has_started);
                let logs = [&launched.stdout, &launched.stderr];
                done.evidence.answer = logs.map(|log| end_of(log, LOG_BYTES_FOR_A_FIX)).join("\n");
            }
        }
        let completed = done.evidence.checks.iter().filter(|check| check.success).count();
        let status = match (done.passed, self.plan.dry_run) {
            (true, true) => json!({"state": "skipped by dry-run", "total": total}),
            (true, _) => json!({"state": "executed", "total": total, "completed": completed}),
            _ => {
                json!({"state": "failed", "total": total, "completed": completed, "error": done.summary})
            }
        };
        done.metadata = match self.plan.dry_run {
            true => json!({"totalChecks": total, "dryRun": true}),
            false => json!({"totalChecks": total, "completedChecks": completed}),
        };
        done.artefacts.push(self.save("checks-status.json", &json::pretty(&status)));
        Ok(done)
    }

    async fn ask_agent(&self, launch: &Launch, prompt: &str) -> Result<Done> {
        let scratch = tempfile::tempdir()
            .map_err(|cause| files::error("make", Path::new("a temporary folder"), &cause))?;
        let answer_file = scratch.path().join("answer.md");
        let launched = self.launch(launch, "agent", prompt, &answer_file).await?;
        let answer = match File::open(&answer_file) {
            Ok(file) => {
                let mut bytes = Vec::new();
                let read = file.take(OUTPUT_BYTES as u64).read_to_end(&mut bytes);
                read.map_err(|cause| files::error("read", &answer_file, &cause))?;
                redact::log(&String::from_utf8_lossy(&bytes), &self.run.secrets()?)
            }
            Err(_) => launched.stdout,
        };
        let mut done = self.answered(answer);
        done.artefacts.extend(launched.artefacts);
        if let Some(how) = launched.failure {
            let said = launched.stderr.lines().rfind(|line| !line.trim().is_empty());
            let said = said.map(|line| format!(": {line:.SUMMARY_LETTERS$}")).unwrap_or_default();
            let is_finding = self.stage.kind == Kind::Check && launched.has_started;
            done.fail(format!("{} {how}{said}", launch.name), is_finding);
        }
        Ok(done)
    }

    /// The flow is a run of its own, with an id by which a retry finds it and goes on.
    async fn run_flow(&self, program: &str, prompt: String) -> Result<Done> {
        let (journal, stage) = (&self.run.journal, self.stage);
        let id = format!("{}@{}.{}", self.context.run_id, slug(&stage.id), self.number);
        let child = match journal.find(&id).ok().filter(|found| found.run_id == id) {
            Some(found) if found.state.is_final() => None,
            Some(_) => Some(journal.claim(&id)?),
            None => match journal.create(self.child(&id, program, prompt)?)? {
                run if run.program.withheld.is_empty() => Some(run),
                // The pinned flow lacks its secrets, which only a run that is taken up gets back.
                run => {
                    drop(run);
                    Some(journal.claim(&id)?)
                }
            },
        };
        let drive = Drive { doubt: Some(Doubt::Retry), ..Drive::default() };
        let standing = match child {
            Some(child) => self.run.host.drive(child, drive).await?,
            None => journal.standing(&id)?,
        };
        let content = &standing.ending.content;
        let mut done = self.answered(match content {
            _ if content["verdict"].is_string() => format!("```{VERDICT_TAG}\n{content}\n```"),
            Json::Null => String::new(),
            other => as_text(other),
        });
        done.metadata = json!({"flowRunId": id, "head": standing.head});
        let says_no =
            (*content == false || content["passed"] == false).then(|| format!("it gave {content}"));
        if let Some(why) = standing.error().map(|error| error.message).or(says_no) {
            done.fail(
                format!("The flow failed: {why:.SUMMARY_LETTERS$}"),
                stage.kind == Kind::Check,
            );
        }
        Ok(done)
    }

    /// A flow gets those of the stage's facts that it has inputs for.
    fn child(&self, id: &str, program: &str, prompt: String) -> Result<NewRun> {
        let mut reader = serde_json::Deserializer::from_str(program);
        reader.disable_recursion_limit();
        let program = Program::deserialize(&mut reader)
            .map_err(|cause| Error::new(Code::Journal, format!("The pinned flow: {cause}")))?;
        let (contract, entry) = (&self.plan.contract, program.entry());
        let facts = json!({
            "goal": contract.goal, "workspace": contract.workspace, "prompt": prompt,
            "runId": self.context.run_id, "stageId": self.stage.id, "kind": self.stage.kind,
        });
        let names = entry.parameters.iter().map(|it| &entry.variable(it.variable).name);
        let input: Arguments =
            names.filter_map(|name| Some((name.clone(), facts.get(name)?.clone()))).collect();
        let terms = Terms { depth: self.run.terms.depth + 1, ..self.run.terms.clone() };
        let (program, id) = (Arc::new(program), Some(id.to_owned()));
        Ok(NewRun { program, input, terms, id, ..NewRun::default() })
    }

    fn answered(&self, answer: String) -> Done {
        let first = answer.lines().map(str::trim).find(|line| !line.is_empty());
        let first = first.unwrap_or("The executor ended without an answer");
        let mut done = Done::new(true, format!("{first:.SUMMARY_LETTERS$}"));
        done.artefacts.push(self.save("answer.md", &answer));
        done.evidence.answer = answer;
        done
    }

    fn report(&self) -> Done {
        let mut later = self.plan.executors[self.at..].iter();
        let is_last = later.all(|executor| matches!(executor, Executor::Report));
        let report = self.run.read(|record| {
            let status = match record.missing_checks() {
                _ if !is_last => Status::Running,
                Some(_) => Status::Failed,
                None => Status::Passed,
            };
            Report::of(record, status)
        });
        let mut done = Done::new(true, &report.summary);
        let files = match self.stage.kind {
            Kind::Github => vec![report.pull_request()],
            _ => report.files().into(),
        };
        done.artefacts.extend(files.iter().map(|(name, text)| self.save(name, text)));
        done
    }
}
