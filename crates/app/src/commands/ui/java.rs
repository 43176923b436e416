//! `flow build`, for a text that need not be saved yet.

use flowmcp_flow::{Compiled, Target};
use flowmcp_java::{Package, Project, Written};
use flowmcp_tool::Result;

use super::check::Draft;
use super::folder::Folder;

pub fn generate(draft: &Draft, package: &Package) -> Result<Project> {
    let project = flowmcp_java::generate(&draft.program(None, Target::Java)?, package);
    if !project.diagnostics.is_empty() {
        Compiled { program: None, diagnostics: project.diagnostics.clone() }.into_program()?;
    }
    Ok(project)
}

pub fn write(draft: &Draft, folder: &Folder, output: &str) -> Result<Written> {
    let output = folder.place(output)?;
    folder.confine(&output.join(flowmcp_java::MANIFEST))?;
    let project = generate(draft, &flowmcp_java::package_of(&output)?.unwrap_or_default())?;
    // A build also deletes files of an earlier one.
    let earlier = flowmcp_java::files_of(&output)?;
    for path in project.files.iter().map(|file| &file.path).chain(&earlier) {
        folder.confine(&output.join(path))?;
    }
    flowmcp_java::write(&project, &output)
}
