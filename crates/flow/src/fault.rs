//! A failure inside a run: an error, and where it happened.

use flowmcp_tool::{Code, Error};
use serde::{Deserialize, Serialize};

use crate::ir::{Function, Origin, Program};

/// Its JSON form is what a `Catch` binds, and what a `Throw` accepts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub message: String,
    pub code: Code,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    #[serde(default)]
    pub file: String,
    #[serde(default)]
    pub line: u32,
    #[serde(default)]
    pub node: String,
}

/// What a `Catch` can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FaultKind {
    Arithmetic,
    Index,
    Type,
    Thrown,
    Script,
    Agent,
    Tool,
}

impl Fault {
    pub(crate) fn new(error: Error, function: &Function, at: &Origin) -> Self {
        let Error { message, code, fix, .. } = error;
        Self {
            message,
            code,
            fix,
            file: function.file.clone(),
            line: at.line,
            node: at.node.clone(),
        }
    }

    /// One that belongs to no node.
    pub fn of_run(error: Error, program: &Program) -> Self {
        let entry = program.entry();
        Self::new(error, entry, &Origin { node: entry.name.clone(), line: 1 })
    }

    /// `None` for a limit that was passed, which ends the run whatever would catch it.
    pub fn kind(&self) -> Option<FaultKind> {
        Some(match self.code {
            Code::FlowLimit => return None,
            Code::FlowArithmetic => FaultKind::Arithmetic,
            Code::FlowIndex => FaultKind::Index,
            Code::FlowType => FaultKind::Type,
            Code::FlowThrown => FaultKind::Thrown,
            Code::FlowScript => FaultKind::Script,
            Code::ModelSettings | Code::ModelFailed | Code::AgentIterations => FaultKind::Agent,
            _ => FaultKind::Tool,
        })
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let Fault { message, code, fix, file, line, node } = fault;
        Self { fix, ..Self::new(code, message) }.within(format!("{file}:{line} ({node})"))
    }
}
