//! Audited runs: a list of stages becomes a flow, whose work on a git repository is guarded and
//! recorded.

mod command;
mod contract;
mod fenced;
mod file;
mod json;
mod lower;
mod perform;
mod plan;
pub mod project;
mod redact;
pub mod run;
pub mod serve;
mod workspace;

use std::path::Path;

use async_trait::async_trait;
pub use file::{FILE_ENDING, compile};
use flowmcp_flow::ir::Program;
use flowmcp_runs::{Drive, Run, Standing};
use flowmcp_tool::{KeyStore, Result};
pub use perform::{performer, previewer};
pub use workspace::safety::WriteSafety;

/// Every command that a stage starts has its run's id in this variable.
pub const RUN_VARIABLE: &str = "FLOWMCP_RUN_ID";

/// Gives the program of a flow that serves as an executor.
pub type Compile<'a> = &'a dyn Fn(&Path) -> Result<Program>;

/// What an audited run needs of the program around it.
#[async_trait]
pub trait Host: Send + Sync {
    fn keys(&self) -> &dyn KeyStore;

    fn compile(&self, file: &Path) -> Result<Program>;

    async fn drive(&self, run: Run, drive: Drive) -> Result<Standing>;
}
