use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::commands::flow::check::Severity;
use flowmcp_app::commands::flow::java::{Built, Java, Package, Request, build, smoke};
use flowmcp_tool::{Result, shell_word};

use super::FlowFile;
use crate::report::{Output, Report};
use crate::style::{caution, command, count, dim, mark, plain, short_path, strong};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp flow build trip.rocketflow --out trips --package com.example.trips
  flowmcp flow build reminder.rocketflow --out trips")]
pub struct Build {
    /// The project's folder, which may already hold other flows
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    #[command(flatten)]
    flow: Packaged,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp flow smoke trip.rocketflow
  flowmcp flow smoke trip.rocketflow --out trips --package com.example.trips")]
pub struct Smoke {
    /// The project's folder [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    flow: Packaged,
}

#[derive(clap::Args)]
struct Packaged {
    /// The Java package [default: that of the project in the folder, or com.example]
    #[arg(long, value_name = "NAME")]
    package: Option<Package>,

    #[command(flatten)]
    flow: FlowFile,
}

impl Packaged {
    fn request(&self) -> Request<'_> {
        Request {
            file: &self.flow.file,
            options: self.flow.options(),
            package: self.package.clone(),
        }
    }
}

impl Build {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        Ok(output.show(build(&crate::commands::app()?, self.flow.request(), &self.out)?))
    }
}

impl Smoke {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        Ok(output.show(smoke(&crate::commands::app()?, self.flow.request(), self.out.as_deref())?))
    }
}

impl Report for Built {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.checked.diagnostics.is_empty() {
            self.checked.render(out)?;
        }
        if let Some((folder, files)) =
            self.out.as_deref().map(short_path).zip(self.written.as_ref())
        {
            for path in &files.removed {
                writeln!(out, "Removed {}", plain(path))?;
            }
            for path in &files.kept {
                writeln!(out, "{} {}", caution("Kept, with your edits:"), plain(path))?;
            }
            let (written, same) = (files.written.len(), files.files.len() - files.written.len());
            let same = dim(&format!("({same} unchanged)"));
            writeln!(out, "Wrote {} in {} {same}", count(written, "file"), strong(&folder))?;
            if self.succeeded() {
                let start = format!("cd {} && mvn spring-boot:run", shell_word(&folder));
                writeln!(out, "To start it: {}", command(&start))?;
            }
        }
        self.compiled
            .iter()
            .try_for_each(|compiled| writeln!(out, "{} mvn compile", mark(*compiled)))
    }

    fn succeeded(&self) -> bool {
        self.checked.succeeded()
    }
}

pub fn stage(out: &mut dyn Write, java: &Java) -> io::Result<()> {
    for file in &java.files {
        write!(out, "\n{}\n{}", strong(&format!("Java {}", file.path)), plain(&file.text))?;
    }
    if let Some(first) = java.diagnostics.iter().find(|found| found.severity == Severity::Error) {
        writeln!(out, "\n{}\n{}", strong("Java"), dim(&format!("There is none: {first}")))?;
    }
    Ok(())
}
