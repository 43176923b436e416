use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use flowmcp_app::commands::flow::check::{Checked, Diagnostic, Severity, Target, check};
use flowmcp_app::flows::CompileOptions;
use flowmcp_tool::Result;

use super::FlowFile;
use crate::caret::Caret;
use crate::commands::engine::EngineFlags;
use crate::report::{Output, Report};
use crate::style::{bad, count, dim, short_path, strong};

/// On a terminal. The JSON has them all.
const SHOWN: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp flow check trip.rocketflow
  flowmcp flow check trip.rocketflow --target java --subflows shared")]
pub struct Args {
    #[command(flatten)]
    flow: Targeted,

    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(clap::Args)]
pub(super) struct Targeted {
    #[command(flatten)]
    pub flow: FlowFile,

    /// What is to run the flow
    #[arg(long, value_parser = ["native", "java"], default_value = "native")]
    target: String,
}

impl Targeted {
    pub fn options(&self) -> CompileOptions {
        let target = if self.target == "java" { Target::Java } else { Target::Native };
        CompileOptions { target, ..self.flow.options() }
    }
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let app = self.engine.app()?;
        Ok(output.show(check(&app, &self.flow.flow.file, &self.flow.options())?))
    }
}

impl Report for Checked {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let (errors, warnings): (Vec<_>, Vec<_>) =
            self.diagnostics.iter().partition(|found| found.severity == Severity::Error);
        let room = SHOWN.saturating_sub(errors.len());
        for found in warnings.into_iter().take(room).chain(errors.into_iter().take(SHOWN)) {
            let Diagnostic { rule, message: title, fix, file, span, .. } = found;
            let caret =
                Caret { is_error: found.severity == Severity::Error, rule, title, fix, span };
            writeln!(out, "{}\n", caret.render(Path::new(file), &self.texts[file]))?;
        }
        if self.diagnostics.len() > SHOWN {
            writeln!(
                out,
                "{}",
                dim(&format!("These are the first {SHOWN}. --json gives them all."))
            )?;
        }
        let verdict =
            if self.errors == 0 { strong("no errors") } else { bad(&count(self.errors, "error")) };
        let (file, warnings) = (short_path(&self.file), count(self.warnings, "warning"));
        writeln!(out, "Checked {file}: {verdict}, {warnings}.")
    }

    fn succeeded(&self) -> bool {
        self.failure.is_none()
    }
}
