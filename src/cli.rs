//! The top of the command line, and running what it asks for.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use flowmcp_tool::{Code, Error};

use crate::commands::{Command, version};
use crate::report::Output;
use crate::{log, words};

const EXAMPLES: &str = "\
Examples:
  flowmcp search what is the weather in berlin
  flowmcp describe convert_units_local
  flowmcp call convert_units_local value=26.2 from=mi to=km
  flowmcp folder add ~/my-schemas
  flowmcp flow run trip.rocketflow city=Oslo
  claude mcp add flowmcp -- flowmcp serve

Piped or with --json, a command prints one JSON document with a boolean `status`.
Exit codes: 0 success, 1 failure, 2 a wrong command line.";

/// Find and call tools from APIs, data files and MCP servers, and chain them into durable flows
#[derive(Parser)]
#[command(name = "flowmcp", bin_name = "flowmcp", after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    /// Print JSON on a terminal too
    #[arg(long, global = true, display_order = 100)]
    json: bool,

    /// Print the name and version
    #[arg(long, short = 'V')]
    version: bool,

    #[command(subcommand)]
    command: Option<Command>,
}

pub fn run(words: Vec<OsString>) -> ExitCode {
    let wants_json = words.iter().any(|word| word == "--json");
    let (parsed, ignored) = words::read(words);
    let _log =
        if let Ok(Cli { json, command: Some(Command::Serve(_) | Command::Worker(_)), .. }) = parsed
        {
            Some(log::for_server(json))
        } else {
            log::for_command();
            None
        };
    ignored.iter().for_each(|flag| tracing::warn!("{flag} has no effect on this command"));
    match parsed {
        Ok(Cli { json, version: true, .. }) => version::run(Output::new(json)),
        Ok(Cli { json, command: Some(command), .. }) => {
            let output = Output::new(json);
            command.run(output).unwrap_or_else(|error| fail(output, error))
        }
        Ok(_) => Output::text(&Cli::command().render_help().ansi().to_string()),
        Err(error) if !error.use_stderr() => Output::text(&error.render().ansi().to_string()),
        Err(error) => fail(Output::new(wants_json), words::usage_error(&error)),
    }
}

fn fail(output: Output, error: Error) -> ExitCode {
    let is_misuse = error.code == Code::Usage;
    let failure = output.show(error);
    if is_misuse { ExitCode::from(2) } else { failure }
}
