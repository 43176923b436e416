//! `grading non-deterministic`: emitting the prompts, and consuming the scores.

use std::path::Path;

use flowmcp_grading::{Area, Baton, Emitted, Flow, Grader, Handoff, Job, Pretested, Scores, Task};
use flowmcp_tool::{Code, Error, Result, files};
use serde_json::{Value, json};

use super::deterministic::Tested;
use super::{Graded, Grading, Testing};

impl Grading {
    pub async fn emit(&self, task: &Task<'_>, testing: &Testing<'_>) -> Result<Graded> {
        let job = self.job(&self.whole_target(task.target)?)?;
        if let Some(blocked) = self.blocked(&job, self.saves())? {
            return Ok(blocked);
        }
        let (emitted, _) = self.hand_off(&job, task, testing).await?;
        let (flow, path) = (job.folder.flow, |name| self.saves().then(|| job.handoff_file(name)));
        Ok(Graded::from(json!({
            "stage": 1,
            "mode": "emit-prompts",
            "saved": self.saves(),
            "skipped": emitted.was_kept,
            "flow": flow,
            "tier": flow.tier(),
            "maxGrade": flow.best_grade(),
            "target": task.target,
            "useKeys": self.use_keys,
            "promptsPath": path("prompts.json"),
            "statePath": path("state.json"),
            "pretestCount": job.scope().len(),
            "taskId": emitted.task_id,
            "emitSkill": emitted.skill,
            "areaSelector": emitted.selector,
            "emittedAreaSet": emitted.areas.ready,
            "skippedAreas": emitted.areas.skipped,
            "gatedAreas": emitted.areas.gated,
            "dependencyChain": emitted.dependency_chain,
        })))
    }

    /// A selection's members are not tested again: they are stable, so they have passed.
    pub(super) async fn hand_off<'a>(
        &self,
        job: &'a Job,
        task: &Task<'_>,
        testing: &Testing<'_>,
    ) -> Result<(Emitted, Vec<Tested<'a>>)> {
        if let Some(at) =
            (1..task.areas.len()).find(|at| task.areas[..*at].contains(&task.areas[*at]))
        {
            return Err(Error::new(Code::Usage, format!("--phase names {} twice", task.areas[at])));
        }
        let handoff = Handoff { task, commands: self.commands(), save: self.saves() };
        handoff.check_conflict(job)?;
        let tested = match job.folder.flow {
            Flow::Provider => self.test(job, None, testing).await?,
            Flow::Selection => Vec::new(),
        };
        let pretested = |(at, schema)| {
            Pretested::new(&self.island, schema, tested.get(at).map(|it: &Tested| &it.pretest))
        };
        let pretests: Vec<_> = job.scope().iter().enumerate().map(pretested).collect();
        Ok((handoff.emit(&self.island, job, &pretests)?, tested))
    }

    /// The refusal for a selection whose members are not all stable.
    pub(super) fn blocked(&self, job: &Job, update_index: bool) -> Result<Option<Graded>> {
        let members = job.blocked_members(&self.island);
        let ids: Vec<_> = members.iter().filter_map(|member| member["schemaId"].as_str()).collect();
        let Some(first) = ids.first() else { return Ok(None) };
        if update_index {
            let _lock = job.folder.lock()?;
            job.rebuild(&self.island)?;
        }
        let error = Error::new(
            Code::MembersUnstable,
            format!("Members are not stable: {}", ids.join(", ")),
        )
        .fix(format!(
            "Grade each to B first, as in: flowmcp grading non-deterministic {} --emit-prompts",
            first.replacen('.', "/", 1)
        ));
        let report = json!({ "blockedMembers": members, "dependencyChain": [] });
        Ok(Some(Graded { report, failure: Some(error) }))
    }

    pub fn consume(&self, typed: &str, file: &Path) -> Result<Graded> {
        let job = self.job(&self.whole_target(typed)?)?;
        let text = files::read(&self.app.home.expand(file))?;
        let scores = Scores::parse(&text).map_err(|error| error.within(file.display()))?;
        // Checked before the lock is taken, so that a refusal leaves not even a lock file.
        Baton::read(&job)?.sheet_for(&scores)?.read(&scores)?;
        if let Some(blocked) = self.blocked(&job, false)? {
            return Ok(blocked);
        }

        let _lock = self.saves().then(|| job.folder.lock()).transpose()?;
        let baton = Baton::read(&job)?;
        let answered = baton.sheet_for(&scores)?.read(&scores)?;
        let mut report = json!({ "mode": "consume-scores", "scoreCount": scores.scores.len() });
        if self.saves() {
            let model = scores.llm_model.clone().unwrap_or_else(|| "claude-code".to_owned());
            job.record(&answered, &Grader::Harness { model })?;
            if job.only.is_some() {
                report["scoresPath"] = json!(self.short(&baton.keep_scores(&text)?));
            }
        }
        let areas = scores.task_id.as_ref().map(|_| scores.area_names());
        self.conclude(&job, typed, areas.as_deref(), answered.len(), report)
    }

    /// Notes the areas of the task that were handed in, and what follows from their entries.
    /// The caller holds the lock.
    pub(super) fn conclude(
        &self,
        job: &Job,
        typed: &str,
        areas: Option<&[Area]>,
        entries: usize,
        mut report: Value,
    ) -> Result<Graded> {
        let mut baton = Baton::read(job)?;
        let (accepted, missing) = areas.map(|areas| baton.accept(areas)).unzip();
        for (key, value) in [
            ("stage", json!(3)),
            ("saved", json!(self.saves())),
            ("flow", json!(job.folder.flow)),
            ("target", json!(typed)),
            ("acceptedAreas", json!(accepted)),
            ("taskComplete", json!(missing.as_ref().map(Vec::is_empty))),
            ("missingAreas", json!(missing)),
            ("gradingsWritten", json!(if self.saves() { entries } else { 0 })),
            ("dependencyChain", json!([])),
        ] {
            report[key] = value;
        }
        if job.only.is_some() {
            report["scoped"] = true.into();
            self.saves().then(|| baton.scored(entries)).transpose()?;
        } else if self.saves() {
            let rollup = job.rebuild(&self.island)?;
            self.add_rollup(&mut report, &rollup);
            report["indexPath"] = json!(rollup.index_path);
            baton.graded(&rollup)?;
        } else {
            report["rollupStatus"] = "not-saved".into();
            for key in ["rollupGrade", "indexPath", "proofPath"] {
                report[key] = Value::Null;
            }
        }
        Ok(report.into())
    }
}
