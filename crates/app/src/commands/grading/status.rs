//! `grading state`, `skill`, `plan`, `finalize` and `export`.

use flowmcp_grading::{Area, Flow, Grade, Job, read_json, task_id};
use flowmcp_tool::{Code, Error, Result, shell_word};
use serde_json::{Value, json};

use super::target::{Target, wrong};
use super::{Graded, Grading};

impl Grading {
    pub fn state(&self, typed: &str) -> Result<Graded> {
        let target = self.whole_target(typed)?;
        let folder = &target.folder;
        let (index_path, state_path) = (folder.index_path(), folder.path.join("state.json"));
        let index = read_json(&index_path)?.unwrap_or_default();
        let state = read_json(&state_path)?.unwrap_or_default();
        Ok(Graded::from(json!({
            "flow": folder.flow,
            "tier": folder.flow.tier(),
            "target": typed,
            "rollupStatus": index["status"],
            "rollupGrade": index["grade"],
            "summary": index["summary"],
            "batonStatus": state["status"],
            "runId": state["runId"],
            "lastUpdatedAt": state["lastUpdatedAt"],
            "indexPath": index_path,
            "statePath": state_path,
            "indexPresent": !index.is_null(),
            "statePresent": !state.is_null(),
            "schemaProgress": folder.schema_progress(),
            "nextAction": self.job(&target).map_or_else(
                |error| json!({ "status": false, "error": error.message, "fix": error.fix }),
                |job| self.next_action(&job, &target),
            ),
        })))
    }

    pub(super) fn command(&self, verb: &str, target: &str, rest: &str) -> String {
        format!("flowmcp grading {verb} {}{rest}{}", shell_word(target), self.commands().island)
    }

    /// The areas that could be graded now, going by the last pretest.
    pub(super) fn next_action(&self, job: &Job, target: &Target) -> Value {
        let prompts = self.prompts(target).unwrap_or_default();
        let (failed, name) = match job.folder.flow {
            Flow::Provider => {
                (prompts["pretests"].as_array().cloned().unwrap_or_default(), "schemaName")
            }
            Flow::Selection => (job.blocked_members(&self.island), "schemaId"),
        };
        let failing =
            failed.iter().filter(|it| it["ok"] != true).filter_map(|it| it[name].as_str());
        let areas = (!prompts.is_null()).then(|| job.areas(&[], &failing.collect::<Vec<_>>()));
        let areas = areas.unwrap_or_default();
        let (ready, named) = (&areas.ready, job.target());
        let free: Vec<&Area> = ready.iter().filter(|area| area.is_of_schema()).collect();
        let emit = self.command("non-deterministic", &named, " --emit-prompts");
        let mut next = json!({
            "status": true,
            "deterministicNow": {
                "areas": free,
                "command": (!free.is_empty()).then(|| self.command("deterministic", &named, "")),
                "free": true,
            },
            "nonDeterministic": (!ready.is_empty()).then(|| json!({
                "areaSet": ready,
                "taskIdPreview": task_id(&job.slug(), ready),
                "command": emit,
                "skill": self.command("skill", &named, ""),
                "free": false,
            })),
            "gated": areas.gated,
        });
        if prompts.is_null() {
            next["note"] = format!("No prompts have been emitted yet. Run: {emit}").into();
        }
        next
    }

    /// The `prompts.json` of a target.
    pub(super) fn prompts(&self, target: &Target) -> Result<Value> {
        let named = target.schema.map_or(target.folder.target(), |_| target.address.to_owned());
        let emit = self.command("non-deterministic", &named, " --emit-prompts");
        let prompts = read_json(&target.folder.handoff(target.schema).join("prompts.json"));
        let missing =
            || Error::new(Code::NoHandoff, format!("{} has no prompts.json", target.address));
        let prompts = prompts.map_err(|error| Error { code: Code::HandoffUnreadable, ..error });
        prompts.and_then(|it| it.ok_or_else(missing)).map_err(|it| it.fix(format!("Run: {emit}")))
    }

    pub fn skill(&self, typed: &str) -> Result<Graded> {
        let target = self.whole_target(typed)?;
        let prompts = self.prompts(&target)?;
        Ok(Graded::from(json!({
            "target": typed,
            "taskId": prompts["taskId"],
            "emittedAreaSet": prompts["emittedAreaSet"],
            "promptsPath": self.short(&target.folder.handoff(target.schema).join("prompts.json")),
            "skill": prompts["emitSkill"],
        })))
    }

    fn namespace_job(&self, typed: &str) -> Result<Job> {
        let target = self.provider_target(typed)?;
        if target.schema.or(target.tool).is_some() {
            return Err(wrong(format!("This command takes a whole namespace, not {typed}"))
                .fix(format!("Write {}.", target.folder.name)));
        }
        self.job(&target)
    }

    pub fn plan(&self, typed: &str, least: Option<Grade>) -> Result<Graded> {
        let job = self.namespace_job(typed)?;
        let plan = job.plan(least);
        Ok(Graded::from(json!({
            "mode": "plan",
            "namespace": job.folder.name,
            "target": least,
            "worklist": plan.worklist,
            "skip": plan.skip,
        })))
    }

    pub fn finalize(&self, typed: &str, least: Option<Grade>) -> Result<Graded> {
        let job = self.namespace_job(typed)?;
        let mut report =
            json!({ "mode": "finalize", "namespace": job.folder.name, "target": least });
        let plan = if self.saves() {
            let _lock = job.folder.lock()?;
            let (rollup, plan) = job.finalize(&self.island, least)?;
            self.add_rollup(&mut report, &rollup);
            plan
        } else {
            (report["saved"], report["rollupStatus"]) = (false.into(), "not-saved".into());
            job.plan(least)
        };
        report["recommendation"] = json!(plan);
        Ok(report.into())
    }

    pub fn export(&self, typed: &str) -> Result<Graded> {
        if !self.saves() {
            return Err(Error::new(Code::Usage, "An export only writes, so it takes no --no-save"));
        }
        let folder = self.whole_target(typed)?.folder;
        let copy = self.short(&self.island.export(&folder)?);
        Ok(Graded::from(json!({
            "flow": if folder.flow == Flow::Provider { "namespace" } else { "selection" },
            "indexExportPath": copy,
            "schemaExports": [],
            "exportDir": copy.parent(),
        })))
    }
}
