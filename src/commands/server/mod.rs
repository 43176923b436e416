mod add;
mod login;
mod read;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use flowmcp_app::commands::server::import::import;
use flowmcp_app::commands::server::list::{list, refresh};
use flowmcp_app::commands::server::remove;
use flowmcp_app::{App, Home};
use flowmcp_tool::Result;

use super::call::{block_on, seconds};
use crate::report::Output;

/// Use MCP servers as sources of tools
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp server add files -- npx -y @modelcontextprotocol/server-filesystem ~/docs
  flowmcp server add tracker --url https://example.com/mcp
  flowmcp server login tracker
  flowmcp server import"
)]
pub enum Command {
    /// Add a server by its command, its URL or a .mcp file, and ask for its tools
    Add(add::Args),
    /// Show the servers, without starting any
    List,
    /// Forget a server, its tools and its login
    Remove {
        /// The name that `flowmcp server list` shows
        name: String,
    },
    /// Ask a server for its tools again
    Refresh {
        /// The server to ask [default: all]
        name: Option<String>,

        #[command(flatten)]
        limit: Limit,
    },
    /// Log in to a server with OAuth; after that its tokens refresh by themselves
    Login(login::Args),
    /// Add the servers of Claude Desktop, Claude Code, Cursor, VS Code and Codex
    Import {
        /// Read only this configuration file
        file: Option<PathBuf>,

        /// Show what would be added, and neither add nor start anything
        #[arg(long)]
        dry_run: bool,

        #[command(flatten)]
        limit: Limit,
    },
    /// List a server's resources, or read one
    Resources(read::ResourceArgs),
    /// List a server's prompts, or fill one in
    Prompts(read::PromptArgs),
}

#[derive(clap::Args)]
pub struct Limit {
    /// Give up on a server after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    timeout: Duration,
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let home = &Home::discover()?;
        let app = &App::load(home)?;
        Ok(match self {
            Self::Add(args) => args.run(app, home, output)?,
            Self::List => output.show(list(app, home)?),
            Self::Remove { name } => output.show(remove(home, &name)?),
            Self::Refresh { name, limit } => {
                output.show(block_on(refresh(app, home, name.as_deref(), limit.timeout))??)
            }
            Self::Login(args) => args.run(app, home, output)?,
            Self::Import { file, dry_run, limit } => {
                output.show(block_on(import(app, home, file.as_deref(), dry_run, limit.timeout))??)
            }
            Self::Resources(args) => args.run(app, home, output)?,
            Self::Prompts(args) => args.run(app, home, output)?,
        })
    }
}
