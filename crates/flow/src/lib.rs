//! The flow IR, the `.rocketflow` front end and the state machine. Nothing here does I/O, reads a
//! clock or needs an async runtime.

pub mod agent;
mod compile;
mod cron;
mod fault;
pub mod graph;
pub mod ir;
pub mod limits;
mod machine;
mod operators;
mod types;
mod value;

pub use compile::{Compiled, Diagnostic, ScriptBody, Severity, Surroundings, Target};
pub use cron::cron;
pub use fault::{Fault, FaultKind};
pub use machine::{Effect, Machine, Saved};
pub use operators::Op;
pub use types::Type;
pub use value::Value;

/// That of the flows which are tools.
pub const NAMESPACE: &str = "flows";
