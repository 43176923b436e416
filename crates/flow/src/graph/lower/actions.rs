//! The statement of each node that does one thing.

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::Lowering;
use crate::graph::describe::NodeKind;
use crate::graph::tools::main_name;
use crate::ir::{Action, Expr, Kind, Place};
use crate::{Op, Type, Value};

impl Lowering<'_> {
    /// `None` for a node that only marks a place.
    pub(super) fn act(&mut self, at: usize) -> Option<Kind> {
        let node = &self.graph.nodes[at];
        let text = |field| node.text(field).unwrap_or_default().to_owned();
        Some(match node.kind? {
            NodeKind::Variable if text("mode") == "write" => Kind::Set {
                place: Place::Variable(self.values.variable(at)),
                value: self.required(at, "value"),
            },
            NodeKind::Variable => {
                let input = Expr::Object(self.values.inputs(at));
                self.perform(
                    at,
                    Action::Service { service: text("service"), method: text("method") },
                    input,
                )
            }
            NodeKind::Script => {
                let input = Expr::Object(self.values.inputs(at));
                self.perform(at, Action::Script { code: text("code") }, input)
            }
            NodeKind::Tool => {
                let retries = node.get("retries").and_then(Json::as_u64).unwrap_or(0) as u32;
                let input = self.arguments(at)?;
                self.perform(at, Action::Tool { tool: text("tool"), retries }, input)
            }
            NodeKind::Emit => {
                let input = Expr::object([("payload", self.required(at, "payload"))]);
                Kind::Perform { action: Action::Emit { event: text("event") }, input, into: None }
            }
            NodeKind::Subflow => self.subflow(at)?,
            NodeKind::Agent => self.agent(at)?,
            NodeKind::Collect => {
                let value = self.required(at, "item");
                Kind::Set { place: Place::Variable(self.collected(at)), value }
            }
            _ => return None,
        })
    }

    fn perform(&mut self, at: usize, action: Action, input: Expr) -> Kind {
        let is_read = !self.graph.faces[at].handles["data-out-result"].wires.is_empty();
        Kind::Perform { action, input, into: is_read.then(|| self.values.output(at, "result")) }
    }

    fn arguments(&mut self, at: usize) -> Option<Expr> {
        let spec = self.graph.tool(at)?;
        let constants =
            self.graph.nodes[at].get("args").and_then(Json::as_object).into_iter().flatten();
        let constants = constants.map(|(name, value)| {
            let value = Expr::Literal(Value::try_from(value.clone()).unwrap_or_default());
            (main_name(spec, name).unwrap_or(name).to_owned(), value)
        });
        let arguments: IndexMap<_, _> = constants.chain(self.values.inputs(at)).collect();
        Some(Expr::Object(arguments.into_iter().collect()))
    }

    fn subflow(&mut self, at: usize) -> Option<Kind> {
        let callee = self.graph.subflow(at)?;
        let arguments = callee.ports(NodeKind::Input).iter().map(|port| {
            let default = || Expr::Literal(port.default.clone().unwrap_or_default());
            self.values.input(at, &port.name).unwrap_or_else(default)
        });
        let arguments = arguments.collect();
        let into =
            callee.ports(NodeKind::Output).iter().map(|port| self.values.output(at, &port.name));
        Some(Kind::Call { function: self.graph.file.links[at]?, arguments, into: into.collect() })
    }

    /// What is no text is written as JSON.
    fn message(&mut self, at: usize) -> Option<Expr> {
        let source = self.graph.faces[at].source("data-in-message")?;
        let value = self.values.input(at, "message")?;
        Some(match self.graph.type_from(source) {
            Type::String => value,
            _ => Expr::Apply {
                op: Op::Concat,
                operands: vec![value],
                at: self.graph.nodes[at].origin(),
            },
        })
    }

    /// The functions of agents follow those of the files.
    fn agent(&mut self, at: usize) -> Option<Kind> {
        let message = self.message(at).unwrap_or_else(|| Expr::text(""));
        let variables =
            self.graph.agent(at)?.variables().into_iter().map(|name| self.required(at, name));
        let arguments = [message].into_iter().chain(variables).collect();
        let function = self.graph.project.files.len() + self.graph.file.links[at]?;
        Some(Kind::Call { function, arguments, into: vec![self.values.output(at, "result")] })
    }

    /// Asks a person. Gives the statements, and whether the answer was yes.
    pub(super) fn approval(&mut self, at: usize) -> ([Kind; 2], Expr) {
        let node = &self.graph.nodes[at];
        let written = || {
            Expr::text(
                node.text("message").map_or_else(|| format!("Approve {}?", node.id), str::to_owned),
            )
        };
        let input = Expr::object([("message", self.message(at).unwrap_or_else(written))]);
        let decision = self.values.function.declare(&node.id, Type::Json);
        let field = |pointer, of| {
            let operands = vec![Expr::read(decision), Expr::text(pointer)];
            Expr::Apply { op: Op::Get, operands, at: node.origin() }.cast(of)
        };
        let note = Place::Variable(self.values.output(at, "note"));
        let ask = Kind::Perform { action: Action::Approval, input, into: Some(decision) };
        (
            [ask, Kind::Set { place: note, value: field("/note", Type::String) }],
            field("/approved", Type::Boolean),
        )
    }
}
