//! An agent's instructions, cut into text and variables in one pass.

use flowmcp_tool::{Arguments, nearest};
use serde_json::Value as Json;

use super::document::Document;
use super::rules;
use crate::ir::PromptPart;

/// The form with `<<<var::name>>>`. It wins over the other, which tools derive from it.
const AUTHORED: &str = "instruction_code";
/// The form with `{{name}}`.
const RENDERED: &str = "instructions";

enum Marker<'a> {
    Variable(&'a str),
    Global(&'a str),
    Braces(&'a str),
    Malformed,
}

pub fn read(document: &mut Document, globals: &Arguments) -> Vec<PromptPart> {
    let authored = document.optional(AUTHORED, "a text", |_: &String| true);
    let (field, prompt) = match authored.filter(|prompt| !prompt.trim().is_empty()) {
        Some(prompt) => (AUTHORED, prompt),
        None => {
            let prompt = document.required(RENDERED, "what the agent is to do", |_| true);
            (RENDERED, prompt.unwrap_or_default())
        }
    };
    let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), prompt.as_str());
    while let Some(first) = rest.chars().next() {
        let Some((marker, after)) = marker(rest) else {
            text.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        let written = &rest[..rest.len() - after.len()];
        let span = |document: &Document| document.span_within(field, written);
        match marker {
            Marker::Braces(name) if field == AUTHORED => {
                let message = format!("{written} stays as it is in {AUTHORED}");
                let fix = format!("For a variable, write <<<var::{name}>>>.");
                document.warning(rules::MARKER, span(document), message, fix);
                text.push_str(written);
            }
            Marker::Variable(name) | Marker::Braces(name) => {
                let before = PromptPart::Text(std::mem::take(&mut text));
                parts.extend([before, PromptPart::Variable(name.to_owned())]);
            }
            Marker::Global(name) => match globals.get(name) {
                Some(Json::String(value)) => text.push_str(value),
                Some(value) => text.push_str(&value.to_string()),
                None => {
                    let message = format!("there is no global variable \"{name}\"");
                    let fix = match nearest(name, globals.keys().map(String::as_str)) {
                        Some(near) => format!("Did you mean \"{near}\"?"),
                        None => "Add it to globals.json, beside the flow.".to_owned(),
                    };
                    document.error(rules::GLOBAL, span(document), message, fix);
                }
            },
            Marker::Malformed => {
                let message = format!("{written} is not followed by a name and >>>");
                let fix =
                    format!("Write {written}name>>>, with letters, digits and _ in the name.");
                document.error(rules::MARKER, span(document), message, fix);
            }
        }
        rest = after;
    }
    parts.push(PromptPart::Text(text));
    parts.retain(|part| !matches!(part, PromptPart::Text(text) if text.is_empty()));
    parts
}

/// The marker that the text starts with, and what follows it.
fn marker(text: &str) -> Option<(Marker<'_>, &str)> {
    if let Some(rest) = text.strip_prefix("{{") {
        return name_until(rest, "}}", &[]).map(|(name, after)| (Marker::Braces(name), after));
    }
    let (rest, found) = match text.strip_prefix("<<<var::") {
        Some(rest) => (rest, name_until(rest, ">>>", &[]).map(|it| (Marker::Variable(it.0), it.1))),
        None => {
            let rest = text.strip_prefix("<<<globalvar::")?;
            (rest, name_until(rest, ">>>", &['.', '-']).map(|it| (Marker::Global(it.0), it.1)))
        }
    };
    found.or(Some((Marker::Malformed, rest)))
}

fn name_until<'a>(text: &'a str, end: &str, also: &[char]) -> Option<(&'a str, &'a str)> {
    let text = text.trim_start_matches(' ');
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || also.contains(&c);
    let (name, rest) = text.split_at(text.find(|c| !is_part(c))?);
    let after = rest.trim_start_matches(' ').strip_prefix(end)?;
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then_some((name, after))
}
