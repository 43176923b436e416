use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::Home;
use flowmcp_app::commands::catalog::sources;
use flowmcp_app::commands::folder::{Added, Removed, add, add_starter, remove};
use flowmcp_tool::Result;

use crate::report::{Output, Report};
use crate::style::{self, count, dim, strong};

/// Add, list or remove folders of schemas
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp folder add ~/my-schemas --name mine
  flowmcp folder add --starter
  flowmcp folder remove mine"
)]
pub enum Command {
    /// Make a folder's tools available
    Add {
        /// The folder that holds providers/
        #[arg(required_unless_present = "starter")]
        path: Option<PathBuf>,

        /// Add a copy of the built-in tools, which a configured folder otherwise replaces
        #[arg(long, conflicts_with = "path")]
        starter: bool,

        /// Its name in tool IDs [default: the folder's own]
        #[arg(long)]
        name: Option<String>,
    },
    /// Show the configured folders
    List,
    /// Forget a folder; its files stay
    Remove {
        /// The name that `flowmcp folder list` shows
        name: String,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let home = Home::discover()?;
        Ok(match self {
            Self::Add { path: Some(path), name, .. } => {
                output.show(add(&home, &path, name.as_deref())?)
            }
            Self::Add { name, .. } => output.show(add_starter(&home, name.as_deref())?),
            Self::List => output.show(sources(&home)?),
            Self::Remove { name } => output.show(remove(&home, &name)?),
        })
    }
}

impl Report for Added {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "Added {}: {}, {} disabled.",
            strong(&self.name),
            count(self.tool_count, "tool"),
            self.disabled_count
        )?;
        style::problems(out, &self.problems)?;
        self.hints.iter().try_for_each(|hint| writeln!(out, "{}", dim(hint)))
    }
}

impl Report for Removed {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Removed {}. Its files are untouched.", strong(&self.name))
    }
}
