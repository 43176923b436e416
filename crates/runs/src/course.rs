//! A run's open steps, and the events that follow from what happens to them. Every engine decides
//! through this, and does the waiting and the storing itself.

use std::collections::{HashMap, VecDeque};

use flowmcp_flow::ir::Action;
use flowmcp_flow::{Effect, Machine, Saved, Value};
use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::mask::{HIDDEN, Mask};
use crate::steps::Intent;
use crate::{Ending, Event, State, Step, kinds};

/// Where a run's events go.
pub trait Record {
    /// Makes the event the chain's next.
    fn add(&mut self, event: Event) -> &Event;
}

/// What to do with writes that were begun and have no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Doubt {
    Retry,
    /// Go on as if each had returned null.
    Skip,
}

pub struct Course<'p, R> {
    pub record: R,
    pub unstarted: VecDeque<Effect<'p>>,
    pub(crate) mask: Mask,
    machine: Machine<'p>,
    /// The open approvals and writes, each with its `step.started`.
    approvals: IndexMap<String, (Effect<'p>, Event)>,
    writes: IndexMap<String, (Effect<'p>, Event)>,
    /// The steps that came back with neither a result nor a failure, and why if that is known.
    unsettled: HashMap<String, Option<Error>>,
}

impl<'p, R: Record> Course<'p, R> {
    /// `open` has the effects without a result, each with its `step.started` if it has one.
    pub fn new(
        machine: Machine<'p>,
        open: impl Iterator<Item = (Effect<'p>, Option<Event>)>,
        record: R,
    ) -> Result<Self> {
        let (mut approvals, mut writes, mut unstarted) =
            <(IndexMap<_, _>, IndexMap<_, _>, VecDeque<_>)>::default();
        for (effect, started) in open {
            match started {
                Some(event) if *effect.action == Action::Approval => {
                    approvals.insert(effect.id.clone(), (effect, event));
                }
                Some(event) if event.read::<Intent>()?.write => {
                    writes.insert(effect.id.clone(), (effect, event));
                }
                _ => unstarted.push_back(effect),
            }
        }
        let (mask, unsettled) = Default::default();
        Ok(Self { record, unstarted, mask, machine, approvals, writes, unsettled })
    }

    /// The machine, and the `step.started` of its first open effects, which are the approvals. No
    /// other step may be under way.
    pub fn save(&self) -> (Saved, Vec<Event>) {
        let effects = self.approvals.values().map(|(effect, _)| effect).chain(&self.unstarted);
        let started = self.approvals.values().map(|(_, started)| started.clone());
        (self.machine.save(effects), started.collect())
    }

    pub fn begin(&mut self, effect: &Effect<'p>, input: Json, write: bool) {
        let intent = Intent {
            kind: effect.action.kind().to_owned(),
            name: effect.action.subject().map(str::to_owned),
            node: effect.at.node.clone(),
            input: self.mask.hide(input),
            write,
        };
        let started = self.record.add(Event::new(kinds::STEP_STARTED, Some(&effect.id), &intent));
        let open = match effect.action {
            Action::Approval => &mut self.approvals,
            _ if write => &mut self.writes,
            _ => return,
        };
        open.insert(effect.id.clone(), (effect.clone(), started.clone()));
    }

    pub fn note(&mut self, note: Event) {
        self.record.add(self.mask.hide_note(note));
    }

    /// A step whose own run was set aside stays open.
    pub fn finish(&mut self, id: &str, result: Result<Json>) {
        match result {
            Err(error @ Error { code: Code::RunInterrupted | Code::RunInDoubt, .. }) => {
                self.unsettled.insert(id.to_owned(), Some(error));
            }
            result => self.resolve(id, result, false),
        }
    }

    /// Whoever performed the write is gone, and its result with them.
    pub fn lose(&mut self, id: &str) {
        self.unsettled.insert(id.to_owned(), None);
    }

    fn resolve(&mut self, id: &str, result: Result<Json>, skipped: bool) {
        self.writes.swap_remove(id);
        self.approvals.shift_remove(id);
        let mut record = |result| {
            let (event, result) = Event::of_result(id, result, skipped);
            self.record.add(event);
            result
        };
        // What is too deep to be read back is recorded as the failure that it is.
        let result = match result.and_then(|it| Value::check_depth_of(&it).map(|()| it)) {
            Ok(output) if self.mask.withholds_result_of(id) => {
                self.mask.learn_values(id, [output.clone()].into_iter());
                record(Ok(HIDDEN.into())).and(Ok(output))
            }
            result => self.mask.reveal(record(self.mask.conceal(result))),
        };
        self.machine.resolve(id, result);
        self.unstarted.extend(self.machine.advance());
    }

    pub fn awaits(&self, approval: &str) -> bool {
        self.approvals.contains_key(approval)
    }

    /// Only the first decision on an approval counts.
    pub fn decide(&mut self, step: &str, approved: bool, note: &str, by: &str) {
        if self.awaits(step) {
            self.resolve(step, Ok(json!({ "approved": approved, "note": note, "by": by })), false);
        }
    }

    /// Nobody should be asked about a run that is failing.
    pub fn withdraw_pointless_approval(&mut self) -> bool {
        let pointless = self
            .approvals
            .keys()
            .find_map(|id| Some((id.clone(), self.machine.failure_beside(id)?.clone())));
        pointless.map(|(id, fault)| self.resolve(&id, Err(fault.into()), false)).is_some()
    }

    pub fn has_open_writes(&self) -> bool {
        !self.writes.is_empty()
    }

    /// Of the given writes, or of all if none is given. None may be under way.
    pub fn settle(&mut self, doubt: Doubt, only: &[String]) -> Result<()> {
        Doubt::check_steps(only, |step| self.writes.contains_key(step))?;
        let chosen = self.writes.keys().filter(|id| only.is_empty() || only.contains(id));
        for id in chosen.cloned().collect::<Vec<_>>() {
            self.unsettled.remove(&id);
            match doubt {
                Doubt::Skip => self.resolve(&id, Ok(Json::Null), true),
                Doubt::Retry => {
                    self.record.add(Event::new(kinds::STEP_WITHDRAWN, Some(&id), &json!({})));
                    self.unstarted.extend(self.writes.swap_remove(&id).map(|(effect, _)| effect));
                }
            }
        }
        Ok(())
    }

    /// The state in which the run must stop, if a step is unsettled.
    pub fn halt(&self) -> Option<State> {
        let is_doubted = self.unsettled.keys().any(|id| self.writes.contains_key(id));
        let state = if is_doubted { State::InDoubt } else { State::Interrupted };
        (!self.unsettled.is_empty()).then_some(state)
    }

    pub fn has_ended(&self) -> bool {
        self.machine.outcome().is_some()
    }

    /// How the flow ended, if it has.
    pub fn outcome(&self) -> Option<(State, Ending)> {
        Some(match self.machine.outcome()?.clone() {
            Ok(content) => {
                (State::Completed, Ending { content: self.mask.hide(content), ..Ending::default() })
            }
            Err(fault) => (
                State::Failed,
                Ending { fault: Some(self.mask.hide_fault(fault)), ..Ending::default() },
            ),
        })
    }

    /// Adds the steps that are left open when the run stops in this state.
    pub fn complete(&self, state: State, mut ending: Ending) -> Result<Ending> {
        let steps = |open: &IndexMap<String, (Effect, Event)>| -> Result<Vec<Step>> {
            open.values().filter_map(|(_, event)| Step::started_by(event).transpose()).collect()
        };
        ending.in_doubt = steps(&self.writes)?;
        for step in &mut ending.in_doubt {
            step.error = self.unsettled.get(&step.step).cloned().flatten();
        }
        if !state.is_final() {
            ending.waiting = steps(&self.approvals)?;
        }
        Ok(ending)
    }
}

impl Doubt {
    pub fn check_steps(steps: &[String], is_in_doubt: impl Fn(&str) -> bool) -> Result<()> {
        steps.iter().find(|step| !is_in_doubt(step)).map_or(Ok(()), |stray| {
            Err(Error::new(Code::RunState, format!("The step {stray} is not in doubt")))
        })
    }
}
