use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::Home;
use flowmcp_app::commands::schema_check::{FileResult, Finding, SchemaCheck, schema_check};
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;

use crate::caret::Caret;
use crate::report::{Output, Report};
use crate::style::{bad, caution, count, dim, plain, short_path, strong};

/// In a folder, more warnings than this would bury the errors.
const WARNINGS_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp schema-check providers/weather/forecast.mjs
  flowmcp schema-check ~/my-schemas --warnings
  flowmcp schema-check")]
pub struct Args {
    /// A schema, shared list, skill, prompt or agent, or a folder to search [default: the configured folders]
    path: Option<PathBuf>,

    /// Show every warning of a folder on a terminal, instead of a tally
    #[arg(long)]
    warnings: bool,

    /// The security scan always runs.
    #[arg(long, hide = true)]
    security: bool,

    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "")]
    group: Option<String>,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    check: SchemaCheck,
    #[serde(skip)]
    every_warning: bool,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        if self.group.is_some() {
            return Err(Error::new(Code::GroupsRemoved, "Schemas are not checked by group")
                .fix("Give a path, or none for the configured folders."));
        }
        let check = schema_check(&Home::discover()?, self.path.as_deref())?;
        Ok(output.show(Shown { check, every_warning: self.warnings }))
    }
}

impl Report for Shown {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let SchemaCheck { total, failed, results, skipped, .. } = &self.check;
        let findings =
            || results.iter().flat_map(|file| file.findings.iter().map(move |it| (file, it)));
        let (errors, warnings): (Vec<_>, Vec<_>) = findings().partition(|(_, it)| it.is_error());
        let every_warning = self.every_warning || *total == 1 || warnings.len() <= WARNINGS_SHOWN;
        let shown = warnings.iter().filter(|_| every_warning).chain(&errors);
        for (file, finding) in shown {
            writeln!(out, "{}\n", snippet(file, finding))?;
        }
        if !every_warning {
            tally(out, &warnings)?;
        }
        if !skipped.is_empty() {
            let note = format!(
                "Skipped {}, outside providers/ or of another kind.",
                count(skipped.len(), "file")
            );
            writeln!(out, "{}", dim(&note))?;
        }
        let verdict = if *failed == 0 {
            strong("no errors")
        } else {
            bad(&format!("{} in {}", count(errors.len(), "error"), count(*failed, "file")))
        };
        writeln!(
            out,
            "Checked {}: {verdict}, {}.",
            count(*total, "file"),
            count(warnings.len(), "warning")
        )
    }

    fn succeeded(&self) -> bool {
        self.check.failure.is_none()
    }
}

fn snippet(file: &FileResult, finding: &Finding) -> String {
    let place = finding.place.to_string();
    let title = format!("{place}{}{}", if place.is_empty() { "" } else { ": " }, finding.message);
    let Finding { code: rule, fix, span, .. } = finding;
    let caret = Caret { is_error: finding.is_error(), rule, title: &title, fix, span };
    caret.render(&file.path, &file.text)
}

fn tally(out: &mut dyn Write, warnings: &[(&FileResult, &Finding)]) -> io::Result<()> {
    let mut by_rule = BTreeMap::new();
    for (file, finding) in warnings {
        by_rule.entry(finding.code).or_insert((0, file, finding)).0 += 1;
    }
    for (code, (times, file, first)) in by_rule {
        let place = format!("{}:{}", short_path(&file.path), first.line);
        let rule = caution(&format!("{times:>5} × warning[{code}]"));
        writeln!(out, "{rule} {} {}", plain(&first.message), dim(&format!("(first at {place})")))?;
    }
    writeln!(out, "{}\n", dim("--warnings shows each of them, with its fix."))
}
