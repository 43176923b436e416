//! `grading worklist` and `grading doctor`: what is wrong, from the island and without a call.

use flowmcp_grading::{Flow, Job, Subject, read_json};
use flowmcp_tool::{Code, Result, files};
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::target::Target;
use super::{Graded, Grading};

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Grading {
    pub fn worklist(&self, typed: &str) -> Result<Vec<Value>> {
        self.defects(&self.whole_target(typed)?)
    }

    /// The errors of the last pretest, then the index's blockers.
    fn defects(&self, target: &Target) -> Result<Vec<Value>> {
        let prompts = self.prompts(target)?;
        let index = read_json(&target.folder.index_path())?.unwrap_or_default();
        let errors = items(&prompts["pretests"]).flat_map(|pretest| {
            items(&pretest["errors"]).filter_map(|error| {
                let (code, message) = error.as_str()?.split_once(": ")?;
                Some((pretest["schemaName"].as_str(), code, message))
            })
        });
        let blockers = items(&index["blockers"])
            .filter_map(|it| Some((it["node"].as_str(), "IMPORT", it["reason"].as_str()?)));
        let defect = |(schema, code, message)| json!({ "namespace": target.folder.name, "schema": schema, "code": code, "message": message });
        Ok(errors.chain(blockers).collect::<IndexSet<_>>().into_iter().map(defect).collect())
    }

    pub fn doctor(&self, typed: &str) -> Result<Graded> {
        let target = self.whole_target(typed)?;
        let job = self.job(&target)?;
        let (defects, defects_note) = match self.defects(&target) {
            Err(error) if error.code == Code::NoHandoff => (Vec::new(), Some(error.message)),
            defects => (defects?, None),
        };
        let tips = job.tips();
        let open = defects.iter().map(|it| &it["schema"]).chain(tips.iter().map(|it| &it["area"]));
        let open: IndexSet<_> = open.filter_map(Value::as_str).collect();
        let (verb, flags, rationale) = match open.is_empty() {
            true => ("state", "", "There are no defects and no tips."),
            false => ("non-deterministic", " --emit-prompts", "Mend these, then grade again."),
        };
        Ok(Graded::from(json!({
            "namespace": job.folder.name,
            "online": false,
            "defects": defects,
            "defectsNote": defects_note,
            "conformance": conformance(&job),
            "about": about(&job),
            "tips": tips,
            "tipsNote": tips.is_empty().then_some("No grader has left a tip."),
            "nextLoop": {
                "openAreas": open,
                "nextAction": self.command(verb, &job.target(), flags),
                "rationale": rationale,
            },
            "nextAction": self.next_action(&job, &target),
        })))
    }
}

/// Finds the schemas that were tested but never graded.
fn conformance(job: &Job) -> Value {
    let schemas = if job.folder.flow == Flow::Provider { job.coverage() } else { Vec::new() };
    let ungraded = schemas.iter().filter(|(_, is_tested, is_graded)| *is_tested && !is_graded);
    let ungraded: Vec<_> = ungraded.map(|(name, ..)| *name).collect();
    let row = |(name, is_tested, is_graded): &(&str, bool, bool)| json!({ "schema": name, "swept": is_tested, "graded": is_graded, "sweepOnly": ungraded.contains(name) });
    json!({
        "conformant": ungraded.is_empty(),
        "sweepOnlyCount": ungraded.len(),
        "sweepOnlySchemas": ungraded,
        "schemas": schemas.iter().map(row).collect::<Value>(),
    })
}

/// Whether the About page names each of a provider's tools, or each of a selection's namespaces.
fn about(job: &Job) -> Value {
    let pages = job.about_pages();
    let text: String = pages.iter().filter_map(|page| files::read(page).ok()).collect();
    let names: IndexSet<_> = match job.folder.flow {
        Flow::Provider => {
            job.schemas.iter().flat_map(Subject::tools).map(|(name, _)| name).collect()
        }
        Flow::Selection => job.schemas.iter().map(|member| &member.namespace).collect(),
    };
    let note = pages.is_empty().then_some("There is no page in resources/about");
    let issues: Vec<_> = match note {
        Some(note) => vec![json!({ "code": "ABT-002", "message": note })],
        None => (names.into_iter().filter(|name| !text.contains(*name)))
            .map(|name| json!({ "code": "ABT-004", "message": format!("The About page does not name {name}") }))
            .collect(),
    };
    json!({ "checked": true, "passed": issues.is_empty(), "issues": issues, "note": note })
}
