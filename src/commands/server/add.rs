use std::path::Path;
use std::process::ExitCode;

use flowmcp_app::commands::server::add::{add, from_file};
use flowmcp_app::commands::server::{Definition, Transport};
use flowmcp_app::{App, Home};
use flowmcp_tool::{Code, Error, Result};

use super::{Limit, block_on};
use crate::report::Output;

#[derive(clap::Args)]
#[command(after_help = "\
${NAME} in any value is filled from your keys at each start. Quote it, or the shell fills it first.

Examples:
  flowmcp server add files -- npx -y @modelcontextprotocol/server-filesystem ~/docs
  flowmcp server add notes --env 'TOKEN=${NOTES_KEY}' -- node notes.js
  flowmcp server add tracker --url https://example.com/mcp --header 'X-Api-Key: ${TRACKER_KEY}'
  flowmcp server add files.mcp")]
pub struct Args {
    /// The server's name, which ends its tools' names; or a .mcp file
    #[arg(value_name = "NAME|FILE")]
    name: String,

    /// Where it listens, for Streamable HTTP or the older HTTP+SSE
    #[arg(long, conflicts_with_all = ["command", "env"])]
    url: Option<String>,

    /// A header for each request
    #[arg(long, short = 'H', value_name = "NAME: VALUE", requires = "url")]
    header: Vec<String>,

    /// Use HTTP+SSE without trying Streamable HTTP
    #[arg(long, requires = "url")]
    sse: bool,

    /// A variable for the command, which inherits few of yours
    #[arg(long, short, value_name = "NAME=VALUE", requires = "command")]
    env: Vec<String>,

    /// Add it without starting or reaching it
    #[arg(long)]
    no_check: bool,

    #[command(flatten)]
    limit: Limit,

    /// The program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

impl Args {
    pub fn run(self, app: &App, home: &Home, output: Output) -> Result<ExitCode> {
        let limit = (!self.no_check).then_some(self.limit.timeout);
        let is_file = self.name.to_lowercase().ends_with(".mcp") || Path::new(&self.name).is_file();
        let definition = match (self.url.is_some() || !self.command.is_empty(), is_file) {
            (true, _) => self.definition(),
            (false, true) => Ok(from_file(home, Path::new(&self.name))?),
            (false, false) => Err("a command after --, a --url, or a .mcp file is needed"),
        };
        match definition {
            Ok(definition) => Ok(output.show(block_on(add(app, home, definition, limit))??)),
            Err(mistake) => {
                output.show(Error::new(Code::Usage, mistake).fix("See: flowmcp server add --help"));
                Ok(ExitCode::from(2))
            }
        }
    }

    /// clap would quote a malformed pair, and it may hold a key.
    fn definition(self) -> Result<Definition, &'static str> {
        let pairs = |texts: &[String], separators: &[char]| {
            let pair = |text: &String| {
                let (name, value) = text.split_once(separators).filter(|it| !it.0.is_empty())?;
                Some((name.trim().to_owned(), value.trim_start().to_owned()))
            };
            texts.iter().map(pair).collect::<Option<_>>()
        };
        let mut words = self.command.into_iter();
        Ok(Definition {
            name: Some(self.name),
            command: words.next(),
            args: words.collect(),
            env: pairs(&self.env, &['=']).ok_or("--env takes NAME=VALUE")?,
            url: self.url,
            headers: pairs(&self.header, &[':', '=']).ok_or("--header takes 'NAME: VALUE'")?,
            transport: self.sse.then_some(Transport::Sse),
            ..Definition::default()
        })
    }
}
