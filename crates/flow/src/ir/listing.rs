//! A program as indented text, for people to read.

use std::collections::HashMap;
use std::fmt::{self, Formatter};

use serde_json::json;

use super::{Block, Expr, Function, Kind, Place, Program, Statement, Var};

impl fmt::Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.trigger.iter().try_for_each(|trigger| writeln!(f, "trigger {}", json!(trigger)))?;
        self.functions.iter().try_for_each(|function| Listing::new(self, function).write(f))
    }
}

struct Listing<'a> {
    program: &'a Program,
    function: &'a Function,
    /// Each variable's name, with a number where it repeats.
    names: Vec<String>,
}

fn commas(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

impl<'a> Listing<'a> {
    fn new(program: &'a Program, function: &'a Function) -> Self {
        let mut seen = HashMap::new();
        let names = function.variables.iter().map(|variable| {
            match *seen.entry(&variable.name).and_modify(|times| *times += 1).or_insert(1) {
                1 => variable.name.clone(),
                times => format!("{}#{times}", variable.name),
            }
        });
        Self { program, function, names: names.collect() }
    }

    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Function { name, parameters, results, formulas, body, .. } = self.function;
        let typed = |var| format!("{}: {}", self.name(var), self.function.variable(var).of);
        let parameters = commas(parameters.iter().map(|it| typed(it.variable)));
        let results = commas(results.iter().map(|it| format!("{}: {}", it.name, it.of)));
        writeln!(f, "function {name}({parameters}) -> ({results})")?;
        for formula in formulas {
            writeln!(f, "  formula {}() = {}", formula.name, self.expr(&formula.value))?;
        }
        self.block(f, body, 1)
    }

    fn block(&self, f: &mut Formatter<'_>, block: &Block, depth: usize) -> fmt::Result {
        for statement in block {
            for (head, body) in self.clauses(statement) {
                writeln!(f, "{}{head}", "  ".repeat(depth))?;
                body.map_or(Ok(()), |body| self.block(f, body, depth + 1))?;
            }
        }
        Ok(())
    }

    /// Each line of a statement, with the block under it.
    fn clauses<'s>(&self, statement: &'s Statement) -> Vec<(String, Option<&'s Block>)> {
        let unless_empty = |head: &str, block: &'s Block| {
            (!block.is_empty()).then(|| (head.to_owned(), Some(block)))
        };
        let stored = |into: &[Var]| match into {
            [] => String::new(),
            _ => commas(into.iter().map(|var| self.name(*var))) + " = ",
        };
        let each = |item, index, list| {
            format!("for {}, {} in {}", self.name(item), self.name(index), self.expr(list))
        };
        let line = match &statement.kind {
            Kind::Set { place, value } => format!("{} = {}", self.place(*place), self.expr(value)),
            Kind::New { into, value } => format!("{} = new {}", self.name(*into), self.expr(value)),
            Kind::Exit { label } => format!("exit block {label}"),
            Kind::Throw { error } => format!("throw {}", self.expr(error)),
            Kind::Return { values } => format!("return {}", self.all(values)).trim_end().to_owned(),
            Kind::Call { function, arguments, into } => {
                format!(
                    "{}call {}({})",
                    stored(into),
                    self.program.functions[*function].name,
                    self.all(arguments)
                )
            }
            Kind::Perform { action, input, into } => {
                let subject = action.subject().unwrap_or(&statement.at.node);
                format!(
                    "{}{} {subject} {}",
                    stored(into.as_slice()),
                    action.kind(),
                    self.expr(input)
                )
            }
            Kind::If { condition, then, otherwise } => {
                let first = (format!("if {}", self.expr(condition)), Some(then));
                return [first].into_iter().chain(unless_empty("else", otherwise)).collect();
            }
            Kind::Switch { value, cases, otherwise } => {
                let cases =
                    cases.iter().map(|it| (format!("case {}", it.value.to_json()), Some(&it.body)));
                let first = (format!("switch {}", self.expr(value)), None);
                return [first]
                    .into_iter()
                    .chain(cases)
                    .chain(unless_empty("default", otherwise))
                    .collect();
            }
            Kind::While { condition, body } => {
                return vec![(format!("while {}", self.expr(condition)), Some(body))];
            }
            Kind::ForEach { list, item, index, body } => {
                return vec![(each(*item, *index, list), Some(body))];
            }
            Kind::Labelled { label, body } => return vec![(format!("block {label}"), Some(body))],
            Kind::Try { body, catches, finally } => {
                let catches = catches.iter().map(|catch| {
                    let kind = catch.kind.map_or("any".to_owned(), |kind| format!("{kind:?}"));
                    (
                        format!("catch {} as {}", kind.to_lowercase(), self.name(catch.into)),
                        Some(&catch.body),
                    )
                });
                let first = ("try".to_owned(), Some(body));
                return [first]
                    .into_iter()
                    .chain(catches)
                    .chain(unless_empty("finally", finally))
                    .collect();
            }
            Kind::Parallel { branches } => {
                let heads = ["in parallel"].into_iter().chain(std::iter::repeat("and"));
                return heads.map(str::to_owned).zip(branches.iter().map(Some)).collect();
            }
            Kind::ParallelEach { list, item, index, concurrency, body, result, into } => {
                let head = format!("{}, {concurrency} at a time", each(*item, *index, list));
                let last = format!("  collect {} in {}", self.expr(result), self.name(*into));
                return vec![(head, Some(body)), (last, None)];
            }
        };
        vec![(line, None)]
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Literal(value) => value.to_json().to_string(),
            Expr::Secret(secret) => format!("secret#{secret}"),
            Expr::Read(place) => self.place(*place),
            Expr::Formula(formula) => format!("{}()", self.function.formulas[*formula].name),
            Expr::Apply { op, operands, .. } => format!("{op:?}({})", self.all(operands)),
            Expr::Cast { to, value } => format!("{} as {to}", self.expr(value)),
            Expr::Choose { condition, then, otherwise } => {
                format!(
                    "({} ? {} : {})",
                    self.expr(condition),
                    self.expr(then),
                    self.expr(otherwise)
                )
            }
            Expr::List(items) => format!("[{}]", self.all(items)),
            Expr::Object(fields) => {
                let fields =
                    fields.iter().map(|(name, value)| format!("{name}: {}", self.expr(value)));
                format!("{{{}}}", commas(fields))
            }
        }
    }

    fn all(&self, all: &[Expr]) -> String {
        commas(all.iter().map(|expr| self.expr(expr)))
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Variable(var) => self.name(var),
            Place::Referent(var) => format!("*{}", self.name(var)),
        }
    }

    fn name(&self, var: Var) -> String {
        self.names[var.0].clone()
    }
}
