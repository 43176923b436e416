mod check;
mod debug;
mod java;
mod run;
mod schema;

use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::flows::CompileOptions;
use flowmcp_tool::Result;

use crate::report::Output;

/// Check and run flows, or build them as Java
#[derive(clap::Subcommand)]
#[command(defer = true, arg_required_else_help = false)]
pub enum Command {
    /// Run a flow, and record each step
    Run(run::Args),
    /// Find every problem of a flow, without running it
    Check(check::Args),
    /// Show each stage of compiling a flow
    Debug(debug::Args),
    /// Write a Spring Boot project that runs a flow
    Build(java::Build),
    /// Build a flow's project, and compile it with Maven
    Smoke(java::Smoke),
    /// Print the JSON Schema of .rocketflow files
    Schema(schema::Args),
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Run(args) => args.run(output),
            Self::Check(args) => args.run(output),
            Self::Debug(args) => args.run(output),
            Self::Build(args) => args.run(output),
            Self::Smoke(args) => args.run(output),
            Self::Schema(args) => Ok(args.run()),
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
