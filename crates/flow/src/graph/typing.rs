//! Types: those that follow from what is wired, and whether each edge fits.

use super::describe::{NodeKind, Slot};
use super::model::{DATA_IN, Graph, Handle, Wire};
use super::rules::{self, Findings};
use crate::{Op, Type, Value};

pub fn check(graph: &mut Graph, findings: &mut Findings) {
    graph.data_order = order(graph, findings);
    for at in graph.data_order.clone() {
        infer(graph, at);
    }
    for (at, face) in graph.faces.iter().enumerate() {
        for (name, handle) in face.side(DATA_IN) {
            if let Some(source) = handle.wires.first() {
                check_edge(graph, at, name, handle, *source, findings);
            }
        }
        check_comparison(graph, at, findings);
    }
}

fn check_edge(
    graph: &Graph,
    at: usize,
    name: &str,
    input: &Handle,
    source: Wire,
    findings: &mut Findings,
) {
    let (given, Some(wanted)) = (graph.type_from(source), &input.of) else { return };
    // A constant of type Json is known now, so its check need not wait for a run.
    let constant = graph.faces[source.node].constant.as_ref().filter(|_| *given == Type::Json);
    let misfit =
        constant.filter(|_| input.also.is_empty()).and_then(|it| it.clone().cast(wanted).err());
    if input.accepts(given) && misfit.is_none() {
        return;
    }
    let is_operand = graph.faces[at].operator.is_some();
    let wanted_text = match wanted {
        Type::Double if is_operand => "a number".to_owned(),
        Type::List(item) if **item == Type::Json => "a List".to_owned(),
        other => other.to_string(),
    };
    let (node, from) = (&graph.nodes[at].id, &graph.nodes[source.node].id);
    let message =
        format!("{DATA_IN}{name} of \"{node}\" takes {wanted_text}, but \"{from}\" gives {given}");
    let fix = match (given, wanted) {
        (Type::Json, _) => "Change the value.",
        (_, Type::String) => "Turn it into a text with the json operator stringify.",
        (Type::Double, Type::Int) => "Put the math operator round or truncate between them.",
        (Type::String, Type::Int | Type::Double) => "Read the text with the json operator parse.",
        (_, Type::Boolean) => "Put a comparison between them.",
        _ => "Wire a value of that type, or change the type that is declared.",
    };
    findings.add(rules::TYPE, graph.arrival(at, source), message, fix);
}

fn check_comparison(graph: &Graph, at: usize, findings: &mut Findings) {
    let (node, face) = (&graph.nodes[at], &graph.faces[at]);
    let input = |id| face.source(id).map(|source| graph.type_from(source));
    let differ = |a: &Type, b: &Type| !a.fits(b) && !b.fits(a);
    if face.operator.is_some_and(|it| matches!(it.op, Op::Eq | Op::Ne))
        && let Some((a, b)) =
            input("data-in-a").zip(input("data-in-b")).filter(|(a, b)| differ(a, b))
    {
        let message = format!("\"{}\" compares {a} with {b}, which are never equal", node.id);
        findings.add(rules::NEVER_EQUAL, node.spot(), message, "Give both the same type.");
    }
    let Some(of) = input("data-in-value").filter(|_| node.is(NodeKind::Switch)) else { return };
    let cases = node.get("cases").and_then(|cases| cases.as_array()).into_iter().flatten();
    let is_misfit = |case: &&serde_json::Value| {
        Value::try_from((*case).clone()).and_then(|it| it.cast(of)).is_err()
    };
    for case in cases.filter(is_misfit) {
        let message = format!("the case {case} never equals a value of type {of}");
        findings.add(
            rules::NEVER_EQUAL,
            node.spot_of("cases"),
            message,
            "Give both the same type.",
        );
    }
}

/// Puts each node after the nodes from whose wires its type follows.
fn order(graph: &Graph, findings: &mut Findings) -> Vec<usize> {
    let needs = |at: usize| -> Vec<Wire> {
        use NodeKind::{Collect, ForEach, Operator, ParallelEach};
        let infers =
            matches!(graph.nodes[at].kind, Some(Operator | ForEach | ParallelEach | Collect));
        graph.faces[at].sources().filter(|_| infers).collect()
    };
    super::search::depth_first(graph.nodes.len(), 0..graph.nodes.len(), needs, |at, wire| {
        let message = format!("the value of \"{}\" depends on itself", graph.nodes[at].id);
        let fix = "To carry a value from one turn of a loop to the next, use a variable.";
        findings.add(rules::DATA_CYCLE, graph.arrival(at, wire), message, fix);
    })
}

fn infer(graph: &mut Graph, at: usize) {
    let face = &graph.faces[at];
    let input = |id| face.source(id).map_or(Type::Json, |source| graph.type_from(source).clone());
    let changes = match (graph.nodes[at].kind, face.operator) {
        (Some(NodeKind::ForEach | NodeKind::ParallelEach), _) => {
            vec![("data-out-item", item_of(&input("data-in-list")))]
        }
        (Some(NodeKind::Collect), _) => {
            vec![("data-out-list", Type::list_of(input("data-in-item")))]
        }
        (_, Some(operator)) => {
            let ids = ["data-in-a", "data-in-b", "data-in-c"];
            let given: Vec<_> = ids.into_iter().take(operator.operands.len()).map(input).collect();
            let follows_a =
                ids.into_iter().zip(operator.operands).skip(1).filter_map(|(id, slot)| {
                    match (slot, &given[0]) {
                        (Slot::Item, list) => Some((id, item_of(list))),
                        (Slot::Ordered, Type::String) => Some((id, Type::String)),
                        (Slot::Ordered, Type::Int | Type::Double) => Some((id, Type::Double)),
                        _ => None,
                    }
                });
            follows_a.chain([("data-out-result", result(operator.result, &given))]).collect()
        }
        _ => Vec::new(),
    };
    for (id, of) in changes {
        let handle = &mut graph.faces[at].handles[id];
        (handle.of, handle.also) = (Some(of), Vec::new());
    }
}

pub fn operand(slot: &Slot, required: bool) -> Handle {
    let (of, also) = match slot {
        Slot::Number => (Type::Double, None),
        Slot::Ordered => (Type::Double, Some(Type::String)),
        Slot::Sequence => (Type::list(Type::Json), Some(Type::String)),
        fixed => (result(*fixed, &[Type::Json]), None),
    };
    Handle { also: also.into_iter().collect(), ..Handle::data(of, required) }
}

fn result(slot: Slot, operands: &[Type]) -> Type {
    match slot {
        Slot::Int => Type::Int,
        Slot::Boolean => Type::Boolean,
        Slot::Text => Type::String,
        Slot::Ints => Type::list(Type::Int),
        Slot::Texts => Type::list(Type::String),
        Slot::Number if operands.contains(&Type::Double) => Type::Double,
        Slot::Number if operands.iter().all(|of| *of == Type::Int) => Type::Int,
        Slot::Item => item_of(&operands[0]),
        Slot::List => Type::list(item_of(&operands[0])),
        Slot::Json | Slot::Number | Slot::Ordered | Slot::Sequence => Type::Json,
    }
}

fn item_of(list: &Type) -> Type {
    if let Type::List(item) = list { Type::clone(item) } else { Type::Json }
}

/// The narrowest type that holds a constant as it is.
pub fn type_of(value: &Value) -> Type {
    match value {
        Value::Boolean(_) => Type::Boolean,
        Value::Int(_) => Type::Int,
        Value::Double(_) => Type::Double,
        Value::Digits(digits) if digits.as_str().contains('.') && value.double().is_ok() => {
            Type::Double
        }
        Value::Text(_) => Type::String,
        Value::List(items) => {
            let shared =
                items.iter().map(type_of).reduce(|a, b| if a == b { a } else { Type::Json });
            Type::list_of(shared.unwrap_or(Type::Json))
        }
        _ => Type::Json,
    }
}
