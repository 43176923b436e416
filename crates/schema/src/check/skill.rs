//! Skills.

use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;

use super::finding::{Findings, Place, Severity};
use super::provider::{Provider, bare};
use super::shape::{Field, Shape, items, optional, required, texts};
use crate::placeholders::references;

const SKILL: &[Field] = &[
    required("name", Shape::Words, "SKL002"),
    required("version", Shape::OneOf(&["flowmcp/4.0.0", OLD_VERSION]), "SKL004"),
    optional("requires", Shape::Object, "SKL005"),
    required("description", Shape::Words, "SKL007"),
    optional("input", Shape::List, "SKL008"),
    required("content", Shape::Words, "SKL010"),
    required("output", Shape::Words, "SKL011"),
];
const REQUIRES: &[Field] =
    &[optional("tools", Shape::Texts, "SKL005"), optional("resources", Shape::Texts, "SKL006")];
const INPUT: &[Field] = &[
    required("key", Shape::Words, "SKL012"),
    required("type", Shape::OneOf(&["string", "number", "boolean", "enum"]), "SKL013"),
    required("description", Shape::Words, "SKL014"),
    required("required", Shape::Flag, "SKL015"),
    optional("values", Shape::Texts, "SKL009"),
];
const OLD_VERSION: &str = "flowmcp-skill/1.0.0";
const LONGEST: [(&str, usize, &str); 2] = [("name", 64, "SKL002"), ("description", 1024, "SKL007")];
/// What a skill can require, and the rules for one that is absent, unlisted or unused.
const NEEDS: [(&str, [&str; 3]); 2] =
    [("tool", ["SKL005", "SKL020", "SKL024"]), ("resource", ["SKL006", "SKL021", "SKL025"])];

pub fn check(findings: &mut Findings, skill: &Value, file: &str, folder: Option<&Path>) {
    let at = Place::export("skill");
    if !findings.expect("SKL001", &at, skill, Shape::Object) {
        return;
    }
    findings.fields(&at, skill, SKILL);
    findings.fields(&at.at("requires"), &skill["requires"], REQUIRES);
    findings.name("SKL002", &at, skill);
    for (field, limit, code) in LONGEST {
        if skill[field].as_str().is_some_and(|text| text.chars().count() > limit) {
            let message = format!("is longer than {limit} characters");
            findings.error(code, &at.at(field), message).fix("Shorten it.");
        }
    }
    if skill["version"] == OLD_VERSION {
        findings
            .warning("SKL004", &at.at("version"), "is deprecated")
            .fix("Write 'flowmcp/4.0.0'.");
    }
    let provider = folder.and_then(Provider::around);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    if provider.is_some() && skill["name"].as_str().is_some_and(|name| name != stem) {
        findings
            .error("SKL003", &at.at("name"), "is not the name of its file")
            .fix(format!("Write '{stem}', or rename the file."));
    }
    inputs(findings, &at, skill);
    needs(findings, &at, skill, provider.as_ref());
}

fn content(skill: &Value) -> &str {
    skill["content"].as_str().unwrap_or_default()
}

fn inputs(findings: &mut Findings, at: &Place, skill: &Value) {
    let inputs = items(&skill["input"]);
    for (position, input) in inputs.iter().enumerate() {
        let at = at.at("input").at(position);
        findings.fields(&at, input, INPUT);
        if let Some(key) = input["key"].as_str() {
            findings.camel_case(Severity::Error, "SKL012", &at.at("key"), key);
        }
        if (input["type"] == "enum") == items(&input["values"]).is_empty() {
            findings
                .error("SKL009", &at.at("values"), "an enum has values, and no other type does")
                .fix("Write type: 'enum' together with values: ['a', 'b'].");
        }
    }
    let keys = || inputs.iter().filter_map(|input| input["key"].as_str());
    let undeclared: IndexSet<_> =
        references(content(skill), "input").filter(|used| keys().all(|key| key != *used)).collect();
    for key in undeclared {
        findings
            .error("SKL008", &at.at("content"), format!("input does not declare {key}"))
            .fix(format!("Add an entry with key: '{key}' to input."))
            .suggest(key, keys());
    }
}

fn needs(findings: &mut Findings, at: &Place, skill: &Value, provider: Option<&Provider>) {
    let in_content = at.at("content");
    let used = |kind: &'static str| IndexSet::<&str>::from_iter(references(content(skill), kind));
    for (kind, [absent, unlisted, unused]) in NEEDS {
        let field = format!("{kind}s");
        let listed = || texts(&skill["requires"][&field]);
        for (position, id) in listed() {
            let at = at.at("requires").at(&field).at(position);
            provider.inspect(|it| it.require(findings, absent, &at, kind, id));
            if used(kind).iter().chain(&used("prefill")).all(|it| bare(it) != bare(id)) {
                findings
                    .warning(unused, &at, "is not used in content")
                    .fix(format!("Write {{{{{kind}:{id}}}}} there, or remove it."));
            }
        }
        for id in used(kind).iter().filter(|id| listed().all(|(_, it)| bare(it) != bare(id))) {
            provider.inspect(|it| it.require(findings, absent, &in_content, kind, id));
            findings
                .warning(unlisted, &in_content, format!("requires.{field} lacks {}", bare(id)))
                .fix("Add it there.");
        }
    }
    let Some(provider) = provider else { return };
    for (position, call) in items(&skill["prefill"]).iter().enumerate() {
        let at = at.at("prefill").at(position).at("tool");
        call["tool"].as_str().inspect(|id| provider.require(findings, "SKL005", &at, "tool", id));
    }
    for id in used("skill") {
        provider.require(findings, "SKL022", &in_content, "skill", id);
        provider.require_flat(findings, "SKL023", &in_content, "skill", id);
    }
}
