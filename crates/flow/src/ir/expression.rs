//! Computation without effects.

use serde::{Deserialize, Serialize};

use super::{Origin, Var};
use crate::{Op, Type, Value};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expr {
    Literal(Value),
    /// A position in `Withheld::secrets`.
    Secret(usize),
    Read(Place),
    /// A position in `Function::formulas`.
    Formula(usize),
    /// Operands are evaluated in order. `And` and `Or` skip the second if the first decides.
    Apply {
        op: Op,
        operands: Vec<Expr>,
        at: Origin,
    },
    /// See `Value::cast`.
    Cast {
        to: Type,
        value: Box<Expr>,
    },
    Choose {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    List(Vec<Expr>),
    Object(Vec<(String, Expr)>),
}

/// An expression that others share. It is evaluated afresh wherever it is used, but once for all
/// its uses in one expression. Formulas keep expressions small and shallow, whatever a graph's shape.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    pub name: String,
    #[serde(rename = "type")]
    pub of: Type,
    pub value: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    Variable(Var),
    /// The object that this variable refers to; see `Kind::New`.
    Referent(Var),
}

impl Expr {
    pub fn read(var: Var) -> Self {
        Self::Read(Place::Variable(var))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Literal(Value::from(text.into()))
    }

    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    #[must_use]
    pub fn cast(self, to: Type) -> Self {
        Self::Cast { to, value: Box::new(self) }
    }
}
