//! An entry: one grading of one thing. Entries are added, and never changed.

use std::path::Path;

use flowmcp_tool::Result;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::island::{FORMAT_VERSION, STAMP, names_in, now, write_json};
use crate::{Area, Grade, mean};

pub(crate) const GRADINGS: &str = "_gradings";
pub(crate) const PERSONA: &str = "schema-maintainer--documentation-dx-reviewer";

pub enum Grader {
    /// The pretest, whose entries are `partial`.
    Script,
    /// A model that something else runs.
    Harness {
        model: String,
    },
    Agent {
        name: String,
        model: String,
        run_id: String,
    },
}

pub(crate) struct Answer {
    /// A question's id, or the name of a check.
    pub dimension: String,
    pub score: Value,
    pub reasoning: String,
}

pub(crate) struct Entry<'a> {
    pub area: Area,
    pub schema_id: &'a str,
    /// Of what was graded.
    pub hash: &'a str,
    pub grader: &'a Grader,
    pub answers: &'a [Answer],
    pub hints: &'a [String],
    /// Whether a good grade makes it stable.
    pub may_be_stable: bool,
}

impl Entry<'_> {
    /// Adds it to the entries of `owner`, a folder of the island. The caller holds the lock.
    pub fn write(&self, owner: &Path) -> Result<()> {
        let latest = entry_names(owner, self.area).pop();
        let stamp_of = |name: &String| {
            let stamp = name.rsplit("--").next()?.strip_suffix(".json")?;
            TimeZone::UTC.to_timestamp(DateTime::strptime(STAMP, stamp).ok()?).ok()
        };
        // Names count in seconds, and the last name is taken for the newest entry.
        let next = |time: Timestamp| time.checked_add(SignedDuration::from_secs(1)).ok();
        let earliest = latest.as_ref().and_then(stamp_of).and_then(next);
        let time = Timestamp::now().max(earliest.unwrap_or_default());
        let name = format!("{}--{}.json", self.area, time.strftime(STAMP));
        write_json(&owner.join(GRADINGS).join(name), &self.to_json())
    }

    fn to_json(&self) -> Value {
        let (now, flow) = (now(), self.area.flow());
        let is_full = !matches!(self.grader, Grader::Script);
        let score = mean(self.answers.iter().map(|answer| &answer.score));
        let raw_grade = score.map(Grade::of);
        let grade = raw_grade.map(|grade| grade.min(flow.best_grade()));
        let persona = if self.area.needs_persona() { PERSONA } else { "neutral" };
        let grading = |answer: &Answer| {
            let mut grading = json!({
                "dimension": answer.dimension,
                "score": answer.score,
                "determinism": if is_full { "non-deterministic" } else { "deterministic" },
                "weight": 1,
                "reasoning": answer.reasoning,
                "recordedAt": now,
            });
            if is_full {
                grading["selectionContext"] = json!({ "personaIds": [persona] });
            }
            grading
        };
        let (grader, harness) = match self.grader {
            Grader::Script => (json!({ "kind": "script" }), None),
            Grader::Harness { model } => {
                (json!({ "kind": "llm", "llmModel": model }), Some("claude-code"))
            }
            Grader::Agent { name, model, run_id } => (
                json!({ "kind": "llm", "llmModel": model, "agent": name, "runId": run_id }),
                Some("flowmcp"),
            ),
        };
        let mut entry = json!({
            "formatVersion": FORMAT_VERSION,
            "schemaId": self.schema_id,
            "gradingTier": flow.tier(),
            "grader": grader,
            "gradings": self.answers.iter().map(grading).collect::<Value>(),
            "categoricalVeto": null,
            "aggregateGrade": grade,
            "maxAttainableGrade": flow.best_grade(),
            "previousGradingId": null,
            "createdAt": now,
            "updatedAt": now,
            "options": {},
            "area": self.area,
            "grade": grade,
            "rawGrade": raw_grade,
            "normalizedScore": score,
            "gradingMode": if is_full { "full" } else { "partial" },
            "schemaHash": self.hash,
        });
        if let Some(harness) = harness {
            entry["harness"] = harness.into();
        }
        if !self.hints.is_empty() {
            entry["improvementHints"] = self.hints.into();
        }
        if self.may_be_stable && grade >= Some(Grade::B) {
            entry["status"] = "stable".into();
        }
        entry
    }
}

/// From the oldest to the newest.
pub(crate) fn entry_names(owner: &Path, area: Area) -> Vec<String> {
    let (mut names, prefix) = (names_in(&owner.join(GRADINGS)), format!("{area}--"));
    names.retain(|name| name.starts_with(&prefix) && name.ends_with(".json"));
    names
}
