//! Rewrites a function, with its meaning kept, into one that Java accepts and a person can read.

mod formulas;
mod parts;
pub mod walk;

use std::mem::take;

use flowmcp_flow::Type;
use flowmcp_flow::ir::{Block, Case, Expr, Function, Kind, Parameter, Program, Role, Statement};
use flowmcp_flow::limits::CALL_DEPTH;

pub use self::parts::{is_part, weight};
use self::walk::{blocks_mut, completes, for_each_mut};

/// More cases go into a switch of their own, so that they can have a method of their own.
const MOST_CASES: usize = 40;

pub fn function(original: &Function, counts_depth: bool) -> Function {
    let mut function = original.clone();
    tidy(&mut function.body);
    if function.role == Role::Main && completes(&function.body) {
        // A path without an end gives null.
        function.results.iter_mut().for_each(|result| result.of = Type::Json);
    }
    if counts_depth {
        pass_depth(&mut function);
    }
    formulas::balance(&mut function);
    parts::split(&mut function);
    function
}

/// Whether calls can nest past their limit, as those of a recursive sub-flow can.
pub fn may_nest_deeply(program: &Program) -> bool {
    let callees: Vec<Vec<_>> =
        program.functions.iter().map(|it| walk::callees(it).collect()).collect();
    let mut reached = std::collections::BTreeSet::from([0]);
    for _ in 0..=CALL_DEPTH {
        reached = reached.iter().flat_map(|caller| &callees[*caller]).copied().collect();
    }
    !reached.is_empty()
}

/// The depth becomes the last argument of every call, and the last parameter of a sub-flow.
fn pass_depth(function: &mut Function) {
    let variable = function.declare("depth", Type::Int);
    if function.role == Role::Sub {
        function.parameters.push(Parameter { variable, description: String::new(), default: None });
    }
    for_each_mut(&mut function.body, &mut |statement| {
        if let Kind::Call { arguments, .. } = &mut statement.kind {
            arguments.push(Expr::read(variable));
        }
    });
}

/// Removes what can never run, since Java refuses to compile it.
fn tidy(block: &mut Block) {
    for statement in block.iter_mut() {
        match &mut statement.kind {
            Kind::Switch { value, cases, otherwise } => {
                *cases = without_shadowed(take(cases), |a: &Case, b| a.value == b.value);
                while cases.len() > MOST_CASES {
                    let cases = cases.split_off((cases.len() - 1) / MOST_CASES * MOST_CASES);
                    let kind =
                        Kind::Switch { value: value.clone(), cases, otherwise: take(otherwise) };
                    *otherwise = vec![Statement { at: statement.at.clone(), kind }];
                }
            }
            Kind::Try { catches, .. } => {
                *catches =
                    without_shadowed(take(catches), |a, b| a.kind.is_none() || a.kind == b.kind);
            }
            _ => {}
        }
        blocks_mut(&mut statement.kind).into_iter().for_each(tidy);
    }
    if let Some(last) = block.chunks(1).position(|statement| !completes(statement)) {
        block.truncate(last + 1);
    }
}

fn without_shadowed<T>(all: Vec<T>, shadows: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut kept = Vec::new();
    for later in all {
        if !kept.iter().any(|earlier| shadows(earlier, &later)) {
            kept.push(later);
        }
    }
    kept
}
