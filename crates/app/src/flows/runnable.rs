//! From a flow file to a program that a run can start.

use std::path::Path;

use flowmcp_flow::Surroundings;
use flowmcp_flow::ir::Program;
use flowmcp_fml::{Script, check_start, is_script};
use flowmcp_tool::{Code, Error, Result};

use super::compile::compile_in;
use super::{CompileOptions, withheld};
use crate::App;

/// `action` names one of a script's.
pub fn runnable(
    app: &App,
    file: &Path,
    action: Option<&str>,
    options: &CompileOptions,
) -> Result<Program> {
    runnable_in(app, app, file, action, options)
}

pub(crate) fn runnable_in(
    app: &App,
    surroundings: &dyn Surroundings,
    file: &Path,
    action: Option<&str>,
    options: &CompileOptions,
) -> Result<Program> {
    let compiled = match action {
        None => compile_in(surroundings, file, options)?,
        Some(_) if is_script(file) => Script::read(file, surroundings)?.compile(action)?,
        Some(_) => {
            return Err(Error::new(Code::FlowInput, "Only an FML script has actions")
                .fix("Leave --action out."));
        }
    };
    let program = compiled.into_program()?;
    check_start(&program)?;
    withheld::with_keys(app, program)
}
