//! Edges: each must lead from an output that exists to an input of the same kind.

use std::collections::HashSet;

use super::describe::{Family, NodeKind};
use super::model::{DATA_IN, Graph, Handle, Wire};
use super::parse::{Edge, Word};
use super::rules::{self, Findings, Spot};
use super::tools;
use crate::Type;

#[derive(Clone, Copy)]
enum Way {
    In,
    Out,
}

pub fn connect(graph: &mut Graph, findings: &mut Findings) {
    let mut seen = HashSet::new();
    for (at, edge) in graph.document().edges.iter().enumerate() {
        let from = end(graph, &edge.source, &edge.source_handle, Way::Out, findings);
        let to = end(graph, &edge.target, &edge.target_handle, Way::In, findings);
        let (Some(from), Some(to)) = (from, to) else { continue };
        let wire = |(node, handle)| Wire { node, handle, edge: at };
        if seen.insert((from, to)) && may_join(graph, edge, wire(from), wire(to), findings) {
            graph.faces[from.0].handles[from.1].wires.push(wire(to));
            graph.faces[to.0].handles[to.1].wires.push(wire(from));
        }
    }
    for at in 0..graph.nodes.len() {
        check_inputs(graph, at, findings);
        check_listed(graph, at, findings);
    }
}

fn may_join(graph: &Graph, edge: &Edge, from: Wire, to: Wire, findings: &mut Findings) -> bool {
    let handle = |wire: Wire| &graph.faces[wire.node].handles[wire.handle];
    let is_exec = handle(from).of.is_none();
    let (output, input) = (&edge.source_handle.text, &edge.target_handle.text);
    if is_exec != handle(to).of.is_none() {
        let fix = "Join an exec output to an exec input, or a data output to a data input.";
        let message = format!("{output} cannot lead to {input}");
        findings.add(rules::EDGE_KIND, graph.arrival(to.node, from), message, fix);
        return false;
    }
    if let Some(kind) = edge.kind.as_ref().filter(|it| it.text.starts_with("exec") != is_exec) {
        let message = format!("the kind \"{}\" does not go with {output}", kind.text);
        let spot = graph.nodes[from.node].spot_at(kind.span.clone());
        findings.add(
            rules::STALE,
            spot,
            message,
            "Remove \"kind\", which follows from the handles.",
        );
    }
    if let Some(first) = handle(to).wires.first().filter(|_| !is_exec) {
        let (target, first) = (&edge.target.text, &graph.nodes[first.node].id);
        let message = format!("{input} of \"{target}\" already gets its value from \"{first}\"");
        let fix = "Keep one edge. To choose between values, write a variable in each arm.";
        findings.add(rules::SEVERAL_SOURCES, graph.arrival(to.node, from), message, fix);
        return false;
    }
    true
}

/// The positions of a node and of its handle.
fn end(
    graph: &mut Graph,
    node: &Word,
    handle: &Word,
    way: Way,
    findings: &mut Findings,
) -> Option<(usize, usize)> {
    let Some(&at) = graph.document().ids.get(&node.text) else {
        let fix = findings.choices(&node.text, graph.nodes.iter().map(|node| node.id.as_str()));
        let spot = Spot { span: node.span.clone(), node: None };
        findings.add(rules::EDGE_NODE, spot, format!("there is no node \"{}\"", node.text), fix);
        return None;
    };
    let id = handle.text.as_str();
    let (prefixes, noun) = match way {
        Way::In => (["exec-in-", "data-in-"], "input"),
        Way::Out => (["exec-out-", "data-out-"], "output"),
    };
    let has_prefix = |id: &str| prefixes.iter().any(|prefix| id.starts_with(prefix));
    if has_prefix(id)
        && let Some(found) = graph.faces[at].handles.get_index_of(id).or_else(|| add(graph, at, id))
    {
        graph.faces[at].handles[found].is_named = true;
        return Some((at, found));
    }
    let offered = graph.faces[at].handles.keys().map(String::as_str).filter(|id| has_prefix(id));
    let offered: Vec<_> = offered.take(200).collect();
    let spot = graph.nodes[at].spot_at(handle.span.clone());
    if id.starts_with("exec-") || id.starts_with("data-") {
        // The prefix that all share would make any handle look like a slip for any other.
        let prefix = prefixes.into_iter().find(|prefix| id.starts_with(prefix)).unwrap_or_default();
        let names = offered.iter().filter_map(|it| it.strip_prefix(prefix));
        let fix = match findings.nearest(&id[prefix.len()..], names) {
            Some(near) if !prefix.is_empty() => format!("Did you mean \"{prefix}{near}\"?"),
            _ => rules::one_of(offered.into_iter()),
        };
        findings.add(rules::HANDLE, spot, format!("\"{}\" has no {noun} {id}", node.text), fix);
    } else {
        let meant: Vec<_> = offered.into_iter().filter(|it| it.ends_with(id)).collect();
        let fix = match meant.is_empty() {
            true => format!("Start it with {}.", prefixes.join(" or ")),
            false => format!("Write {}.", meant.join(" or ")),
        };
        let message = format!("the handle \"{id}\" does not start with exec- or data-");
        findings.add(rules::HANDLE_PREFIX, spot, message, fix);
    }
    None
}

/// Gives a node the handle that an edge names, if it takes any name there.
fn add(graph: &mut Graph, at: usize, id: &str) -> Option<usize> {
    let node = &graph.nodes[at];
    let argument = graph.tool(at).zip(id.strip_prefix(DATA_IN));
    if let Some(name) = argument.and_then(|(spec, given)| tools::main_name(spec, given)) {
        return graph.faces[at].handles.get_index_of(&format!("{DATA_IN}{name}"));
    }
    let mut rules = node.kind.iter().flat_map(|kind| kind.describe().handles);
    let is_free = rules.any(|rule| {
        rule.each == Some(Family::Free) && node.meets(rule.when) && id.starts_with(rule.id)
    });
    let is_welcome = is_free || argument.is_some_and(|(spec, _)| tools::is_open(spec));
    let face = &mut graph.faces[at];
    let handle = Handle { of: id.starts_with("data-").then_some(Type::Json), ..Handle::default() };
    (is_welcome || face.is_open).then(|| face.handles.insert_full(id.to_owned(), handle).0)
}

fn check_inputs(graph: &Graph, at: usize, findings: &mut Findings) {
    let node = &graph.nodes[at];
    for (name, _) in graph.faces[at].side(DATA_IN).filter(|(_, it)| it.required && !it.is_named) {
        let (message, or) = match node.kind {
            Some(NodeKind::Tool) => {
                (format!("the tool needs the argument \"{name}\""), ", or give it in \"args\"")
            }
            Some(NodeKind::Agent) => (format!("<<<var::{name}>>> in the prompt gets no value"), ""),
            _ => (format!("nothing is wired to {DATA_IN}{name} of \"{}\"", node.id), ""),
        };
        let fix = format!("Add an edge to {DATA_IN}{name}{or}.");
        findings.add(rules::UNWIRED, node.spot(), message, fix);
    }
}

/// `data.handles` is only a copy for editors, so a mistake there changes nothing.
fn check_listed(graph: &Graph, at: usize, findings: &mut Findings) {
    let (node, face) = (&graph.nodes[at], &graph.faces[at]);
    let is_stale = |id: &&Word| !face.is_open && !face.handles.contains_key(&id.text);
    for id in node.listed_handles.iter().filter(is_stale) {
        let message = format!("data.handles lists {}, which this node does not have", id.text);
        let fix = findings.choices(&id.text, face.handles.keys().map(String::as_str));
        findings.add(rules::STALE, node.spot_at(id.span.clone()), message, fix);
    }
}
