//! Giving a value where another type is wanted.

use flowmcp_flow::Op;
use flowmcp_flow::ir::Expr;

use super::body::{Body, NULL, Typed};
use super::types::Ty;
use crate::source::{Rule, Span};

impl Ty {
    /// The type that values of both can have, if there is one besides `Json`.
    pub fn shared_with(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Some(Self::Unknown),
            (Self::Int, Self::Double) | (Self::Double, Self::Int) => Some(Self::Double),
            (Self::Null, of) | (of, Self::Null) => Some(of.clone()),
            _ if self.is_usable_as(other) => Some(other.clone()),
            _ => other.is_usable_as(self).then(|| self.clone()),
        }
    }

    /// Whether a value can be given as it is.
    fn is_usable_as(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::List(item), Self::List(wanted)) => {
                let is_plain = item.is_primitive() || **item == Self::Text;
                item.is_usable_as(wanted) || (is_plain && **wanted == Self::Json)
            }
            (Self::Null, _) => true,
            _ => self == wanted,
        }
    }
}

impl Body<'_> {
    pub fn convert(&mut self, value: Typed, wanted: &Ty, span: &Span) -> Typed {
        let expr = match (&value.of, wanted) {
            (Ty::Null, _) if wanted.is_primitive() => {
                return self.mismatch(&value.of, wanted, span);
            }
            (found, _) if found.is_usable_as(wanted) => value.expr,
            // JSON is a value, so it gets a copy.
            (Ty::List(_) | Ty::Instance(..), Ty::Json) => self.apply(Op::Snapshot, [value.expr]),
            (_, Ty::Json) => value.expr,
            (Ty::Int, Ty::Double) | (Ty::Json, Ty::Int | Ty::Double | Ty::Boolean) => {
                value.expr.cast(wanted.ir())
            }
            (Ty::Json, Ty::Text) => {
                self.unless_null(value, wanted, |body, json| body.apply(Op::Splice, [json]))
            }
            (Ty::Json, Ty::List(item)) if wanted.is_data() => {
                self.unless_null(value, wanted, |body, json| {
                    body.new_list(Ty::clone(item), json.cast(wanted.ir())).expr
                })
            }
            (found, _) => return self.mismatch(found, wanted, span),
        };
        wanted.clone().value(expr)
    }

    fn unless_null(
        &mut self,
        value: Typed,
        to: &Ty,
        convert: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let var = self.copy(to.clone().value(value.expr));
        let then = self.block(|body| {
            let converted = convert(body, Expr::read(var));
            body.set(var, converted);
        });
        self.when(self.apply(Op::Ne, [Expr::read(var), NULL]), then);
        Expr::read(var)
    }

    fn mismatch(&self, found: &Ty, wanted: &Ty, span: &Span) -> Typed {
        let fix = match (found, wanted) {
            (Ty::Double, Ty::Int) => {
                "Cut the fraction off with (int), or use Math.round.".to_owned()
            }
            (Ty::Text, Ty::Int) => "Read the text with Integer.parseInt.".to_owned(),
            (Ty::Text, Ty::Double) => "Read the text with Double.parseDouble.".to_owned(),
            (_, Ty::Boolean) => "Compare it with something, as in x != null.".to_owned(),
            (_, Ty::Text) if found.is_primitive() => "Make it text with \"\" + x.".to_owned(),
            _ => format!("Give a value of type {wanted}."),
        };
        self.error(Rule::Type, span, format!("expected {wanted}, found {found}"), fix)
    }
}
