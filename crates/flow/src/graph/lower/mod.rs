//! From a graph without errors to a function of the IR.

mod actions;
mod values;

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value as Json;

use self::values::Values;
use super::control::{self, Label, Shape, Step, Structure};
use super::describe::NodeKind;
use super::details::caught;
use super::model::Graph;
use crate::ir::{
    Block, Case, Catch, Expr, Function, Kind, Named, Parameter, Place, Role, Statement, Var,
};
use crate::{Op, Type, Value};

const CONCURRENCY: usize = 100;

struct Lowering<'a> {
    graph: &'a Graph<'a>,
    structure: &'a Structure,
    values: Values<'a>,
    labels: IndexSet<Label>,
    slots: HashMap<usize, Var>,
    /// Where each listCompletableNode keeps an item's value.
    items: HashMap<usize, Var>,
    /// Where a parallel branch keeps the flow's results.
    kept: Option<Vec<Var>>,
}

pub fn function(graph: &Graph, structure: &Structure) -> Function {
    let (document, file) = (graph.document(), graph.file);
    let outputs =
        document.ports(NodeKind::Output).iter().map(|it| (it.name.clone(), it.of.clone()));
    let results = outputs.chain(graph.returns.clone().map(|of| ("result".to_owned(), of)));
    let function = Function {
        name: if document.is_sub { file.stem() } else { file.name() },
        file: file.path.display().to_string(),
        role: if document.is_sub { Role::Sub } else { Role::Main },
        results: results.map(|(name, of)| Named { name, of }).collect(),
        ..Function::default()
    };
    let mut values = Values::new(graph, function);
    for (entry, port) in
        graph.entry.iter().flat_map(|at| graph.nodes[*at].ports.iter().map(|port| (*at, port)))
    {
        let variable = values.output(entry, &port.name);
        let (description, default) = (port.description.clone(), port.default.clone());
        values.function.parameters.push(Parameter { variable, description, default });
    }
    values.lower_pure_nodes();
    let (labels, slots, items) = Default::default();
    let mut lowering = Lowering { graph, structure, values, labels, slots, items, kept: None };
    let body = lowering.block(&structure.body);
    Function { body, ..lowering.values.function }
}

impl Lowering<'_> {
    fn block(&mut self, steps: &[Step]) -> Block {
        let mut block = Block::new();
        for step in steps {
            let at = self.graph.nodes[step.node].origin();
            block
                .extend(self.step(step).into_iter().map(|kind| Statement { at: at.clone(), kind }));
        }
        block
    }

    fn step(&mut self, &Step { node, ref shape }: &Step) -> Vec<Kind> {
        vec![match shape {
            Shape::Act => return self.act(node).into_iter().collect(),
            Shape::Choice(arms) => return self.choice(node, arms),
            Shape::Loop(body) if self.graph.nodes[node].is(NodeKind::While) => {
                Kind::While { condition: self.required(node, "condition"), body: self.block(body) }
            }
            Shape::Loop(body) => {
                let (list, item, index) = self.iteration(node);
                Kind::ForEach { list, item, index, body: self.block(body) }
            }
            Shape::Each { collector, body } => self.each(node, *collector, body),
            Shape::Try { body, catch } => {
                let (body, into) = (self.block(body), self.values.output(node, "error"));
                let catch = Catch {
                    kind: caught(&self.graph.nodes[node]).flatten(),
                    into,
                    body: self.block(catch),
                };
                Kind::Try { body, catches: vec![catch], finally: Block::new() }
            }
            Shape::Parallel(threads) => Kind::Parallel {
                branches: threads.iter().map(|thread| self.block(thread)).collect(),
            },
            Shape::Labelled(label, body) => {
                Kind::Labelled { label: self.label(*label), body: self.block(body) }
            }
            Shape::Exit(label) => Kind::Exit { label: self.label(*label) },
            Shape::Return => Kind::Return { values: self.results(node) },
            Shape::Keep => {
                let results = self.kept().into_iter().zip(self.results(node));
                return results.map(|(var, value)| set(var, value)).collect();
            }
            Shape::ReturnKept => {
                Kind::Return { values: self.kept().into_iter().map(Expr::read).collect() }
            }
            Shape::Note { slot, .. } if !self.structure.asked_slots.contains(slot) => {
                return Vec::new();
            }
            Shape::Note { slot, word } => set(self.slot(*slot), Expr::Literal((*word).into())),
            Shape::IfNoted { slot, word, body } => {
                let operands = vec![Expr::read(self.slot(*slot)), Expr::Literal((*word).into())];
                let condition =
                    Expr::Apply { op: Op::Eq, operands, at: self.graph.nodes[node].origin() };
                Kind::If { condition, then: self.block(body), otherwise: Block::new() }
            }
        }]
    }

    fn choice(&mut self, at: usize, arms: &[control::Block]) -> Vec<Kind> {
        let node = &self.graph.nodes[at];
        let (mut kinds, subject) = match node.kind {
            Some(NodeKind::Approval) => {
                let (asking, is_approved) = self.approval(at);
                (asking.into(), is_approved)
            }
            Some(NodeKind::Switch) => (Vec::new(), self.required(at, "value")),
            _ => (Vec::new(), self.required(at, "condition")),
        };
        let mut arms: Vec<_> = arms.iter().map(|arm| self.block(arm)).collect();
        let otherwise = arms.pop().unwrap_or_default();
        kinds.push(match node.get("cases").and_then(Json::as_array) {
            Some(values) => {
                let values =
                    values.iter().map(|it| Value::try_from(it.clone()).unwrap_or_default());
                let cases = values.zip(arms).map(|(value, body)| Case { value, body }).collect();
                Kind::Switch { value: subject, cases, otherwise }
            }
            None => match arms.pop().unwrap_or_default() {
                then if then.is_empty() && !otherwise.is_empty() => {
                    let condition =
                        Expr::Apply { op: Op::Not, operands: vec![subject], at: node.origin() };
                    Kind::If { condition, then: otherwise, otherwise: then }
                }
                then => Kind::If { condition: subject, then, otherwise },
            },
        });
        kinds
    }

    fn each(&mut self, node: usize, collector: usize, body: &[Step]) -> Kind {
        let (list, item, index) = self.iteration(node);
        let (body, result) = match body {
            [before @ .., Step { node, shape: Shape::Act }] if *node == collector => {
                (self.block(before), self.required(collector, "item"))
            }
            _ => (self.block(body), Expr::read(self.collected(collector))),
        };
        let given = self.graph.nodes[node].get("concurrency").and_then(Json::as_u64);
        let concurrency = given.map_or(CONCURRENCY, |most| most as usize);
        let into = self.values.output(collector, "list");
        Kind::ParallelEach { list, item, index, concurrency, body, result, into }
    }

    fn iteration(&mut self, node: usize) -> (Expr, Var, Var) {
        (
            self.required(node, "list"),
            self.values.output(node, "item"),
            self.values.output(node, "index"),
        )
    }

    /// What is wired to an input, or null.
    fn required(&mut self, node: usize, name: &str) -> Expr {
        self.values.input(node, name).unwrap_or(Expr::Literal(Value::Null))
    }

    fn results(&mut self, node: usize) -> Vec<Expr> {
        let names = self.graph.faces[node].side("data-in-").map(|(name, _)| name);
        names.filter_map(|name| self.values.input(node, name)).collect()
    }

    fn kept(&mut self) -> Vec<Var> {
        let function = &mut self.values.function;
        let declare = || {
            function
                .results
                .clone()
                .into_iter()
                .map(|it| function.declare(it.name, it.of))
                .collect()
        };
        self.kept.get_or_insert_with(declare).clone()
    }

    fn collected(&mut self, collector: usize) -> Var {
        let source = self.graph.faces[collector].source("data-in-item");
        let of = source.map_or(&Type::Json, |source| self.graph.type_from(source));
        *self
            .items
            .entry(collector)
            .or_insert_with(|| self.values.function.declare("collected", of.clone()))
    }

    fn slot(&mut self, slot: usize) -> Var {
        *self.slots.entry(slot).or_insert_with(|| self.values.function.declare("next", Type::Int))
    }

    fn label(&mut self, label: Label) -> u32 {
        self.labels.insert_full(label).0 as u32 + 1
    }
}

fn set(var: Var, value: Expr) -> Kind {
    Kind::Set { place: Place::Variable(var), value }
}
