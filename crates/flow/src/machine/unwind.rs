//! Leaving scopes early: by an exit, a return or a fault.

use super::Machine;
use super::thread::{Jump, Scope};
use crate::ir::{Block, Catch, Kind, Statement};
use crate::{Fault, Type, Value};

impl<'p> Machine<'p> {
    pub(super) fn unwind(&mut self, id: usize, mut jump: Jump) {
        if matches!(&jump, Jump::Raise(fault) if fault.kind().is_none()) {
            return self.finish(jump.into_results());
        }
        while let Some(scope) = self.threads[id].scopes.pop() {
            match scope {
                Scope::Label(label) if matches!(jump, Jump::Exit(to) if to == label) => return,
                Scope::Loop { path_length, .. } => self.threads[id].path.truncate(path_length),
                Scope::Call { statement, caller, path_length } => {
                    self.end_call(id, caller, path_length);
                    if let (Jump::Return(values), Kind::Call { into, .. }) =
                        (&mut jump, &statement.kind)
                    {
                        let results = into.iter().zip(values.drain(..));
                        return results.for_each(|(var, value)| self.store(id, *var, value));
                    }
                }
                Scope::Try { statement, may_catch } => {
                    let (catches, finally) = handlers(statement);
                    if may_catch
                        && let Jump::Raise(fault) = &jump
                        && let Some(catch) = catches.iter().find(|catch| catches_it(catch, fault))
                    {
                        self.threads[id].scopes.push(Scope::Try { statement, may_catch: false });
                        return self.enter_catch(id, catch, fault);
                    }
                    self.threads[id].scopes.push(Scope::Paused(jump));
                    return self.threads[id].enter(finally);
                }
                _ => {}
            }
        }
        self.end_thread(id, jump.into_results());
    }

    fn enter_catch(&mut self, id: usize, catch: &'p Catch, fault: &Fault) {
        let message = || fault.message.as_str().into();
        let bound = match self.frame(id).function.variable(catch.into).of {
            Type::String => message(),
            _ => Value::try_from(serde_json::json!(fault)).unwrap_or_else(|_| message()),
        };
        self.store(id, catch.into, bound);
        self.threads[id].enter(&catch.body);
    }
}

/// The catches and the `finally` block of a `Try`.
pub(super) fn handlers(statement: &Statement) -> (&[Catch], &Block) {
    match &statement.kind {
        Kind::Try { catches, finally, .. } => (catches, finally),
        _ => unreachable!("only a try has handlers"),
    }
}

fn catches_it(catch: &Catch, fault: &Fault) -> bool {
    catch.kind.is_none() || catch.kind == fault.kind()
}

impl Jump {
    fn into_results(self) -> super::Step<Vec<Value>> {
        match self {
            Self::Exit(_) => Ok(Vec::new()),
            Self::Return(values) => Ok(values),
            Self::Raise(fault) => Err(fault),
        }
    }
}
