//! From a plan to the flow IR. Gates, the fix loop and approvals are the program's control flow;
//! the rest is left to the performer, as tasks.

use flowmcp_flow::ir::{
    Action, Block, Expr, Function, Kind as Do, Language, Named, Origin, Place, Program, Statement,
    Var,
};
use flowmcp_flow::{Op, Type, Value};
use flowmcp_tool::{Code, Result};
use serde_json::json;

use crate::contract::{Kind, Stage, slug};
use crate::file::{find_string, line_of};
use crate::json;
use crate::perform::task;
use crate::plan::{Executor, Plan};

/// The block that a failure leaves.
const ALL_STAGES: u32 = 0;

impl Plan {
    /// `text` is the file's, if there is one.
    pub(crate) fn lower(&self, file: &str, text: &str) -> Result<Program> {
        let name = self.contract.flow.clone();
        let results = vec![Named { name: "result".to_owned(), of: Type::Json }];
        let mut main =
            Function { name: name.clone(), file: file.to_owned(), results, ..Function::default() };
        let (stages, mut from) = (&self.contract.stages, 0);
        let lowering = Lowering {
            plan: self,
            lines: Vec::from_iter(stages.iter().map(|stage| {
                from = find_string(text, "id", from).end;
                line_of(text, find_string(text, &stage.id, from).start)
            })),
            statuses: stages.iter().map(|stage| main.declare(&stage.id, Type::String)).collect(),
            begun: main.declare("begun", Type::Json),
            done: main.declare("done", Type::Json),
            ended: main.declare("ended", Type::Json),
            fixes: main.declare("fixes", Type::Int),
            stopped_at: main.declare("stoppedAt", Type::Json),
        };
        main.body = lowering.run(Value::try_from(json!(self))?);
        let (description, language) = (self.contract.goal.clone(), Language::Stages);
        Ok(Program { name, description, language, functions: vec![main], ..Program::default() })
    }

    /// The plan that a program pins, if it is a stage list's.
    pub(crate) fn of(program: &Program) -> Result<Option<Self>> {
        match program.entry().body.first().map(|first| &first.kind) {
            Some(Do::Perform {
                action: Action::Stage { .. }, input: Expr::Literal(plan), ..
            }) => json::take(plan.to_json(), Code::Journal).map(Some),
            _ => Ok(None),
        }
    }

    /// The fix stage that follows a gate's failure: the next one, else the last before it. None
    /// is across an approval, which was given for other code.
    fn fixer_of(&self, gate: usize) -> Option<usize> {
        let stages = &self.contract.stages;
        let in_reach = |at: &usize| stages[*at].kind != Kind::Approval;
        let later = (gate + 1..stages.len()).take_while(in_reach);
        let mut candidates = later.chain((0..gate).rev().take_while(in_reach));
        let failure = Some((stages[gate].id.as_str(), "failed"));
        let repairs =
            |fix: &Stage| fix.only_if.is_empty() || fix.conditions().any(|it| it == failure);
        let found = candidates.find(|at| stages[*at].kind == Kind::Fix && repairs(&stages[*at]));
        found.filter(|_| stages[gate].kind.is_gate() && !self.dry_run)
    }
}

struct Lowering<'p> {
    plan: &'p Plan,
    lines: Vec<u32>,
    /// Each stage's latest, or empty before it has one.
    statuses: Vec<Var>,
    /// What the three parts of the latest stage gave.
    begun: Var,
    done: Var,
    ended: Var,
    fixes: Var,
    stopped_at: Var,
}

impl Lowering<'_> {
    fn run(&self, plan: Value) -> Block {
        let stages = (0..self.statuses.len()).flat_map(|at| self.stage(at)).collect();
        let closing = Expr::object([("stoppedAt", Expr::read(self.stopped_at))]);
        let failure = field(self.ended, "/failure", Value::Null);
        let throw = step(Do::Throw { error: failure.clone() });
        let at = |node: &str| Origin { node: node.to_owned(), line: 1 };
        vec![
            perform(at(":open"), task::OPEN, Expr::Literal(plan), None),
            step(Do::Labelled { label: ALL_STAGES, body: stages }),
            perform(at(":close"), task::CLOSE, closing, Some(self.ended)),
            when(is_set(failure), vec![Statement { at: at("stages"), ..throw }], vec![]),
            step(Do::Return { values: vec![field(self.ended, "/result", Value::Null)] }),
        ]
    }

    fn stage(&self, at: usize) -> Block {
        let stage = &self.plan.contract.stages[at];
        if (0..self.statuses.len()).any(|gate| self.plan.fixer_of(gate) == Some(at)) {
            let unused = self.single(at, task::UNUSED);
            return vec![when(self.has_status(at, ""), unused, vec![])];
        }
        let mut block = self.attempt(at);
        block.extend(self.plan.fixer_of(at).map(|fix| self.fix_loop(at, fix)));
        block.extend(self.gates_up_to(at).map(|gate| self.stop_if_failed(gate)));
        if stage.only_if.is_empty() {
            return block;
        }
        vec![when(self.conditions(at), block, self.single(at, task::UNMET))]
    }

    /// A fix may break what passed before it, so those gates run again too.
    fn fix_loop(&self, gate: usize, fix: usize) -> Statement {
        let is_fixable = || field(self.ended, "/fixable", Value::Boolean(false));
        let most = Expr::Literal(Value::Int(self.plan.max_fix_loops.into()));
        let has_turns = apply(Op::Lt, [Expr::read(self.fixes), most]);
        let condition = all([is_fixable(), has_turns, self.conditions(fix)]);
        let one_more = apply(Op::Add, [Expr::read(self.fixes), Expr::Literal(Value::Int(1))]);
        let mut body = vec![set(self.fixes, one_more)];
        body.extend(self.attempt(fix));
        body.push(when(self.has_status(fix, "failed"), self.stop(fix), vec![]));
        for again in self.gates_up_to(gate) {
            let has_run = apply(Op::Not, [self.has_status(again, "skipped")]);
            let is_next = all([has_run, apply(Op::Not, [is_fixable()])]);
            body.push(when(is_next, self.attempt(again), vec![]));
        }
        Statement { at: self.origin(gate, ":fix"), kind: Do::While { condition, body } }
    }

    /// The stage itself, after the required gates since the last build if a fix can follow it.
    fn gates_up_to(&self, last: usize) -> impl Iterator<Item = usize> {
        let stages = &self.plan.contract.stages;
        let build = stages[..last].iter().rposition(|stage| stage.kind == Kind::Build);
        let first = self.plan.fixer_of(last).map_or(last, |_| build.unwrap_or(0));
        (first..last).filter(|at| stages[*at].kind.is_gate() && stages[*at].required).chain([last])
    }

    /// What may write or wait is a step of its own, so that its guards outlast a crash within it.
    fn attempt(&self, at: usize) -> Block {
        let input = |more: &[(&'static str, Var)]| {
            let more = more.iter().map(|(name, var)| (*name, Expr::read(*var)));
            Expr::object([("stage", Expr::Literal(at.into()))].into_iter().chain(more))
        };
        let (origin, into) = (self.origin(at, ""), Some(self.done));
        let work = match &self.plan.executors[at] {
            _ if self.plan.dry_run => return self.single(at, task::STAGE),
            Executor::Approval => {
                let input = Expr::object([("message", field(self.begun, "/message", "".into()))]);
                Statement {
                    at: origin,
                    kind: Do::Perform { action: Action::Approval, input, into },
                }
            }
            executor if self.plan.writes_at(at) || matches!(executor, Executor::Flow { .. }) => {
                perform(origin, task::EXECUTE, input(&[]), into)
            }
            _ => return self.single(at, task::STAGE),
        };
        let is_refused = is_set(field(self.begun, "/refusal", Value::Null));
        let both = input(&[("begun", self.begun), ("done", self.done)]);
        let mut block = vec![
            perform(self.origin(at, ":begin"), task::BEGIN, input(&[]), Some(self.begun)),
            when(is_refused, vec![set(self.done, Expr::Literal(Value::Null))], vec![work]),
            perform(self.origin(at, ":end"), task::END, both, Some(self.ended)),
        ];
        block.extend(self.conclude(at));
        block
    }

    fn single(&self, at: usize, task: &str) -> Block {
        let input = Expr::object([("stage", Expr::Literal(at.into()))]);
        let origin = self.origin(at, if task == task::STAGE { "" } else { ":skip" });
        [perform(origin, task, input, Some(self.ended))]
            .into_iter()
            .chain(self.conclude(at))
            .collect()
    }

    fn conclude(&self, at: usize) -> [Statement; 2] {
        let halts = field(self.ended, "/halts", Value::Boolean(false));
        let status = field(self.ended, "/result/status", "passed".into());
        [set(self.statuses[at], status), when(halts, self.stop(at), vec![])]
    }

    fn stop_if_failed(&self, at: usize) -> Statement {
        let is_required = Expr::Literal(Value::Boolean(self.plan.contract.stages[at].required));
        when(all([is_required, self.has_status(at, "failed")]), self.stop(at), vec![])
    }

    fn stop(&self, at: usize) -> Block {
        vec![set(self.stopped_at, Expr::Literal(at.into())), step(Do::Exit { label: ALL_STAGES })]
    }

    /// One that is malformed, or names no stage, never holds.
    fn conditions(&self, at: usize) -> Expr {
        let stages = &self.plan.contract.stages;
        let holds = |condition: Option<(&str, &str)>| {
            let (id, status) = condition.filter(|(_, status)| !status.is_empty())?;
            Some(self.has_status(stages.iter().position(|stage| stage.id == id)?, status))
        };
        let never = || Expr::Literal(Value::Boolean(false));
        all(stages[at].conditions().map(|condition| holds(condition).unwrap_or_else(never)))
    }

    fn has_status(&self, at: usize, status: &str) -> Expr {
        apply(Op::Eq, [Expr::read(self.statuses[at]), Expr::text(status)])
    }

    fn origin(&self, at: usize, part: &str) -> Origin {
        Origin { node: slug(&self.plan.contract.stages[at].id) + part, line: self.lines[at] }
    }
}

fn step(kind: Do) -> Statement {
    Statement { at: Origin::default(), kind }
}

fn perform(at: Origin, task: &str, input: Expr, into: Option<Var>) -> Statement {
    Statement {
        at,
        kind: Do::Perform { action: Action::Stage { task: task.to_owned() }, input, into },
    }
}

fn set(var: Var, value: Expr) -> Statement {
    step(Do::Set { place: Place::Variable(var), value })
}

fn when(condition: Expr, then: Block, otherwise: Block) -> Statement {
    step(Do::If { condition, then, otherwise })
}

fn apply<const N: usize>(op: Op, operands: [Expr; N]) -> Expr {
    Expr::Apply { op, operands: operands.into(), at: Origin::default() }
}

fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    let both = conditions.into_iter().reduce(|first, second| apply(Op::And, [first, second]));
    both.unwrap_or(Expr::Literal(Value::Boolean(true)))
}

fn is_set(value: Expr) -> Expr {
    apply(Op::Ne, [value, Expr::Literal(Value::Null)])
}

/// In a rehearsal every task gives null, and `otherwise` then leads along the path of success.
fn field(var: Var, pointer: &str, otherwise: Value) -> Expr {
    let ask = |op| Box::new(apply(op, [Expr::read(var), Expr::text(pointer)]));
    let otherwise = Box::new(Expr::Literal(otherwise));
    Expr::Choose { condition: ask(Op::Has), then: ask(Op::Get), otherwise }
}
