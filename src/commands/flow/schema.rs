use std::process::ExitCode;

use flowmcp_app::commands::flow::check::json_schema;

use crate::report::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  flowmcp flow schema > rocketflow.schema.json")]
pub struct Args {}

impl Args {
    /// The schema itself, so that the output can be saved and used.
    pub fn run(self) -> ExitCode {
        Output::text(&format!("{:#}\n", json_schema()))
    }
}
