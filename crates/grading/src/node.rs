//! A node of an index: how one graded thing stands, going by its entries.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::entry::{GRADINGS, entry_names};
use crate::island::{INDEX_VERSION, now};
use crate::{Area, Grade, read_json};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pending,
    Blocked,
    Graded,
    Stable,
    Rejected,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Node {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normalized_score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub test_depth: Value,
    /// The entry that decides; null if there is none.
    #[serde(skip)]
    pub entry: Value,
}

/// An index as it was just written.
pub struct Rollup {
    pub status: &'static str,
    pub grade: Grade,
    pub index_path: PathBuf,
    /// A provider's `grade.json`.
    pub proof_path: Option<PathBuf>,
}

impl Status {
    pub(crate) fn has_grade(self) -> bool {
        matches!(self, Self::Graded | Self::Stable)
    }
}

impl Node {
    /// The newest entry decides, but a partial one never replaces a full one. `ref` starts at `base`.
    pub fn read(owner: &Path, area: Area, base: &Path) -> Self {
        let mut partial = None;
        for name in entry_names(owner, area).into_iter().rev() {
            let path = owner.join(GRADINGS).join(&name);
            let mut node = match read_json(&path) {
                Ok(entry) => Self::of(entry.unwrap_or_default()),
                Err(_) => Self::without_grade(Status::Blocked, &format!("{name} cannot be read")),
            };
            node.reference = path.strip_prefix(base).ok().map(Path::to_owned);
            if !(node.is_partial() && node.status.has_grade()) {
                return node;
            }
            partial.get_or_insert(node);
        }
        partial.unwrap_or_else(Self::pending)
    }

    pub fn pending() -> Self {
        Self::without_grade(Status::Pending, "no grading yet")
    }

    fn without_grade(status: Status, reason: &str) -> Self {
        Self { status, reason: Some(reason.to_owned()), ..Self::default() }
    }

    fn of(entry: Value) -> Self {
        if entry["blocked"] == true {
            let reason = entry["blockedReason"].as_str().unwrap_or("blocked");
            return Self::without_grade(Status::Blocked, reason);
        }
        let read = |field: &str| Grade::deserialize(&entry[field]).ok();
        let is_vetoed =
            !entry["categoricalVeto"].is_null() || read("aggregateGrade") == Some(Grade::Rejected);
        let grade = if is_vetoed {
            Some(Grade::Rejected)
        } else {
            read("grade").or(read("aggregateGrade"))
        };
        let status = match grade {
            Some(Grade::Rejected) => Status::Rejected,
            _ if entry["status"] == "stable" => Status::Stable,
            Some(_) => Status::Graded,
            None => return Self::without_grade(Status::Blocked, "its entry has no grade"),
        };
        let normalized_score = entry["normalizedScore"].as_f64();
        Self { status, grade, normalized_score, entry, ..Self::default() }
    }

    pub fn is_partial(&self) -> bool {
        self.entry["gradingMode"] == "partial"
    }

    /// An entry without a hash is taken to be current.
    pub fn is_stale(&self, hash: &str) -> bool {
        self.entry["schemaHash"].as_str().is_some_and(|graded| graded != hash)
    }

    /// What has changed keeps its grade, but is no longer stable.
    pub fn against(mut self, hash: &str) -> Self {
        if self.status.has_grade() && self.is_stale(hash) {
            self.status = Status::Graded;
            self.reason = Some("it has changed since it was graded".to_owned());
        }
        self
    }

    pub fn blocker(&self, name: &str) -> Option<Value> {
        (self.status == Status::Blocked).then(|| json!({ "node": name, "reason": self.reason }))
    }
}

pub(crate) fn rollup_status(nodes: &[Status]) -> &'static str {
    if nodes.contains(&Status::Rejected) {
        "rejected"
    } else if !nodes.iter().any(|status| status.has_grade()) {
        if nodes.contains(&Status::Blocked) { "blocked" } else { "pending" }
    } else if nodes.iter().all(|status| *status == Status::Stable) {
        "operational"
    } else {
        "partial"
    }
}

/// An index: the fields that every one starts with, then `rest`.
pub(crate) fn index(owner: (&str, &str), status: &str, grade: Grade, rest: Value) -> Value {
    let (field, name) = owner;
    let mut index = json!({
        "indexVersion": INDEX_VERSION,
        field: name,
        "updatedAt": now().replace(':', "-"),
        "status": status,
        "grade": grade,
    });
    if let (Some(index), Value::Object(rest)) = (index.as_object_mut(), rest) {
        index.extend(rest);
    }
    index
}
