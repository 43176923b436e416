//! Chooses a flow file's front end, and gives it the disk and the catalog.

use std::fs;
use std::path::{Path, PathBuf};

use flowmcp_flow::{Compiled, Surroundings, Target};
use flowmcp_tool::{Code, Error, Result, ToolCaller, ToolSpec, files};

use crate::App;

#[derive(Debug, Clone, Default)]
pub struct CompileOptions {
    pub subflows: Option<PathBuf>,
    pub agents: Option<PathBuf>,
    pub tools: Option<PathBuf>,
    pub target: Target,
}

pub fn compile(app: &App, file: &Path, options: &CompileOptions) -> Result<Compiled> {
    compile_in(app, file, options)
}

pub(super) fn compile_in(
    surroundings: &dyn Surroundings,
    file: &Path,
    _options: &CompileOptions,
) -> Result<Compiled> {
    if flowmcp_fml::is_script(file) {
        return flowmcp_fml::Script::read(file, surroundings)?.compile(None);
    }
    Err(Error::new(Code::FlowInvalid, format!("{} is not a flow file", file.display()))
        .fix("A flow's name ends in .rocketflow, .fml or .fmlscript."))
}

impl Surroundings for App {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        files::read_optional(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        file_names(folder)
    }

    fn tool(&self, address: &str) -> Result<ToolSpec> {
        self.describe(address)
    }
}

pub(super) fn file_names(folder: &Path) -> Vec<String> {
    // A bare file name's parent is empty, which names no folder.
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.flat_map(|entry| entry.file_name().into_string()).collect();
    names.sort();
    names
}
