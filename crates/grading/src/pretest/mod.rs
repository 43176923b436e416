//! The pretest: every test that a schema declares, run against the real API.

mod host;
mod run;
mod verdict;

use std::path::PathBuf;

use flowmcp_tool::Result;
use serde_json::{Value, json};

pub use self::host::Pace;
pub use self::run::{Run, TestResult, Trial};
pub(crate) use self::verdict::BAR;
pub use self::verdict::{Pretest, ToolVerdict};
use crate::entry::{Answer, Entry};
use crate::island::{FORMAT_VERSION, now, read_disposable, write_json};
use crate::{Area, Folder, Grader, Subject};

pub(crate) fn summary_path(folder: &Folder, schema: &Subject) -> PathBuf {
    folder.schema(&schema.name).join("summary.json")
}

/// Whether the schema, as it is now, has passed its check and its pretest.
pub(crate) fn is_green(folder: &Folder, schema: &Subject) -> bool {
    let summary = read_disposable(&summary_path(folder, schema));
    summary["ok"] == true
        && summary["structureValid"] == true
        && summary["schemaHash"] == schema.hash
}

impl Pretest {
    pub fn write_summary(&self, folder: &Folder, schema: &Subject, is_valid: bool) -> Result<()> {
        let summary = json!({
            "formatVersion": FORMAT_VERSION,
            "namespace": schema.namespace,
            "schemaFile": schema.name,
            "schemaHash": schema.hash,
            "checkedAt": now(),
            "minWorkingTests": BAR,
            "keyGated": self.key_gated,
            "ok": self.ok,
            "structureValid": is_valid,
            "passedDownloadable": self.passed_downloadable,
            "toolsBelowThreshold": self.tools_below_threshold,
            "perTool": self.per_tool,
        });
        write_json(&summary_path(folder, schema), &summary)
    }

    /// Adds a partial entry for each tool, and for the schema if `is_valid` is given.
    /// Gives their number and the tools that were skipped. The caller holds the lock.
    pub fn record(
        &self,
        folder: &Folder,
        schema: &Subject,
        is_valid: Option<bool>,
    ) -> Result<(usize, Vec<Value>)> {
        let check = |dimension: &str, passed: bool, reasoning: String| Answer {
            dimension: dimension.to_owned(),
            score: if passed { "pass" } else { "fail" }.into(),
            reasoning,
        };
        let (mut entries, mut skipped) = (Vec::new(), Vec::new());
        for (name, tool) in &self.per_tool {
            if self.key_gated || tool.is_write_gated {
                skipped.push(json!({ "area": Area::Tool, "tool": name, "reason": tool.class }));
                continue;
            }
            let working = format!("{} working test(s), and {} needed", tool.working, tool.bar);
            let mut answers = vec![check("outputSchemaMatch", tool.passes(), working)];
            let size = format!("a response of {} bytes", tool.max_response_bytes);
            answers.extend(tool.extreme.then(|| check("responseSizeWithinLimit", false, size)));
            entries.push((Area::Tool, folder.tool(&schema.name, name), answers));
        }
        if let Some(is_valid) = is_valid {
            let answer = check("schemaStructureValid", is_valid, "by schema-check".to_owned());
            entries.push((Area::Schema, folder.schema(&schema.name), vec![answer]));
        }
        for (area, owner, answers) in &entries {
            let entry = Entry {
                area: *area,
                schema_id: &schema.name,
                hash: &schema.hash,
                grader: &Grader::Script,
                answers,
                hints: &[],
                may_be_stable: false,
            };
            entry.write(owner)?;
        }
        Ok((entries.len(), skipped))
    }
}
