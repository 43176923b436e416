//! Statements.

use flowmcp_flow::ir::{Action, Block, Catch, Expr, Kind, Mcp, Var};
use flowmcp_flow::{FaultKind, Op, Type, Value};
use flowmcp_tool::Code;

use super::body::{Body, NULL, content};
use super::types::{Record, Ty};
use crate::source::{Rule, Span, suggest};
use crate::syntax::tree::{self, ExprKind, Loop, Name, Statement, StatementKind as Is, Variable};

const TRUE: Expr = Expr::Literal(Value::Boolean(true));
const CAUGHT: [(&str, Option<FaultKind>); 7] = [
    ("FMLError", None),
    ("Exception", None),
    ("RuntimeException", None),
    ("Throwable", None),
    ("MCPError", Some(FaultKind::Tool)),
    ("ArithmeticException", Some(FaultKind::Arithmetic)),
    ("IndexOutOfBoundsException", Some(FaultKind::Index)),
];

impl Body<'_> {
    pub fn statements(&mut self, all: &[Statement]) {
        all.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, Statement { span, kind }: &Statement) {
        self.move_to(span);
        match kind {
            Is::Declare(variables) => variables.iter().for_each(|it| self.declaration(it)),
            Is::Evaluate(expr) => self.evaluate(expr),
            Is::Log(message) => self.log(message),
            Is::Assert(condition, message) => self.assertion(condition, message.as_ref()),
            Is::Return(value) => self.leave(value.as_ref(), span),
            Is::Throw(error) => self.throw(error),
            Is::Break | Is::Continue => self.exit(matches!(kind, Is::Continue), span),
            Is::Block(all) => {
                let block = self.block(|body| body.statements(all));
                self.function.body.extend(block);
            }
            Is::If { condition, then, otherwise } => {
                self.branch(condition, then, otherwise.as_deref())
            }
            Is::Loop(repeated) => self.repeat(repeated),
            Is::Each { item, list, body } => self.each(item, list, body),
            Is::Try { body, catches, finally } => self.attempt(body, catches, finally),
            Is::Invalid => {}
        }
    }

    fn declaration(&mut self, Variable { of, name, value }: &Variable) {
        let value = match value {
            Some(value) if of.name.text == "var" => self.inferred(value),
            _ => {
                let of = self.value_type(of);
                let initial = || Expr::Literal(of.initial());
                let value = value.as_ref().map_or_else(initial, |it| self.expression_as(it, &of));
                of.value(value)
            }
        };
        let var = self.declare(name, value.of);
        self.set(var, value.expr);
    }

    /// Its value is not needed, but its failure is.
    fn evaluate(&mut self, expr: &tree::Expr) {
        let value = self.expression(expr);
        let has_run = matches!(*expr.kind, ExprKind::Assign { .. } | ExprKind::Step { .. });
        if !has_run && !matches!(value.expr, Expr::Literal(_)) {
            self.hold(value);
        }
    }

    fn log(&mut self, message: &tree::Expr) {
        let line = self.line;
        let message = self.value(message).expr;
        self.line = line;
        let input = Expr::object([("message", self.apply(Op::Concat, [message]))]);
        self.perform("log", Action::Log, input, Ty::Void);
    }

    fn assertion(&mut self, condition: &tree::Expr, message: Option<&tree::Expr>) {
        let holds = self.expression_as(condition, &Ty::Boolean);
        let fail = self.block(|body| {
            let written = || Expr::text(&body.source.text[condition.span.clone()]);
            let detail = message.map_or(written(), |it| body.value(it).expr);
            let error = body.apply(Op::Concat, [Expr::text("assertion failed: "), detail]);
            body.emit(Kind::Throw { error });
        });
        self.when(self.apply(Op::Not, [holds]), fail);
    }

    fn leave(&mut self, value: Option<&tree::Expr>, span: &Span) {
        let value = match (value, self.returns.clone()) {
            (None, Ty::Void | Ty::Json | Ty::Unknown) => NULL,
            (None, of) => {
                self.error(
                    Rule::Type,
                    span,
                    format!("expected {of} after return"),
                    "Return a value.",
                )
                .expr
            }
            (Some(_), Ty::Void) => {
                let fix = "Give the action a type in place of void.";
                self.error(Rule::Type, span, "a void action returns no value", fix).expr
            }
            (Some(value), of) => self.expression_as(value, &of),
        };
        self.emit(Kind::Return { values: vec![value] });
    }

    /// Only an error is thrown as an object, so that data cannot pass for one.
    fn throw(&mut self, error: &tree::Expr) {
        let error = self.value(error);
        let error = match error.of {
            Ty::Record(Record::Error) => error.expr,
            _ => self.apply(Op::Concat, [error.expr]),
        };
        self.emit(Kind::Throw { error });
    }

    /// What `new FMLError(message)` gives.
    pub fn new_error(&self, message: Expr) -> Expr {
        let (file, line) = (&self.function.file, Value::Int(self.line.into()));
        Expr::object([
            ("message", self.apply(Op::Concat, [message])),
            ("code", Expr::text(Code::FlowThrown.as_str())),
            ("file", Expr::text(file)),
            ("line", Expr::Literal(line)),
            ("node", Expr::text(&self.function.name)),
        ])
    }

    fn exit(&mut self, is_continue: bool, span: &Span) {
        match self.loops.last() {
            Some(labels) => self.emit(Kind::Exit { label: labels[usize::from(is_continue)] }),
            None => self.source.error(Rule::Control, span, "this is outside a loop", "Use return."),
        }
    }

    fn branch(&mut self, condition: &tree::Expr, then: &Statement, otherwise: Option<&Statement>) {
        let (line, condition) = (self.line, self.expression_as(condition, &Ty::Boolean));
        let then = self.block(|body| body.statement(then));
        let otherwise = self.block(|body| otherwise.into_iter().for_each(|it| body.statement(it)));
        self.line = line;
        self.emit(Kind::If { condition, then, otherwise });
    }

    /// Opens the scope and the labels of a loop, which `write` gives.
    fn looping(&mut self, keyword: &str, write: impl FnOnce(&mut Self, u32) -> Kind) {
        let (line, label) = (self.line, self.labels);
        self.labels += 2;
        self.loops.push([label, label + 1]);
        let body = self.block(|body| {
            let kind = write(body, label);
            body.line = line;
            body.emit_step(keyword, kind);
        });
        self.loops.pop();
        self.emit(Kind::Labelled { label, body });
    }

    fn turn(&mut self, statement: &Statement, label: u32) {
        let body = self.block(|body| body.statement(statement));
        self.emit(Kind::Labelled { label: label + 1, body });
    }

    fn exit_if(&mut self, condition: Expr, label: u32) {
        let exit = self.block(|body| body.emit(Kind::Exit { label }));
        self.when(condition, exit);
    }

    /// The condition is tested inside the loop, since it may hold calls.
    fn repeat(&mut self, Loop { keyword, start, condition, update, body: turn }: &Loop) {
        let test = |body: &mut Self, label| {
            let Some(condition) = condition else { return };
            body.move_to(&condition.span);
            let holds = body.expression_as(condition, &Ty::Boolean);
            body.exit_if(body.apply(Op::Not, [holds]), label);
        };
        self.looping(keyword, |body, label| {
            body.statements(start);
            let (tests_first, line) = (*keyword != "do", body.line);
            let body = body.block(|body| {
                tests_first.then(|| test(body, label));
                body.turn(turn, label);
                body.line = line;
                update.iter().for_each(|expr| body.evaluate(expr));
                (!tests_first).then(|| test(body, label));
            });
            Kind::While { condition: TRUE, body }
        });
    }

    fn each(&mut self, item: &Variable, list: &tree::Expr, turn: &Statement) {
        let all = self.value(list);
        let (of, held) = (all.of.clone(), self.copy(all));
        let inside = |body: &mut Self, var: Var, found: Ty, label| {
            let of =
                if item.of.name.text == "var" { found.clone() } else { body.value_type(&item.of) };
            let value = body.convert(found.value(Expr::read(var)), &of, &item.name.span);
            let named = body.declare(&item.name, of);
            body.set(named, value.expr);
            body.turn(turn, label);
        };
        self.looping("for", |body, label| {
            let (items, of) = match of {
                Ty::Record(Record::Stream) => {
                    let body = body.block(|body| {
                        let (event, of) = body.next_progress(held);
                        body.exit_if(body.apply(Op::Eq, [Expr::read(event), NULL]), label);
                        inside(body, event, of, label);
                    });
                    return Kind::While { condition: TRUE, body };
                }
                Ty::List(item) => (content(held), *item),
                Ty::Json | Ty::Unknown => (Expr::read(held), of),
                other => {
                    let fix = "Loop over a List, a Json array or an MCPStream.";
                    (
                        NULL,
                        body.error(Rule::Type, &list.span, format!("{other} has no items"), fix).of,
                    )
                }
            };
            let (item, index) = (body.temporary(&of), body.temporary(&Ty::Int));
            let body = body.block(|body| inside(body, item, of, label));
            Kind::ForEach { list: items, item, index, body }
        });
    }

    fn next_progress(&mut self, stream: Var) -> (Var, Ty) {
        let (of, input) =
            (Ty::Record(Record::Progress), Expr::object([("stream", Expr::read(stream))]));
        let event = self.perform("progress", Action::Mcp(Mcp::NextProgress), input, of.clone());
        (self.hold(event), of)
    }

    fn attempt(
        &mut self,
        body: &[Statement],
        catches: &[(Variable, Vec<Statement>)],
        finally: &[Statement],
    ) {
        let body = self.block(|it| it.statements(body));
        let catches = catches.iter().map(|(error, body)| self.handler(error, body)).collect();
        let finally = self.block(|it| it.statements(finally));
        self.emit(Kind::Try { body, catches, finally });
    }

    fn handler(&mut self, error: &Variable, statements: &[Statement]) -> Catch {
        let Name { text: name, span } = &error.of.name;
        let kind = CAUGHT.iter().find(|(known, _)| known == name).map(|(_, kind)| *kind);
        if kind.is_none() {
            let fix = suggest(name, CAUGHT.map(|(known, _)| known), "");
            self.error(Rule::Name, span, format!("{name} cannot be caught"), fix);
        }
        let into = self.function.declare("caught", Type::Json);
        let body: Block = self.block(|body| {
            let named = body.declare(&error.name, Ty::Record(Record::Error));
            body.set(named, Expr::read(into));
            body.statements(statements);
        });
        Catch { kind: kind.flatten(), into, body }
    }
}

/// Whether what follows the statement is never reached. A `break` is not looked for.
pub fn always_leaves(statement: &Statement) -> bool {
    let leaves = |all: &[Statement]| all.iter().any(always_leaves);
    match &statement.kind {
        Is::Return(_) | Is::Throw(_) | Is::Invalid => true,
        Is::Block(all) => leaves(all),
        Is::If { then, otherwise: Some(otherwise), .. } => {
            always_leaves(then) && always_leaves(otherwise)
        }
        Is::Try { body, catches, finally } => {
            leaves(finally) || (leaves(body) && catches.iter().all(|(_, body)| leaves(body)))
        }
        Is::Loop(repeated) => {
            let is_true =
                |it: &tree::Expr| matches!(*it.kind, ExprKind::Literal(Value::Boolean(true)));
            repeated.condition.as_ref().is_none_or(is_true)
                || (repeated.keyword == "do" && always_leaves(&repeated.body))
        }
        _ => false,
    }
}
