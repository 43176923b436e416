//! What clients, workflows and activities tell each other. Histories keep it, so it is a stored
//! format, and so is the order of the commands that a workflow gives.

use std::time::SystemTime;

use flowmcp_flow::Saved;
use flowmcp_flow::ir::{Action, Origin};
use flowmcp_runs::{Doubt, Event, Head, Order, Request, Terms, timestamp};
use flowmcp_tool::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use temporalio_common::protos::temporal::api::common::v1::Payload;

use crate::payload::unpack;

const VERSION: u32 = 1;
/// The macros in `worker` need these three as literals.
pub const WORKFLOW: &str = "flowmcp";
/// It also begins the id of such a workflow, before that of the run.
pub const FIRING: &str = "flowmcp-firing";
pub const SIGNAL: &str = "ask";
/// The memo that holds a run's `Summary`, for lists.
pub const MEMO: &str = "flowmcp";

/// A workflow's input.
#[derive(Serialize, Deserialize)]
pub struct Start {
    version: u32,
    pub order: Order,
    pub continued: Option<Continued>,
}

/// Where the previous workflow of this run left off.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Continued {
    pub started_at: String,
    pub head: Head,
    pub machine: Saved,
    /// The `step.started` of the machine's first open effects.
    pub approvals: Vec<Event>,
}

/// An activity's input. Being there is what puts the events into the history.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    /// A step's last event has no data if its `Done` is in the history.
    pub events: Vec<Event>,
    pub task: Option<Task>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub step: String,
    pub action: Action,
    pub at: Origin,
    /// `None` if the parcel's last event has it.
    pub input: Option<Json>,
    pub write: bool,
    pub terms: Terms,
}

/// An activity's result.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Returned {
    Done(Done),
    /// Of a local activity, whose input no history keeps.
    Events(Vec<Event>),
    /// A step that took too long for a local activity.
    Abandoned,
}

#[derive(Serialize, Deserialize)]
pub struct Done {
    pub step: String,
    /// By the worker's clock. A workflow's own may read differently in a replay.
    pub at: String,
    pub milliseconds: u64,
    pub notes: Vec<Event>,
    /// `None` for a write that an earlier attempt may have sent.
    pub result: Option<Result<Json>>,
}

#[derive(Serialize, Deserialize)]
pub struct Signal {
    /// By the sender's clock.
    pub at: String,
    pub ask: Ask,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ask {
    Request(Request),
    Settle(Settlement),
}

#[derive(Serialize, Deserialize)]
pub struct Settlement {
    /// The `run.in-doubt` that it answers.
    pub seq: u64,
    pub doubt: Doubt,
    pub steps: Vec<String>,
}

impl Start {
    pub fn new(order: Order, continued: Option<Continued>) -> Self {
        Self { version: VERSION, order, continued }
    }

    pub fn read(payloads: &[Payload]) -> Result<Self> {
        let start: Self = unpack(payloads)?;
        if start.version > VERSION {
            return Err(Error::new(Code::Temporal, "A newer flowmcp started this run")
                .fix("Update flowmcp."));
        }
        Ok(start)
    }

    /// The run's first event and the chain that it begins. A client works it out as the workflow
    /// does, so a run can be shown before any worker has seen it.
    pub fn opening(&self, run_id: &str, workflow_start: String) -> (Event, Head) {
        let at = self.continued.as_ref().map_or(workflow_start, |it| it.started_at.clone());
        let (mut event, mut head) =
            (Event { at, ..self.order.run.opening(run_id) }, Head::default());
        head.link(&mut event);
        (event, head)
    }
}

/// As events have it.
pub fn time(time: Option<impl TryInto<SystemTime>>) -> String {
    let time = time.and_then(|time| jiff::Timestamp::try_from(time.try_into().ok()?).ok());
    timestamp(time.unwrap_or_default())
}
