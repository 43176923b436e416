//! Decides which expressions become methods: those that are shared and not tiny, and long ones.

use std::mem::{replace, take};

use flowmcp_flow::Type;
use flowmcp_flow::ir::{Expr, Formula, Function};

use super::walk::{self, expressions, expressions_mut, for_each_mut, operands_mut, size};

const LARGEST_REPEATED: usize = 5;
const LARGEST_INLINE: usize = 20;

/// The formulas that remain have no stated type: that of their value counts.
pub fn balance(function: &mut Function) {
    let uses = uses(function);
    let mut balancer = Balancer { replacements: Vec::new(), formulas: Vec::new() };
    for (Formula { name, mut value, .. }, uses) in
        take(&mut function.formulas).into_iter().zip(uses)
    {
        balancer.rewrite(&mut value);
        if uses > 1 && size(&value) > LARGEST_REPEATED {
            balancer.extract(name, &mut value);
        }
        balancer.replacements.push(value);
    }
    for_each_mut(&mut function.body, &mut |statement| {
        expressions_mut(&mut statement.kind).into_iter().for_each(|expr| balancer.rewrite(expr));
    });
    function.formulas = balancer.formulas;
}

/// How often each formula is named.
fn uses(function: &Function) -> Vec<usize> {
    let mut uses = vec![0; function.formulas.len()];
    let in_statements = function.statements().flat_map(|statement| expressions(&statement.kind));
    for expr in in_statements.chain(function.formulas.iter().map(|formula| &formula.value)) {
        walk::leaves(expr, &mut |leaf| {
            if let Expr::Formula(formula) = leaf {
                uses[*formula] += 1;
            }
        });
    }
    uses
}

struct Balancer {
    /// What stands for each of the original formulas.
    replacements: Vec<Expr>,
    formulas: Vec<Formula>,
}

impl Balancer {
    fn rewrite(&mut self, expr: &mut Expr) {
        operands_mut(expr).into_iter().for_each(|operand| self.rewrite(operand));
        match &*expr {
            Expr::Formula(formula) => *expr = self.replacements[*formula].clone(),
            Expr::Apply { at, .. } if size(expr) > LARGEST_INLINE => {
                self.extract(at.node.clone(), expr);
            }
            _ => {}
        }
    }

    fn extract(&mut self, name: String, expr: &mut Expr) {
        let value = replace(expr, Expr::Formula(self.formulas.len()));
        self.formulas.push(Formula { name, of: Type::Json, value });
    }
}
