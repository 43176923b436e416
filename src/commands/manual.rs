use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use flowmcp_tool::{Result, files};
use serde::Serialize;

use crate::cli::Cli;
use crate::report::{Output, Report};

const OPENING: &str = "\
# Command reference

The help of every command. `flowmcp manual > docs/reference.md` writes this page from the code.
";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp manual > reference.md
  flowmcp manual --man ~/.local/share/man/man1")]
pub struct Args {
    /// Write a man page for each command into this folder instead
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

#[derive(Serialize)]
struct Written {
    folder: PathBuf,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let Some(folder) = self.man else { return Ok(Output::text(&reference())) };
        let command = Cli::command().disable_version_flag(true).version(env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .map_err(|cause| files::error("write to", &folder, &cause))?;
        Ok(output.show(Written { folder }))
    }
}

fn reference() -> String {
    let mut command = Cli::command().disable_help_subcommand(true).term_width(100);
    command.build();
    OPENING.to_owned() + &sections(&mut command)
}

/// The section of a command, and then those of its subcommands.
fn sections(command: &mut Command) -> String {
    let help = command.render_help().to_string();
    let help: String = help.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let name = command.get_bin_name().unwrap_or_default();
    let level = if name.matches(' ').count() > 1 { "###" } else { "##" };
    let own = format!("\n{level} {name}\n\n```text\n{help}```\n");
    let inner = command.get_subcommands_mut().filter(|inner| !inner.is_hide_set()).map(sections);
    std::iter::once(own).chain(inner).collect()
}

impl Report for Written {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Wrote the man pages to {}", self.folder.display())
    }
}
