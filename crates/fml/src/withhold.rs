//! Finds all that can end up in `envVars` or `headers`, so that a run can keep it out of its record.
//!
//! Values are followed backwards through variables, fields, calls and lists, whatever the order of
//! statements. To withhold too much is safe.

use std::collections::{HashMap, HashSet};

use flowmcp_flow::ir::{
    Action, Block, Expr, Function, Kind, Mcp, Place, Secret, SecretSource, Statement, Var, Withheld,
};
use flowmcp_flow::{Op, Type, Value};

use crate::lower::Lowered;

const SETTINGS: [&str; 2] = ["envVars", "headers"];

/// Where a value can be.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Cell {
    Variable(usize, Var),
    /// By its pointer, in any instance.
    Field(String),
    Result(usize),
    /// Any of the user's keys.
    Key,
    Settings,
    /// The arguments of a catalog tool, by the function and the line of its call.
    Arguments(usize, u32, String),
    Elsewhere,
}

/// For each cell, those whose values go straight there.
struct Sources(HashMap<Cell, Vec<Cell>>);

/// A call that gives a catalog tool something withheld.
pub struct Handover {
    pub tool: String,
    pub file: String,
    pub line: u32,
}

pub fn handovers(lowered: &mut Lowered) -> Vec<Handover> {
    let sources = Sources::of(lowered);
    let secret = sources.behind(Cell::Settings);
    let handover = |cell: &Cell| {
        let Cell::Arguments(function, line, tool) = cell else { return None };
        let behind = sources.behind(cell.clone());
        (behind.contains(&Cell::Key) || !behind.is_disjoint(&secret)).then(|| Handover {
            tool: tool.clone(),
            file: lowered.functions[*function].file.clone(),
            line: *line,
        })
    };
    let mut found: Vec<_> = sources.0.keys().filter_map(handover).collect();
    found.sort_by_key(|it| (it.file.clone(), it.line, it.tool.clone()));
    found
}

pub fn lift(lowered: &mut Lowered) -> Withheld {
    let cells = Sources::of(lowered).behind(Cell::Settings);
    let Lowered { functions, keys, .. } = lowered;
    let mut withheld = Withheld::default();
    each_store(functions, &mut |_, _, expr| {
        each_leaf(expr, &mut |leaf| take_key(leaf, keys, &mut withheld.secrets));
    });

    each_store(functions, &mut |(_, name), cell, expr| {
        if cells.contains(&cell) {
            let literal = |text: &str| {
                Some(SecretSource::Literal {
                    function: name.to_owned(),
                    names: Withheld::names_in(text),
                })
            };
            each_source(expr, &mut |source| take_literal(source, &mut withheld.secrets, literal));
        }
    });
    // The same value may be written again elsewhere, as in an assertion.
    let literals = withheld.secrets.iter().filter_map(|it| it.value.as_ref()?.text().ok());
    let values: Vec<_> = literals.flat_map(Withheld::values_in).map(str::to_owned).collect();
    let repeats = |text: &str| values.iter().any(|value| text.contains(value));
    each_store(functions, &mut |(_, name), _, expr| {
        let repeat =
            |text: &str| repeats(text).then(|| SecretSource::Repeat { function: name.to_owned() });
        each_leaf(expr, &mut |leaf| take_literal(leaf, &mut withheld.secrets, repeat));
    });

    let is_secret = |function, var| cells.contains(&Cell::Variable(function, var));
    let inputs = functions[0].parameters.iter().filter(|input| is_secret(0, input.variable));
    withheld.inputs = inputs.map(|it| functions[0].variable(it.variable).name.clone()).collect();
    for (at, function) in functions.iter().enumerate() {
        let results = function.statements().filter(|statement| {
            matches!(statement.kind, Kind::Perform { into: Some(var), .. } if is_secret(at, var))
        });
        withheld.results.extend(results.map(|statement| statement.at.clone()));
    }
    withheld
}

/// Numbers the keys anew, without those of the functions that a run does not reach.
fn take_key(expr: &mut Expr, keys: &[String], secrets: &mut Vec<Secret>) {
    if let Expr::Secret(at) = expr {
        let secret = Secret { source: SecretSource::Key(keys[*at].clone()), value: None };
        *at = secrets.iter().position(|known| *known == secret).unwrap_or(secrets.len());
        secrets.extend((*at == secrets.len()).then_some(secret));
    }
}

/// Lifts the literal if `source` gives one for its text.
fn take_literal(
    expr: &mut Expr,
    secrets: &mut Vec<Secret>,
    source: impl Fn(&str) -> Option<SecretSource>,
) {
    let Expr::Literal(value @ (Value::Text(_) | Value::Int(_) | Value::Double(_))) = expr else {
        return;
    };
    let source = source(&value.to_text()).filter(|_| !value.to_text().is_empty());
    if let Some(source) = source {
        secrets.push(Secret { source, value: Some(value.clone()) });
        *expr = Expr::Secret(secrets.len() - 1);
    }
}

impl Sources {
    fn of(lowered: &mut Lowered) -> Self {
        let mut flows = Vec::new();
        each_store(&mut lowered.functions, &mut |(function, _), into, expr| {
            each_source(expr, &mut |source| {
                flows.extend(cell_read(function, source).map(|from| (into.clone(), from)));
            });
        });
        let functions = &lowered.functions;
        let mut is_list = HashSet::new();
        for (at, function) in functions.iter().enumerate() {
            for statement in function.statements() {
                if let Kind::Call { function, into, .. } = &statement.kind {
                    flows.extend(
                        into.iter().map(|var| (Cell::Variable(at, *var), Cell::Result(*function))),
                    );
                }
            }
            let variables = function.variables.iter().enumerate();
            let variables = variables.map(|(var, named)| (Cell::Variable(at, Var(var)), named));
            let cells =
                variables.chain(function.results.iter().map(|named| (Cell::Result(at), named)));
            is_list.extend(cells.filter(|(_, it)| matches!(it.of, Type::List(_))).map(|it| it.0));
        }
        is_list.extend(lowered.list_fields.iter().cloned().map(Cell::Field));

        let mut sources = HashMap::<_, Vec<_>>::new();
        for (into, from) in flows {
            // Both name the same list, so what is added to one is in the other.
            if is_list.contains(&into) && is_list.contains(&from) {
                sources.entry(from.clone()).or_default().push(into.clone());
            }
            sources.entry(into).or_default().push(from);
        }
        Self(sources)
    }

    /// The cell, and all whose values can come there.
    fn behind(&self, cell: Cell) -> HashSet<Cell> {
        let (mut found, mut ahead) = (HashSet::new(), vec![cell]);
        while let Some(cell) = ahead.pop() {
            if found.insert(cell.clone()) {
                ahead.extend(self.0.get(&cell).into_iter().flatten().cloned());
            }
        }
        found
    }
}

fn cell_read(function: usize, source: &Expr) -> Option<Cell> {
    match source {
        Expr::Read(Place::Variable(var) | Place::Referent(var)) => {
            Some(Cell::Variable(function, *var))
        }
        Expr::Apply { op: Op::Get, operands, .. } => field(operands),
        Expr::Secret(_) => Some(Cell::Key),
        _ => None,
    }
}

/// The field that a `Get` or a `Set` with these operands is about, if it is an instance's.
fn field(operands: &[Expr]) -> Option<Cell> {
    match operands {
        [Expr::Read(Place::Referent(_)), Expr::Literal(Value::Text(pointer)), ..] => {
            Some(Cell::Field(pointer.to_string()))
        }
        _ => None,
    }
}

/// The literals, keys, variables and fields whose content can be in the expression's value.
fn each_source(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    match expr {
        Expr::Apply { op: Op::Get, operands, .. } if field(operands).is_some() => visit(expr),
        Expr::Apply { op: Op::Get | Op::At | Op::Split | Op::Substring, operands, .. } => {
            each_source(&mut operands[0], visit);
        }
        Expr::Choose { then, otherwise, .. } => {
            [then, otherwise].into_iter().for_each(|arm| each_source(arm, visit));
        }
        Expr::Literal(_) | Expr::Secret(_) | Expr::Read(_) => visit(expr),
        _ => parts(expr).into_iter().for_each(|part| each_source(part, visit)),
    }
}

fn each_leaf(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    match expr {
        // The pointer is no text of the script's.
        Expr::Apply { op: Op::Get | Op::Set, operands, .. } if field(operands).is_some() => {
            operands[2..].iter_mut().for_each(|part| each_leaf(part, visit));
        }
        Expr::Literal(_) | Expr::Secret(_) => visit(expr),
        _ => parts(expr).into_iter().for_each(|part| each_leaf(part, visit)),
    }
}

fn parts(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Apply { operands: parts, .. } | Expr::List(parts) => parts.iter_mut().collect(),
        Expr::Cast { value, .. } => vec![value],
        Expr::Choose { condition, then, otherwise } => vec![condition, then, otherwise],
        Expr::Object(fields) => fields.iter_mut().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    }
}

/// Gets a function's position and name, a cell, and an expression whose value goes there.
type Visit<'v> = dyn FnMut((usize, &str), Cell, &mut Expr) + 'v;

fn each_store(functions: &mut [Function], visit: &mut Visit) {
    let parameters = |it: &Function| it.parameters.iter().map(|it| it.variable).collect();
    let parameters: Vec<Vec<_>> = functions.iter().map(parameters).collect();
    for (at, Function { name, body, .. }) in functions.iter_mut().enumerate() {
        let mut blocks: Vec<&mut Block> = vec![body];
        let mut store = |cell, expr: &mut Expr| visit((at, name), cell, expr);
        while let Some(block) = blocks.pop() {
            for statement in block {
                blocks.extend(stores(statement, at, &parameters, &mut store));
            }
        }
    }
}

/// Visits a statement's own expressions, and gives the blocks inside it.
fn stores<'k>(
    statement: &'k mut Statement,
    function: usize,
    parameters: &[Vec<Var>],
    store: &mut impl FnMut(Cell, &mut Expr),
) -> Vec<&'k mut Block> {
    let local = |var: &Var| Cell::Variable(function, *var);
    match &mut statement.kind {
        Kind::Set {
            place: Place::Referent(_),
            value: Expr::Apply { op: Op::Set, operands, .. },
        } => {
            store(field(operands).unwrap_or(Cell::Elsewhere), &mut operands[2]);
        }
        Kind::Set { place: Place::Variable(into) | Place::Referent(into), value }
        | Kind::New { into, value } => store(local(into), value),
        Kind::Call { function, arguments, .. } => {
            for (parameter, argument) in parameters[*function].iter().zip(arguments) {
                store(Cell::Variable(*function, *parameter), argument);
            }
        }
        Kind::Return { values } => {
            values.iter_mut().for_each(|it| store(Cell::Result(function), it))
        }
        Kind::Perform {
            action: Action::Mcp(Mcp::Connect), input: Expr::Object(fields), ..
        } => {
            for (name, value) in fields {
                let is_setting = SETTINGS.contains(&name.as_str());
                store(if is_setting { Cell::Settings } else { Cell::Elsewhere }, value);
            }
        }
        Kind::Perform { action: Action::Tool { tool, .. }, input, .. } => {
            store(Cell::Arguments(function, statement.at.line, tool.clone()), input);
        }
        Kind::Perform { input: value, .. } | Kind::Throw { error: value } => {
            store(Cell::Elsewhere, value)
        }
        Kind::If { condition, then, otherwise } => {
            store(Cell::Elsewhere, condition);
            return vec![then, otherwise];
        }
        Kind::While { condition, body } => {
            store(Cell::Elsewhere, condition);
            return vec![body];
        }
        Kind::ForEach { list, item, body, .. } => {
            store(local(item), list);
            return vec![body];
        }
        Kind::Labelled { body, .. } => return vec![body],
        Kind::Try { body, catches, finally } => {
            return catches
                .iter_mut()
                .map(|catch| &mut catch.body)
                .chain([body, finally])
                .collect();
        }
        _ => {}
    }
    Vec::new()
}
