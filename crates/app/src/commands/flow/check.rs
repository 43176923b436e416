//! `flow check` and `flow debug`: what a front end makes of a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use flowmcp_flow::graph::{Outline, json_schema};
use flowmcp_flow::ir::Program;
use flowmcp_flow::{Compiled, Surroundings, graph};
pub use flowmcp_flow::{Diagnostic, Severity, Target};
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;

use crate::App;
use crate::flows::{self, CompileOptions};

#[derive(Serialize)]
pub struct Checked {
    pub file: PathBuf,
    pub errors: usize,
    pub warnings: usize,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(flatten)]
    pub failure: Option<Error>,
    /// What the diagnostics point into, by file.
    #[serde(skip)]
    pub texts: HashMap<String, String>,
}

#[derive(Serialize)]
pub struct Stages {
    /// The flow's graph and those of its sub-flows; none for a flow that is written as text.
    pub graphs: Vec<Outline>,
    #[serde(flatten)]
    pub checked: Checked,
    pub program: Option<Program>,
}

pub fn check(app: &App, file: &Path, options: &CompileOptions) -> Result<Checked> {
    Ok(Checked::new(app, file, flows::compile(app, file, options)?.diagnostics))
}

pub fn debug(app: &App, file: &Path, options: &CompileOptions) -> Result<Stages> {
    let (Compiled { program, diagnostics }, graphs) = match flows::is_graph(file) {
        true => graph::inspect(file, &flows::source(app, file)?, options, app),
        false => (flows::compile(app, file, options)?, Vec::new()),
    };
    Ok(Stages { graphs, checked: Checked::new(app, file, diagnostics), program })
}

impl Checked {
    pub fn new(app: &App, file: &Path, diagnostics: Vec<Diagnostic>) -> Self {
        let mut texts = HashMap::new();
        for Diagnostic { file, .. } in &diagnostics {
            let read = || app.read(Path::new(file)).ok().flatten().unwrap_or_default();
            texts.entry(file.clone()).or_insert_with(read);
        }
        let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
        let failure = (errors > 0).then(|| {
            Error::new(Code::FlowInvalid, format!("{} has {errors} error(s)", file.display()))
                .fix("Each diagnostic names its line and a fix.")
        });
        let warnings = diagnostics.len() - errors;
        Self { file: file.to_owned(), errors, warnings, diagnostics, failure, texts }
    }
}
