//! The function that is being written.

use std::cell::RefCell;
use std::collections::HashMap;

use flowmcp_flow::ir::{Action, Block, Expr, Function, Kind, Origin, Place, Statement, Var};
use flowmcp_flow::{Op, Surroundings, Value};

use super::Declarations;
use super::types::Ty;
use crate::load::Unit;
use crate::source::{Rule, Source, Span};
use crate::syntax::tree::{Name, TypeName};

/// What all of a program's functions have in common.
pub struct Shared<'a> {
    pub known: &'a Declarations<'a>,
    pub surroundings: &'a dyn Surroundings,
    pub keys: RefCell<Vec<String>>,
}

pub struct Body<'a> {
    pub shared: &'a Shared<'a>,
    pub known: &'a Declarations<'a>,
    pub source: &'a Source,
    pub aliases: &'a [String],
    /// Its `body` is the block that is being filled.
    pub function: Function,
    /// The instance, and its concept.
    pub this: Option<(Var, usize)>,
    pub returns: Ty,
    /// Those in scope, the innermost last.
    pub locals: Vec<Local>,
    /// The labels that `break` and `continue` leave.
    pub loops: Vec<[u32; 2]>,
    pub labels: u32,
    /// How many assignments to locals have been lowered.
    pub assignments: usize,
    pub line: u32,
    nodes: HashMap<String, u32>,
}

#[derive(Clone)]
pub struct Local {
    pub name: String,
    pub var: Var,
    pub of: Ty,
}

#[derive(Clone)]
pub struct Typed {
    pub expr: Expr,
    pub of: Ty,
}

impl Ty {
    pub fn value(self, expr: Expr) -> Typed {
        Typed { expr, of: self }
    }

    /// With no value to speak of.
    pub fn empty(self) -> Typed {
        self.value(NULL)
    }
}

pub const NULL: Expr = Expr::Literal(Value::Null);

pub fn int(value: i64) -> Expr {
    Expr::Literal(Value::Int(value))
}

/// The content of the list or the instance that a variable holds.
pub fn content(var: Var) -> Expr {
    Expr::Read(Place::Referent(var))
}

impl<'a> Body<'a> {
    pub fn new(shared: &'a Shared<'a>, unit: &'a Unit, name: String, span: &Span) -> Self {
        Self {
            shared,
            known: shared.known,
            source: &unit.source,
            aliases: &unit.tree.aliases,
            function: Function { name, file: unit.source.file.clone(), ..Function::default() },
            this: None,
            returns: Ty::Json,
            locals: Vec::new(),
            loops: Vec::new(),
            labels: 0,
            assignments: 0,
            line: unit.source.line(span.start),
            nodes: HashMap::new(),
        }
    }

    pub fn concept(&self) -> Option<usize> {
        self.this.map(|(_, concept)| concept)
    }

    pub fn value_type(&self, of: &TypeName) -> Ty {
        self.known.value_type(self.source, self.concept(), of)
    }

    pub fn error(
        &self,
        rule: Rule,
        span: &Span,
        message: impl ToString,
        fix: impl ToString,
    ) -> Typed {
        self.source.error(rule, span, message, fix);
        Ty::Unknown.empty()
    }

    pub fn move_to(&mut self, span: &Span) {
        self.line = self.source.line(span.start);
    }

    fn origin(&self) -> Origin {
        Origin { node: self.function.name.clone(), line: self.line }
    }

    pub fn emit(&mut self, kind: Kind) {
        self.function.body.push(Statement { at: self.origin(), kind });
    }

    /// A loop, a call or an effect, whose node is `label@line`, then `label@line.2` and so on.
    pub fn emit_step(&mut self, label: &str, kind: Kind) {
        let mut node = format!("{label}@{}", self.line);
        let count = self.nodes.entry(node.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            node += &format!(".{count}");
        }
        self.function.body.push(Statement { at: Origin { node, line: self.line }, kind });
    }

    /// A list in the result is made one that can be changed.
    pub fn perform(&mut self, label: &str, action: Action, input: Expr, gives: Ty) -> Typed {
        let into = (gives != Ty::Void).then(|| self.temporary(&gives));
        self.emit_step(label, Kind::Perform { action, input, into });
        match (into.map(Expr::read), gives) {
            (Some(items), Ty::List(item)) => self.new_list(*item, items),
            (result, gives) => gives.value(result.unwrap_or(NULL)),
        }
    }

    pub fn apply<const N: usize>(&self, op: Op, operands: [Expr; N]) -> Expr {
        self.apply_all(op, operands.into())
    }

    pub fn apply_all(&self, op: Op, operands: Vec<Expr>) -> Expr {
        Expr::Apply { op, operands, at: self.origin() }
    }

    pub fn set(&mut self, var: Var, value: Expr) {
        self.emit(Kind::Set { place: Place::Variable(var), value });
    }

    /// Changes a list or an instance where it lies.
    pub fn change(&mut self, var: Var, op: Op, operands: impl IntoIterator<Item = Expr>) {
        let value = self.apply_all(op, [content(var)].into_iter().chain(operands).collect());
        self.emit(Kind::Set { place: Place::Referent(var), value });
    }

    pub fn when(&mut self, condition: Expr, then: Block) {
        self.emit(Kind::If { condition, then, otherwise: Vec::new() });
    }

    pub fn temporary(&mut self, of: &Ty) -> Var {
        self.function.declare("temporary", of.ir())
    }

    pub fn declare(&mut self, name: &Name, of: Ty) -> Var {
        let Name { text: name, span } = name.clone();
        if !self.source.is_driver && self.local(&name).is_some() {
            let fix = "Rename it, or leave the type out to assign to the first.";
            self.error(Rule::Duplicate, &span, format!("{name} is already declared"), fix);
        }
        let var = self.function.declare(&name, of.ir());
        self.locals.push(Local { name, var, of });
        var
    }

    pub fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rfind(|local| local.name == name)
    }

    /// A variable that holds the value now.
    pub fn hold(&mut self, value: Typed) -> Var {
        match value.expr {
            Expr::Read(Place::Variable(var)) => var,
            _ => self.copy(value),
        }
    }

    pub fn copy(&mut self, value: Typed) -> Var {
        let var = self.temporary(&value.of);
        self.set(var, value.expr);
        var
    }

    pub fn new_list(&mut self, item: Ty, items: Expr) -> Typed {
        let of = Ty::list(item);
        let into = self.temporary(&of);
        self.emit(Kind::New { into, value: items });
        of.value(Expr::read(into))
    }

    /// Collects what `write` emits, in place of adding it.
    pub fn apart<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.function.body);
        let result = write(self);
        (std::mem::replace(&mut self.function.body, outer), result)
    }

    pub fn block(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = self.locals.len();
        let (block, ()) = self.apart(write);
        self.locals.truncate(outer);
        block
    }

    /// Lowers a later operand. If that takes statements, the earlier ones are evaluated before them.
    pub fn after<T>(&mut self, earlier: &mut [Typed], write: impl FnOnce(&mut Self) -> T) -> T {
        let (assignments, line) = (self.assignments, self.line);
        let (block, later) = self.apart(write);
        self.line = line;
        if !block.is_empty() {
            let locals_change = self.assignments != assignments;
            for Typed { expr, of } in earlier {
                self.settle(expr, of, locals_change);
            }
        }
        self.function.body.extend(block);
        later
    }

    fn settle(&mut self, expr: &mut Expr, of: &Ty, locals_change: bool) {
        match expr {
            Expr::Literal(_) | Expr::Secret(_) => {}
            Expr::Read(Place::Variable(_)) if !locals_change => {}
            // Its literals must stay where they are written.
            Expr::Apply { op: Op::Splice, operands, .. } => {
                operands.iter_mut().for_each(|part| self.settle(part, &Ty::Json, locals_change));
            }
            _ => *expr = Expr::read(self.copy(of.clone().value(std::mem::replace(expr, NULL)))),
        }
    }
}
