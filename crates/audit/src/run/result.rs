//! What a stage leaves in the record.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::contract::{Kind, Stage, Status};
use crate::perform::Verdict;

/// The result of the step that ends an attempt at a stage.
#[derive(Serialize, Deserialize)]
pub struct Ended {
    pub result: StageResult,
    pub fixable: bool,
    /// The run ends here, even if the stage is not required.
    pub halts: bool,
    pub evidence: Evidence,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StageResult {
    pub stage_id: String,
    pub kind: Kind,
    pub executor: String,
    pub status: Status,
    pub summary: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub artefacts: Vec<Artefact>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_files: Vec<String>,
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub metadata: Json,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// An agent's answer, or the output of a check that failed.
    pub answer: String,
    pub checks: Vec<CheckRun>,
    pub verdict: Option<Verdict>,
    /// The rules about the workspace that were broken.
    pub violations: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct CheckRun {
    pub name: String,
    pub success: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Artefact {
    pub kind: String,
    pub path: String,
}

impl StageResult {
    pub fn new(stage: &Stage, status: Status, summary: String) -> Self {
        Self {
            stage_id: stage.id.clone(),
            kind: stage.kind,
            executor: stage.executor.clone(),
            status,
            summary,
            artefacts: Vec::new(),
            changed_files: Vec::new(),
            metadata: Json::Null,
        }
    }
}

impl Artefact {
    pub fn new(path: String) -> Self {
        let kind = match path.rsplit('.').next() {
            Some("md") => "markdown",
            Some("json") => "json",
            Some("log" | "ndjson") => "log",
            Some("patch") => "diff",
            _ => "text",
        };
        Self { kind: kind.to_owned(), path }
    }
}
