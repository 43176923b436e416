mod history;
pub mod live;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_app::App;
use flowmcp_app::commands::runs::control::{Decision, cancel, decide, resume};
use flowmcp_app::commands::runs::history::{events, export, list, prune, save, show, verify};
use flowmcp_app::commands::runs::{Doubt, Drive, Filter, Retention, State};
use flowmcp_tool::Result;

use self::live::drive;
use super::call::block_on;
use super::engine::EngineFlags;
use crate::report::Output;

#[derive(clap::Args)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp runs list --state waiting
  flowmcp runs approve 3f9a --note 'looks right'
  flowmcp runs export 3f9a --output run.json

The first four or more characters of a run's id are enough."
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// List runs, newest first
    List {
        /// Only the runs of this flow
        #[arg(long, value_name = "NAME")]
        flow: Option<String>,
        /// Only those that are running, waiting, interrupted, in-doubt, completed, failed or cancelled
        #[arg(long)]
        state: Option<State>,
        /// At most this many [default: all, or 50 on a terminal]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Show a run's steps and its result
    Show {
        /// The run's id
        id: String,
        /// How many of the last steps to show
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: usize,
    },
    /// Print a run's events, oldest first
    Events {
        /// The run's id
        id: String,
        /// Only those after the event with this number
        #[arg(long, value_name = "SEQ", default_value_t = 0)]
        after: u64,
        /// Only the last N
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print a run's whole record, which `runs verify` can check anywhere
    Export {
        /// The run's id
        id: String,
        /// Write it to this file
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Check that no event of a run or an export was edited, removed or moved
    Verify {
        /// A run's id, or an export's file
        #[arg(value_name = "ID|FILE")]
        subject: String,
        /// The head hash that the run reported when it ended
        #[arg(long, value_name = "HASH")]
        head: Option<String>,
    },
    /// Go on with a run that was interrupted or is in doubt
    Resume {
        /// The run's id
        id: String,
        /// Send the writes that are in doubt again
        #[arg(long, group = "doubt")]
        retry: bool,
        /// Go on without the writes that are in doubt, as if each had returned null
        #[arg(long, group = "doubt")]
        skip: bool,
        /// Retry or skip only this one of the writes in doubt (repeatable)
        #[arg(long, requires = "doubt")]
        step: Vec<String>,
    },
    /// Approve what a run waits for, and go on with it
    Approve(Verdict),
    /// Reject what a run waits for, and go on with it
    Reject(Verdict),
    /// End a run, in whichever process it is
    Cancel {
        /// The run's id
        id: String,
    },
    /// Delete runs that ended long ago
    Prune {
        /// Only those that ended this many days ago or more
        #[arg(long, value_name = "DAYS", default_value_t = 30)]
        older_than: u32,
        /// Keep this many of the newest, whatever their age
        #[arg(long, value_name = "N", default_value_t = 0)]
        keep: u32,
        /// Count them, and delete nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(clap::Args)]
struct Verdict {
    /// The run's id
    id: String,
    /// Which approval, if the run waits for several
    #[arg(long)]
    step: Option<String>,
    /// A remark, which the flow receives and the journal keeps
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

const RUNS_ON_A_TERMINAL: usize = 50;
const DAY: Duration = Duration::from_secs(86_400);

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let app = &Arc::new(self.engine.app()?);
        Ok(match self.command {
            Command::List { flow, state, limit } => {
                let limit =
                    limit.or(matches!(output, Output::Person).then_some(RUNS_ON_A_TERMINAL));
                let filter = Filter { flow: flow.as_deref(), state, limit, scope: None };
                output.show(block_on(list(app, &filter))??)
            }
            Command::Show { id, limit } => output.show(block_on(show(app, &id, limit))??),
            Command::Events { id, after, limit } => {
                output.show(block_on(events(app, &id, after, limit.unwrap_or(usize::MAX)))??)
            }
            Command::Export { id, output: None } => output.show(block_on(export(app, &id))??),
            Command::Export { id, output: Some(file) } => {
                output.show(save(block_on(export(app, &id))??, &file)?)
            }
            Command::Verify { subject, head } => {
                output.show(block_on(verify(app, &subject, head.as_deref()))??)
            }
            Command::Resume { id, retry, skip, step } => {
                let doubt = retry.then_some(Doubt::Retry).or(skip.then_some(Doubt::Skip));
                drive(app, output, |drive| {
                    resume(app, &id, Drive { doubt, doubted_steps: step, ..drive })
                })?
            }
            Command::Approve(verdict) => verdict.run(app, true, output)?,
            Command::Reject(verdict) => verdict.run(app, false, output)?,
            Command::Cancel { id } => output.show(block_on(cancel(app, &id))??),
            Command::Prune { older_than, keep, dry_run } => {
                let retention = Retention { older_than: DAY * older_than, keep };
                output.show(block_on(prune(app, retention, dry_run))??)
            }
        })
    }
}

impl Verdict {
    fn run(self, app: &Arc<App>, approved: bool, output: Output) -> Result<ExitCode> {
        let decision = Decision { approved, step: self.step, note: self.note.unwrap_or_default() };
        drive(app, output, |drive| decide(app, &self.id, decision, drive))
    }
}
