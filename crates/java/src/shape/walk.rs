//! Ways through statements and expressions.

use flowmcp_flow::ir::{Block, Expr, Function, Kind, Place, Statement, Var};

/// Defines a function twice: for shared references, and for exclusive ones.
macro_rules! both_ways {
    ($shared:ident, $exclusive:ident, |$whole:ident: $type:ty| $body:expr) => {
        pub fn $shared($whole: &$type) -> Vec<&Expr> {
            $body
        }

        pub fn $exclusive($whole: &mut $type) -> Vec<&mut Expr> {
            $body
        }
    };
}

both_ways!(expressions, expressions_mut, |kind: Kind| match kind {
    Kind::Set { value, .. } | Kind::Switch { value, .. } => vec![value],
    Kind::If { condition, .. } | Kind::While { condition, .. } => vec![condition],
    Kind::ForEach { list, .. } => vec![list],
    Kind::ParallelEach { list, result, .. } => vec![list, result],
    Kind::Call { arguments: all, .. } | Kind::Return { values: all } => Vec::from_iter(all),
    Kind::Perform { input, .. } => vec![input],
    _ => Vec::new(),
});

both_ways!(operands, operands_mut, |expr: Expr| match expr {
    Expr::Apply { operands, .. } => Vec::from_iter(operands),
    Expr::Cast { value, .. } => vec![value],
    Expr::Object(fields) => Vec::from_iter(fields).into_iter().map(|(_, value)| value).collect(),
    _ => Vec::new(),
});

pub fn blocks_mut(kind: &mut Kind) -> Vec<&mut Block> {
    match kind {
        Kind::If { then, otherwise, .. } => vec![then, otherwise],
        Kind::Switch { cases, otherwise, .. } => {
            cases.iter_mut().map(|case| &mut case.body).chain([otherwise]).collect()
        }
        Kind::Try { body, catches, .. } => {
            [body].into_iter().chain(catches.iter_mut().map(|catch| &mut catch.body)).collect()
        }
        Kind::Parallel { branches } => branches.iter_mut().collect(),
        Kind::While { body, .. }
        | Kind::ForEach { body, .. }
        | Kind::ParallelEach { body, .. }
        | Kind::Labelled { body, .. } => vec![body],
        _ => Vec::new(),
    }
}

pub fn for_each_mut(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        blocks_mut(&mut statement.kind).into_iter().for_each(|inner| for_each_mut(inner, visit));
    }
}

/// Whether the test holds for a statement at any depth.
pub fn any(block: &[Statement], test: &impl Fn(&Kind) -> bool) -> bool {
    let kinds = || block.iter().map(|statement| &statement.kind);
    kinds().any(test) || kinds().flat_map(Kind::blocks).any(|inner| any(inner, test))
}

/// Visits the variables and formulas that an expression names, and its literals.
pub fn leaves(expr: &Expr, visit: &mut impl FnMut(&Expr)) {
    match &operands(expr)[..] {
        [] => visit(expr),
        inner => inner.iter().for_each(|operand| leaves(operand, visit)),
    }
}

pub fn size(expr: &Expr) -> usize {
    let own = match expr {
        Expr::Literal(value) => value.items().map_or(0, |items| items.len().min(8)),
        _ => 0,
    };
    1 + own + operands(expr).into_iter().map(size).sum::<usize>()
}

/// The variables that a statement itself sets.
pub fn targets(kind: &Kind) -> Vec<Var> {
    match kind {
        Kind::Set { place: Place::Variable(var), .. } => vec![*var],
        Kind::ForEach { item, index, .. } => vec![*item, *index],
        Kind::ParallelEach { item, index, into, .. } => vec![*item, *index, *into],
        Kind::Try { catches, .. } => catches.iter().map(|catch| catch.into).collect(),
        Kind::Call { into, .. } => into.clone(),
        Kind::Perform { into, .. } => Vec::from_iter(*into),
        _ => Vec::new(),
    }
}

pub fn callees(function: &Function) -> impl Iterator<Item = usize> {
    function.statements().filter_map(|statement| match statement.kind {
        Kind::Call { function, .. } => Some(function),
        _ => None,
    })
}

/// Java's "can complete normally", for a block without unreachable statements.
pub fn completes(block: &[Statement]) -> bool {
    let Some(last) = block.last() else { return true };
    match &last.kind {
        Kind::Return { .. } | Kind::Exit { .. } => false,
        Kind::Labelled { label, body } => {
            completes(body) || any(body, &|kind| *kind == Kind::Exit { label: *label })
        }
        Kind::If { .. } | Kind::Switch { .. } => {
            last.kind.blocks().iter().any(|arm| completes(arm))
        }
        Kind::Try { body, catches, .. } => {
            completes(body) || catches.iter().any(|catch| completes(&catch.body))
        }
        _ => true,
    }
}
