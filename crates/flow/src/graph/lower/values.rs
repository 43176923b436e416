//! Data edges as expressions.

use std::collections::HashMap;

use crate::graph::model::{DATA_IN, Graph, Wire};
use crate::ir::{Expr, Formula, Function, Var};
use crate::{Type, Value};

/// An expression of more operators than this becomes a formula, which also keeps it shallow.
const LARGEST: usize = 30;
const LONGEST_REPEATED_TEXT: usize = 60;

pub struct Values<'a> {
    graph: &'a Graph<'a>,
    pub function: Function,
    /// The expression of each pure node, with the number of its operators.
    pure: HashMap<usize, (Expr, usize)>,
    outputs: HashMap<(usize, usize), Var>,
    variables: HashMap<&'a str, Var>,
}

impl<'a> Values<'a> {
    pub fn new(graph: &'a Graph, function: Function) -> Self {
        Self {
            graph,
            function,
            pure: HashMap::new(),
            outputs: HashMap::new(),
            variables: HashMap::new(),
        }
    }

    pub fn lower_pure_nodes(&mut self) {
        let graph = self.graph;
        for &at in graph.data_order.iter().filter(|at| graph.faces[**at].is_pure()) {
            let (node, face) = (&graph.nodes[at], &graph.faces[at]);
            let Some((_, output)) = face.side("data-out-").find(|(_, it)| !it.wires.is_empty())
            else {
                continue;
            };
            let (value, size, is_costly) = if let Some(constant) = &face.constant {
                let is_long = match constant {
                    Value::Text(text) => text.len() > LONGEST_REPEATED_TEXT,
                    other => matches!(other, Value::List(_) | Value::Object(_)),
                };
                (Expr::Literal(constant.clone()), 0, is_long)
            } else if let Some(operator) = face.operator {
                let sizes = face.sources().filter_map(|it| Some(self.pure.get(&it.node)?.1));
                let size = sizes.sum::<usize>() + 1;
                // An operator checks its own operands, but a list takes any item.
                let inputs = face.side(DATA_IN).zip(operator.operands);
                let operands = inputs.filter_map(|((_, handle), slot)| {
                    let wanted = handle.of.as_ref().filter(|_| *slot == crate::graph::Slot::Item);
                    Some(self.read(*handle.wires.first()?, wanted.unwrap_or(&Type::Json)))
                });
                (
                    Expr::Apply {
                        op: operator.op,
                        operands: operands.collect(),
                        at: node.origin(),
                    },
                    size,
                    true,
                )
            } else {
                (Expr::read(self.variable(at)), 0, false)
            };
            let lowered = if size > LARGEST || is_costly && output.wires.len() > 1 {
                let of = output.of.clone().unwrap_or(Type::Json);
                self.function.formulas.push(Formula { name: node.id.clone(), of, value });
                (Expr::Formula(self.function.formulas.len() - 1), 0)
            } else {
                (value, size)
            };
            self.pure.insert(at, lowered);
        }
    }

    /// What is wired to a data input, as the type of that input.
    pub fn input(&mut self, node: usize, name: &str) -> Option<Expr> {
        let handle = self.graph.faces[node].handles.get(&format!("{DATA_IN}{name}"))?;
        Some(self.read(*handle.wires.first()?, handle.of.as_ref()?))
    }

    /// Each wired data input as it is, by name.
    pub fn inputs(&mut self, node: usize) -> Vec<(String, Expr)> {
        let inputs = self.graph.faces[node].side(DATA_IN);
        let wired = inputs.filter_map(|(name, handle)| Some((name, *handle.wires.first()?)));
        wired.map(|(name, source)| (name.to_owned(), self.read(source, &Type::Json))).collect()
    }

    fn read(&mut self, source: Wire, wanted: &Type) -> Expr {
        let value = match self.pure.get(&source.node) {
            Some((value, _)) => value.clone(),
            None => Expr::read(self.output_at(source.node, source.handle)),
        };
        match value {
            _ if holds(wanted, self.graph.type_from(source)) => value,
            Expr::Literal(ref known) if let Ok(cast) = known.clone().cast(wanted) => {
                Expr::Literal(cast)
            }
            _ => value.cast(wanted.clone()),
        }
    }

    /// The variable that holds a data output of a node that runs.
    pub fn output(&mut self, node: usize, name: &str) -> Var {
        let handle = self.graph.faces[node].handles.get_index_of(&format!("data-out-{name}"));
        self.output_at(node, handle.expect("the node's type has this output"))
    }

    fn output_at(&mut self, node: usize, handle: usize) -> Var {
        *self.outputs.entry((node, handle)).or_insert_with(|| {
            let (face, node) = (&self.graph.faces[node], &self.graph.nodes[node]);
            let name = &face.id(handle)["data-out-".len()..];
            let is_generic = node.ports.is_empty() && matches!(name, "result" | "list");
            let of = face.handles[handle].of.clone().unwrap_or(Type::Json);
            self.function.declare(if is_generic { &node.id } else { name }, of)
        })
    }

    /// The variable that a variableNode names.
    pub fn variable(&mut self, node: usize) -> Var {
        let name = self.graph.nodes[node].text("name").unwrap_or_default();
        let declare = || self.function.declare(name, self.graph.variables[name].clone());
        *self.variables.entry(name).or_insert_with(declare)
    }
}

/// Whether every value of the given type already is one of the wanted type.
fn holds(wanted: &Type, given: &Type) -> bool {
    match (wanted, given) {
        (Type::Json, _) => true,
        (Type::List(wanted), Type::List(given)) => holds(wanted, given),
        _ => wanted == given,
    }
}
