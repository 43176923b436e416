//! Splits a long function into parts, since a Java method holds only 64 KB. A part is a labelled
//! block that no jump leaves, so it can be a method: it notes the jump, which its caller then makes.

use std::cmp::Reverse;
use std::mem::take;

use flowmcp_flow::ir::{Block, Expr, Function, Kind, Origin, Place, Statement, Var};
use flowmcp_flow::{Op, Type, Value};

use super::walk::{blocks_mut, completes, expressions, size};

/// A unit is at most 12 bytes of code, and the JVM optimises no method of over 8,000 bytes.
const HEAVIEST: usize = 600;
const LIGHTEST_PART: usize = 20;
const FIRST_LABEL: u32 = 1 << 31;

pub fn is_part(label: u32) -> bool {
    label >= FIRST_LABEL
}

/// Roughly how much code a block is, apart from its parts.
pub fn weight(block: &[Statement]) -> usize {
    let of_statement = |Statement { kind, .. }: &Statement| match kind {
        Kind::Labelled { label, .. } if is_part(*label) => 1,
        _ => {
            let blocks = kind.blocks().into_iter().map(|inner| 3 + weight(inner));
            2 + blocks.chain(expressions(kind).into_iter().map(size)).sum::<usize>()
        }
    };
    block.iter().map(of_statement).sum()
}

pub fn split(function: &mut Function) {
    let mut body = take(&mut function.body);
    Splitter { function, results: None, next_label: FIRST_LABEL }.fit(&mut body);
    function.body = body;
}

struct Splitter<'f> {
    function: &'f mut Function,
    /// Where a part leaves what the function returns.
    results: Option<Vec<Var>>,
    next_label: u32,
}

/// A part that is being made.
struct Part {
    label: u32,
    /// Gets the number, from 1, of the jump that is to be made.
    exit: Var,
    jumps: Vec<Kind>,
}

impl Splitter<'_> {
    fn fit(&mut self, block: &mut Block) {
        if weight(block) <= HEAVIEST {
            return;
        }
        block.iter_mut().for_each(|statement| self.fit_statement(statement));
        let mut before = usize::MAX;
        while (HEAVIEST + 1..before).contains(&weight(block)) {
            before = weight(block);
            *block = runs(take(block)).into_iter().flat_map(|run| self.outline(run)).collect();
        }
    }

    fn fit_statement(&mut self, statement: &mut Statement) {
        blocks_mut(&mut statement.kind).into_iter().for_each(|inner| self.fit(inner));
        let mut excess = weight(std::slice::from_ref(statement)).saturating_sub(HEAVIEST);
        let mut blocks = blocks_mut(&mut statement.kind);
        blocks.sort_by_cached_key(|inner| Reverse(weight(inner)));
        for inner in blocks {
            if excess > 0 {
                excess = excess.saturating_sub(weight(inner));
                *inner = self.outline(take(inner));
            }
        }
    }

    fn outline(&mut self, mut body: Block) -> Block {
        if weight(&body) < LIGHTEST_PART {
            return body;
        }
        let (at, goes_on) = (body[0].at.clone(), completes(&body));
        let exit = self.function.declare("exit", Type::Int);
        let mut part = Part { label: self.next_label, exit, jumps: Vec::new() };
        self.next_label += 1;
        self.redirect(&mut body, &mut part, &mut Vec::new());

        let statement = |kind| Statement { at: at.clone(), kind };
        let mut block = Vec::from_iter((!part.jumps.is_empty()).then(|| set(exit, int(0), &at)));
        block.push(statement(Kind::Labelled { label: part.label, body }));
        let certain = part.jumps.pop_if(|_| !goes_on);
        for (index, jump) in part.jumps.into_iter().enumerate() {
            let operands = vec![Expr::read(exit), int(index + 1)];
            let condition = Expr::Apply { op: Op::Eq, operands, at: at.clone() };
            let then = vec![statement(jump)];
            block.push(statement(Kind::If { condition, then, otherwise: Vec::new() }));
        }
        block.extend(certain.map(statement));
        block
    }

    /// Replaces the jumps that would leave the part. `labels` are those inside it.
    fn redirect(&mut self, block: &mut Block, part: &mut Part, labels: &mut Vec<u32>) {
        for Statement { kind, .. } in block.iter_mut() {
            let outer_labels = labels.len();
            if let Kind::Labelled { label, .. } = kind {
                labels.push(*label);
            }
            blocks_mut(kind).into_iter().for_each(|inner| self.redirect(inner, part, labels));
            labels.truncate(outer_labels);
        }
        let leaves = |last: &mut Statement| match last.kind {
            Kind::Exit { label } => !labels.contains(&label),
            Kind::Return { .. } => true,
            _ => false,
        };
        let Some(Statement { at, kind: mut jump }) = block.pop_if(leaves) else { return };
        if let Kind::Return { values } = &mut jump {
            for (value, result) in values.iter_mut().zip(self.results()) {
                let value = std::mem::replace(value, Expr::read(result));
                block.extend((value != Expr::read(result)).then(|| set(result, value, &at)));
            }
        }
        if !part.jumps.contains(&jump) {
            part.jumps.push(jump.clone());
        }
        let number = 1 + part.jumps.iter().take_while(|earlier| **earlier != jump).count();
        block.push(set(part.exit, int(number), &at));
        block.push(Statement { at, kind: Kind::Exit { label: part.label } });
    }

    fn results(&mut self) -> Vec<Var> {
        let function = &mut *self.function;
        let declare = || {
            let results = function.results.clone().into_iter();
            results.map(|result| function.declare(result.name, result.of)).collect()
        };
        self.results.get_or_insert_with(declare).clone()
    }
}

/// Consecutive statements that fit in a method.
fn runs(block: Block) -> Vec<Block> {
    let (mut runs, mut room) = (Vec::<Block>::new(), 0);
    for statement in block {
        let needed = weight(std::slice::from_ref(&statement));
        if needed > room {
            runs.push(Vec::new());
            room = HEAVIEST;
        }
        room = room.saturating_sub(needed);
        runs.last_mut().expect("the first statement starts a run").push(statement);
    }
    runs
}

fn set(var: Var, value: Expr, at: &Origin) -> Statement {
    Statement { at: at.clone(), kind: Kind::Set { place: Place::Variable(var), value } }
}

fn int(number: usize) -> Expr {
    Expr::Literal(Value::from(number))
}
