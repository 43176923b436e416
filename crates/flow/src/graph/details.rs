//! Rules that hold for one type of node.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::describe::NodeKind;
use super::model::{DATA_IN, Graph};
use super::parse::Node;
use super::rules::{self, Findings};
use super::tools;
use crate::{FaultKind, ScriptBody, Surroundings, Target, Type};

/// What `exceptionType` may name, in any letter case and with or without a Java package.
const CATCHABLE: [(Option<FaultKind>, &[&str]); 8] = [
    (None, &["any", "Exception", "RuntimeException", "Throwable"]),
    (Some(FaultKind::Arithmetic), &["arithmetic", "ArithmeticException"]),
    (
        Some(FaultKind::Index),
        &[
            "index",
            "IndexOutOfBoundsException",
            "ArrayIndexOutOfBoundsException",
            "StringIndexOutOfBoundsException",
            "NoSuchElementException",
        ],
    ),
    (
        Some(FaultKind::Type),
        &[
            "type",
            "ClassCastException",
            "IllegalArgumentException",
            "NumberFormatException",
            "NullPointerException",
        ],
    ),
    (Some(FaultKind::Thrown), &["thrown"]),
    (Some(FaultKind::Script), &["script", "ScriptException"]),
    (Some(FaultKind::Agent), &["agent", "AgentException"]),
    (Some(FaultKind::Tool), &["tool", "ToolException", "IOException"]),
];

/// The words that strict JavaScript refuses as the name of a parameter.
const RESERVED: &str = "arguments await break case catch class const continue debugger default \
    delete do else enum eval export extends false finally for function if implements import in \
    instanceof interface let new null package private protected public return static super switch \
    this throw true try typeof var void while with yield";

pub fn check(graph: &Graph, findings: &mut Findings) {
    for (at, node) in graph.nodes.iter().enumerate() {
        match node.kind {
            Some(NodeKind::Tool) => tools::check(graph, at, findings),
            Some(NodeKind::Subflow) => signature(graph, at, findings),
            Some(NodeKind::Switch) => cases(node, findings),
            Some(NodeKind::Script) => script(graph, at, findings),
            Some(NodeKind::Variable) => service(node, findings),
            Some(NodeKind::TryCatch) if caught(node).is_none() => {
                let given = node.text("exceptionType").unwrap_or_default();
                let names = CATCHABLE.iter().flat_map(|(_, names)| names.iter().copied());
                let (message, fix) = (
                    format!("no failure has the type \"{given}\""),
                    findings.choices(given, names),
                );
                findings.add(rules::FIELD, node.spot_of("exceptionType"), message, fix);
            }
            _ => {}
        }
        target(node, graph.project.target, findings);
    }
}

pub fn check_syntax(graph: &Graph, surroundings: &dyn Surroundings, findings: &mut Findings) {
    let (mut nodes, mut scripts) = (Vec::new(), Vec::new());
    for (node, face) in graph.nodes.iter().zip(&graph.faces) {
        if let (Some(NodeKind::Script), Some(code)) = (node.kind, node.text("code")) {
            let names = face.side(DATA_IN).map(|(name, _)| name).filter(|it| is_script_name(it));
            scripts.push(ScriptBody { names: names.collect(), code });
            nodes.push(node);
        }
    }
    for (at, fault) in surroundings.script_faults(&scripts) {
        let fix = "Correct the code. It is a function's body, whose parameters are its inputs.";
        findings.add(rules::FIELD, nodes[at].spot_of("code"), fault, fix);
    }
}

/// What a tryCatchNode catches, if its `exceptionType` is known.
pub fn caught(node: &Node) -> Option<Option<FaultKind>> {
    let given = node.text("exceptionType").unwrap_or("any").rsplit('.').next()?;
    let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(given));
    CATCHABLE.iter().find(|(_, names)| is_named(names)).map(|(kind, _)| *kind)
}

fn target(node: &Node, target: Target, findings: &mut Findings) {
    let (message, fix) = match (target, node.kind) {
        (Target::Native, Some(NodeKind::Variable)) if node.text("mode") == Some("call") => (
            "only Java can call a Spring bean",
            "Use a toolNode or a scriptNode, or check the flow with --target java.",
        ),
        (Target::Java, Some(NodeKind::Script)) => (
            "Java cannot run a scriptNode",
            "Use operators, or a variableNode that calls a Spring bean.",
        ),
        (Target::Java, Some(NodeKind::Approval)) => (
            "Java cannot wait at an approvalNode",
            "Run the flow with `flowmcp flow run`, or split it in two at the approval.",
        ),
        _ => return,
    };
    findings.add(rules::TARGET, node.spot(), message, fix);
}

fn signature(graph: &Graph, at: usize, findings: &mut Findings) {
    let node = &graph.nodes[at];
    let Some((copy, subflow)) = node.get("subflowSignature").zip(graph.subflow(at)) else { return };
    for (side, kind) in [("inputs", NodeKind::Input), ("outputs", NodeKind::Output)] {
        let Some(listed) = copy[side].as_array() else { continue };
        let stated = |port: &Json| {
            let of = port["type"].as_str().and_then(|of| of.parse().ok()).unwrap_or(Type::Json);
            format!("{}: {of}", port["name"].as_str().unwrap_or_default())
        };
        let actual: IndexSet<_> =
            subflow.ports(kind).iter().map(|it| format!("{}: {}", it.name, it.of)).collect();
        if listed.len() != actual.len() || listed.iter().any(|port| !actual.contains(&stated(port)))
        {
            let actual = Vec::from_iter(actual).join(", ");
            let message =
                format!("the sub-flow's {side} are ({actual}), not what subflowSignature says");
            let fix = "Correct subflowSignature, or remove it. The sub-flow's file decides.";
            findings.add(rules::STALE, node.spot_of("subflowSignature"), message, fix);
        }
    }
}

fn cases(node: &Node, findings: &mut Findings) {
    let mut seen = HashSet::new();
    let cases = node.get("cases").and_then(Json::as_array).into_iter().flatten();
    for case in cases.filter(|case| !seen.insert(*case)) {
        let message = format!("the case {case} is listed twice");
        findings.add(rules::DUPLICATE, node.spot_of("cases"), message, "Remove the second.");
    }
}

fn script(graph: &Graph, at: usize, findings: &mut Findings) {
    for (name, handle) in graph.faces[at].side(DATA_IN) {
        if !is_script_name(name) {
            let wire = handle.wires.first();
            let spot = wire.map_or_else(|| graph.nodes[at].spot(), |it| graph.arrival(at, *it));
            let message = format!("\"{name}\" cannot be the name of a JavaScript variable");
            let fix = "Name the handle with letters, digits and _, as in data-in-userId.";
            findings.add(rules::HANDLE, spot, message, fix);
        }
    }
}

fn service(node: &Node, findings: &mut Findings) {
    for field in ["service", "method"] {
        let is_name = |name: &str| match field {
            "service" => name.split('.').all(is_identifier),
            _ => is_identifier(name),
        };
        if let Some(name) = node.text(field).filter(|name| !is_name(name)) {
            let message = format!("\"{name}\" cannot be the name of a {field} in Java");
            findings.add(rules::FIELD, node.spot_of(field), message, "Use letters, digits and _.");
        }
    }
}

fn is_script_name(name: &str) -> bool {
    is_identifier(name) && !RESERVED.split(' ').any(|word| word == name)
}

fn is_identifier(name: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() || c == '_' || c == '$';
    name.starts_with(is_letter) && name.chars().all(|c| is_letter(c) || c.is_ascii_digit())
}
