//! Where a flow starts and ends, and what triggers it.

use super::describe::NodeKind::{End, Input, Output, Start};
use super::model::Graph;
use super::parse::Node;
use super::rules::{self, Findings, Spot};
use crate::Type;
use crate::ir::Trigger;

/// Finds the entry and the return type, on which the handles depend.
pub fn find(graph: &mut Graph, findings: &mut Findings) {
    let document = graph.document();
    let (role, needed, foreign) = match document.is_sub {
        true => ("sub-flow", &[Input, Output][..], &[Start][..]),
        false => ("main flow", &[Start][..], &[Input, Output][..]),
    };
    for kind in needed {
        let name = kind.describe().name;
        let mut all = document.all(*kind);
        if all.next().is_none() {
            let message = format!("the {role} has no {name}");
            let fix = format!("Add one. A {role} has it even if it passes no values.");
            findings.add(rules::BOUNDARY, Spot::default(), message, fix);
        }
        for (_, extra) in all {
            let message = format!("a {role} has only one {name}");
            findings.add(rules::BOUNDARY, extra.spot(), message, "Lead all the edges to one.");
        }
    }
    for (kind, (_, node)) in
        foreign.iter().flat_map(|it| document.all(*it).map(move |node| (it, node)))
    {
        let message = format!("a {role} cannot have the {} \"{}\"", kind.describe().name, node.id);
        let fix =
            "A \"main\" flow has a startNode, and a \"sub\" flow an inputNode and an outputNode.";
        findings.add(rules::BOUNDARY, node.spot(), message, fix);
    }
    graph.entry = document.all(document.entry_kind()).next().map(|(at, _)| at);
    let Some(start) = graph.entry.filter(|_| !document.is_sub).map(|at| &graph.nodes[at]) else {
        return;
    };
    let is_result = |id: &str| document.ids.get(id).is_some_and(|at| graph.nodes[*at].is(End));
    let mut results = document.edges.iter().filter(|edge| edge.target_handle.text == "data-in-1");
    graph.returns = match start.text("returnType") {
        Some(_) => start.type_in("returnType"),
        None => results.any(|edge| is_result(&edge.target.text)).then_some(Type::Json),
    };
}

/// Reports a value that an endNode is given, but has nowhere to go.
pub fn check_ends(graph: &Graph, findings: &mut Findings) {
    let fix = match graph.document().is_sub {
        true => "Give a sub-flow's results to its outputNode.",
        false => "Give the startNode a returnType, or remove the edge.",
    };
    for (at, node) in
        graph.document().all(End).filter(|_| graph.returns.is_none() && graph.entry.is_some())
    {
        if let Some(source) = graph.faces[at].source("data-in-1") {
            let message = format!("\"{}\" is given a value, but cannot return one", node.id);
            findings.add(rules::BOUNDARY, graph.arrival(at, source), message, fix);
        }
    }
}

pub fn trigger(graph: &Graph, findings: &mut Findings) -> Option<Trigger> {
    let start = &graph.nodes[graph.entry?];
    let made = match start.text("triggerType")? {
        "controller" => controller(start, &graph.file.name()),
        "routine" if !start.is_flawed => routine(start),
        "event" => Ok(Trigger::Event(start.text("event")?.to_owned())),
        _ => return None,
    };
    made.map_err(|(field, message, fix)| {
        findings.add(rules::TRIGGER, start.spot_of(field), message, fix)
    })
    .ok()
}

/// The field at fault, a message and a fix.
type Flaw = (&'static str, String, &'static str);

fn controller(start: &Node, flow: &str) -> Result<Trigger, Flaw> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~".contains(c);
    let usual = || flow.replace(|c| !is_plain(c), "-");
    let path = start.text("route").map_or_else(usual, |it| it.trim_start_matches('/').to_owned());
    let mut free: Vec<_> = start.ports.iter().map(|port| port.name.as_str()).collect();
    for segment in path.split_terminator('/') {
        if let Some(name) = segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            let Some(at) = free.iter().position(|input| *input == name) else {
                let message = format!("{segment} in the route is no input, or stands there twice");
                return Err((
                    "route",
                    message,
                    "Name an input of the startNode in each { }, once.",
                ));
            };
            free.remove(at);
        } else if !segment.chars().all(is_plain) || matches!(segment, "" | "." | "..") {
            let fix = "Between slashes, write letters, digits and - . _ ~, or one {input}.";
            return Err(("route", format!("a route cannot have the segment \"{segment}\""), fix));
        }
    }
    let is_taken = matches!(
        path.split_terminator('/').collect::<Vec<_>>()[..],
        ["mcp" | "health" | "metrics"] | ["runs", _]
    );
    if is_taken && start.text("route").is_some() {
        return Err((
            "route",
            format!("/{path} is one of the server's own routes"),
            "Put a prefix before it, such as /api.",
        ));
    }
    let method = start.text("method").unwrap_or("POST").to_owned();
    Ok(Trigger::Controller { route: format!("/{path}"), method })
}

fn routine(start: &Node) -> Result<Trigger, Flaw> {
    if let Some(input) = start.ports.iter().find(|port| port.default.is_none()) {
        let message = format!("nobody gives a routine its input \"{}\"", input.name);
        return Err(("inputs", message, "Give the input a \"default\", or remove it."));
    }
    match (start.text("cron"), start.get("fixedRate").and_then(|rate| rate.as_u64())) {
        (Some(cron), None) => six_fields(cron).map(Trigger::Cron).map_err(|cause| {
            let fix = "Write minute, hour, day, month and weekday, as in \"0 8 * * MON-FRI\".";
            ("cron", format!("\"{cron}\" is no schedule: {cause}"), fix)
        }),
        (None, Some(rate)) => Ok(Trigger::FixedRate(rate)),
        _ => {
            let message = "a routine needs either \"cron\" or \"fixedRate\"".to_owned();
            Err(("triggerType", message, "Give exactly one of them."))
        }
    }
}

fn six_fields(cron: &str) -> Result<String, String> {
    let fields: Vec<_> = cron.split_whitespace().collect();
    let six = match fields.len() {
        5 => format!("0 {}", fields.join(" ")),
        6 => fields.join(" "),
        count => return Err(format!("it has {count} field(s), not 5 or 6")),
    };
    crate::cron(&six).map_err(|cause| cause.to_string())?;
    Ok(six)
}
