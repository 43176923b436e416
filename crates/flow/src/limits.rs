//! What a flow may consume. `docs/runs.md` states each figure.

use std::time::Duration;

use flowmcp_tool::{Code, Error};

pub const FILE_BYTES: usize = 32 << 20;
/// Of one graph file.
pub const NODES: usize = 25_000;
pub const EDGES: usize = 100_000;
/// How many graph files one flow may call, directly or not.
pub const SUBFLOWS: usize = 1000;
/// How deep a front end may nest statements, and the operators of one expression.
pub const NESTING: usize = 100;
pub const CALL_DEPTH: usize = 200;
pub const WHILE_TURNS: usize = 1_000_000;
/// How many statements may run in a row without an effect.
pub const QUIET_STATEMENTS: usize = 20_000_000;
pub const EFFECTS: usize = 1_000_000;
pub const EFFECTS_AT_ONCE: usize = 256;
/// How long a run that stops early waits for its writes, which are otherwise left in doubt.
pub const GRACE: Duration = Duration::from_secs(2);
pub const BRANCHES: usize = 100_000;
pub const OBJECTS: usize = 1_000_000;
pub const VALUE_BYTES: usize = 128 << 20;
/// Below serde_json's own limit, so that a value can be read back from inside an event.
pub const VALUE_DEPTH: usize = 120;

pub(crate) fn passed(message: String, fix: &str) -> Error {
    Error::new(Code::FlowLimit, message).fix(fix)
}
