use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::Home;
use flowmcp_app::commands::resource::{Action, Creation, Relocation, create, migrate};
use flowmcp_tool::Result;

use crate::ask;
use crate::report::{Output, Report};
use crate::style::{bad, caution, count, plain, short_path};

/// Create or move the SQLite databases of schemas
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp resource create providers/notes/notes.mjs -y
  flowmcp resource migrate --dry-run"
)]
pub enum Command {
    /// Create the database of each file-based resource, with the tables that its queries need
    Create {
        /// The schema file
        schema: PathBuf,

        #[command(flatten)]
        options: Options,
    },
    /// Move each file that a `database` field names to ~/.flowmcp/resources
    Migrate {
        /// Show the moves, and make none
        #[arg(long)]
        dry_run: bool,

        #[command(flatten)]
        options: Options,
    },
}

#[derive(clap::Args)]
pub struct Options {
    /// Use the folder .NAME in place of .flowmcp
    #[arg(long, value_name = "NAME", default_value = "flowmcp")]
    basis: String,

    /// Go ahead without asking
    #[arg(short, long)]
    yes: bool,
}

impl Options {
    fn confirm(&self, changes: &[String], question: &str) -> Result<()> {
        let changes = changes.iter().map(|line| format!("  {line}\n")).collect::<String>();
        if self.yes { Ok(()) } else { ask::confirm(&format!("{changes}{question}")) }
    }
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        Ok(match self {
            Self::Create { schema, options } => {
                let confirm = |new: &[String]| options.confirm(new, "Create?");
                output.show(create(&Home::discover()?, &schema, &options.basis, &confirm)?)
            }
            Self::Migrate { dry_run, options } => {
                let confirm = |moves: &[String]| options.confirm(moves, "Move?");
                output.show(migrate(&super::app()?, &options.basis, dry_run, &confirm)?)
            }
        })
    }
}

fn outcome(action: Action, reason: Option<&str>, done: String) -> String {
    match (action, reason) {
        (Action::Failed, Some(reason)) => bad(reason),
        (_, Some(reason)) => caution(reason),
        (_, None) => done,
    }
}

impl Report for Creation {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for one in &self.results {
            let done = format!("created with {}", count(one.tables.unwrap_or_default(), "table"));
            let outcome = outcome(one.action, one.reason.as_deref(), done);
            writeln!(
                out,
                "{} ({}): {outcome}",
                plain(&one.resource_name),
                short_path(&one.db_path)
            )?;
        }
        self.message.iter().try_for_each(|message| writeln!(out, "{message}"))
    }

    fn succeeded(&self) -> bool {
        self.failure.is_none()
    }
}

impl Report for Relocation {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let verb = if self.dry_run { "would move" } else { "moved" };
        for one in &self.results {
            let done = format!("{verb} to {}", short_path(&one.new_path));
            let outcome = outcome(one.action, one.reason.as_deref(), done);
            writeln!(out, "{}: {outcome}", short_path(&one.old_path))?;
        }
        self.message.iter().try_for_each(|message| writeln!(out, "{message}"))
    }

    fn succeeded(&self) -> bool {
        self.failure.is_none()
    }
}
