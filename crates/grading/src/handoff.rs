//! Emitting a task: `prompts.json`, and the `state.json` that goes with it.

use std::path::PathBuf;

use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::island::{FORMAT_VERSION, now, read_disposable, write_json};
use crate::pretest::{BAR, summary_path};
use crate::prompt::{self, Commands};
use crate::{Area, Areas, Flow, Island, Job, Sheet, Subject, task_id};

/// What happens to prompts that were emitted before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conflict {
    Abort,
    /// Keeps them, as long as they are for the same task.
    Skip,
    Overwrite,
}

/// What a user asks a grader to do.
pub struct Task<'a> {
    /// As the user typed it.
    pub target: &'a str,
    /// Empty for all that are ready.
    pub areas: &'a [Area],
    pub run_id: Option<&'a str>,
    pub max_iterations: u32,
    pub max_turns: u32,
    pub conflict: Conflict,
}

pub struct Handoff<'a> {
    pub task: &'a Task<'a>,
    pub commands: Commands,
    pub save: bool,
}

/// What `prompts.json` keeps of a schema's pretest.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pretested {
    schema_name: String,
    ok: bool,
    passed_downloadable: u64,
    required: usize,
    summary_path: PathBuf,
    errors: Vec<String>,
}

pub struct Emitted {
    pub task_id: String,
    pub areas: Areas,
    pub selector: Value,
    pub skill: String,
    pub was_kept: bool,
    pub dependency_chain: Value,
}

impl Pretested {
    pub fn new(island: &Island, schema: &Subject, fresh: Option<&crate::pretest::Pretest>) -> Self {
        let summary_path = summary_path(&island.folder(Flow::Provider, &schema.namespace), schema);
        let (ok, passed_downloadable) = match fresh {
            Some(fresh) => (fresh.ok, fresh.passed_downloadable as u64),
            None => {
                let stored = read_disposable(&summary_path);
                (stored["ok"] == true, stored["passedDownloadable"].as_u64().unwrap_or_default())
            }
        };
        let errors = fresh.map(|fresh| fresh.errors.clone()).unwrap_or_default();
        let schema_name = schema.name.clone();
        Self { schema_name, ok, passed_downloadable, required: BAR, summary_path, errors }
    }
}

impl Handoff<'_> {
    pub fn check_conflict(&self, job: &Job) -> Result<()> {
        let path = job.handoff_file("prompts.json");
        if self.save && self.task.conflict == Conflict::Abort && path.exists() {
            let message = format!("NO-OVERWRITE conflict: {} exists", path.display());
            return Err(Error::new(Code::HandoffConflict, message).fix(
                "Keep it with --on-conflict skip, or replace it with --on-conflict overwrite.",
            ));
        }
        Ok(())
    }

    pub fn emit(&self, island: &Island, job: &Job, pretests: &[Pretested]) -> Result<Emitted> {
        let failing = pretests.iter().filter(|it| !it.ok && job.folder.flow == Flow::Provider);
        let failing: Vec<_> = failing.map(|it| it.schema_name.as_str()).collect();
        let areas = job.areas(self.task.areas, &failing);
        if areas.ready.is_empty() {
            return Err(nothing_ready(&areas));
        }
        let task_id = task_id(&job.slug(), &areas.ready);
        let sheet = Sheet::new(job, areas.ready.iter().copied());
        let mode = ["default", "single", "subset"][self.task.areas.len().min(2)];
        let wanted = (!self.task.areas.is_empty()).then_some(self.task.areas);
        let mut emitted = Emitted {
            skill: prompt::skill(job, &sheet, &areas, &task_id, &self.commands),
            selector: json!({ "mode": mode, "areas": wanted }),
            was_kept: false,
            dependency_chain: json!([]),
            task_id,
            areas,
        };
        if !self.save {
            return Ok(emitted);
        }

        let _lock = job.folder.lock()?;
        self.check_conflict(job)?;
        let paths = ["prompts.json", "state.json"].map(|name| job.handoff_file(name));
        let [old_prompts, old_state] = paths.each_ref().map(|path| read_disposable(path));
        let is_same = old_state["taskId"] == emitted.task_id
            && old_state["schemaHashes"] == json!(job.hashes())
            && old_prompts["pretests"].as_array().is_some_and(|old| {
                old.iter().map(|it| it["ok"] == true).eq(pretests.iter().map(|it| it.ok))
            })
            && self.task.run_id.is_none_or(|id| job.only.is_none() || old_state["runId"] == id);
        let kept = old_prompts["emitSkill"].as_str();
        let kept = kept.filter(|_| is_same && self.task.conflict == Conflict::Skip);
        emitted.dependency_chain = prepare_index(island, job, kept.is_none())?;
        if let Some(skill) = kept {
            return Ok(Emitted { skill: skill.to_owned(), was_kept: true, ..emitted });
        }
        write_json(&paths[0], &self.prompts(job, &sheet, &emitted, pretests))?;
        write_json(&paths[1], &self.state(job, &sheet, &emitted))?;
        Ok(emitted)
    }

    fn prompts(
        &self,
        job: &Job,
        sheet: &Sheet,
        emitted: &Emitted,
        pretests: &[Pretested],
    ) -> Value {
        let flow = job.folder.flow;
        let condition = format!("Every area of {} is scored and handed in", job.target());
        let goal = prompt::goal_block(&condition, self.task.max_turns);
        let area = |area: &Area| {
            let mut entry = json!({
                "area": area,
                "prompt": format!("{}\n{goal}", prompt::of_area(job, sheet, *area)),
                "metadata": { "area": area, "resultCount": sheet.asked(*area) },
                "questionCount": area.questions().len(),
                "personaRequired": area.needs_persona(),
                "deferred": job.is_deferred(*area),
            });
            if job.is_deferred(*area) {
                (entry["prompt"], entry["questionCount"]) = (Value::Null, Value::Null);
                entry["reason"] = "the provider has no skills, so this needs no answer".into();
            }
            entry
        };
        let ready = || emitted.areas.ready.iter();
        let skeleton: Value = ready().map(|area| json!({ "area": area, "results": [] })).collect();
        json!({
            "formatVersion": FORMAT_VERSION,
            "target": self.task.target,
            "flow": flow,
            "tier": flow.tier(),
            "maxGrade": flow.best_grade(),
            "namespace": job.folder.name,
            "scoringProtocol": "v1",
            "maxIterations": self.task.max_iterations,
            "taskId": emitted.task_id,
            "goal": { "condition": condition, "maxTurns": self.task.max_turns, "goalBlock": goal },
            "emitSkill": emitted.skill,
            "emittedAreaSet": emitted.areas.ready,
            "areas": ready().map(area).collect::<Value>(),
            "skippedAreas": emitted.areas.skipped,
            "gatedAreas": emitted.areas.gated,
            "payloadSkeleton": { "taskId": emitted.task_id, "areas": skeleton },
            "payloadTemplate": sheet.blank(job, &emitted.task_id),
            "pretests": pretests,
        })
    }

    fn state(&self, job: &Job, sheet: &Sheet, emitted: &Emitted) -> Value {
        let now = now();
        let asked = emitted.areas.ready.iter().filter(|area| !job.is_deferred(**area));
        json!({
            "formatVersion": FORMAT_VERSION,
            "target": self.task.target,
            "flow": job.folder.flow,
            "tier": job.folder.flow.tier(),
            "taskId": emitted.task_id,
            "runId": if job.only.is_some() { self.task.run_id } else { Some(emitted.task_id.as_str()) },
            "scopeName": job.scope_name(),
            "schemaHashes": job.hashes(),
            "emittedAreaSet": emitted.areas.ready,
            "askedByArea": asked.map(|area| (area.name(), sheet.asked(*area))).collect::<Value>(),
            "taskComplete": false,
            "consumedAreas": [],
            "areaSelector": emitted.selector,
            "status": "prompts-emitted",
            "createdAt": now,
            "lastUpdatedAt": now,
            "phases": {
                "promptsEmitted": now, "scoresReceived": null, "gradeComputed": null, "indexRebuilt": null,
            },
            "dependencyChain": emitted.dependency_chain,
        })
    }
}

/// Builds an index that is missing, and pins a selection's members for a new task. Gives its steps.
fn prepare_index(island: &Island, job: &Job, is_new_task: bool) -> Result<Value> {
    let step = match (job.folder.flow, job.folder.index_path().exists()) {
        (Flow::Provider, false) => "auto-build-namespace-index",
        (Flow::Selection, false) => "auto-build-selection-index",
        (Flow::Selection, true) if is_new_task => "refresh-lock-snapshot",
        _ => return Ok(json!([])),
    };
    match job.folder.flow {
        Flow::Provider => job.rebuild_provider(&job.schema_nodes(), None)?,
        Flow::Selection => job.rebuild_selection(island, true)?,
    };
    Ok(json!([{ "step": step, "status": "done" }]))
}

fn nothing_ready(areas: &Areas) -> Error {
    let reasons = areas.gated.iter().chain(&areas.skipped).map(|it| {
        let reason = it["reason"].as_str().or(it["naReason"].as_str()).unwrap_or_default();
        format!("{} ({reason})", it["area"].as_str().unwrap_or_default())
    });
    Error::several(Code::NoAreaReady, reasons.collect())
        .within("No area is ready")
        .fix("Leave out --phase, or see what fails with `flowmcp grading deterministic`.")
}
