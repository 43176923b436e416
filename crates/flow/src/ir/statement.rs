//! Control flow.

use serde::{Deserialize, Serialize};

use super::{Action, Expr, Origin, Place, Var};
use crate::{FaultKind, Value};

pub type Block = Vec<Statement>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub at: Origin,
    pub kind: Kind,
}

/// Storing a value never converts or checks it: a front end puts an `Expr::Cast` where that is needed.
/// No `Exit` or `Return` leaves a parallel branch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Set {
        place: Place,
        value: Expr,
    },
    /// Makes an object that can be changed in place, and stores a reference to it.
    New {
        into: Var,
        value: Expr,
    },
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// Runs the first case that equals the value.
    Switch {
        value: Expr,
        cases: Vec<Case>,
        otherwise: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    ForEach {
        list: Expr,
        item: Var,
        index: Var,
        body: Block,
    },
    /// A block that an `Exit` with its label leaves early.
    Labelled {
        label: u32,
        body: Block,
    },
    Exit {
        label: u32,
    },
    Try {
        body: Block,
        catches: Vec<Catch>,
        finally: Block,
    },
    /// Raises a `Fault` in its JSON form, or else any value as a message.
    Throw {
        error: Expr,
    },
    /// The branches share the function's variables. All run to their ends, and then the first in
    /// order that failed fails the statement.
    Parallel {
        branches: Vec<Block>,
    },
    /// Each item's body has its own copy of the variables, in which `result` is evaluated at its
    /// end. After a failure no more items start, and the lowest that failed fails the statement.
    ParallelEach {
        list: Expr,
        item: Var,
        index: Var,
        concurrency: usize,
        body: Block,
        result: Expr,
        into: Var,
    },
    /// `function` is a position in `Program::functions`. `into` gets its results in order.
    Call {
        function: usize,
        arguments: Vec<Expr>,
        into: Vec<Var>,
    },
    /// Hands an effect to the outside, and waits for its result.
    Perform {
        action: Action,
        input: Expr,
        into: Option<Var>,
    },
    Return {
        values: Vec<Expr>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub value: Value,
    pub body: Block,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Catch {
    /// `None` catches every kind.
    pub kind: Option<FaultKind>,
    /// A `String` variable gets the message, and any other the whole `Fault`.
    pub into: Var,
    pub body: Block,
}

impl Kind {
    /// The blocks directly inside, in source order.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Switch { cases, otherwise, .. } => {
                cases.iter().map(|case| &case.body).chain([otherwise]).collect()
            }
            Self::While { body, .. }
            | Self::ForEach { body, .. }
            | Self::Labelled { body, .. }
            | Self::ParallelEach { body, .. } => vec![body],
            Self::Try { body, catches, finally } => {
                let handlers = catches.iter().map(|catch| &catch.body);
                [body].into_iter().chain(handlers).chain([finally]).collect()
            }
            Self::Parallel { branches } => branches.iter().collect(),
            Self::Set { .. }
            | Self::New { .. }
            | Self::Exit { .. }
            | Self::Throw { .. }
            | Self::Call { .. }
            | Self::Perform { .. }
            | Self::Return { .. } => Vec::new(),
        }
    }
}
