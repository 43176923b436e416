//! The handles that each node has, from the description of its type and from its data.

use super::describe::{Carries, Family, HandleRule, NodeKind, OPERATORS, Operator};
use super::model::{Face, Graph, Handle};
use super::parse::{Node, Port};
use super::rules::{self, Findings};
use super::{tools, typing};
use crate::{Type, Value};

pub fn build(graph: &mut Graph, findings: &mut Findings) {
    declare_variables(graph, findings);
    graph.faces = (0..graph.nodes.len()).map(|at| face(graph, at, findings)).collect();
}

fn face(graph: &Graph, at: usize, findings: &mut Findings) -> Face {
    let node = &graph.nodes[at];
    let Some(kind) = node.kind else { return Face { is_open: true, ..Face::default() } };
    let mut face = Face { is_open: node.is_flawed, ..Face::default() };
    let varying = match kind {
        NodeKind::Value | NodeKind::Global => constant(graph, node, findings).map(|(value, of)| {
            face.constant = Some(value);
            of
        }),
        NodeKind::Operator => {
            face.operator = operator(node, findings);
            None
        }
        NodeKind::Variable => {
            let declared = node.text("name").and_then(|name| graph.variables.get(name).cloned());
            declared.or_else(|| node.type_in("valueType"))
        }
        NodeKind::End => graph.returns.clone(),
        _ => None,
    };
    for rule in kind.describe().handles.iter().filter(|rule| node.meets(rule.when)) {
        let handle = rule.handle(varying.as_ref());
        let Some(family) = rule.each else {
            face.handles.insert(rule.id.to_owned(), handle);
            continue;
        };
        let members = members(graph, at, rule, family, &face);
        face.is_open |= members.is_none();
        for (name, member) in members.into_iter().flatten() {
            // An agent's prompt may have a variable called `message`, which is then the message too.
            let required = member.required;
            face.handles.entry(format!("{}{name}", rule.id)).or_insert(member).required |= required;
        }
    }
    face
}

/// `None` if what the node names is missing or faulty.
fn members(
    graph: &Graph,
    at: usize,
    rule: &HandleRule,
    family: Family,
    face: &Face,
) -> Option<Vec<(String, Handle)>> {
    let node = &graph.nodes[at];
    let is_input = rule.id.contains("-in-");
    let ports = |ports: &[Port]| {
        let handle = |it: &Port| {
            let has_default = family == Family::SubflowInputs && it.default.is_some();
            (it.name.clone(), Handle::data(it.of.clone(), is_input && !has_default))
        };
        ports.iter().map(handle).collect()
    };
    let of_subflow = |kind| {
        let boundary = graph.subflow(at)?.first(kind)?;
        (!boundary.is_flawed).then(|| ports(&boundary.ports))
    };
    let plain = |name: &str| (name.to_owned(), rule.handle(None));
    Some(match family {
        Family::Ports(_) => ports(&node.ports),
        Family::Cases => {
            let count = node.get("cases")?.as_array()?.len();
            (0..count).map(|case| plain(&case.to_string())).collect()
        }
        Family::Operands => {
            let operator = face.operator?;
            let operands = ["a", "b", "c"].into_iter().zip(operator.operands).enumerate();
            let handle = |(at, (name, slot)): (usize, (&str, _))| {
                (name.to_owned(), typing::operand(slot, at < operator.required))
            };
            operands.map(handle).collect()
        }
        Family::SubflowInputs => of_subflow(NodeKind::Input)?,
        Family::SubflowOutputs => of_subflow(NodeKind::Output)?,
        Family::PromptVariables => graph.agent(at)?.variables().into_iter().map(plain).collect(),
        Family::ToolParameters => tools::handles(graph.tool(at)?, node),
        Family::Free => {
            let listed = node.listed_handles.iter().filter_map(|id| id.text.strip_prefix(rule.id));
            listed.map(plain).collect()
        }
    })
}

impl HandleRule {
    pub(super) fn handle(&self, varying: Option<&Type>) -> Handle {
        let of = match self.of {
            Carries::Exec => return Handle::default(),
            Carries::Int => Type::Int,
            Carries::Boolean => Type::Boolean,
            Carries::String => Type::String,
            Carries::Json => Type::Json,
            Carries::List => Type::list(Type::Json),
            Carries::Varies => varying.cloned().unwrap_or(Type::Json),
        };
        Handle::data(of, self.id.contains("-in-") && !self.optional)
    }
}

fn constant(graph: &Graph, node: &Node, findings: &mut Findings) -> Option<(Value, Type)> {
    let (field, written) = match node.is(NodeKind::Global) {
        true => ("name", graph.project.globals.get(node.text("name")?)?),
        false => ("value", node.get("value")?),
    };
    let typed = Value::try_from(written.clone()).and_then(|value| {
        let of = node.type_in("valueType").unwrap_or_else(|| typing::type_of(&value));
        Ok((value.cast(&of)?, of))
    });
    let fix = "Change the value or its valueType. A number or a Boolean has no quotes.";
    typed.map_err(|error| findings.add(rules::TYPE, node.spot_of(field), error, fix)).ok()
}

fn operator(node: &Node, findings: &mut Findings) -> Option<&'static Operator> {
    let (category, name) = (node.text("category"), node.text("operator")?);
    let is_in =
        |it: &&Operator| category.is_none_or(|given| it.category.eq_ignore_ascii_case(given));
    let named = || OPERATORS.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
    if let [only] = named().filter(is_in).collect::<Vec<_>>()[..] {
        return Some(only);
    }
    let homes: Vec<_> = named().map(|it| format!("\"{}\"", it.category)).collect();
    let fix = if !homes.is_empty() {
        format!("Set \"category\" to {}.", homes.join(" or "))
    } else if OPERATORS.iter().any(|it| is_in(&it)) {
        findings.choices(name, OPERATORS.iter().filter(is_in).map(|it| it.name))
    } else {
        "The categories are math, comparison, logical, string, list and json.".to_owned()
    };
    let message = match category {
        Some(category) => format!("the category \"{category}\" has no operator \"{name}\""),
        None if homes.is_empty() => format!("there is no operator \"{name}\""),
        None => format!("several categories have an operator \"{name}\""),
    };
    findings.add(rules::OPERATOR, node.spot_of("operator"), message, fix);
    None
}

/// A variable has the type that its nodes state, or else is Json.
fn declare_variables(graph: &mut Graph, findings: &mut Findings) {
    let all = graph.document().all(NodeKind::Variable);
    let uses: Vec<_> = all.filter_map(|(_, node)| Some((node.text("name")?, node))).collect();
    for (name, node) in &uses {
        let Some(stated) = node.type_in("valueType") else { continue };
        let first = graph.variables.entry(name).or_insert_with(|| stated.clone());
        if *first != stated {
            let message = format!("the variable \"{name}\" is {stated} here, and {first} before");
            let fix = "Give all its nodes one valueType, or use two names.";
            findings.add(rules::VARIABLE_TYPE, node.spot_of("valueType"), message, fix);
        }
    }
    let writes = uses.iter().filter(|(_, node)| node.text("mode") == Some("write"));
    let written: indexmap::IndexSet<_> = writes.map(|(name, _)| *name).collect();
    for (name, node) in &uses {
        graph.variables.entry(name).or_insert(Type::Json);
        if !written.contains(name) {
            let usual = "Write it first. An input is read from the handle of its node.";
            let fix = findings.guess(name, written.iter().copied()).unwrap_or(usual.to_owned());
            let message = format!("the variable \"{name}\" is read, but never written");
            findings.add(rules::NEVER_WRITTEN, node.spot_of("name"), message, fix);
        }
    }
}
