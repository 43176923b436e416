//! What a flow can ask of the outside.

use serde::{Deserialize, Serialize};

use super::{Agent, Mcp};

/// Each takes an object as its input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// The input is the tool's arguments, and the result its content.
    Tool {
        tool: String,
        retries: u32,
    },
    /// A JavaScript function body, in which each field of the input is a variable.
    Script {
        code: String,
    },
    /// One request to an agent's model. `{instructions, message, turns: [{reply, outputs}]}` gives
    /// a reply, `{text, calls: [{name, arguments, error?}]}`. A call with an error is not to be run.
    Model {
        agent: Box<Agent>,
    },
    /// `{message}` gives `{approved, note}`.
    Approval,
    /// A part of an audited run's work, which the audit crate defines.
    Stage {
        task: String,
    },
    /// `{payload}` gives the ids of the runs that the event started.
    Emit {
        event: String,
    },
    /// `{message}` gives null.
    Log,
    Mcp(Mcp),
    /// A method of a Spring bean, with the input's fields as its arguments. Java only.
    Service {
        service: String,
        method: String,
    },
}

impl Action {
    /// The sort of step, as the journal names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tool { .. } => "tool",
            Self::Script { .. } => "script",
            Self::Model { .. } => "model",
            Self::Approval => "approval",
            Self::Stage { .. } => "stage",
            Self::Emit { .. } => "emit",
            Self::Log => "log",
            Self::Mcp(action) => action.kind(),
            Self::Service { .. } => "service",
        }
    }

    /// What is acted on, if the action names it.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Tool { tool: name, .. }
            | Self::Stage { task: name }
            | Self::Emit { event: name }
            | Self::Service { service: name, .. } => Some(name),
            Self::Model { agent } => Some(&agent.model),
            Self::Script { .. } | Self::Approval | Self::Log | Self::Mcp(_) => None,
        }
    }
}
