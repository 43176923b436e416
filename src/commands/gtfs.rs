use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use flowmcp_app::Home;
use flowmcp_app::commands::gtfs::{Converted, Options, Progress, convert};
use flowmcp_tool::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::report::{Output, Report};
use crate::style::{bad, caution, count, dim, mark, plain, short_path};

const BAR: &str = "{spinner} {bar:30} {decimal_bytes}/{decimal_total_bytes} {wide_msg}";

/// Convert a GTFS transit feed into a database that a schema can use
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(arg_required_else_help = false, after_help = EXAMPLES)]
pub enum Command {
    /// Check a feed, and write it to a sealed SQLite database
    Convert(Convert),
}

const EXAMPLES: &str = "\
Examples:
  flowmcp gtfs convert latest.zip --output ~/.flowmcp/resources/gtfs-de.db
  flowmcp gtfs convert ./feed --output feed.db --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Convert {
    /// A zip archive or a folder
    feed: PathBuf,
    /// The database to write. An old one is replaced only once the new one is complete
    #[arg(long, short, value_name = "DB")]
    output: PathBuf,
    /// Leave out the files that have errors, and write the rest without a seal
    #[arg(long)]
    force: bool,
    /// Record where the feed came from
    #[arg(long, value_name = "URL")]
    source_url: Option<String>,
    /// The most that the feed may unpack to [default: 100 times the archive, from 250 to 8000]
    #[arg(long, value_name = "MB")]
    max_size: Option<u64>,
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let Self::Convert(args) = self;
        let options = Options {
            force: args.force,
            source_url: args.source_url,
            max_megabytes: args.max_size,
        };
        let style = ProgressStyle::with_template(BAR).expect("a valid template");
        // It draws on stderr, and only if that is a terminal.
        let bar = ProgressBar::no_length().with_style(style);
        let tell = |progress: Progress| match progress {
            Progress::Reading { file, done, total } => {
                bar.set_length(total);
                bar.set_position(done);
                bar.set_message(plain(file));
            }
            Progress::Indexing => {
                bar.set_message("indexing");
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        };
        let converted = convert(&Home::discover()?, &args.feed, &args.output, &options, &tell);
        bar.finish_and_clear();
        Ok(output.show(converted?))
    }
}

impl Report for Converted {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let done = &self.conversion;
        for notice in &done.report.info {
            writeln!(out, "{}", dim(&format!("notice {notice}")))?;
        }
        // A refusal names the first error itself.
        for error in done.report.errors.iter().skip(usize::from(done.aborted)) {
            writeln!(out, "{} {}", bad("error"), plain(&error.to_string()))?;
        }
        if let Some(failure) = &self.failure {
            return failure.render(out);
        }
        let rows: u64 = done.row_counts.values().filter_map(|rows| rows.as_u64()).sum();
        let (rows, files) = (count(rows as usize, "row"), count(done.row_counts.len(), "file"));
        let path = short_path(&done.db_path);
        writeln!(out, "{} Wrote {rows} from {files} to {path}.", mark(done.seal.is_some()))?;
        if done.seal.is_none() {
            return writeln!(out, "{}", caution("It has no seal, so the GTFS tools refuse it."));
        }
        let present = done.capabilities.iter().filter(|(_, is_present)| **is_present == true);
        let names: Vec<_> = present.map(|(name, _)| name.as_str()).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        writeln!(out, "Sealed. Capabilities: {names}.")
    }

    fn succeeded(&self) -> bool {
        self.failure.is_none()
    }
}
