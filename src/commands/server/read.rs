use std::io::{self, Write};
use std::process::ExitCode;

use flowmcp_app::commands::server::read::{Contents, Messages, Prompts, Resources, Visit};
use flowmcp_app::{App, Home};
use flowmcp_tool::{Result, as_text};
use serde_json::{Value, json};

use super::{Limit, block_on};
use crate::commands::call::read_arguments;
use crate::report::{Output, Report};
use crate::style::{count, dim, plain, strong, summary};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp server resources notes
  flowmcp server resources notes notes://today")]
pub struct ResourceArgs {
    /// The name that `flowmcp server list` shows
    name: String,

    /// The resource to read
    uri: Option<String>,

    #[command(flatten)]
    limit: Limit,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp server prompts notes
  flowmcp server prompts notes summarize day=monday")]
pub struct PromptArgs {
    /// The name that `flowmcp server list` shows
    name: String,

    /// The prompt to fill in
    prompt: Option<String>,

    /// A JSON object, @FILE or - for standard input, then any number of key=value pairs
    arguments: Vec<String>,

    #[command(flatten)]
    limit: Limit,
}

impl ResourceArgs {
    pub fn run(self, app: &App, home: &Home, output: Output) -> Result<ExitCode> {
        let visit = Visit { app, home, name: &self.name, limit: self.limit.timeout };
        Ok(match &self.uri {
            Some(uri) => output.show(block_on(visit.resource(uri))??),
            None => output.show(block_on(visit.resources())??),
        })
    }
}

impl PromptArgs {
    pub fn run(self, app: &App, home: &Home, output: Output) -> Result<ExitCode> {
        let visit = Visit { app, home, name: &self.name, limit: self.limit.timeout };
        let arguments = read_arguments(&self.arguments)?;
        Ok(match &self.prompt {
            Some(prompt) => output.show(block_on(visit.prompt(prompt, &arguments))??),
            None => output.show(block_on(visit.prompts())??),
        })
    }
}

impl Report for Resources {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let fixed = self.resources.iter().map(|it| (&it.uri, &it.name, &it.description));
        let templates = self.resource_templates.iter();
        for (uri, name, about) in
            fixed.chain(templates.map(|it| (&it.uri_template, &it.name, &it.description)))
        {
            writeln!(out, "{}\n  {}", strong(uri), summary(about.as_ref().unwrap_or(name)))?;
        }
        let templates = count(self.resource_templates.len(), "template");
        writeln!(
            out,
            "{}",
            dim(&format!("{}, {templates}.", count(self.resources.len(), "resource")))
        )
    }
}

impl Report for Contents {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.contents.iter().try_for_each(|item| content(out, &json!(item)))
    }
}

impl Report for Prompts {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for prompt in &self.prompts {
            write!(out, "{}", strong(&prompt.name))?;
            for argument in prompt.arguments.iter().flatten() {
                let pair = format!("{}=…", plain(&argument.name));
                write!(
                    out,
                    " {}",
                    if argument.required == Some(true) { pair } else { format!("[{pair}]") }
                )?;
            }
            writeln!(out, "\n  {}", summary(prompt.description.as_deref().unwrap_or_default()))?;
        }
        writeln!(out, "{}", dim(&format!("{}.", count(self.prompts.len(), "prompt"))))
    }
}

impl Report for Messages {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.messages.iter().try_for_each(|message| {
            writeln!(out, "{}", strong(&format!("{}:", as_text(&json!(message.role)))))?;
            content(out, &json!(message.content))
        })
    }
}

fn content(out: &mut dyn Write, item: &Value) -> io::Result<()> {
    let item = item.get("resource").unwrap_or(item);
    if let Some(text) = item["text"].as_str() {
        return writeln!(out, "{}", plain(text.trim_end()));
    }
    let kind = item["mimeType"].as_str().unwrap_or("binary");
    writeln!(out, "{}", dim(&format!("[{kind} content; --json shows it]")))
}
