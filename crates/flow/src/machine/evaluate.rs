//! Expressions.

use std::collections::BTreeMap;

use flowmcp_tool::{Code, Error, Result};

use super::thread::Frame;
use super::{Machine, Step};
use crate::ir::{Expr, Origin, Place, Secret};
use crate::{Fault, Op, Value};

/// Why an expression has no value yet.
enum Stop {
    Fault(Box<Fault>),
    /// This formula must be evaluated first. Recursing into it could overflow the stack, since a
    /// graph may chain thousands.
    Needs(usize),
}

struct Evaluation<'a> {
    frame: &'a Frame<'a>,
    objects: &'a [Value],
    secrets: &'a [Secret],
    formulas: BTreeMap<usize, Value>,
}

impl Machine<'_> {
    pub(super) fn evaluate(&self, id: usize, expr: &Expr, at: &Origin) -> Step<Value> {
        self.evaluation(id).complete(expr, at)
    }

    pub(super) fn evaluate_all(&self, id: usize, all: &[Expr], at: &Origin) -> Step<Vec<Value>> {
        let mut evaluation = self.evaluation(id);
        all.iter().map(|expr| evaluation.complete(expr, at)).collect()
    }

    /// Evaluates an expression, and takes from its value what the statement needs.
    pub(super) fn evaluate_as<T>(
        &self,
        id: usize,
        expr: &Expr,
        at: &Origin,
        take: impl FnOnce(&Value) -> Result<T>,
    ) -> Step<T> {
        take(&self.evaluate(id, expr, at)?).map_err(|error| self.fault(id, at, error))
    }

    /// `x = append(x, y)` and its like change `x` where it lies, which keeps such loops linear.
    pub(super) fn assign(&mut self, id: usize, place: Place, expr: &Expr, at: &Origin) -> Step {
        let value = match expr {
            Expr::Apply { op, operands, at }
                if operands.first() == Some(&Expr::Read(place))
                    && !matches!(op, Op::And | Op::Or) =>
            {
                let rest = self.evaluate_all(id, &operands[1..], at)?;
                let held = self.slot(id, place, at)?;
                let first = match op.grows_in_place(held, &rest) {
                    true => std::mem::take(held),
                    false => held.clone(),
                };
                apply(*op, first, rest, &self.objects).map_err(|error| self.fault(id, at, error))?
            }
            _ => self.evaluate(id, expr, at)?,
        };
        *self.slot(id, place, at)? = value;
        Ok(())
    }

    fn slot(&mut self, id: usize, place: Place, at: &Origin) -> Step<&mut Value> {
        match place {
            Place::Variable(var) => Ok(&mut self.frames[self.threads[id].frame].variables[var.0]),
            Place::Referent(var) => {
                let object = referent(&self.frame(id).variables[var.0]);
                let object = object.map_err(|error| self.fault(id, at, error))?;
                Ok(&mut self.objects[object])
            }
        }
    }

    fn evaluation(&self, id: usize) -> Evaluation<'_> {
        let (objects, secrets) = (&self.objects, &self.program.withheld.secrets);
        Evaluation { frame: self.frame(id), objects, secrets, formulas: BTreeMap::new() }
    }
}

impl Evaluation<'_> {
    fn complete(&mut self, expr: &Expr, at: &Origin) -> Step<Value> {
        let formulas = &self.frame.function.formulas;
        let mut needed: Vec<usize> = Vec::new();
        loop {
            match self.value(needed.last().map_or(expr, |last| &formulas[*last].value), at) {
                Ok(value) => match needed.pop() {
                    Some(formula) => drop(self.formulas.insert(formula, value)),
                    None => return Ok(value),
                },
                Err(Stop::Needs(formula)) => needed.push(formula),
                Err(Stop::Fault(fault)) => return Err(fault),
            }
        }
    }

    fn value(&self, expr: &Expr, at: &Origin) -> Result<Value, Stop> {
        let variables = &self.frame.variables;
        let result = match expr {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Read(Place::Variable(var)) => Ok(variables[var.0].clone()),
            Expr::Secret(secret) => self.secrets[*secret].value.clone().ok_or_else(|| {
                Error::new(Code::FlowUnsupported, "a withheld value is not known here")
            }),
            Expr::Read(Place::Referent(var)) => match &variables[var.0] {
                // A list inside JSON can be read like one that can be changed.
                list @ Value::List(_) => Ok(list.clone()),
                other => referent(other).map(|object| self.objects[object].clone()),
            },
            Expr::Formula(formula) => {
                Ok(self.formulas.get(formula).ok_or(Stop::Needs(*formula))?.clone())
            }
            Expr::Apply { op, operands, at } => return self.operator(*op, operands, at),
            Expr::Cast { to, value } => self.value(value, at)?.cast(to),
            Expr::Choose { condition, then, otherwise } => {
                let holds = self.value(condition, at)?.boolean();
                let holds = holds.map_err(|error| self.stop(at, error))?;
                return self.value(if holds { then } else { otherwise }, at);
            }
            Expr::List(items) => Value::list(self.values(items, at)?),
            Expr::Object(fields) => {
                let field = |(name, expr): &(String, _)| Ok((name.clone(), self.value(expr, at)?));
                Value::object(fields.iter().map(field).collect::<Result<_, Stop>>()?)
            }
        };
        result.map_err(|error| self.stop(at, error))
    }

    fn values(&self, all: &[Expr], at: &Origin) -> Result<Vec<Value>, Stop> {
        all.iter().map(|expr| self.value(expr, at)).collect()
    }

    fn operator(&self, op: Op, operands: &[Expr], at: &Origin) -> Result<Value, Stop> {
        let first = self.value(&operands[0], at)?;
        if let (Op::And, Value::Boolean(false)) | (Op::Or, Value::Boolean(true)) = (op, &first) {
            return Ok(first);
        }
        let rest = self.values(&operands[1..], at)?;
        apply(op, first, rest, self.objects).map_err(|error| self.stop(at, error))
    }

    fn stop(&self, at: &Origin, error: Error) -> Stop {
        Stop::Fault(Box::new(Fault::new(error, self.frame.function, at)))
    }
}

fn apply(op: Op, mut first: Value, mut rest: Vec<Value>, objects: &[Value]) -> Result<Value> {
    if op.renders() {
        for operand in [&mut first].into_iter().chain(&mut rest) {
            *operand = operand.resolved(objects)?;
        }
    }
    op.apply(first, &rest)
}

fn referent(reference: &Value) -> Result<usize> {
    match reference {
        Value::Reference(object) => Ok(*object),
        other => Err(other.is_not("an object")),
    }
}
