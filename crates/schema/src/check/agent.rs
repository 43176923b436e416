//! Agent manifests. The tools and selections that one names are looked up when it is imported.

use std::collections::BTreeSet;
use std::path::Path;

use flowmcp_tool::files;
use serde_json::Value;

use super::finding::{Findings, Place};
use super::shape::{Field, Shape, entries, items, optional, required, texts};
use crate::export_of;

const AGENT: &[Field] = &[
    required("name", Shape::Words, "AGT001"),
    required("description", Shape::Words, "AGT002"),
    required("model", Shape::Words, "AGT003"),
    required("version", Shape::OneOf(&["flowmcp/4.0.0"]), "AGT004"),
    required("systemPrompt", Shape::Words, "AGT005"),
    optional("tools", Shape::Object, "AGT006"),
    optional("tests", Shape::List, "AGT008"),
    optional("prompts", Shape::Object, "AGT013"),
    optional("skills", Shape::Object, "AGT014"),
    optional("resources", Shape::Object, "AGT015"),
    optional("selections", Shape::Texts, "AGT030"),
];
const INLINE_TOOL: &[Field] = &[
    required("method", Shape::Words, "AGT019"),
    required("path", Shape::Words, "AGT019"),
    required("description", Shape::Words, "AGT019"),
];
const FEWEST_TESTS: usize = 3;
const MOST_SKILLS: usize = 4;

pub fn check(findings: &mut Findings, agent: &Value, folder: Option<&Path>) {
    let at = Place::export("agent");
    findings.fields(&at, agent, AGENT);
    findings.name("AGT001", &at, agent);
    findings.model("AGT003", &at.at("model"), &agent["model"]);
    let has_none = agent["tools"].as_object().map_or(agent["tools"].is_null(), |it| it.is_empty());
    if has_none && items(&agent["selections"]).is_empty() {
        findings
            .error("AGT006", &at.at("tools"), "names no tool")
            .fix("Write { 'namespace/tool/name': null }.");
    }
    if entries(&agent["skills"]).count() > MOST_SKILLS {
        let message = format!("has more than {MOST_SKILLS} entries");
        findings.error("SKL018", &at.at("skills"), message).fix("Join or remove some.");
    }
    let rounds = &agent["elicitation"]["maxRounds"];
    if !rounds.is_null() && rounds.as_u64().is_none_or(|rounds| rounds == 0) {
        findings
            .error("AGT031", &at.at("elicitation").at("maxRounds"), "is no whole number above 0")
            .fix("Write 1 or more.");
    }
    for field in ["tools", "resources", "prompts", "skills"] {
        for (name, entry) in entries(&agent[field]) {
            let at = at.at(field).at(name);
            match (field, name.contains('/')) {
                ("skills", true) => {
                    findings
                        .error("AGT014", &at, "is an ID, but an agent's skills are its own")
                        .fix("Write name: { file: './skills/name.mjs' }.");
                }
                (_, true) => reference(findings, &at, name, entry),
                ("tools", false) => findings.fields(&at, entry, INLINE_TOOL),
                ("resources", false) => drop(findings.expect("AGT015", &at, entry, Shape::Object)),
                (_, false) => own_file(findings, &at, (field, name), entry, folder),
            }
        }
    }
    tests(findings, &at.at("tests"), items(&agent["tests"]));
}

fn is_id(text: &str) -> bool {
    text.split('/').count() == 3 && text.split('/').all(|part| !part.is_empty())
}

fn reference(findings: &mut Findings, at: &Place, id: &str, entry: &Value) {
    if !is_id(id) {
        findings.error("AGT007", at, "is not a full ID").fix("Write namespace/type/name.");
    }
    if !entry.is_null() {
        findings.error("AGT020", at, "is an ID, so it takes no definition").fix("Write null.");
    }
}

/// A skill or prompt that the agent brings along.
fn own_file(
    findings: &mut Findings,
    at: &Place,
    (field, name): (&str, &str),
    entry: &Value,
    folder: Option<&Path>,
) {
    let (shape, code, exports): (_, _, &[&str]) = match field {
        "skills" => ("AGT014", "AGT018", &["skill"]),
        _ => ("AGT013", "AGT017", &["content", "prompt"]),
    };
    findings.fields(at, entry, &[required("file", Shape::Words, shape)]);
    let (Some(file), Some(folder)) = (entry["file"].as_str(), folder) else { return };
    let (at, path) = (at.at("file"), folder.join(file));
    if !file.ends_with(".mjs") || !path.is_file() {
        findings
            .error("AGT016", &at, format!("there is no .mjs file {file}"))
            .fix("Give the path from this manifest to the file.");
        return;
    }
    let export = files::read(&path).and_then(|text| export_of(file, &text, exports));
    let export = export.unwrap_or_default();
    if export.is_null() {
        findings
            .error(code, &at, format!("{file} does not load, or does not export {}", exports[0]))
            .fix("Run `flowmcp schema-check` on that file.");
    } else if field == "skills" && export["name"] != name {
        findings
            .error("SKL003", &at, format!("the skill in {file} is not named {name}"))
            .fix("Use the same name in both places.");
    }
}

fn tests(findings: &mut Findings, at: &Place, tests: &[Value]) {
    if tests.len() < FEWEST_TESTS {
        findings
            .error("AGT008", at, format!("needs at least {FEWEST_TESTS} tests"))
            .fix("Write each as { input, expectedTools }.");
    }
    let mut combinations = BTreeSet::new();
    for (position, test) in tests.iter().enumerate() {
        let at = at.at(position);
        findings.fields(&at, test, &[required("input", Shape::Words, "AGT009")]);
        let (at, expected) = (at.at("expectedTools"), || texts(&test["expectedTools"]));
        if expected().next().is_none() {
            findings.error("AGT010", &at, "names no tool").fix("Write ['namespace/tool/name'].");
        }
        for (position, _) in expected().filter(|(_, id)| !is_id(id)) {
            findings
                .error("AGT011", &at.at(position), "is not a full ID")
                .fix("Write namespace/tool/name.");
        }
        combinations.insert(BTreeSet::from_iter(expected().map(|(_, id)| id)));
    }
    if tests.len() > 1 && combinations.len() == 1 {
        findings
            .warning("AGT012", at, "every test expects the same tools")
            .fix("Add a test that needs others.");
    }
}
