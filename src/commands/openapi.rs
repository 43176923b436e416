use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use flowmcp_app::Home;
use flowmcp_app::commands::openapi::{
    Auth, Filter, Listed, Options, Removed, Summary, Url, add, list, remove,
};
use flowmcp_tool::Result;

use super::call::{block_on, seconds};
use crate::report::{Output, Report};
use crate::style::{self, caution, command, count, dim, mark, plain, strong};

const SKIPPED_SHOWN: usize = 20;

/// Use OpenAPI documents as sources of tools
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(
    arg_required_else_help = false,
    after_help = "\
Examples:
  flowmcp openapi add http://localhost:8000/openapi.json --namespace shop
  flowmcp openapi list
  flowmcp openapi remove shop"
)]
pub enum Command {
    /// Make each operation of a document a tool
    Add(Box<AddArgs>),
    /// Show the added APIs, their keys, and the operations that were skipped
    List,
    /// Forget an API and its tools
    Remove {
        /// The namespace that `flowmcp openapi list` shows
        namespace: String,
    },
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp openapi add http://localhost:8000/openapi.json --namespace shop
  flowmcp openapi add api.yaml --namespace shop --base-url https://staging.example.com/v2
  flowmcp openapi add api.github.com.json --namespace github --auth bearer --tag issues,pulls")]
pub struct AddArgs {
    /// OpenAPI 3.0 or 3.1, or Swagger 2.0, as JSON or YAML
    #[arg(value_name = "FILE|URL")]
    document: String,

    /// The end of each tool's name, and the start of each key's
    #[arg(long, value_name = "NS")]
    namespace: String,

    /// Send every request here, instead of to the document's servers
    #[arg(long, value_name = "URL")]
    base_url: Option<Url>,

    /// Set a variable of the server's URL (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable, conflicts_with = "base_url")]
    server_var: Vec<(String, String)>,

    /// Keep only operations with this tag (repeatable, or separated by commas)
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,

    /// Keep only operations at or below this path; * is any text (repeatable)
    #[arg(long)]
    path: Vec<String>,

    /// Keep only operations with this method (repeatable, or separated by commas)
    #[arg(long, value_delimiter = ',')]
    method: Vec<String>,

    /// Instead of the document's security: bearer, basic, basic-key, header:NAME, query:NAME, cookie:NAME or none
    #[arg(long, value_name = "KIND")]
    auth: Option<Auth>,

    /// Ask here for OAuth tokens, instead of at the document's tokenUrl
    #[arg(long, value_name = "URL")]
    token_url: Option<Url>,

    /// Follow $ref to other files and hosts
    #[arg(long)]
    allow_refs: bool,

    /// Take the namespace even if another document has it
    #[arg(long)]
    replace: bool,

    /// Give up on a download after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    timeout: Duration,
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        Ok(match self {
            Self::Add(args) => output.show(args.run()?),
            Self::List => output.show(list(&super::app()?)?),
            Self::Remove { namespace } => output.show(remove(&Home::discover()?, &namespace)?),
        })
    }
}

impl AddArgs {
    fn run(self) -> Result<Summary> {
        let options = Options {
            namespace: self.namespace,
            base_url: self.base_url,
            token_url: self.token_url,
            variables: self.server_var,
            auth: self.auth,
            allow_refs: self.allow_refs,
            filter: Filter { tags: self.tag, paths: self.path, methods: self.method },
            timeout: self.timeout,
        };
        block_on(add(&super::app()?, &self.document, &options, self.replace))?
    }
}

impl Report for Summary {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let others = [
            (self.disabled_count, "without their keys"),
            (self.filtered_count, "filtered out"),
            (self.skipped.len(), "skipped"),
        ];
        let others = others.iter().filter(|(number, _)| *number > 0);
        let others: String = others.map(|(number, what)| format!(", {number} {what}")).collect();
        let title = plain(format!("{} {}", self.title, self.api_version).trim());
        writeln!(
            out,
            "{}: {title}, {}{others}",
            strong(&self.namespace),
            count(self.tool_count, "tool")
        )?;
        writeln!(out, "  {}", dim(&format!("from {}", self.source)))?;
        writeln!(out, "  calls {}", plain(&self.servers.join(", ")))?;
        for it in self.skipped.iter().take(SKIPPED_SHOWN) {
            writeln!(
                out,
                "  {}",
                caution(&format!("skipped {} {}: {}", it.method, it.path, it.reason))
            )?;
        }
        if self.skipped.len() > SKIPPED_SHOWN {
            writeln!(out, "  For the rest: {}", command("flowmcp openapi list --json"))?;
        }
        for key in &self.keys {
            let about = dim(&format!("{}, for {}", key.purpose, key.hosts.join(", ")));
            writeln!(out, "  {} {} {about}", mark(key.set), strong(&key.name))?;
        }
        self.hint.iter().try_for_each(|hint| writeln!(out, "  {}", plain(hint)))
    }
}

impl Report for Listed {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.apis.is_empty() && self.problems.is_empty() {
            writeln!(out, "No APIs. Add one with `flowmcp openapi add`.")?;
        }
        self.apis.iter().try_for_each(|api| api.render(out))?;
        style::problems(out, &self.problems)
    }
}

impl Report for Removed {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Removed {}.", strong(&self.namespace))
    }
}
