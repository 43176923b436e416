//! Prompts: those in files of their own, those that a schema defines, and the texts of the latter.

use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;

use super::finding::{Findings, Place};
use super::provider::Provider;
use super::shape::{Field, Shape, entries, optional, required, texts};
use crate::placeholders::references;

const DEFINITION: &[Field] = &[
    required("name", Shape::Words, "PRM001"),
    required("version", Shape::OneOf(&["flowmcp-prompt/1.0.0"]), "PRM002"),
    optional("dependsOn", Shape::Texts, "PRM006"),
    optional("references", Shape::Texts, "PRM013"),
];

pub fn check_prompt(findings: &mut Findings, prompt: &Value, folder: Option<&Path>) {
    let (at, provider) = (Place::export("prompt"), folder.and_then(Provider::around));
    definition(findings, &at, prompt, provider.as_ref());
    text(findings, "PRM010", &at.at("content"), &prompt["content"], provider.as_ref());
}

pub fn check_content(findings: &mut Findings, content: &Value, folder: Option<&Path>) {
    let provider = folder.and_then(Provider::around);
    text(findings, "PRM012", &Place::export("content"), content, provider.as_ref());
}

/// The prompts that a schema defines, whose text is in files of their own.
pub fn check_in_main(findings: &mut Findings, main: &Value, folder: Option<&Path>) {
    let has_any = entries(&main["prompts"]).next().is_some();
    let provider = folder.filter(|_| has_any).and_then(Provider::around);
    for (name, prompt) in entries(&main["prompts"]) {
        let at = Place::export("main").at("prompts").at(name);
        definition(findings, &at, prompt, provider.as_ref());
        findings.fields(&at, prompt, &[required("contentFile", Shape::Words, "PRM011")]);
        if let (Some(file), Some(folder)) = (prompt["contentFile"].as_str(), folder)
            && !folder.join(file).is_file()
        {
            findings
                .error("PRM011", &at.at("contentFile"), format!("there is no file {file}"))
                .fix("Give the path from this schema to a file with `export const content`.");
        }
    }
}

fn definition(findings: &mut Findings, at: &Place, prompt: &Value, provider: Option<&Provider>) {
    findings.fields(at, prompt, DEFINITION);
    findings.name("PRM001", at, prompt);
    let has = |field: &str| !prompt[field].is_null();
    if has("namespace") == has("agent") {
        findings
            .error("PRM003", at, "needs either a namespace or an agent")
            .fix("Name the provider in namespace, or the agent in agent.");
    } else if has("agent") != has("testedWith") {
        findings
            .error("PRM004", &at.at("testedWith"), "an agent's prompt has one, and no other does")
            .fix("Write agent together with testedWith: 'vendor/model'.");
    }
    findings.model("PRM005", &at.at("testedWith"), &prompt["testedWith"]);
    if !has("references") {
        findings.warning("PRM013", &at.at("references"), "is missing").fix("Write [] for none.");
    }
    let Some(provider) = provider else { return };
    for (position, id) in texts(&prompt["dependsOn"]) {
        provider.require(findings, "PRM006", &at.at("dependsOn").at(position), "tool", id);
    }
    for (position, id) in texts(&prompt["references"]) {
        let at = at.at("references").at(position);
        provider.require(findings, "PRM007", &at, "prompt", id);
        provider.require_flat(findings, "PRM008", &at, "prompt", id);
    }
}

fn text(
    findings: &mut Findings,
    code: &'static str,
    at: &Place,
    content: &Value,
    provider: Option<&Provider>,
) {
    findings.expect(code, at, content, Shape::Words);
    let (Some(content), Some(provider)) = (content.as_str(), provider) else { return };
    for kind in ["tool", "resource", "skill", "prompt"] {
        for id in IndexSet::<&str>::from_iter(references(content, kind)) {
            provider.require(findings, "PRM009", at, kind, id);
        }
    }
}
