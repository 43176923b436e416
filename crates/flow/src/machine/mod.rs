//! The interpreter, as a pure state machine: the result of an effect goes in, and new effects come
//! out. The same results in the same order always lead to the same state, which is how a run resumes.

mod evaluate;
mod execute;
mod input;
mod parallel;
mod saved;
mod thread;
mod unwind;

use std::collections::{HashMap, VecDeque};

use flowmcp_tool::{Arguments, Error, Result};
use serde_json::Value as Json;
use slab::Slab;

pub use self::saved::Saved;
use self::thread::{Frame, Jump, Scope, Thread};
use crate::ir::{Action, Kind, Origin, Program, Role};
use crate::limits::{self, QUIET_STATEMENTS};
use crate::{Fault, Value};

/// Boxed, since the usual result is small.
type Step<T = ()> = std::result::Result<T, Box<Fault>>;

/// Something that the flow waits for.
#[derive(Debug, Clone)]
pub struct Effect<'p> {
    /// The path of calls and loop turns down to the node, as in `pages[2]/save/upload`. It is
    /// unique in a run, and the same on every replay.
    pub id: String,
    pub action: &'p Action,
    pub input: Value,
    pub at: &'p Origin,
}

pub struct Machine<'p> {
    program: &'p Program,
    threads: Slab<Thread<Scope<'p>>>,
    frames: Slab<Frame<'p>>,
    objects: Vec<Value>,
    ready: VecDeque<usize>,
    /// The thread behind each effect that has no result yet.
    waiting: HashMap<String, usize>,
    asked: Vec<Effect<'p>>,
    effect_count: usize,
    quiet_statements: usize,
    outcome: Option<std::result::Result<Json, Fault>>,
}

impl<'p> Machine<'p> {
    /// Fails if the input does not fit the program's parameters.
    pub fn start(program: &'p Program, input: &Arguments) -> Result<Self> {
        let entry = program.entry();
        let (mut threads, mut frames) = (Slab::new(), Slab::new());
        let frame = frames.insert(Frame::new(entry, input::arguments(entry, input)?));
        let first = threads.insert(Thread::new(frame, &entry.body));
        Ok(Self {
            program,
            threads,
            frames,
            objects: Vec::new(),
            ready: [first].into(),
            waiting: HashMap::new(),
            asked: Vec::new(),
            effect_count: 0,
            quiet_statements: 0,
            outcome: None,
        })
    }

    /// Runs until every branch waits or the run ends, and gives the effects that are new.
    pub fn advance(&mut self) -> Vec<Effect<'p>> {
        self.quiet_statements = 0;
        while let Some(id) = self.ready.pop_front() {
            while self.outcome.is_none() && self.is_runnable(id) {
                if let Err(fault) = self.step(id) {
                    self.unwind(id, Jump::Raise(fault));
                }
            }
        }
        let asked = std::mem::take(&mut self.asked);
        if self.outcome.is_some() { Vec::new() } else { asked }
    }

    /// Gives an effect its result; call `advance` next. A result that nothing waits for is ignored.
    pub fn resolve(&mut self, effect: &str, result: Result<Json>) {
        let Some(id) = self.waiting.remove(effect).filter(|_| self.outcome.is_none()) else {
            return;
        };
        let Some(Scope::Awaiting(statement)) = self.threads[id].scopes.pop() else {
            unreachable!("a thread that waits has not moved");
        };
        self.ready.push_back(id);
        match (result.and_then(Value::try_from), &statement.kind) {
            (Ok(value), Kind::Perform { into: Some(into), .. }) => self.store(id, *into, value),
            (Ok(_), _) => {}
            (Err(error), _) => self.unwind(id, Jump::Raise(self.fault(id, &statement.at, error))),
        }
    }

    /// The run's content or failure, once it has ended. Only a passed limit ends it while effects
    /// still wait.
    pub fn outcome(&self) -> Option<&std::result::Result<Json, Fault>> {
        self.outcome.as_ref()
    }

    fn is_runnable(&self, id: usize) -> bool {
        self.threads.get(id).is_some_and(|thread| !thread.is_blocked())
    }

    fn step(&mut self, id: usize) -> Step {
        let scopes = &mut self.threads[id].scopes;
        if let Some(Scope::Block(rest)) = scopes.last_mut()
            && let Some(statement) = rest.next()
        {
            self.count_statement(id, &statement.at)?;
            return self.execute(id, statement);
        }
        match scopes.pop() {
            Some(scope) => self.leave(id, scope),
            None => {
                self.end_thread(id, Ok(Vec::new()));
                Ok(())
            }
        }
    }

    fn count_statement(&mut self, id: usize, at: &Origin) -> Step {
        self.quiet_statements += 1;
        self.limit(id, at, self.quiet_statements > QUIET_STATEMENTS, || {
            let message = format!("{QUIET_STATEMENTS} steps ran in a row without an effect");
            limits::passed(message, "Look for a loop that never ends.")
        })
    }

    fn finish(&mut self, results: Step<Vec<Value>>) {
        let entry = self.program.entry();
        let content = results.map_err(|fault| *fault).and_then(|values| {
            let names = entry.results.iter().map(|result| result.name.clone());
            let content = match entry.role {
                Role::Sub => Value::object(names.zip(values).collect()),
                Role::Main | Role::Agent(_) => Ok(values.into_iter().next().unwrap_or_default()),
            };
            content
                .and_then(|content| content.resolved(&self.objects))
                .map_err(|error| Fault::of_run(error, self.program))
        });
        self.outcome = Some(content.map(|content| content.to_json()));
    }

    fn frame(&self, id: usize) -> &Frame<'p> {
        &self.frames[self.threads[id].frame]
    }

    fn store(&mut self, id: usize, var: crate::ir::Var, value: Value) {
        self.frames[self.threads[id].frame].variables[var.0] = value;
    }

    fn fault(&self, id: usize, at: &Origin, error: Error) -> Box<Fault> {
        Box::new(Fault::new(error, self.frame(id).function, at))
    }

    fn limit(&self, id: usize, at: &Origin, is_passed: bool, error: impl Fn() -> Error) -> Step {
        if is_passed { Err(self.fault(id, at, error())) } else { Ok(()) }
    }
}
