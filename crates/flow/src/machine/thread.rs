//! One branch of a run: where it is, and what it is inside of.

use std::fmt::Write;
use std::slice;

use serde::{Deserialize, Serialize};

use super::parallel::Join;
use crate::ir::{Block, Function, Origin, Statement};
use crate::{Fault, Value};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread<S> {
    pub scopes: Vec<S>,
    pub frame: usize,
    /// The start of the ids of its effects.
    pub path: String,
    pub call_depth: usize,
    /// The thread that waits for this one, and which of its branches or items this is.
    pub parent: Option<(usize, usize)>,
}

/// The variables of one call.
#[derive(Clone)]
pub struct Frame<'p> {
    pub function: &'p Function,
    pub variables: Vec<Value>,
}

pub enum Scope<'p> {
    Block(slice::Iter<'p, Statement>),
    /// `list` is null in a `While`.
    Loop {
        statement: &'p Statement,
        list: Value,
        turn: usize,
        path_length: usize,
    },
    Label(u32),
    /// It may not catch while one of its catches runs.
    Try {
        statement: &'p Statement,
        may_catch: bool,
    },
    /// A `finally` block runs, after which this jump goes on.
    Paused(Jump),
    Call {
        statement: &'p Statement,
        caller: usize,
        path_length: usize,
    },
    Awaiting(&'p Statement),
    Joining(Join<&'p Statement, Value>),
}

/// A way to leave scopes early.
pub enum Jump {
    Exit(u32),
    Return(Vec<Value>),
    Raise(Box<Fault>),
}

impl<S> Thread<S> {
    pub fn map<T>(&self, scope: impl FnMut(&S) -> T) -> Thread<T> {
        let Self { frame, call_depth, parent, .. } = *self;
        let scopes = self.scopes.iter().map(scope).collect();
        Thread { scopes, frame, path: self.path.clone(), call_depth, parent }
    }
}

impl<'p> Thread<Scope<'p>> {
    pub fn new(frame: usize, body: &'p Block) -> Self {
        let scopes = vec![Scope::Block(body.iter())];
        Self { scopes, frame, path: String::new(), call_depth: 0, parent: None }
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self.scopes.last(), Some(Scope::Awaiting(_) | Scope::Joining(_)))
    }

    pub fn enter(&mut self, block: &'p Block) {
        self.scopes.push(Scope::Block(block.iter()));
    }

    /// Adds a call, or a turn of a loop, to the path.
    pub fn descend(&mut self, at: &Origin, turn: Option<usize>) {
        push_node(&mut self.path, at);
        if let Some(turn) = turn {
            write!(self.path, "[{turn}]").expect("a string takes any text");
        }
        self.path.push('/');
    }

    pub fn effect_id(&self, at: &Origin) -> String {
        let mut id = self.path.clone();
        push_node(&mut id, at);
        id
    }
}

/// Quotes a node's id if it could pass for a path.
fn push_node(path: &mut String, at: &Origin) {
    if at.node.contains(['/', '[', '"']) {
        path.push_str(&serde_json::Value::from(at.node.as_str()).to_string());
    } else {
        path.push_str(&at.node);
    }
}

impl<'p> Frame<'p> {
    pub fn new(function: &'p Function, arguments: Vec<Value>) -> Self {
        let mut variables: Vec<_> =
            function.variables.iter().map(|variable| Value::zero(&variable.of)).collect();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            variables[parameter.variable.0] = argument;
        }
        Self { function, variables }
    }
}
