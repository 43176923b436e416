use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use flowmcp_app::commands::env::{Coverage, CoverageOptions, Guides, acquire, coverage};
use flowmcp_app::commands::env_backup::{BackedUp, Difference, Restored, backup, diff, restore};
use flowmcp_tool::Result;

use crate::ask;
use crate::report::{Output, Report};
use crate::style::{dim, plain, strong};

/// Check, get, back up and restore keys; their values are never shown
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp env doctor --schema etherscan --strict
  flowmcp env acquire --key ETHERSCAN_API_KEY
  flowmcp env backup"
)]
pub enum Command {
    /// Show which keys are set, missing or unused
    Doctor {
        /// Only the keys of this namespace
        #[arg(long, value_name = "NS")]
        schema: Option<String>,
        /// Fail if a key is missing
        #[arg(long)]
        strict: bool,
        /// Give a NAME= line for each missing key
        #[arg(long)]
        fix_template: bool,
        /// Give the address of the docs for each missing key
        #[arg(long)]
        print_signups: bool,
    },
    /// Show where to get each missing key, from its schema's docs
    Acquire {
        /// Only this key
        #[arg(long)]
        key: Option<String>,
        /// Only keys that are sent this way: header, query, path, body or handler
        #[arg(long)]
        mode: Option<String>,
        /// Give the steps as Markdown
        #[arg(long)]
        print_guide: bool,
    },
    /// Copy the key file to ~/.flowmcp/.env-backups
    Backup,
    /// Replace the global key file with a backup, after backing it up
    Restore {
        /// The backup's path or name
        file: PathBuf,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Name the keys that differ from a backup
    Diff {
        /// The backup's path or name
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let app = &super::app()?;
        Ok(match self {
            Self::Doctor { schema, strict, fix_template: template, print_signups: signups } => {
                let options =
                    CoverageOptions { namespace: schema.as_deref(), strict, template, signups };
                output.show(coverage(app, &options)?)
            }
            Self::Acquire { key, mode, print_guide } => {
                output.show(acquire(app, key.as_deref(), mode.as_deref(), print_guide)?)
            }
            Self::Backup => output.show(backup(app)?),
            Self::Restore { file, yes } => {
                let ask = |target: &Path| ask::confirm(&format!("Replace {}?", target.display()));
                output.show(restore(app, &file, |target| if yes { Ok(()) } else { ask(target) })?)
            }
            Self::Diff { file } => output.show(diff(app, &file)?),
        })
    }
}

fn names(out: &mut dyn Write, lists: [(&str, &Vec<String>); 3]) -> io::Result<()> {
    lists.iter().try_for_each(|(label, names)| {
        let all = if names.is_empty() { dim("none") } else { plain(&names.join(", ")) };
        writeln!(out, "{} {all}", strong(&format!("{label}:")))
    })
}

impl Report for Coverage {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.template.is_some() || self.signups.is_some() {
            let mut texts = self.template.iter().chain(&self.signups);
            return texts.try_for_each(|text| writeln!(out, "{}", plain(text)));
        }
        for path in self.sources.local.iter().chain(&self.sources.global) {
            writeln!(out, "{}", dim(&format!("Read {}", path.display())))?;
        }
        names(out, [("Set", &self.filled), ("Missing", &self.missing), ("Unused", &self.unused)])
    }

    fn succeeded(&self) -> bool {
        self.failure.is_none()
    }
}

impl Report for Guides {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(text) = self.hint.as_ref().or(self.markdown.as_ref()) {
            return writeln!(out, "{}", plain(text.trim_end()));
        }
        for guide in &self.entries {
            writeln!(out, "{} {}", strong(&guide.key), dim(&format!("for {}", guide.provider)))?;
            guide.steps.iter().try_for_each(|step| writeln!(out, "  {}", plain(step)))?;
        }
        Ok(())
    }
}

impl Report for BackedUp {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Copied {} to {}.", self.source.display(), self.backup.display())
    }
}

impl Report for Restored {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Restored {}.", self.restored.display())?;
        self.previous
            .iter()
            .try_for_each(|path| writeln!(out, "The old one is {}.", path.display()))
    }
}

impl Report for Difference {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { only_in_current, only_in_backup, value_diff_keys } = self;
        names(
            out,
            [
                ("Added since", only_in_current),
                ("Only in the backup", only_in_backup),
                ("Changed", value_diff_keys),
            ],
        )
    }
}
