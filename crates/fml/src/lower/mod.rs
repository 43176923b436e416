//! From the tree to the IR, checking names and types on the way.
//!
//! Instances and lists are the machine's objects, so they are shared as in Java. A call is a statement
//! in the IR, so an expression that holds one is taken apart into temporary variables.

mod body;
mod call;
mod convert;
mod declarations;
mod expression;
mod functions;
mod mcp;
mod method;
mod operator;
mod place;
mod statement;
mod statics;
mod types;

use std::cell::RefCell;

use flowmcp_flow::Surroundings;
use flowmcp_flow::ir::{Function, Kind};

use self::body::Shared;
pub use self::declarations::{Behaviour, Declarations};
use self::types::Ty;
use crate::load::Unit;

pub struct Lowered {
    pub functions: Vec<Function>,
    /// The names that `key(…)` asks for. Each `Expr::Secret` is a position here.
    pub keys: Vec<String>,
    /// The pointers of the fields that hold lists.
    pub list_fields: Vec<String>,
}

pub fn program(
    known: &Declarations,
    own: &Unit,
    start: Option<&Behaviour>,
    surroundings: &dyn Surroundings,
) -> Lowered {
    let shared = Shared { known, surroundings, keys: RefCell::default() };
    let top_level = functions::top_level(&shared, own);
    let entry = start.map_or(top_level, |action| functions::entry(&shared, action));
    let mut functions = vec![entry];
    for at in 0..known.concepts.len() {
        functions.push(functions::maker(&shared, at));
        let behaviours = known.concepts[at].behaviours.iter();
        functions.extend(behaviours.map(|behaviour| functions::behaviour(&shared, behaviour)));
    }
    if !functions[0].body.is_empty() {
        empty_unused(&mut functions);
    }
    let fields = known.concepts.iter().flat_map(|concept| &concept.fields);
    let lists = fields.filter(|(_, of)| matches!(of, Ty::List(_)));
    let list_fields = lists.map(|(field, _)| place::pointer(&field.name.text)).collect();
    Lowered { functions, keys: shared.keys.into_inner(), list_fields }
}

/// So that a run pins, and asks keys for, only what it can reach.
fn empty_unused(functions: &mut [Function]) {
    let (mut is_used, mut ahead) = (vec![false; functions.len()], vec![0]);
    while let Some(at) = ahead.pop() {
        if !std::mem::replace(&mut is_used[at], true) {
            ahead.extend(functions[at].statements().filter_map(|statement| match statement.kind {
                Kind::Call { function, .. } => Some(function),
                _ => None,
            }));
        }
    }
    for (function, _) in functions.iter_mut().zip(is_used).filter(|(_, is_used)| !is_used) {
        function.body.clear();
    }
}
