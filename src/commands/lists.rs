use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;
use flowmcp_app::commands::lists::{
    Added, Listing, Shown, Summary, Uses, add_entry, list, refs, show,
};
use flowmcp_tool::{Result, as_text};

use crate::report::{Output, Report};
use crate::style::{self, count, dim, plain, strong, summary};

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  flowmcp lists
  flowmcp lists evm-chains
  flowmcp lists add-entry iso-country-codes '{"alpha2": "is", "name": "Iceland"}'
  flowmcp lists refs ETHEREUM_MAINNET"#)]
pub struct Args {
    /// The list to show [default: name them all]
    name: Option<String>,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Name every list
    List,
    /// Show a list's entries
    Show {
        /// Its name, such as evm-chains or evmChains
        name: String,
    },
    /// Append an entry; the rest of the file stays as it is
    AddEntry {
        /// The list
        name: String,
        /// A JSON object with the list's fields
        entry: String,
    },
    /// Find the schemas and parameters that use a value or a list
    Refs {
        /// A value, a field's name or a list's name
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        #[arg(value_name = "TEXT")]
        alias: String,
    },
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let app = super::app()?;
        Ok(match self.command.or(self.name.map(|name| Command::Show { name })) {
            None | Some(Command::List) => output.show(list(&app)),
            Some(Command::Show { name }) => output.show(show(&app, &name)?),
            Some(Command::AddEntry { name, entry }) => output.show(add_entry(&app, &name, &entry)?),
            Some(Command::Refs { alias }) => output.show(refs(&app, &alias)?),
        })
    }
}

fn heading(out: &mut dyn Write, list: &Summary) -> io::Result<()> {
    let size = dim(&count(list.entry_count, "row"));
    writeln!(out, "{} {size}  {}", strong(&list.name), summary(&list.description))
}

impl Report for Listing {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.lists.iter().try_for_each(|list| heading(out, list))?;
        writeln!(out, "{}", dim(&count(self.list_count, "list")))?;
        style::problems(out, &self.problems)
    }
}

impl Report for Shown {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        heading(out, &self.summary)?;
        for entry in &self.data {
            let fields =
                entry.iter().map(|(key, value)| dim(&format!("{key}=")) + &plain(&as_text(value)));
            writeln!(out, "  {}", fields.collect::<Vec<_>>().join(" "))?;
        }
        Ok(())
    }
}

impl Report for Added {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "Added entry {} to {}.",
            self.total_entries,
            plain(&self.list_file.to_string_lossy())
        )
    }
}

impl Report for Uses {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for schema in &self.schemas {
            writeln!(out, "{}", strong(&format!("{}/{}", schema.source, schema.file)))?;
            for it in &schema.references {
                writeln!(out, "  {} {}", plain(&it.tool), dim(&it.parameter))?;
            }
        }
        writeln!(out, "{}", dim(&count(self.schema_count, "schema")))
    }
}
