//! The methods of text, lists, JSON and what MCP actions give.

use flowmcp_flow::Op;
use flowmcp_flow::ir::{Action, Expr, Kind, Mcp};

use super::body::{Body, Typed, content, int};
use super::place::pointer;
use super::types::Ty::{Boolean, Int, Text, Void};
use super::types::{Record, Ty};
use crate::source::{Rule, suggest};
use crate::syntax::tree::{self, Name};

/// A name, its parameters, its result, and what it does.
struct Method(&'static str, Vec<Ty>, Ty, Does);

#[derive(Clone, Copy)]
enum Does {
    Apply(Op),
    /// Changes a list.
    Change(Op),
    /// Gets the receiver and the arguments.
    Lower(fn(&mut Body, Vec<Typed>) -> Expr),
    /// An effect whose input is the receiver, under this name.
    Perform(Mcp, &'static str),
}

use Does::{Apply, Change, Lower, Perform};

fn methods(of: &Ty) -> Vec<Method> {
    let mut all = match of {
        Text => text_methods(),
        Ty::Json => json_methods().into_iter().chain(text_methods()).collect(),
        Ty::List(item) => list_methods(item),
        Ty::Record(Record::Server) => vec![
            Method("getToolNames", vec![], Ty::list(Text), Lower(tool_names)),
            Method("disconnect", vec![], Void, Perform(Mcp::Disconnect, "server")),
        ],
        Ty::Record(Record::Stream) => {
            vec![Method("getResult", vec![], Text, Perform(Mcp::StreamResult, "stream"))]
        }
        _ => Vec::new(),
    };
    all.push(Method("equals", vec![Ty::Json], Boolean, Apply(Op::Eq)));
    all.push(Method(
        "toString",
        vec![],
        Text,
        Lower(|body, all| body.apply_all(Op::Splice, exprs(all))),
    ));
    all
}

fn text_methods() -> Vec<Method> {
    vec![
        Method("length", vec![], Int, Apply(Op::Length)),
        Method("isEmpty", vec![], Boolean, Apply(Op::IsEmpty)),
        Method("contains", vec![Text], Boolean, Apply(Op::Contains)),
        Method("startsWith", vec![Text], Boolean, Apply(Op::StartsWith)),
        Method("endsWith", vec![Text], Boolean, Apply(Op::EndsWith)),
        Method("indexOf", vec![Text], Int, Apply(Op::IndexOf)),
        Method("substring", vec![Int], Text, Apply(Op::Substring)),
        Method("substring", vec![Int, Int], Text, Apply(Op::Substring)),
        Method("replace", vec![Text, Text], Text, Apply(Op::Replace)),
        Method("trim", vec![], Text, Apply(Op::Trim)),
        Method("toUpperCase", vec![], Text, Apply(Op::Upper)),
        Method("toLowerCase", vec![], Text, Apply(Op::Lower)),
        Method("split", vec![Text], Ty::list(Text), Lower(split)),
    ]
}

fn list_methods(item: &Ty) -> Vec<Method> {
    let item = || if *item == Ty::Null { Ty::Json } else { item.clone() };
    vec![
        Method("size", vec![], Int, Apply(Op::Length)),
        Method("length", vec![], Int, Apply(Op::Length)),
        Method("isEmpty", vec![], Boolean, Apply(Op::IsEmpty)),
        Method("contains", vec![item()], Boolean, Apply(Op::Contains)),
        Method("indexOf", vec![item()], Int, Apply(Op::IndexOf)),
        Method("get", vec![Int], item(), Apply(Op::At)),
        Method("add", vec![item()], Void, Change(Op::Append)),
        Method("set", vec![Int, item()], Void, Change(Op::SetAt)),
        Method("remove", vec![Int], Void, Change(Op::RemoveAt)),
    ]
}

fn json_methods() -> Vec<Method> {
    vec![
        Method("get", vec![Ty::Json], Ty::Json, Lower(|body, all| body.at_key(Op::Get, all))),
        Method("has", vec![Ty::Json], Boolean, Lower(|body, all| body.at_key(Op::Has, all))),
        Method("size", vec![], Int, Apply(Op::Length)),
        Method("contains", vec![Ty::Json], Boolean, Apply(Op::Contains)),
        Method(
            "keys",
            vec![],
            Ty::list(Text),
            Lower(|body, all| body.new_list(Text, body.apply_all(Op::Keys, exprs(all))).expr),
        ),
    ]
}

pub fn exprs(values: Vec<Typed>) -> Vec<Expr> {
    values.into_iter().map(|value| value.expr).collect()
}

impl Body<'_> {
    /// `x.name`: a field of a record or of JSON, or a method that needs no brackets.
    pub fn property(&mut self, holder: Typed, name: &Name) -> Typed {
        let found = match &holder.of {
            Ty::Json => Some(Ty::Json),
            Ty::Record(record) => {
                record.fields().iter().find(|it| it.0 == name.text).map(|it| it.1.clone())
            }
            _ => None,
        };
        let Some(of) = found else { return self.method(holder, name, &[]) };
        of.value(self.apply(Op::Get, [holder.expr, Expr::text(pointer(&name.text))]))
    }

    pub fn method(&mut self, receiver: Typed, name: &Name, arguments: &[tree::Expr]) -> Typed {
        let is_meant = |known: &str| {
            let as_getter = |a: &str, b: &str| {
                a.strip_prefix("get").is_some_and(|it| it.eq_ignore_ascii_case(b))
            };
            known == name.text || as_getter(known, &name.text) || as_getter(&name.text, known)
        };
        let fields = if let Ty::Record(record) = receiver.of { record.fields() } else { &[] };
        if let Some((field, _)) = fields.iter().find(|it| is_meant(it.0) && arguments.is_empty()) {
            return self.property(receiver, &Name { text: field.to_string(), ..name.clone() });
        }
        let all = methods(&receiver.of);
        let named = all.iter().filter(|method| is_meant(method.0));
        let found = named.min_by_key(|method| method.1.len().abs_diff(arguments.len()));
        let Some(Method(label, takes, gives, does)) = found.filter(|_| receiver.of != Ty::Unknown)
        else {
            self.operands(Vec::new(), arguments.iter().map(|argument| (argument, None)));
            if receiver.of == Ty::Unknown {
                return receiver;
            }
            let names = fields.iter().map(|it| it.0).chain(all.iter().map(|method| method.0));
            let message = format!("{} has no {}", receiver.of, name.text);
            return self.error(Rule::Name, &name.span, message, suggest(&name.text, names, ""));
        };
        let Some(mut values) = self.fixed_arguments(vec![receiver], name, takes, arguments) else {
            return Ty::Unknown.empty();
        };
        if *label == "split" && arguments[0].literal_text().is_some_and(|it| it.contains('\\')) {
            let fix = "Write the separator as it is, such as \".\" or \"\\n\".";
            self.source.warn(
                Rule::Argument,
                &arguments[0].span,
                "split takes text, not a pattern",
                fix,
            );
        }
        let list = matches!(values[0].of, Ty::List(_)).then(|| self.hold(values[0].clone()));
        if let Some(list) = list {
            values[0].expr = content(list);
        }
        match (*does, list) {
            (Change(op), Some(list)) => {
                self.change(list, op, exprs(values).into_iter().skip(1));
                Void.empty()
            }
            (Apply(op) | Change(op), _) => gives.clone().value(self.apply_all(op, exprs(values))),
            (Lower(lower), _) => gives.clone().value(lower(self, values)),
            (Perform(action, handle), _) => {
                let input = Expr::object([handle].into_iter().zip(exprs(values)));
                self.perform(label, Action::Mcp(action), input, gives.clone())
            }
        }
    }

    /// `None` if there are too many or too few, which is reported.
    pub fn fixed_arguments(
        &mut self,
        before: Vec<Typed>,
        name: &Name,
        takes: &[Ty],
        given: &[tree::Expr],
    ) -> Option<Vec<Typed>> {
        let shown: Vec<_> = takes.iter().map(Ty::to_string).collect();
        let fits = self.counts(name, given.len(), takes.len()..=takes.len(), &shown.join(", "));
        fits.then(|| self.operands(before, given.iter().zip(takes.iter().cloned().map(Some))))
    }

    /// Makes a JSON Pointer of a key or an index.
    fn at_key(&self, op: Op, mut values: Vec<Typed>) -> Expr {
        let key = self.apply(Op::Concat, [values.remove(1).expr]);
        let escape =
            |key, (old, new)| self.apply(Op::Replace, [key, Expr::text(old), Expr::text(new)]);
        let key = [("~", "~0"), ("/", "~1")].into_iter().fold(key, escape);
        self.apply(op, [values.remove(0).expr, self.apply(Op::Concat, [Expr::text("/"), key])])
    }
}

/// As in Java, empty pieces at the end are dropped.
fn split(body: &mut Body, mut values: Vec<Typed>) -> Expr {
    let (whole, empty) = (Expr::read(body.hold(values.remove(0))), || Expr::text(""));
    let pieces = body.new_list(Text, body.apply(Op::Split, [whole.clone(), values.remove(0).expr]));
    let pieces = body.hold(pieces);
    let last = body.apply(Op::Subtract, [body.apply(Op::Length, [content(pieces)]), int(1)]);
    let tests = [
        body.apply(Op::Ne, [whole, empty()]),
        body.apply(Op::Ge, [last.clone(), int(0)]),
        body.apply(Op::Eq, [body.apply(Op::At, [content(pieces), last.clone()]), empty()]),
    ];
    let condition =
        tests.into_iter().reduce(|a, b| body.apply(Op::And, [a, b])).expect("three tests");
    let drop_last = body.block(|body| body.change(pieces, Op::RemoveAt, [last]));
    body.emit_step("split", Kind::While { condition, body: drop_last });
    Expr::read(pieces)
}

fn tool_names(body: &mut Body, values: Vec<Typed>) -> Expr {
    let input = Expr::object(["server"].into_iter().zip(exprs(values)));
    let list = body.perform("getToolNames", Action::Mcp(Mcp::ListTools), input, Ty::Json).expr;
    let names = body.new_list(Text, Expr::List(Vec::new()));
    let (names, item, index) = (body.hold(names), body.temporary(&Ty::Json), body.temporary(&Int));
    let name = body.apply(Op::Get, [Expr::read(item), Expr::text("/name")]);
    let add = body.block(|body| body.change(names, Op::Append, [name]));
    body.emit_step("names", Kind::ForEach { list, item, index, body: add });
    Expr::read(names)
}
