//! `grading non-deterministic --agent`: all three stages, with an agent as the grader.

use std::fs;
use std::path::{Path, PathBuf};

use flowmcp_grading::{Answered, Grader, Scores, Sheet};
use flowmcp_runs::Drive;
use flowmcp_tool::{Code, Error, Result, nearest};
use serde_json::json;

use super::{Graded, Grading, Task, Testing};
use crate::flows::agents::ask;
use crate::roots::stem;

const AGENTS: &str = "prompts/agents";
/// How often an agent is asked for one sheet before its answers are given up on.
const ATTEMPTS: usize = 3;

impl Grading {
    /// Each schema's entries are kept as soon as it is answered, since answers cost money.
    pub async fn by_agent(
        &self,
        agent: &str,
        task: &Task<'_>,
        testing: &Testing<'_>,
    ) -> Result<Graded> {
        let job = self.job(&self.whole_target(task.target)?)?;
        if let Some(blocked) = self.blocked(&job, self.saves())? {
            return Ok(blocked);
        }
        let folder = self.agent_folder(agent)?;
        let (emitted, tested) = self.hand_off(&job, task, testing).await?;
        let (task_id, areas) = (&emitted.task_id, &emitted.areas);
        let parts = Sheet::new(&job, areas.ready.iter().copied()).parts(&job);
        let lock = || self.saves().then(|| job.folder.lock()).transpose();
        let (mut entries, mut runs, mut model_name) = (0, Vec::new(), None);
        for (done, (schema, sheet)) in parts.iter().enumerate() {
            let name = schema.map_or(&job.folder.name, |schema| &schema.name);
            (testing.progress)(done, parts.len(), &format!("{agent} grades {name}"));
            let own =
                tested.iter().find(|it| schema.is_some_and(|schema| schema.name == it.schema.name));
            let message = sheet.message(&job, task_id, own.map(|it| &it.pretest));
            let (answered, grader) = self
                .answers(agent, &folder, sheet, &message)
                .await
                .map_err(|it| it.within(name))?;
            lock()?.map(|_lock| job.record(&answered, &grader)).transpose()?;
            entries += answered.len();
            if let Grader::Agent { model, run_id, .. } = grader {
                model_name = Some(model);
                runs.push(run_id);
            }
        }

        let report = json!({
            "mode": "agent",
            "agent": agent,
            "model": model_name,
            "runIds": runs,
            "taskId": task_id,
            "skippedAreas": areas.skipped,
            "gatedAreas": areas.gated,
        });
        let _lock = lock()?;
        let mut graded = self.conclude(&job, task.target, Some(&areas.ready), entries, report)?;
        // No harness is there to finalize.
        if self.saves() && job.only.is_some() {
            self.add_rollup(&mut graded.report, &job.rebuild(&self.island)?);
        }
        Ok(graded)
    }

    async fn answers<'a>(
        &self,
        agent: &str,
        folder: &Path,
        sheet: &Sheet<'a>,
        first: &str,
    ) -> Result<(Vec<Answered<'a>>, Grader)> {
        let (mut message, mut attempt) = (first.to_owned(), 1);
        loop {
            let drive = Drive { stop: self.app.stop_signal(), ..Drive::default() };
            let answer = ask(&self.app, agent, folder, &message, drive).await?;
            let run_id = answer.run_id;
            match Scores::within(&answer.text).and_then(|scores| sheet.read_whole(&scores)) {
                Ok(answered) => {
                    let name = agent.to_owned();
                    return Ok((answered, Grader::Agent { name, model: answer.model, run_id }));
                }
                Err(error) if attempt == ATTEMPTS => {
                    return Err(error
                        .within(format_args!("the answer of {agent} was refused {ATTEMPTS} times"))
                        .fix(format!("Read the last one with: flowmcp runs show {run_id}")));
                }
                Err(error) => message = format!("{first}\nAn earlier reply was refused: {error}\n"),
            }
            attempt += 1;
        }
    }

    /// The current folder, unless only the user's own flows have the agent beside them.
    fn agent_folder(&self, agent: &str) -> Result<PathBuf> {
        let (home, file) = (&self.app.home, format!("{AGENTS}/{agent}.json"));
        let folders = [home.cwd.clone(), home.global().join("flows")];
        if let Some(folder) = folders.iter().find(|folder| folder.join(&file).is_file()) {
            return Ok(folder.clone());
        }
        let entries = folders.iter().flat_map(|it| fs::read_dir(it.join(AGENTS))).flatten();
        let names: Vec<_> = entries.flatten().map(|entry| stem(&entry.path())).collect();
        let fix = match nearest(agent, names.iter().map(String::as_str)) {
            Some(near) => format!("Did you mean {near}?"),
            None => {
                format!("Write {file} here or in ~/.flowmcp/flows, with a model and instructions.")
            }
        };
        Err(Error::new(Code::FlowInvalid, format!("There is no agent \"{agent}\"")).fix(fix))
    }
}
