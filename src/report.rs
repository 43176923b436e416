//! Printing a command's result: one JSON document for programs, or text for a person.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use flowmcp_app::commands::WithStatus;
use flowmcp_tool::Error;
use serde::Serialize;

use crate::style::{bad, dim, plain};

pub trait Report: Serialize {
    /// Writes the report for a person. Text that is not ours goes through `style`.
    fn render(&self, out: &mut dyn Write) -> io::Result<()>;

    fn succeeded(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub enum Output {
    Person,
    Json,
    IndentedJson,
}

impl Output {
    pub fn new(json: bool) -> Self {
        match (io::stdout().is_terminal(), json) {
            (false, _) => Self::Json,
            (true, true) => Self::IndentedJson,
            (true, false) => Self::Person,
        }
    }

    pub fn show(self, report: impl Report) -> ExitCode {
        let status = report.succeeded();
        let document = WithStatus { status, report: &report };
        let written = match self {
            Self::Person if status => write_to(anstream::stdout().lock(), |out| report.render(out)),
            Self::Person => write_to(anstream::stderr().lock(), |out| report.render(out)),
            Self::Json => write_to(io::stdout().lock(), |out| {
                Ok(serde_json::to_writer(&mut *out, &document)?).and_then(|()| writeln!(out))
            }),
            Self::IndentedJson => write_to(io::stdout().lock(), |out| indented(out, &document)),
        };
        // The process is about to end, and freeing a large result takes as long as printing it.
        std::mem::forget(report);
        if status && written { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    /// For what is text wherever it goes, such as help.
    pub fn text(text: &str) -> ExitCode {
        if write_to(anstream::stdout().lock(), |out| out.write_all(text.as_bytes())) {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        }
    }
}

fn indented(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// A reader that stops early, such as `head`, is not a failure.
fn write_to<W: Write>(stream: W, write: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>) -> bool {
    let mut out = BufWriter::with_capacity(64 << 10, stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            tracing::error!("Cannot write the output: {cause}");
            false
        }
        _ => true,
    }
}

impl Report for Error {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{} {}", bad(&format!("error[{}]:", self.code)), plain(&self.message))?;
        self.fix
            .iter()
            .flat_map(|fix| fix.lines())
            .try_for_each(|line| writeln!(out, "  {}", dim(line)))
    }

    fn succeeded(&self) -> bool {
        false
    }
}
