//! `state.json`: the open task, and how much of it has been handed in.

use std::path::PathBuf;

use flowmcp_tool::{Code, Error, Result, files, shell_word};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::island::{FORMAT_VERSION, names_in, now, read_disposable, write_json};
use crate::sheet::refused;
use crate::{Area, Folder, Job, Rollup, Scores, Sheet, read_json};

pub struct Baton<'a> {
    job: &'a Job,
    path: PathBuf,
    /// Null if no task was emitted. What other programs have added is kept.
    state: Value,
}

impl<'a> Baton<'a> {
    pub fn read(job: &'a Job) -> Result<Self> {
        let path = job.handoff_file("state.json");
        let state = read_json(&path)?.filter(Value::is_object).unwrap_or_default();
        Ok(Self { job, path, state })
    }

    fn areas(&self, field: &str) -> Vec<Area> {
        Vec::deserialize(&self.state[field]).unwrap_or_default()
    }

    /// The sheet that the scores must answer. Fails if they are for another task or an older file.
    pub fn sheet_for(&self, scores: &Scores) -> Result<Sheet<'a>> {
        let job = self.job;
        let stale = |why: String| {
            let target = shell_word(&job.target());
            Error::new(Code::ScoresRefused, why).fix(format!(
                "Nothing was written. Score what this gives: \
                 flowmcp grading non-deterministic {target} --emit-prompts"
            ))
        };
        let hashes = &self.state["schemaHashes"];
        if hashes.is_object() && *hashes != json!(job.hashes()) {
            return Err(stale(format!("The task is stale: {} has changed since", job.slug())));
        }
        let Some(given) = &scores.task_id else { return Ok(Sheet::new(job, job.possible_areas())) };
        match self.state["taskId"].as_str() {
            None => Err(stale(format!("The taskId {given} is unknown: no task is open"))),
            Some(open) if open != given => Err(stale(format!(
                "The taskId {given} is stale or unknown: the open task is {open}"
            ))),
            _ if scores.areas.is_none() => Err(refused("Scores with a taskId need an areas array")),
            _ => {
                let emitted = self.areas("emittedAreaSet");
                Ok(Sheet::new(job, job.possible_areas().filter(|area| emitted.contains(area))))
            }
        }
    }

    /// Adds to what has been handed in. Gives all of that, and what is still missing.
    pub fn accept(&mut self, areas: &[Area]) -> (Vec<Area>, Vec<Area>) {
        let mut accepted = self.areas("consumedAreas");
        let new: Vec<_> = areas.iter().filter(|area| !accepted.contains(area)).collect();
        accepted.extend(new);
        let mut missing = self.areas("emittedAreaSet");
        missing.retain(|area| !accepted.contains(area) && !self.job.is_deferred(*area));
        self.state["consumedAreas"] = json!(accepted);
        self.state["missingAreas"] = json!(missing);
        self.state["taskComplete"] = missing.is_empty().into();
        (accepted, missing)
    }

    /// Marks one schema as scored.
    pub fn scored(mut self, entries: usize) -> Result<()> {
        self.state["gradingsWritten"] = entries.into();
        self.write("scored")
    }

    /// Marks a provider or selection as graded.
    pub fn graded(mut self, rollup: &Rollup) -> Result<()> {
        let (now, emitted) = (now(), self.state["phases"]["promptsEmitted"].clone());
        self.state["rollupStatus"] = rollup.status.into();
        self.state["rollupGrade"] = json!(rollup.grade);
        self.state["phases"] = json!({
            "promptsEmitted": emitted, "scoresReceived": now, "gradeComputed": now, "indexRebuilt": now,
        });
        self.write("graded")
    }

    fn write(mut self, status: &str) -> Result<()> {
        self.state["formatVersion"] = FORMAT_VERSION.into();
        self.state["status"] = status.into();
        self.state["lastUpdatedAt"] = now().into();
        write_json(&self.path, &self.state)
    }

    /// Keeps the scores as they were handed in.
    pub fn keep_scores(&self, text: &str) -> Result<PathBuf> {
        let path = self.job.handoff_file("scores.json");
        files::write_private(&path, text.as_bytes()).map(|()| path)
    }
}

impl Folder {
    /// How far the schemas with a task of their own have come.
    pub fn schema_progress(&self) -> Value {
        let tasks = self.path.join("_schema");
        let progress = |name: String| {
            let state = read_disposable(&tasks.join(&name).join("state.json"));
            json!({
                "schema": state["scopeName"].as_str().unwrap_or(&name),
                "status": state["status"].as_str().unwrap_or("pending"),
                "runId": state["runId"],
                "taskComplete": state["taskComplete"] == true,
            })
        };
        let schemas: Vec<_> = names_in(&tasks).into_iter().map(progress).collect();
        let scored = schemas.iter().filter(|schema| schema["status"] == "scored").count();
        json!({ "schemas": schemas, "scored": scored, "total": schemas.len() })
    }
}
