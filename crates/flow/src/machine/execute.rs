//! Entering a statement, and leaving one at its end.

use flowmcp_tool::{Code, Error};

use super::thread::{Frame, Jump, Scope};
use super::unwind::handlers;
use super::{Effect, Machine, Step};
use crate::ir::{Expr, Kind, Origin, Statement};
use crate::limits::{self, CALL_DEPTH, EFFECTS, OBJECTS, WHILE_TURNS};
use crate::{Fault, Type, Value};

impl<'p> Machine<'p> {
    pub(super) fn execute(&mut self, id: usize, statement: &'p Statement) -> Step {
        let at = &statement.at;
        match &statement.kind {
            Kind::Set { place, value } => self.assign(id, *place, value, at)?,
            Kind::New { into, value } => {
                self.limit(id, at, self.objects.len() == OBJECTS, || {
                    let message = format!("more than {OBJECTS} objects were made");
                    limits::passed(message, "Reuse an object in the loop.")
                })?;
                self.objects.push(self.evaluate(id, value, at)?);
                self.store(id, *into, Value::Reference(self.objects.len() - 1));
            }
            Kind::If { condition, then, otherwise } => {
                let holds = self.evaluate_as(id, condition, at, Value::boolean)?;
                self.threads[id].enter(if holds { then } else { otherwise });
            }
            Kind::Switch { value, cases, otherwise } => {
                let value = self.evaluate(id, value, at)?;
                let case = cases.iter().find(|case| case.value == value);
                self.threads[id].enter(case.map_or(otherwise, |case| &case.body));
            }
            Kind::While { .. } => self.turn(id, statement, Value::Null, 0)?,
            Kind::ForEach { list, .. } => {
                self.turn(id, statement, self.evaluate_list(id, list, at)?, 0)?;
            }
            Kind::Labelled { label, body } => {
                self.threads[id].scopes.push(Scope::Label(*label));
                self.threads[id].enter(body);
            }
            Kind::Exit { label } => self.unwind(id, Jump::Exit(*label)),
            Kind::Try { body, .. } => {
                self.threads[id].scopes.push(Scope::Try { statement, may_catch: true });
                self.threads[id].enter(body);
            }
            Kind::Throw { error } => return Err(self.thrown(id, error, at)?),
            Kind::Parallel { branches } => self.fork(id, statement, Value::Null, branches.len())?,
            Kind::ParallelEach { list, .. } => {
                let list = self.evaluate_list(id, list, at)?;
                let count = list.items().map_or(0, <[_]>::len);
                self.fork(id, statement, list, count)?;
            }
            Kind::Call { function, arguments, .. } => {
                self.call(id, statement, *function, arguments)?
            }
            Kind::Perform { action, input, .. } => {
                self.effect_count += 1;
                self.limit(id, at, self.effect_count > EFFECTS, || {
                    let message = format!("the run has more than {EFFECTS} effects");
                    limits::passed(message, "Split the work over several runs.")
                })?;
                let input = self.evaluate_as(id, input, at, |it| it.resolved(&self.objects))?;
                let effect = Effect { id: self.threads[id].effect_id(at), action, input, at };
                self.threads[id].scopes.push(Scope::Awaiting(statement));
                self.waiting.insert(effect.id.clone(), id);
                self.asked.push(effect);
            }
            Kind::Return { values } => {
                self.unwind(id, Jump::Return(self.evaluate_all(id, values, at)?));
            }
        }
        Ok(())
    }

    /// Goes on after a scope whose statements have all run.
    pub(super) fn leave(&mut self, id: usize, scope: Scope<'p>) -> Step {
        match scope {
            Scope::Block(_) | Scope::Label(_) => {}
            Scope::Loop { statement, list, turn, path_length } => {
                self.threads[id].path.truncate(path_length);
                self.turn(id, statement, list, turn + 1)?;
            }
            Scope::Try { statement, .. } => self.threads[id].enter(handlers(statement).1),
            Scope::Paused(jump) => self.unwind(id, jump),
            Scope::Call { caller, path_length, .. } => self.end_call(id, caller, path_length),
            Scope::Awaiting(_) | Scope::Joining(_) => unreachable!("a blocked thread does not run"),
        }
        Ok(())
    }

    /// Starts a loop's next turn, if it has one.
    fn turn(&mut self, id: usize, statement: &'p Statement, list: Value, turn: usize) -> Step {
        let at = &statement.at;
        self.count_statement(id, at)?;
        let body = match &statement.kind {
            Kind::While { condition, body } => {
                if !self.evaluate_as(id, condition, at, Value::boolean)? {
                    return Ok(());
                }
                self.limit(id, at, turn == WHILE_TURNS, || {
                    let message = format!("the loop did not end in {WHILE_TURNS} turns");
                    limits::passed(message, "Change what its condition reads inside the loop.")
                })?;
                body
            }
            Kind::ForEach { item, index, body, .. } => {
                let Some(value) = list.items().unwrap_or_default().get(turn) else { return Ok(()) };
                self.store(id, *item, value.clone());
                self.store(id, *index, turn.into());
                body
            }
            _ => unreachable!("only loops have turns"),
        };
        let thread = &mut self.threads[id];
        thread.scopes.push(Scope::Loop { statement, list, turn, path_length: thread.path.len() });
        thread.descend(at, Some(turn));
        thread.enter(body);
        Ok(())
    }

    fn evaluate_list(&self, id: usize, list: &Expr, at: &Origin) -> Step<Value> {
        self.evaluate_as(id, list, at, |list| list.clone().cast(&Type::list(Type::Json)))
    }

    fn call(
        &mut self,
        id: usize,
        statement: &'p Statement,
        function: usize,
        arguments: &[Expr],
    ) -> Step {
        let (function, at) = (&self.program.functions[function], &statement.at);
        self.limit(id, at, self.threads[id].call_depth == CALL_DEPTH, || {
            let message = format!("calls are nested more than {CALL_DEPTH} deep");
            limits::passed(message, &format!("Give the recursion of {} an end.", function.name))
        })?;
        let frame = Frame::new(function, self.evaluate_all(id, arguments, at)?);
        let thread = &mut self.threads[id];
        let caller = std::mem::replace(&mut thread.frame, self.frames.insert(frame));
        thread.scopes.push(Scope::Call { statement, caller, path_length: thread.path.len() });
        thread.call_depth += 1;
        thread.descend(at, None);
        thread.enter(&function.body);
        Ok(())
    }

    pub(super) fn end_call(&mut self, id: usize, caller: usize, path_length: usize) {
        let thread = &mut self.threads[id];
        self.frames.remove(std::mem::replace(&mut thread.frame, caller));
        thread.path.truncate(path_length);
        thread.call_depth -= 1;
    }

    /// A fault that is thrown again keeps its place.
    fn thrown(&self, id: usize, error: &Expr, at: &Origin) -> Step<Box<Fault>> {
        let value = self.evaluate_as(id, error, at, |value| value.resolved(&self.objects))?;
        let fault = value.to_json().is_object().then(|| serde_json::from_value(value.to_json()));
        Ok(match fault {
            Some(Ok(fault @ Fault { line: 1.., .. })) => Box::new(fault),
            Some(Ok(Fault { message, code, fix, .. })) => {
                self.fault(id, at, Error { fix, ..Error::new(code, message) })
            }
            _ => self.fault(id, at, Error::new(Code::FlowThrown, value.to_text())),
        })
    }
}
