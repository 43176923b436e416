mod run;

use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::flows::CompileOptions;
use flowmcp_tool::Result;

use crate::report::Output;

/// Check and run flows
#[derive(clap::Subcommand)]
#[command(defer = true, arg_required_else_help = false)]
pub enum Command {
    /// Run a flow, and record each step
    Run(run::Args),
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Run(args) => args.run(output),
        }
    }
}

#[derive(clap::Args)]
struct FlowFile {
    /// The flow's file
    file: PathBuf,

    /// The folder of its sub-flows [default: beside the flow]
    #[arg(long, value_name = "DIR")]
    subflows: Option<PathBuf>,

    /// The folder of its agents [default: prompts/agents beside the flow]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,

    /// The folder of its agents' tool files [default: prompts/tools beside the flow]
    #[arg(long, value_name = "DIR")]
    tools: Option<PathBuf>,
}

impl FlowFile {
    fn options(&self) -> CompileOptions {
        CompileOptions {
            subflows: self.subflows.clone(),
            agents: self.agents.clone(),
            tools: self.tools.clone(),
            ..CompileOptions::default()
        }
    }
}
