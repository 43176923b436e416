//! Expressions.

use flowmcp_flow::ir::{Expr, Kind};
use flowmcp_flow::{Op, Value};

use super::body::{Body, Typed};
use super::types::Ty;
use crate::source::Rule;
use crate::syntax::tree::{self, ExprKind as Is, TypeName};

impl Body<'_> {
    /// Emits the statements that the expression needs, and gives what is left of it.
    pub fn expression(&mut self, expr: &tree::Expr) -> Typed {
        match &*expr.kind {
            Is::Literal(value) => self.literal(value),
            Is::Name(_) | Is::Field { .. } | Is::Item { .. } => self.read_place(expr),
            Is::List(items) => self.list(items, None),
            Is::Call { on, name, arguments } => self.call(on.as_ref(), name, arguments),
            Is::New { within, of, arguments, with } => {
                self.construct(within.as_ref(), of, arguments, with)
            }
            Is::Action(action) => self.action(action),
            Is::Unary { operator, operand } => self.unary(operator, operand),
            Is::Step { operator, target, is_prefix } => self.step(operator, target, *is_prefix),
            Is::Cast { to, value } => self.cast(to, value),
            Is::Chain { first, rest } => self.chain(first, rest),
            Is::Choose { condition, then, otherwise } => self.choose(condition, then, otherwise),
            Is::Assign { target, operator, value } => self.assign(target, operator, value),
            Is::Invalid => Ty::Unknown.empty(),
        }
    }

    /// An expression that must have a value.
    pub fn value(&mut self, expr: &tree::Expr) -> Typed {
        let value = self.expression(expr);
        match value.of {
            Ty::Void => self.error(
                Rule::Type,
                &expr.span,
                "this gives no value",
                "Make it a statement of its own.",
            ),
            _ => value,
        }
    }

    /// The first value of a variable that has no type written.
    pub fn inferred(&mut self, expr: &tree::Expr) -> Typed {
        let Typed { expr, of } = self.value(expr);
        match of {
            Ty::Null => Ty::Json,
            Ty::List(item) if *item == Ty::Null => Ty::list(Ty::Json),
            of => of,
        }
        .value(expr)
    }

    pub fn expression_as(&mut self, expr: &tree::Expr, wanted: &Ty) -> Expr {
        let value = match (&*expr.kind, wanted) {
            (Is::List(items), Ty::List(item)) => self.list(items, Some(item)),
            _ => self.value(expr),
        };
        self.convert(value, wanted, &expr.span).expr
    }

    /// Lowers from left to right, after `values`. Each is converted if a type is wanted for it.
    pub fn operands<'e>(
        &mut self,
        mut values: Vec<Typed>,
        all: impl IntoIterator<Item = (&'e tree::Expr, Option<Ty>)>,
    ) -> Vec<Typed> {
        for (expr, wanted) in all {
            let value = self.after(&mut values, |body| match wanted {
                Some(wanted) => Typed { expr: body.expression_as(expr, &wanted), of: wanted },
                None => body.value(expr),
            });
            values.push(value);
        }
        values
    }

    fn literal(&self, value: &Value) -> Typed {
        let literal = Expr::Literal(value.clone());
        match value {
            Value::Text(_) => Ty::Text.value(self.apply(Op::Splice, [Expr::text(""), literal])),
            Value::Int(_) => Ty::Int.value(literal),
            Value::Double(_) => Ty::Double.value(literal),
            Value::Boolean(_) => Ty::Boolean.value(literal),
            _ => Ty::Null.value(literal),
        }
    }

    /// Without items, it is a list of `Ty::Null`, which fits any list.
    pub fn list(&mut self, items: &[tree::Expr], wanted: Option<&Ty>) -> Typed {
        let values = self.operands(Vec::new(), items.iter().map(|item| (item, wanted.cloned())));
        let mixed = |of: Ty, value: &Typed| of.shared_with(&value.of).unwrap_or(Ty::Json);
        let of = wanted.cloned().unwrap_or_else(|| values.iter().fold(Ty::Null, mixed));
        let pairs = values.into_iter().zip(items);
        let values = pairs.map(|(value, item)| self.convert(value, &of, &item.span).expr).collect();
        self.new_list(of, Expr::List(values))
    }

    fn cast(&mut self, to: &TypeName, value: &tree::Expr) -> Typed {
        let (to, found) = (self.value_type(to), self.value(value));
        match to == Ty::Int && found.of.may_be_number() {
            true => to.value(self.apply(Op::Truncate, [found.expr])),
            false => self.convert(found, &to, &value.span),
        }
    }

    fn choose(
        &mut self,
        condition: &tree::Expr,
        then: &tree::Expr,
        otherwise: &tree::Expr,
    ) -> Typed {
        let condition = self.expression_as(condition, &Ty::Boolean);
        let arms = [then, otherwise].map(|arm| (self.apart(|body| body.value(arm)), &arm.span));
        let [first, second] = [0, 1].map(|arm| &arms[arm].0.1.of);
        let of = first.shared_with(second).unwrap_or(Ty::Json);
        let result = self.temporary(&of);
        let [then, otherwise] = arms.map(|((mut block, value), span)| {
            block.extend(self.block(|body| {
                let value = body.convert(value, &of, span);
                body.set(result, value.expr);
            }));
            block
        });
        self.emit(Kind::If { condition, then, otherwise });
        of.value(Expr::read(result))
    }
}
