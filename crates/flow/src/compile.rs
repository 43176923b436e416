//! What every front end is given, and what it gives back.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use flowmcp_tool::{Code, Error, Result, ToolSpec, files};
use serde::Serialize;
use serde_json::Value as Json;

use crate::ir::Program;

/// The files and tools that a flow may name.
pub trait Surroundings {
    /// A file's text, or `None` if there is no such file.
    fn read(&self, path: &Path) -> Result<Option<String>>;

    /// The text of a file that must be there.
    fn source(&self, path: &Path) -> Result<String> {
        self.read(path)?.ok_or_else(|| files::missing(path))
    }

    /// The sorted names of a folder's files, or none if there is no such folder.
    fn list(&self, folder: &Path) -> Vec<String>;

    fn tool(&self, address: &str) -> Result<ToolSpec>;

    /// The syntax error of each that has one, by its position. Only a JavaScript engine can tell.
    fn script_faults(&self, _scripts: &[ScriptBody]) -> Vec<(usize, String)> {
        Vec::new()
    }

    /// Why arguments cannot be checked against this JSON Schema.
    fn schema_fault(&self, _schema: &Json) -> Option<String> {
        None
    }
}

/// The body of a JavaScript function, and the names of its parameters.
#[derive(Serialize)]
pub struct ScriptBody<'a> {
    pub names: Vec<&'a str>,
    pub code: &'a str,
}

/// What is to run a flow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    Native,
    Java,
}

#[derive(Debug, Default)]
pub struct Compiled {
    /// Present unless a diagnostic is an error.
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diagnostic {
    /// A stable id, which the docs explain.
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// The bytes of the file that a caret points at.
    #[serde(skip)]
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Compiled {
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| found.severity == Severity::Error)
    }

    /// The program, or one error that holds every reason why there is none.
    pub fn into_program(self) -> Result<Program> {
        let messages = self.errors().map(Diagnostic::to_string).collect();
        let fix = self.errors().next().map(|first| first.fix.clone());
        self.program.ok_or_else(|| Error { fix, ..Error::several(Code::FlowInvalid, messages) })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {} [{}]", self.file, self.line, self.message, self.rule)
    }
}
