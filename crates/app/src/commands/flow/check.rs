//! `flow check` and `flow debug`: what a front end makes of a file.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use flowmcp_flow::graph::{Outline, json_schema};
use flowmcp_flow::ir::Program;
use flowmcp_flow::{Compiled, Surroundings, graph};
pub use flowmcp_flow::{Diagnostic, Severity, Target};
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;

use super::java::{self, Java, Package};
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
    pub java: Java,
}

pub fn check(app: &App, file: &Path, options: &CompileOptions) -> Result<Checked> {
    let diagnostics = match options.target {
        Target::Native => {
            let Compiled { program, mut diagnostics } = flows::compile(app, file, options)?;
            let remote = program.iter().filter(|_| app.temporal.is_some());
            diagnostics.extend(remote.flat_map(flows::temporal::refusals));
            diagnostics
        }
        Target::Java => java::generate(app, file, options, &Package::default())?.1,
    };
    Ok(Checked::new(app, file, diagnostics))
}

pub fn debug(app: &App, file: &Path, options: &CompileOptions) -> Result<Stages> {
    let (Compiled { program, diagnostics }, graphs) = match flows::is_graph(file) {
        true => graph::inspect(file, &app.source(file)?, options, app),
        false => (flows::compile(app, file, options)?, Vec::new()),
    };
    let (project, for_java) = java::generate(app, file, options, &Package::default())?;
    let diagnostics = if options.target == Target::Java { for_java.clone() } else { diagnostics };
    let java = Java::new(project, for_java);
    Ok(Stages { graphs, checked: Checked::new(app, file, diagnostics), program, java })
}

impl Checked {
    pub fn new(app: &App, file: &Path, mut diagnostics: Vec<Diagnostic>) -> Self {
        let mut texts = HashMap::new();
        for Diagnostic { file, line, span, .. } in &mut diagnostics {
            let read = || app.read(Path::new(file)).ok().flatten().unwrap_or_default();
            let text: &String = texts.entry(file.clone()).or_insert_with(read);
            if *span == (0..0) {
                *span = line_span(text, *line);
            }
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

/// For a diagnostic that knows only its line.
fn line_span(text: &str, line: u32) -> Range<usize> {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1) as usize).map(str::len).sum();
    let line = lines.next().unwrap_or_default().trim_end();
    start + line.len() - line.trim_start().len()..start + line.len()
}
