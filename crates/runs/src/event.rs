//! One entry of a run's record.

use std::borrow::Cow;

use flowmcp_tool::{Code, Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};

use crate::steps::Finish;

/// The types of event that the driver writes. A performer may add others as notes.
pub mod kinds {
    pub const RUN_STARTED: &str = "run.started";
    pub const RUN_RESUMED: &str = "run.resumed";
    pub const STEP_STARTED: &str = "step.started";
    pub const STEP_FINISHED: &str = "step.finished";
    /// A person said that a write in doubt did not happen, so it may start again.
    pub const STEP_WITHDRAWN: &str = "step.withdrawn";
    pub const STEP_FAILED: &str = "step.failed";
}

/// Its JSON without `hash` is what is stored and hashed.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// Counted from 1.
    pub seq: u64,
    #[serde(rename = "type")]
    pub kind: Cow<'static, str>,
    /// UTC, to the microsecond.
    pub at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    pub data: Box<RawValue>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
}

impl Event {
    /// An event that has no place in a chain yet.
    pub fn new(kind: &'static str, step: Option<&str>, data: &impl Serialize) -> Self {
        Self {
            seq: 0,
            kind: kind.into(),
            at: now(),
            step: step.map(str::to_owned),
            data: to_raw_value(data).expect("an event's data is JSON"),
            hash: String::new(),
        }
    }

    pub fn resumed() -> Self {
        Self::new(kinds::RUN_RESUMED, None, &json!({}))
    }

    pub fn cancel_requested(by: &str) -> Self {
        Self::new("run.cancel-requested", None, &json!({ "by": by }))
    }

    /// The event with which a step ends. It gives the result back.
    pub fn of_result(step: &str, result: Result<Json>, skipped: bool) -> (Self, Result<Json>) {
        let result = result.map(|output| Finish { output, skipped });
        let event = match &result {
            Ok(finish) => Self::new(kinds::STEP_FINISHED, Some(step), finish),
            Err(error) => Self::new(kinds::STEP_FAILED, Some(step), error),
        };
        (event, result.map(|finish| finish.output))
    }

    pub(crate) fn body(&self) -> String {
        serde_json::to_string(self).expect("an event is JSON")
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.data.get()).map_err(|cause| {
            Error::new(Code::JournalAltered, format!("Event {} is malformed: {cause}", self.seq))
        })
    }
}

pub fn now() -> String {
    timestamp(jiff::Timestamp::now())
}

/// Of a fixed width, so that times sort as text.
pub fn timestamp(time: jiff::Timestamp) -> String {
    format!("{time:.6}")
}
