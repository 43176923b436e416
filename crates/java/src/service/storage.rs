//! Where each variable lives. A flow's variables belong to the whole function, but Java's lambdas
//! and methods cannot change one another's locals.

use std::collections::BTreeSet;

use flowmcp_flow::ir::{Expr, Function, Kind, Place, Statement, Var};

use crate::shape::is_part;
use crate::shape::walk::{expressions, leaves, size, targets};

const MOST_ARGUMENTS: usize = 6;
/// A shared formula that takes more steps is remembered, or a chain of them would take exponential time.
const MOST_REPEATED_STEPS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Home {
    Unused,
    Parameter,
    /// Declared where it is first set, which is before all its other uses.
    Inline,
    /// Declared at the start of this frame: 0 for the function, else the body of the nth `ParallelEach`.
    Frame(usize),
    /// A field of the object that the function's lambdas and methods share.
    State,
}

/// What a formula's method is given.
#[derive(Debug, Clone, Default)]
pub struct Needs {
    /// `None` if it takes the whole state.
    pub variables: Option<BTreeSet<Var>>,
    pub takes_memo: bool,
    pub is_remembered: bool,
    steps: usize,
}

pub struct Storage {
    pub homes: Vec<Home>,
    pub is_read: Vec<bool>,
    pub formulas: Vec<Needs>,
}

/// What a block is inside of.
#[derive(Clone, Copy, PartialEq)]
enum Border {
    Block,
    Branch,
    /// The body of the nth `ParallelEach`, from 1.
    Each(usize),
    Method,
}

struct Scope {
    parent: usize,
    border: Border,
}

#[derive(Clone, Copy)]
struct Use {
    scope: usize,
    is_write: bool,
}

struct Survey<'a> {
    formulas: &'a [Needs],
    /// A scope comes after its parent.
    scopes: Vec<Scope>,
    uses: Vec<Vec<Use>>,
    eaches: usize,
}

impl Storage {
    pub fn plan(function: &Function) -> Self {
        let (formulas, in_state) = formula_needs(function);
        let scopes = vec![Scope { parent: 0, border: Border::Each(0) }];
        let uses = vec![Vec::new(); function.variables.len()];
        let mut survey = Survey { formulas: &formulas, scopes, uses, eaches: 0 };
        let parameters: BTreeSet<_> = function.parameters.iter().map(|it| it.variable).collect();
        parameters.iter().for_each(|parameter| survey.note(*parameter, 0, true));
        function.body.iter().for_each(|statement| survey.statement(statement, 0));

        let variables = || (0..function.variables.len()).map(Var);
        let home = |var| match survey.home(var) {
            _ if in_state.contains(&var) => Home::State,
            Home::Inline if parameters.contains(&var) => Home::Parameter,
            home => home,
        };
        let is_read =
            |var: Var| in_state.contains(&var) || survey.uses[var.0].iter().any(|it| !it.is_write);
        let (homes, is_read) =
            (variables().map(home).collect(), variables().map(is_read).collect());
        Self { homes, is_read, formulas }
    }

    pub fn at(&self, home: Home) -> impl Iterator<Item = Var> {
        (0..self.homes.len()).filter(move |var| self.homes[*var] == home).map(Var)
    }
}

/// Also gives the variables that formulas read from the state.
fn formula_needs(function: &Function) -> (Vec<Needs>, BTreeSet<Var>) {
    let mut uses = vec![0; function.formulas.len()];
    for formula in &function.formulas {
        leaves(&formula.value, &mut |leaf| {
            if let Expr::Formula(used) = leaf {
                uses[*used] += 1;
            }
        });
    }
    let (mut all, mut in_state) = (Vec::<Needs>::new(), BTreeSet::new());
    for (formula, uses) in function.formulas.iter().zip(uses) {
        let (mut variables, mut takes_state) = (BTreeSet::new(), false);
        let mut needs = Needs { steps: size(&formula.value), ..Needs::default() };
        leaves(&formula.value, &mut |leaf| match leaf {
            Expr::Read(Place::Variable(var)) => variables.extend([*var]),
            Expr::Formula(used) => {
                let used = &all[*used];
                variables.extend(used.variables.iter().flatten());
                takes_state |= used.variables.is_none();
                needs.takes_memo |= used.takes_memo;
                needs.steps = needs.steps.saturating_add(used.steps);
            }
            _ => {}
        });
        needs.is_remembered = uses > 1 && needs.steps > MOST_REPEATED_STEPS;
        needs.takes_memo |= needs.is_remembered;
        match takes_state || variables.len() > MOST_ARGUMENTS {
            true => in_state.extend(variables),
            false => needs.variables = Some(variables),
        }
        all.push(needs);
    }
    (all, in_state)
}

impl Survey<'_> {
    fn statement(&mut self, Statement { kind, .. }: &Statement, scope: usize) {
        // The result of a `ParallelEach`, its second expression, belongs to its body.
        let is_each = matches!(kind, Kind::ParallelEach { .. });
        let before = expressions(kind).into_iter().take(if is_each { 1 } else { usize::MAX });
        before.for_each(|expr| self.read(expr, scope));
        match kind {
            Kind::ForEach { item, index, body, .. } => {
                self.block(body, scope, Border::Block, &[*item, *index]);
            }
            Kind::ParallelEach { item, index, body, result, into, .. } => {
                self.eaches += 1;
                let inner = self.block(body, scope, Border::Each(self.eaches), &[*item, *index]);
                self.read(result, inner);
                self.note(*into, scope, true);
            }
            Kind::Try { body, catches, .. } => {
                self.block(body, scope, Border::Block, &[]);
                for catch in catches {
                    self.block(&catch.body, scope, Border::Block, &[catch.into]);
                }
            }
            _ => {
                let border = match kind {
                    Kind::Parallel { .. } => Border::Branch,
                    Kind::Labelled { label, .. } if is_part(*label) => Border::Method,
                    _ => Border::Block,
                };
                for block in kind.blocks() {
                    self.block(block, scope, border, &[]);
                }
                targets(kind).into_iter().for_each(|var| self.note(var, scope, true));
            }
        }
    }

    fn block(
        &mut self,
        block: &[Statement],
        parent: usize,
        border: Border,
        bound: &[Var],
    ) -> usize {
        let scope = self.scopes.len();
        self.scopes.push(Scope { parent, border });
        bound.iter().for_each(|var| self.note(*var, scope, true));
        block.iter().for_each(|statement| self.statement(statement, scope));
        scope
    }

    fn read(&mut self, expr: &Expr, scope: usize) {
        let formulas = self.formulas;
        leaves(expr, &mut |leaf| match leaf {
            Expr::Read(Place::Variable(var)) => self.note(*var, scope, false),
            Expr::Formula(formula) => {
                let variables = formulas[*formula].variables.iter().flatten();
                variables.for_each(|var| self.note(*var, scope, false));
            }
            _ => {}
        });
    }

    fn note(&mut self, var: Var, scope: usize, is_write: bool) {
        self.uses[var.0].push(Use { scope, is_write });
    }

    fn home(&self, var: Var) -> Home {
        let uses = &self.uses[var.0];
        let Some(first) = uses.first() else { return Home::Unused };
        let common = uses.iter().fold(first.scope, |common, it| self.around_both(common, it.scope));
        let (home, declared_in) = match first.is_write && common == first.scope {
            true => (Home::Inline, common),
            false => self.frame_around(common),
        };
        let writes = uses.iter().filter(|it| it.is_write).count();
        let is_final = writes == usize::from(home == Home::Inline);
        let is_passable =
            |border| border == Border::Block || (is_final && border != Border::Method);
        let mut crossed = uses.iter().flat_map(|it| self.borders(it.scope, declared_in));
        if crossed.all(is_passable) { home } else { Home::State }
    }

    fn around_both(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.scopes[a.max(b)].parent);
        }
        a
    }

    fn frame_around(&self, mut scope: usize) -> (Home, usize) {
        loop {
            match self.scopes[scope].border {
                Border::Each(frame) => return (Home::Frame(frame), scope),
                _ => scope = self.scopes[scope].parent,
            }
        }
    }

    /// Those between a scope and one that it is inside of.
    fn borders(&self, inner: usize, outer: usize) -> impl Iterator<Item = Border> {
        std::iter::successors(Some(inner), |scope| Some(self.scopes[*scope].parent))
            .take_while(move |scope| *scope != outer)
            .map(|scope| self.scopes[scope].border)
    }
}
