//! Chooses a flow file's front end, and gives it the disk and the catalog.

use std::fs;
use std::path::Path;

pub use flowmcp_flow::graph::Options as CompileOptions;
use flowmcp_flow::limits::FILE_BYTES;
use flowmcp_flow::{Compiled, ScriptBody, Surroundings, Target, graph};
use flowmcp_runs::effects::Scripts;
use flowmcp_tool::{Arguments, Code, Error, Result, ToolCaller, ToolSpec, files};
use serde_json::Value as Json;

use super::audited;
use crate::App;

pub fn compile(app: &App, file: &Path, options: &CompileOptions) -> Result<Compiled> {
    // A stage list starts commands, so it is only ever compiled from its path.
    if audited::is_stage_list(file) {
        if options.target == Target::Java {
            return Err(Error::new(Code::FlowUnsupported, "A stage list cannot be made into Java"));
        }
        return audited::compile(app, file, &Arguments::new());
    }
    compile_in(app, file, options)
}

pub(super) fn compile_in(
    surroundings: &dyn Surroundings,
    file: &Path,
    options: &CompileOptions,
) -> Result<Compiled> {
    if flowmcp_fml::is_script(file) {
        if options.target == Target::Java {
            return Err(Error::new(
                Code::FlowUnsupported,
                "An FML script cannot be made into Java",
            )
            .fix("Run it with: flowmcp flow run FILE"));
        }
        return flowmcp_fml::Script::read(file, surroundings)?.compile(None);
    }
    if is_graph(file) {
        return Ok(graph::inspect(file, &surroundings.source(file)?, options, surroundings).0);
    }
    Err(Error::new(Code::FlowInvalid, format!("{} is not a flow file", file.display()))
        .fix("A flow's name ends in .rocketflow, .fml, .fmlscript or .stages.json."))
}

pub(crate) fn is_graph(file: &Path) -> bool {
    files::has_extension(file, &[graph::EXTENSION])
}

/// Refuses a file that is too large before reading it.
pub(crate) fn read_limited(path: &Path) -> Result<Option<String>> {
    if fs::metadata(path).is_ok_and(|file| file.len() > FILE_BYTES as u64) {
        let message = format!("{} is larger than {} MiB", path.display(), FILE_BYTES >> 20);
        return Err(Error::new(Code::FlowLimit, message).fix("Move parts of it into sub-flows."));
    }
    files::read_optional(path)
}

impl Surroundings for App {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        read_limited(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        file_names(folder)
    }

    fn tool(&self, address: &str) -> Result<ToolSpec> {
        self.describe(address)
    }

    fn script_faults(&self, scripts: &[ScriptBody]) -> Vec<(usize, String)> {
        Scripts::faults(scripts)
    }

    fn schema_fault(&self, schema: &Json) -> Option<String> {
        flowmcp_input::schema_fault(schema)
    }
}

pub(super) fn file_names(folder: &Path) -> Vec<String> {
    // A bare file name's parent is empty, which names no folder.
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.flat_map(|entry| entry.file_name().into_string()).collect();
    names.sort();
    names
}
