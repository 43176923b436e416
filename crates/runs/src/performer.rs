//! The contract between the driver and whatever carries out effects.

use async_trait::async_trait;
use flowmcp_flow::ir::Action;
use flowmcp_flow::{Effect, Value};
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use serde_json::{Value as Json, json};
use tokio::sync::mpsc::UnboundedSender;

use crate::Event;

/// Carries out some kinds of action, for one run.
#[async_trait]
pub trait Performer: Send + Sync {
    fn handles(&self, action: &Action) -> bool;

    /// Whether doing this twice could do harm. If so, its intent is synced to disk first, and a
    /// crash leaves it in doubt.
    fn is_write(&self, effect: &Effect<'_>) -> bool;

    /// The result is journalled as it is, so it must hold no key. Dropping the future cancels.
    async fn perform(&self, effect: &Effect<'_>, context: &StepContext) -> Result<Json>;

    /// What a dry run shows in place of performing the effect. `None` asks for the effect to be
    /// performed even then, as it touches nothing outside.
    async fn preview(&self, _effect: &Effect<'_>) -> Option<Result<Json>> {
        Some(Ok(Json::Null))
    }

    /// The input as the journal shows it. A replay does not read it.
    fn recorded_input(&self, effect: &Effect<'_>) -> Json {
        recorded_input(effect)
    }

    /// Values in the input that the run must from now on keep out of its record.
    fn withheld(&self, _effect: &Effect<'_>) -> Vec<String> {
        Vec::new()
    }

    /// Told of each effect that ended before this process took the run up.
    fn recall(&self, _effect: &Effect<'_>, _result: &Result<Json>) {}

    /// Told of each of the run's new events, once it is written.
    fn witness(&self, _event: &Event) {}

    /// The run has ended or is set aside.
    async fn close(&self) {}
}

/// Of a conversation, only the first turn: all that a later one adds is in the steps before it.
pub fn recorded_input(effect: &Effect<'_>) -> Json {
    let (Action::Model { .. }, Value::Object(input)) = (effect.action, &effect.input) else {
        return effect.input.to_json();
    };
    let field = |name: &str| input.get(name).cloned().unwrap_or_default();
    match field("turns").items().map_or(0, <[_]>::len) {
        0 => json!({ "instructions": field("instructions"), "message": field("message") }),
        earlier => json!({ "earlierTurns": earlier }),
    }
}

pub struct StepContext {
    pub run_id: String,
    step: String,
    notes: UnboundedSender<Event>,
}

impl StepContext {
    pub fn new(run_id: &str, step: &str, notes: UnboundedSender<Event>) -> Self {
        Self { run_id: run_id.to_owned(), step: step.to_owned(), notes }
    }

    /// Adds an event about this step to the record, ahead of its result. A replay passes over it.
    pub fn note(&self, kind: &'static str, data: &impl Serialize) {
        self.notes.send(Event::new(kind, Some(&self.step), data)).ok();
    }
}

#[derive(Default)]
pub struct Performers(pub Vec<Box<dyn Performer>>);

impl Performers {
    pub fn of(&self, action: &Action) -> &dyn Performer {
        self.0.iter().find(|performer| performer.handles(action)).map_or(&Nobody, Box::as_ref)
    }

    pub(crate) async fn close(&self) {
        for performer in &self.0 {
            performer.close().await;
        }
    }
}

struct Nobody;

#[async_trait]
impl Performer for Nobody {
    fn handles(&self, _: &Action) -> bool {
        true
    }

    fn is_write(&self, _: &Effect<'_>) -> bool {
        false
    }

    async fn perform(&self, effect: &Effect<'_>, _: &StepContext) -> Result<Json> {
        let kind = effect.action.kind();
        Err(Error::new(Code::FlowUnsupported, format!("a step of kind {kind} cannot run here")))
    }
}
