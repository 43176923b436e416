use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_app::commands::flow::run::{Rehearsed, prepare};
use flowmcp_tool::{Result, as_text};

use super::FlowFile;
use crate::commands::call::{block_on, content, read_arguments, seconds};
use crate::commands::engine::EngineFlags;
use crate::commands::runs::live::drive;
use crate::report::{Output, Report};
use crate::style::{caution, dim, plain, strong, summary};

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  flowmcp flow run trip.rocketflow city=Oslo
  flowmcp flow run trip.rocketflow '{"city": "Oslo"}' --dry-run
  flowmcp flow run review.fml --action CodeReview.doReview filePath=src/main.rs"#)]
pub struct Args {
    #[command(flatten)]
    flow: FlowFile,

    /// A JSON object, @FILE or - for standard input, then any number of key=value pairs
    input: Vec<String>,

    /// The action of an FML script to run [default: its top-level statements, or its only public action]
    #[arg(long, value_name = "CONCEPT.ACTION")]
    action: Option<String>,

    /// Show the steps as far as they are known, and send and record nothing
    #[arg(long)]
    dry_run: bool,

    /// Give up on a step after this long [default: 30, or 60 for an MCP action]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let app = Arc::new(self.engine.app()?);
        let input = read_arguments(&self.input)?;
        let (file, action) = (&self.flow.file, self.action.as_deref());
        let prepared = prepare(&app, file, action, &self.flow.options(), input, self.timeout)?;
        if self.dry_run {
            return Ok(output.show(block_on(prepared.rehearse())??));
        }
        drive(&app, output, |drive| prepared.run(drive))
    }
}

impl Report for Rehearsed {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let rehearsal = &self.rehearsal;
        for step in &rehearsal.steps {
            let what = step.name.as_deref().unwrap_or(step.kind);
            let (input, request) = (summary(&step.input.to_string()), &step.request);
            writeln!(out, "{}  {}  {}", strong(&step.step), plain(what), dim(&input))?;
            if let Some(url) = request["url"].as_str() {
                writeln!(out, "  {} {}", plain(&as_text(&request["method"])), plain(url))?;
            }
        }
        if !rehearsal.content.is_null() {
            content(out, &rehearsal.content)?;
        }
        rehearsal.stopped.iter().try_for_each(|why| writeln!(out, "{}", caution(why)))?;
        writeln!(out, "{}", dim("A dry run: nothing was sent or recorded."))
    }
}
