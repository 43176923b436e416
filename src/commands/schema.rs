use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::Home;
use flowmcp_app::commands::schema_new::{Created, Scaffold, schema_new};
use flowmcp_tool::Result;

use crate::report::{Output, Report};
use crate::style::{command, short_path, strong};

/// Start a schema of your own
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp schema new weather
  flowmcp schema new weather/alerts --root https://api.weather.example --key WEATHER_API_KEY"
)]
pub enum Command {
    /// Write providers/NAMESPACE/FILE.mjs, with two tools and their tests
    New {
        /// NAMESPACE, or NAMESPACE/FILE
        name: String,

        /// The API's base URL
        #[arg(long, value_name = "URL", default_value = "https://api.example.com")]
        root: String,

        /// The name of a key to send as a bearer token
        #[arg(long, value_name = "NAME")]
        key: Option<String>,

        /// The folder that holds providers/
        #[arg(long, value_name = "DIR", default_value = ".")]
        dir: PathBuf,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let Self::New { name, root, key, dir } = &self;
        let scaffold = Scaffold { name, folder: dir, root, key: key.as_deref() };
        Ok(output.show(schema_new(&Home::discover()?, &scaffold)?))
    }
}

impl Report for Created {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Wrote {}. Edit it, and then:", strong(&short_path(&self.file)))?;
        self.next.iter().try_for_each(|line| writeln!(out, "  {}", command(line)))
    }
}
