//! A waiting machine as data, for an engine that cannot keep every result to replay.
//!
//! Its serialized names are a stored format. A value is a position in `Saved::values`, and a
//! statement one in `tails`.

use std::collections::{HashMap, VecDeque};
use std::ptr;

use flowmcp_tool::Result;
use serde::{Deserialize, Serialize};

use super::parallel::Join;
use super::thread::{Frame, Jump, Scope, Thread};
use super::{Effect, Machine};
use crate::ir::{Kind, Program, Statement};
use crate::value::pool::{Pool, Pooled, unpool};
use crate::{Fault, Value};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    values: Vec<Pooled>,
    threads: Vec<(usize, Thread<Place>)>,
    /// Each one's key, function and variables.
    frames: Vec<(usize, usize, Vec<usize>)>,
    objects: Vec<usize>,
    /// Each open effect's id, thread and input.
    effects: Vec<(String, usize, usize)>,
    effect_count: usize,
}

/// A `Scope`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Place {
    /// The next statement, if there is one.
    Block(Option<usize>),
    Loop {
        statement: usize,
        list: usize,
        turn: usize,
        path_length: usize,
    },
    Label(u32),
    Try {
        statement: usize,
        may_catch: bool,
    },
    Exiting(u32),
    Returning(Vec<usize>),
    Raising(Box<Fault>),
    Call {
        statement: usize,
        caller: usize,
        path_length: usize,
    },
    Awaiting(usize),
    Joining(Join<usize, usize>),
}

impl<'p> Machine<'p> {
    /// To be called after `advance`, with every effect that has no result yet.
    pub fn save<'e>(&self, open: impl Iterator<Item = &'e Effect<'e>>) -> Saved {
        let positions = tails(self.program).into_iter().map(<[_]>::as_ptr).zip(0..).collect();
        let mut saver = Saver { positions, pool: Pool::default() };
        let threads = self.threads.iter().map(|(key, it)| (key, it.map(|it| saver.place(it))));
        let threads = threads.collect();
        let (mut pool, functions) = (saver.pool, &self.program.functions);
        let frame = |(key, frame): (usize, &Frame)| {
            let function = functions.iter().position(|it| ptr::eq(it, frame.function));
            (key, function.expect("it is the program's"), pool.add_all(&frame.variables))
        };
        Saved {
            threads,
            frames: self.frames.iter().map(frame).collect(),
            objects: pool.add_all(&self.objects),
            effects: open
                .map(|it| (it.id.clone(), self.waiting[&it.id], pool.add(&it.input)))
                .collect(),
            effect_count: self.effect_count,
            values: pool.values,
        }
    }

    /// Also gives the open effects, in the order in which they were saved. The program must be the same.
    pub fn restore(program: &'p Program, saved: Saved) -> Result<(Self, Vec<Effect<'p>>)> {
        let restorer = Restorer { tails: tails(program), values: unpool(saved.values)? };
        let thread = |(key, it): &(usize, Thread<Place>)| (*key, it.map(|it| restorer.scope(it)));
        let frame = |(key, function, variables): &(usize, usize, Vec<usize>)| {
            let function = &program.functions[*function];
            (*key, Frame { function, variables: restorer.values(variables) })
        };
        let machine = Self {
            program,
            threads: saved.threads.iter().map(thread).collect(),
            frames: saved.frames.iter().map(frame).collect(),
            objects: restorer.values(&saved.objects),
            ready: VecDeque::new(),
            waiting: saved.effects.iter().map(|(id, thread, _)| (id.clone(), *thread)).collect(),
            asked: Vec::new(),
            effect_count: saved.effect_count,
            quiet_statements: 0,
            outcome: None,
        };
        let effect = |(id, thread, input)| match machine.threads[thread].scopes.last() {
            Some(Scope::Awaiting(Statement { at, kind: Kind::Perform { action, .. } })) => {
                Effect { id, action, input: restorer.value(input), at }
            }
            _ => unreachable!("an effect's thread waits for it"),
        };
        let effects = saved.effects.into_iter().map(effect).collect();
        Ok((machine, effects))
    }
}

/// For each statement, its block from there on.
fn tails(program: &Program) -> Vec<&[Statement]> {
    let blocks = program.functions.iter().flat_map(|function| {
        [&function.body].into_iter().chain(function.statements().flat_map(|it| it.kind.blocks()))
    });
    blocks.flat_map(|block| (0..block.len()).map(|start| &block[start..])).collect()
}

struct Saver {
    positions: HashMap<*const Statement, usize>,
    pool: Pool,
}

impl Saver {
    fn place(&mut self, scope: &Scope) -> Place {
        let Self { positions, pool } = self;
        let at = |statement: &Statement| positions[&ptr::from_ref(statement)];
        match *scope {
            Scope::Block(ref rest) => Place::Block(rest.as_slice().first().map(at)),
            Scope::Loop { statement, ref list, turn, path_length } => {
                Place::Loop { statement: at(statement), list: pool.add(list), turn, path_length }
            }
            Scope::Label(label) => Place::Label(label),
            Scope::Try { statement, may_catch } => {
                Place::Try { statement: at(statement), may_catch }
            }
            Scope::Paused(Jump::Exit(label)) => Place::Exiting(label),
            Scope::Paused(Jump::Return(ref values)) => Place::Returning(pool.add_all(values)),
            Scope::Paused(Jump::Raise(ref fault)) => Place::Raising(fault.clone()),
            Scope::Call { statement, caller, path_length } => {
                Place::Call { statement: at(statement), caller, path_length }
            }
            Scope::Awaiting(statement) => Place::Awaiting(at(statement)),
            Scope::Joining(ref join) => Place::Joining(join.map(at, |value| pool.add(value))),
        }
    }
}

struct Restorer<'p> {
    tails: Vec<&'p [Statement]>,
    values: Vec<Value>,
}

impl<'p> Restorer<'p> {
    fn value(&self, position: usize) -> Value {
        self.values[position].clone()
    }

    fn values(&self, positions: &[usize]) -> Vec<Value> {
        positions.iter().map(|position| self.value(*position)).collect()
    }

    fn scope(&self, place: &Place) -> Scope<'p> {
        let at = |position: usize| -> &'p Statement { &self.tails[position][0] };
        match *place {
            Place::Block(next) => Scope::Block(next.map_or(&[][..], |it| self.tails[it]).iter()),
            Place::Loop { statement, list, turn, path_length } => {
                Scope::Loop { statement: at(statement), list: self.value(list), turn, path_length }
            }
            Place::Label(label) => Scope::Label(label),
            Place::Try { statement, may_catch } => {
                Scope::Try { statement: at(statement), may_catch }
            }
            Place::Exiting(label) => Scope::Paused(Jump::Exit(label)),
            Place::Returning(ref values) => Scope::Paused(Jump::Return(self.values(values))),
            Place::Raising(ref fault) => Scope::Paused(Jump::Raise(fault.clone())),
            Place::Call { statement, caller, path_length } => {
                Scope::Call { statement: at(statement), caller, path_length }
            }
            Place::Awaiting(statement) => Scope::Awaiting(at(statement)),
            Place::Joining(ref join) => Scope::Joining(join.map(at, |value| self.value(*value))),
        }
    }
}
