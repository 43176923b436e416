//! Operators.

use flowmcp_flow::Op;
use flowmcp_flow::ir::Expr;

use super::body::{Body, Typed, int};
use super::types::Ty;
use crate::source::Rule;
use crate::syntax::tree::{self, Name};

/// A longer chain is cut into statements, which keeps expressions shallow.
const LONGEST_CHAIN: usize = 2;

impl Body<'_> {
    pub fn unary(&mut self, operator: &Name, operand: &tree::Expr) -> Typed {
        if operator.text == "!" {
            let holds = self.expression_as(operand, &Ty::Boolean);
            return Ty::Boolean.value(self.apply(Op::Not, [holds]));
        }
        let operand = self.value(operand);
        self.binary(Ty::Int.value(int(0)), operator, &operator.text, operand)
    }

    pub fn chain(&mut self, first: &tree::Expr, rest: &[(Name, tree::Expr)]) -> Typed {
        let mut left = [self.value(first)];
        for (at, (operator, right)) in rest.iter().enumerate() {
            if at >= LONGEST_CHAIN && left[0].of != Ty::Text {
                left[0].expr = Expr::read(self.hold(left[0].clone()));
            }
            left = [if ["&&", "||"].contains(&operator.text.as_str()) {
                let [left] = left;
                let left = self.convert(left, &Ty::Boolean, &first.span);
                self.logical(left, operator.text == "&&", right)
            } else {
                let right = self.after(&mut left, |body| body.value(right));
                let [left] = left;
                self.binary(left, operator, &operator.text, right)
            }];
        }
        let [result] = left;
        result
    }

    fn logical(&mut self, left: Typed, is_and: bool, right: &tree::Expr) -> Typed {
        let (mut block, right) = self.apart(|body| body.expression_as(right, &Ty::Boolean));
        if block.is_empty() {
            return Ty::Boolean
                .value(self.apply(if is_and { Op::And } else { Op::Or }, [left.expr, right]));
        }
        let result = self.copy(left);
        block.extend(self.block(|body| body.set(result, right)));
        let so_far = Expr::read(result);
        self.when(if is_and { so_far } else { self.apply(Op::Not, [so_far]) }, block);
        Ty::Boolean.value(Expr::read(result))
    }

    /// `symbol` is the operator's, or the `+` of `+=` and `++`.
    pub fn binary(&mut self, left: Typed, operator: &Name, symbol: &str, right: Typed) -> Typed {
        let types = [&left.of, &right.of];
        if symbol == "+" && types.contains(&&Ty::Text) {
            return Ty::Text.value(self.splice(left.expr, right.expr));
        }
        if symbol == "+" && types.contains(&&Ty::Json) && types.iter().all(|of| of.may_be_number())
        {
            return self.add_or_join(left, right);
        }
        let are_numbers = types.iter().all(|of| of.may_be_number());
        let are_texts = types.iter().all(|of| matches!(of, Ty::Text | Ty::Json));
        let shared = left.of.shared_with(&right.of);
        let calculation = |op| (op, are_numbers, shared.clone().unwrap_or(Ty::Json));
        let order = |op| (op, are_numbers || are_texts, Ty::Boolean);
        let equality = |op| (op, shared.is_some() || types.contains(&&Ty::Json), Ty::Boolean);
        let (op, fits, gives) = match symbol {
            "+" => calculation(Op::Add),
            "-" => calculation(Op::Subtract),
            "*" => calculation(Op::Multiply),
            "/" => calculation(Op::Divide),
            "%" => calculation(Op::Modulo),
            "<" => order(Op::Lt),
            "<=" => order(Op::Le),
            ">" => order(Op::Gt),
            ">=" => order(Op::Ge),
            "==" => equality(Op::Eq),
            _ => equality(Op::Ne),
        };
        if !fits && !types.contains(&&Ty::Unknown) {
            let message =
                format!("{} does not apply to {} and {}", operator.text, left.of, right.of);
            return self.error(
                Rule::Type,
                &operator.span,
                message,
                "Give both sides a type that it takes.",
            );
        }
        gives.value(self.apply(op, [left.expr, right.expr]))
    }

    /// `+` on JSON joins if either side turns out to be text, which alone equals its own text.
    fn add_or_join(&mut self, left: Typed, right: Typed) -> Typed {
        let sides = [left, right].map(|side| Expr::read(self.hold(side)));
        let is_text =
            |side: Expr| self.apply(Op::Eq, [self.apply(Op::Concat, [side.clone()]), side]);
        let condition = Box::new(self.apply(Op::Or, sides.clone().map(is_text)));
        let otherwise = Box::new(self.apply(Op::Add, sides.clone()));
        let [left, right] = sides;
        Ty::Json.value(Expr::Choose {
            condition,
            then: Box::new(self.splice(left, right)),
            otherwise,
        })
    }

    /// One flat `Splice`, in which the literals of both sides are still at the odd positions.
    pub fn splice(&self, left: Expr, right: Expr) -> Expr {
        let [mut joined, mut more] = [left, right].map(|side| match side {
            Expr::Apply { op: Op::Splice, operands, .. } => operands,
            other => vec![other],
        });
        let filler = Expr::text("");
        if joined.len() % 2 == 1 && more[0] == filler {
            more.remove(0);
        } else if joined.len() % 2 == 1 {
            joined.push(filler);
        }
        joined.append(&mut more);
        self.apply_all(Op::Splice, joined)
    }
}
