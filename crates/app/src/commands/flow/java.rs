//! `flow build` and `flow smoke`: a flow as a Spring Boot project.

use std::path::{Path, PathBuf};

use flowmcp_flow::{Compiled, Diagnostic, Target};
pub use flowmcp_java::{File, Package};
use flowmcp_java::{Project, Written, maven};
use flowmcp_tool::{Code, Error, Result, files};
use serde::Serialize;

use super::check::Checked;
use crate::App;
use crate::flows::{self, CompileOptions};

#[derive(Serialize)]
pub struct Built {
    #[serde(flatten)]
    pub checked: Checked,
    pub package: Package,
    /// `None` for a folder that is gone again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<PathBuf>,
    /// `None` if the flow has errors.
    #[serde(flatten)]
    pub written: Option<Written>,
    /// Whether Maven compiled it, if it was asked to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiled: Option<bool>,
}

/// The last stage of `flow debug`.
#[derive(Serialize)]
pub struct Java {
    /// Without those that every project has.
    pub files: Vec<File>,
    /// Why there are none.
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Request<'a> {
    pub file: &'a Path,
    pub options: CompileOptions,
    /// By default that of the project in the folder.
    pub package: Option<Package>,
}

pub fn build(app: &App, request: Request<'_>, out: &Path) -> Result<Built> {
    Ok(write(app, request, out)?.0)
}

pub fn smoke(app: &App, request: Request<'_>, out: Option<&Path>) -> Result<Built> {
    let Some(out) = out else {
        let scratch = tempfile::tempdir();
        let scratch =
            scratch.map_err(|cause| files::error("write in", &std::env::temp_dir(), &cause))?;
        return Ok(Built { out: None, ..smoke(app, request, Some(scratch.path()))? });
    };
    let (mut built, project) = write(app, request, out)?;
    let Some(project) = project else { return Ok(built) };
    let errors = maven::compile(&project, out)?;
    built.compiled = Some(errors.is_empty());
    if let Some(first) = errors.first() {
        let failure = Error::new(Code::JavaCompile, format!("The Java does not compile: {first}"));
        let failure = Some(failure.fix(&first.fix));
        let diagnostics = [built.checked.diagnostics, errors].concat();
        built.checked = Checked { failure, ..Checked::new(app, &built.checked.file, diagnostics) };
    }
    Ok(built)
}

fn write(app: &App, request: Request<'_>, out: &Path) -> Result<(Built, Option<Project>)> {
    let package = match request.package {
        Some(package) => package,
        None => flowmcp_java::package_of(out)?.unwrap_or_default(),
    };
    let (project, diagnostics) = generate(app, request.file, &request.options, &package)?;
    let written = project.as_ref().map(|project| flowmcp_java::write(project, out)).transpose()?;
    let checked = Checked::new(app, request.file, diagnostics);
    Ok((Built { checked, package, out: Some(out.to_owned()), written, compiled: None }, project))
}

/// The front end's diagnostics and the generator's, and the project unless one is an error.
pub(super) fn generate(
    app: &App,
    file: &Path,
    options: &CompileOptions,
    package: &Package,
) -> Result<(Option<Project>, Vec<Diagnostic>)> {
    let options = CompileOptions { target: Target::Java, ..options.clone() };
    let Compiled { program, mut diagnostics } = flows::compile(app, file, &options)?;
    let project = program.map(|program| flowmcp_java::generate(&program, package));
    diagnostics.extend(project.iter().flat_map(|project| project.diagnostics.clone()));
    Ok((project.filter(|project| project.diagnostics.is_empty()), diagnostics))
}

impl Java {
    pub(super) fn new(project: Option<Project>, diagnostics: Vec<Diagnostic>) -> Self {
        match project {
            Some(Project { mut files, diagnostics, .. }) => {
                files.retain(|file| !file.is_shared());
                Self { files, diagnostics }
            }
            None => Self { files: Vec::new(), diagnostics },
        }
    }
}
