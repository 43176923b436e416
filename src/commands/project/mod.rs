pub mod render;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use flowmcp_app::Home;
use flowmcp_app::commands::project::{Chosen, NewProject, Root, STATUSES};
use flowmcp_tool::Result;

use super::call::block_on;
use crate::report::Output;

/// Create and inspect the projects of audited runs
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp project init ~/shop --agent claude --check 'test=npm test' --enable-writes
  flowmcp project check-write-safety
  flowmcp project runs --status blocked
  flowmcp project prove audited-20270102-093000-feature-standard"
)]
pub enum Command {
    /// Register a repository, with a config and a stage list to start from
    Init(Init),
    /// List the projects
    List(RootArg),
    /// Show a project's folders, executors and rules
    Show(Which),
    /// Check whether a stage may write in the workspace now
    CheckWriteSafety(Which),
    /// List a project's runs, newest first
    Runs {
        /// Only those with this status
        #[arg(long, default_value = "all", value_parser = PossibleValuesParser::new(STATUSES))]
        status: String,
        /// At most this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        which: Which,
    },
    /// Succeed only if a run's change is ready
    Prove {
        /// The run's id
        run: String,
        #[command(flatten)]
        which: Which,
    },
    /// Write a run's report into its folder
    ReportRun {
        /// The run's id
        run: String,
        /// Also draft a pull request's text
        #[arg(long)]
        pr_summary: bool,
        /// Replace a draft that has other text
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        which: Which,
    },
    /// Compare the reports of two runs
    CompareRuns {
        /// The first run's id
        a: String,
        /// The second run's id
        b: String,
        #[command(flatten)]
        which: Which,
    },
}

#[derive(clap::Args)]
pub struct RootArg {
    /// The folder that holds .artifacts/
    #[arg(long, value_name = "DIR", default_value = ".")]
    orchestrator_root: PathBuf,
}

#[derive(clap::Args)]
pub struct Which {
    /// The project's id [default: the active project, else the first]
    #[arg(long, value_name = "ID")]
    project: Option<String>,
    #[command(flatten)]
    root: RootArg,
}

#[derive(clap::Args)]
pub struct Init {
    /// The repository to work on
    #[arg(default_value = ".")]
    workspace: PathBuf,
    /// The project's id
    #[arg(long, default_value = "default")]
    id: String,
    /// The coding agent that plans, builds and reviews
    #[arg(long, default_value = "codex", value_parser = ["codex", "opencode", "claude"])]
    agent: String,
    /// Its model [default: the agent's own]
    #[arg(long)]
    model: Option<String>,
    /// A check (repeatable) [default: the tests of the workspace's build tool]
    #[arg(long, value_name = "NAME=COMMAND")]
    check: Vec<String>,
    /// Let stages write in the workspace
    #[arg(long)]
    enable_writes: bool,
    #[command(flatten)]
    root: RootArg,
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let home = Home::discover()?;
        let open = |root: RootArg| Root::open(&home.expand(root.orchestrator_root));
        let choose = |it: Which| Chosen::new(home.clone(), &it.root.orchestrator_root, it.project);
        Ok(match self {
            Self::Init(Init { workspace, id, agent, model, check, enable_writes, root }) => {
                let workspace = home.expand(workspace);
                let new = NewProject { id, workspace, agent, model, checks: check, enable_writes };
                output.show(open(root)?.create(&new)?)
            }
            Self::List(root) => output.show(open(root)?.projects()?),
            Self::Show(which) => output.show(choose(which)?.show()?),
            Self::CheckWriteSafety(which) => {
                output.show(block_on(choose(which)?.check_write_safety())??)
            }
            Self::Runs { status, limit, which } => {
                output.show(choose(which)?.runs(&status, limit)?)
            }
            Self::Prove { run, which } => output.show(choose(which)?.prove(&run)?),
            Self::ReportRun { run, pr_summary, force, which } => {
                output.show(choose(which)?.report_run(&run, pr_summary, force)?)
            }
            Self::CompareRuns { a, b, which } => output.show(choose(which)?.compare_runs(&a, &b)?),
        })
    }
}
