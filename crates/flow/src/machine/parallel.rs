//! Branches that run side by side, and their meeting.

use serde::{Deserialize, Serialize};

use super::thread::{Jump, Scope, Thread};
use super::{Machine, Step};
use crate::ir::{Kind, Statement};
use crate::limits::{self, BRANCHES};
use crate::{Fault, Value};

/// A thread's wait for its branches or items. A saved one has positions for its statement and values.
#[derive(Serialize, Deserialize)]
pub struct Join<S, V> {
    statement: S,
    /// Null in a `Parallel`.
    list: V,
    results: Vec<V>,
    started: usize,
    running: usize,
    /// The lowest position that failed, so that timing does not decide the fault.
    failure: Option<(usize, Box<Fault>)>,
}

impl<S: Copy, V> Join<S, V> {
    pub fn map<T, W>(
        &self,
        statement: impl Fn(S) -> T,
        mut value: impl FnMut(&V) -> W,
    ) -> Join<T, W> {
        Join {
            statement: statement(self.statement),
            list: value(&self.list),
            results: self.results.iter().map(value).collect(),
            started: self.started,
            running: self.running,
            failure: self.failure.clone(),
        }
    }
}

impl<'p> Machine<'p> {
    pub(super) fn fork(
        &mut self,
        id: usize,
        statement: &'p Statement,
        list: Value,
        count: usize,
    ) -> Step {
        let results = vec![Value::Null; count];
        self.carry_on(id, Join { statement, list, results, started: 0, running: 0, failure: None })
    }

    /// The fault of a branch beside the one that waits for this effect. Whatever the effect gives,
    /// their statement will fail.
    pub fn failure_beside(&self, effect: &str) -> Option<&Fault> {
        let parent = |id: &usize| self.threads[*id].parent.map(|(parent, _)| parent);
        std::iter::successors(self.waiting.get(effect).copied(), parent).find_map(|id| {
            match self.threads[id].scopes.last()? {
                Scope::Joining(Join { failure: Some((_, fault)), .. }) => Some(&**fault),
                _ => None,
            }
        })
    }

    /// Starts what may start, then waits again or ends the statement.
    fn carry_on(&mut self, id: usize, mut join: Join<&'p Statement, Value>) -> Step {
        let Statement { kind, at } = join.statement;
        let at_once = match kind {
            Kind::ParallelEach { concurrency, .. } => (*concurrency).max(1),
            _ => usize::MAX,
        };
        while join.started < join.results.len() && join.running < at_once && join.failure.is_none()
        {
            self.limit(id, at, self.threads.len() > BRANCHES, || {
                let message = format!("more than {BRANCHES} branches run at once");
                limits::passed(message, "Lower the concurrency.")
            })?;
            self.spawn(id, &join);
            join.started += 1;
            join.running += 1;
        }
        if join.running > 0 {
            self.threads[id].scopes.push(Scope::Joining(join));
        } else if let Some((_, fault)) = join.failure {
            return Err(fault);
        } else if let Kind::ParallelEach { into, .. } = kind {
            let results = Value::list(join.results).map_err(|error| self.fault(id, at, error))?;
            self.store(id, *into, results);
        }
        Ok(())
    }

    fn spawn(&mut self, parent: usize, join: &Join<&'p Statement, Value>) {
        let position = join.started;
        let Thread { frame, path, call_depth, .. } = &self.threads[parent];
        let branch = |frame, body| Thread {
            path: path.clone(),
            call_depth: *call_depth,
            parent: Some((parent, position)),
            ..Thread::new(frame, body)
        };
        let thread = match &join.statement.kind {
            Kind::Parallel { branches } => branch(*frame, &branches[position]),
            Kind::ParallelEach { item, index, body, .. } => {
                let mut own = self.frames[*frame].clone();
                own.variables[item.0] = join.list.items().unwrap_or_default()[position].clone();
                own.variables[index.0] = position.into();
                let mut thread = branch(self.frames.insert(own), body);
                thread.descend(&join.statement.at, Some(position));
                thread
            }
            _ => unreachable!("only parallel statements fork"),
        };
        self.ready.push_back(self.threads.insert(thread));
    }

    pub(super) fn end_thread(&mut self, id: usize, ending: Step<Vec<Value>>) {
        let Some((parent, position)) = self.threads[id].parent else { return self.finish(ending) };
        let Some(Scope::Joining(mut join)) = self.threads[parent].scopes.pop() else {
            unreachable!("a parent waits for its branches");
        };
        let mut result = ending.map(|_| Value::Null);
        if let Statement { kind: Kind::ParallelEach { result: expr, .. }, at } = join.statement {
            result = result.and_then(|_| self.evaluate(id, expr, at));
            self.frames.remove(self.threads[id].frame);
        }
        self.threads.remove(id);
        join.running -= 1;
        match result {
            Ok(value) => join.results[position] = value,
            Err(fault) if fault.kind().is_none() => return self.finish(Err(fault)),
            Err(_) if join.failure.as_ref().is_some_and(|(lowest, _)| *lowest < position) => {}
            Err(fault) => join.failure = Some((position, fault)),
        }
        self.ready.push_back(parent);
        if let Err(fault) = self.carry_on(parent, join) {
            self.unwind(parent, Jump::Raise(fault));
        }
    }
}
