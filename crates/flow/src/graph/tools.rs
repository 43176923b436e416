//! A toolNode's arguments, against what the catalog says of its tool.

use flowmcp_tool::{Kind, Parameter, Supply, ToolSpec};
use serde_json::Value as Json;

use super::model::{DATA_IN, Graph, Handle};
use super::parse::Node;
use super::rules::{self, Findings};
use crate::Type;

pub fn handles(spec: &ToolSpec, node: &Node) -> Vec<(String, Handle)> {
    let handle = |parameter: &Parameter| {
        let is_given = names(parameter).any(|name| constant(node, name).is_some());
        let required = parameter.supply == Supply::Required && !is_given;
        // Beside a schema of the tool's own, the kind is only a summary.
        let mut types = if spec.raw_input_schema.is_some() { Vec::new() } else { types(parameter) };
        let of = if types.is_empty() { Type::Json } else { types.remove(0) };
        (parameter.name.clone(), Handle { also: types, ..Handle::data(of, required) })
    };
    spec.inputs().map(handle).collect()
}

/// The parameter's own type, then those that a call converts to it.
fn types(parameter: &Parameter) -> Vec<Type> {
    let list = Type::list(Type::Json);
    let mut types = match parameter.kind {
        Kind::String | Kind::Enum => vec![Type::String, Type::Double, Type::Boolean],
        Kind::Number => vec![Type::Double, Type::String],
        Kind::Boolean => vec![Type::Boolean, Type::String],
        Kind::Array => vec![list.clone(), Type::String],
        Kind::Object => vec![Type::Json],
    };
    types.extend(parameter.may_be_list.then_some(list));
    types
}

/// Whether the tool takes arguments that it does not list.
pub fn is_open(spec: &ToolSpec) -> bool {
    spec.raw_input_schema.as_ref().is_some_and(|schema| match schema.get("additionalProperties") {
        Some(others) => *others != false || schema.get("patternProperties").is_some(),
        None => spec.parameters.is_empty() || schema.get("patternProperties").is_some(),
    })
}

/// The main name of the parameter that has this name or alias.
pub fn main_name<'a>(spec: &'a ToolSpec, given: &str) -> Option<&'a str> {
    parameter(spec, given).map(|parameter| parameter.name.as_str())
}

pub fn check(graph: &Graph, at: usize, findings: &mut Findings) {
    let (node, Some(spec)) = (&graph.nodes[at], graph.tool(at)) else { return };
    let constants = node.get("args").and_then(Json::as_object).into_iter().flatten();
    let constants =
        constants.map(|(name, value)| (name.as_str(), value.clone(), node.spot_of("args")));
    let wired = graph.faces[at].side(DATA_IN).filter_map(|(name, handle)| {
        let source = *handle.wires.first().filter(|it| handle.accepts(graph.type_from(**it)))?;
        let value = graph.faces[source.node].constant.as_ref()?;
        Some((name, value.to_json(), graph.arrival(at, source)))
    });
    for (name, value, spot) in constants.chain(wired) {
        match parameter(spec, name) {
            Some(_) if spec.raw_input_schema.is_some() || value.is_null() => {}
            Some(parameter) => {
                if let Err(rule) = parameter.accept(&value) {
                    let tool = node.text("tool").unwrap_or_default();
                    let fix = format!("`flowmcp describe {tool}` shows what it takes.");
                    findings.add(rules::ARGUMENT, spot, format!("\"{name}\" {rule}"), fix);
                }
            }
            None if is_open(spec) => {}
            None => {
                let names: Vec<_> = spec.inputs().map(|input| input.name.as_str()).collect();
                let fix = findings.choices(name, names.into_iter());
                let message = format!("the tool has no parameter \"{name}\"");
                findings.add(rules::ARGUMENT, spot, message, fix);
            }
        }
    }
}

fn parameter<'a>(spec: &'a ToolSpec, given: &str) -> Option<&'a Parameter> {
    let by_name = spec.inputs().find(|parameter| parameter.name == given);
    by_name.or_else(|| spec.inputs().find(|parameter| names(parameter).any(|name| name == given)))
}

fn names(parameter: &Parameter) -> impl Iterator<Item = &str> {
    [parameter.name.as_str()].into_iter().chain(parameter.alias.as_deref())
}

fn constant<'a>(node: &'a Node, name: &str) -> Option<&'a Json> {
    node.get("args")?.get(name).filter(|value| !value.is_null())
}
