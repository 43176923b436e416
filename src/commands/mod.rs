//! One module for each command: its arguments, its help, and how its result reads on a terminal.

mod allowlist;
mod cache;
mod call;
mod catalog;
mod completions;
mod describe;
mod doctor;
mod engine;
mod env;
mod flow;
mod folder;
mod grading;
mod gtfs;
mod how_to;
mod import_agent;
mod init;
mod list;
mod lists;
mod manual;
mod migrate;
mod migrate_config;
mod openapi;
mod private;
mod project;
mod prompt;
mod resource;
mod runs;
mod schema;
mod schema_check;
mod schemas;
mod search;
mod selection;
mod serve;
mod server;
mod skill;
mod status;
mod ui;
mod validate_catalog;
pub mod version;
mod worker;

use std::process::ExitCode;

use clap::Subcommand;
use flowmcp_app::{App, Home};
use flowmcp_tool::Result;

use crate::report::Output;

// Only the chosen command builds its arguments, which shortens every start.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find tools by keywords or a whole sentence
    Search(search::Args),
    /// Show every tool, and why some are disabled
    List(list::Args),
    /// Show a tool's parameters, the keys it needs, and an example
    Describe(describe::Args),
    /// Call a tool
    Call(call::Args),
    /// Run as an MCP server, on stdio or over HTTP
    Serve(serve::Args),
    #[command(subcommand)]
    Flow(flow::Command),
    /// Show, verify, resume, approve and cancel the runs of flows
    Runs(runs::Args),
    /// Run flows for Temporal, with this machine's tools and keys
    Worker(worker::Args),
    /// Draw flows, run them and watch them in a browser
    Ui(ui::Args),
    #[command(subcommand)]
    Project(project::Command),
    /// Show each source's schema files
    #[command(after_help = "Example:\n  flowmcp schemas --json")]
    Schemas,
    #[command(subcommand)]
    Folder(folder::Command),
    #[command(subcommand)]
    Server(server::Command),
    #[command(subcommand)]
    Openapi(openapi::Command),
    #[command(subcommand)]
    Gtfs(gtfs::Command),
    #[command(subcommand)]
    Cache(cache::Command),
    #[command(subcommand)]
    Schema(schema::Command),
    /// Find the mistakes in schemas, without calling any API
    SchemaCheck(schema_check::Args),
    #[command(subcommand)]
    Grading(grading::Command),
    #[command(subcommand)]
    Private(private::Command),
    #[command(subcommand)]
    Resource(resource::Command),
    /// Take version 2 and 3 schemas to version 4, keeping their comments and layout
    Migrate(migrate::Args),
    /// Check that a catalog's registry.json and its files agree
    ValidateCatalog(validate_catalog::Args),
    /// Write the global and the project's config; other commands work without them
    Init(init::Args),
    /// Show the config, the sources and the groups, and whether they are in order
    Status,
    /// Check folders, lists, libraries and keys, and show which hosts each key can reach
    Doctor,
    #[command(subcommand)]
    Env(env::Command),
    #[command(subcommand)]
    Allowlist(allowlist::Command),
    #[command(subcommand)]
    Prompt(prompt::Command),
    #[command(subcommand)]
    Skill(skill::Command),
    #[command(subcommand)]
    Selection(selection::Command),
    /// Check an agent's manifest against the catalog, and keep it as a selection
    ImportAgent(import_agent::Args),
    /// Show shared lists, add an entry, or find where a value is used
    Lists(lists::Args),
    #[command(subcommand)]
    Catalog(catalog::Command),
    /// Turn the file references in this project's groups into tool IDs
    MigrateConfig(migrate_config::Args),
    /// Print a short Markdown guide for a coding agent
    HowTo(how_to::Args),
    /// Print the help of every command as Markdown, or write man pages
    Manual(manual::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the name and version
    Version,
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Search(args) => args.run(output),
            Self::List(args) => args.run(output),
            Self::Describe(args) => args.run(output),
            Self::Call(args) => args.run(output),
            Self::Serve(args) => args.run(output),
            Self::Flow(command) => command.run(output),
            Self::Runs(args) => args.run(output),
            Self::Worker(args) => args.run(),
            Self::Ui(args) => args.run(output),
            Self::Project(command) => command.run(output),
            Self::Schemas => schemas::run(output),
            Self::Folder(command) => command.run(output),
            Self::Server(command) => command.run(output),
            Self::Openapi(command) => command.run(output),
            Self::Gtfs(command) => command.run(output),
            Self::Cache(command) => command.run(output),
            Self::Schema(command) => command.run(output),
            Self::SchemaCheck(args) => args.run(output),
            Self::Grading(command) => command.run(output),
            Self::Private(command) => command.run(output),
            Self::Resource(command) => command.run(output),
            Self::Migrate(args) => args.run(output),
            Self::ValidateCatalog(args) => args.run(output),
            Self::Init(args) => args.run(output),
            Self::Status => status::run(output),
            Self::Doctor => doctor::run(output),
            Self::Env(command) => command.run(output),
            Self::Allowlist(command) => command.run(output),
            Self::Prompt(command) => command.run(output),
            Self::Skill(command) => command.run(output),
            Self::Selection(command) => command.run(output),
            Self::ImportAgent(args) => args.run(output),
            Self::Lists(args) => args.run(output),
            Self::Catalog(command) => command.run(output),
            Self::MigrateConfig(args) => args.run(output),
            Self::HowTo(args) => Ok(args.run(output)),
            Self::Manual(args) => args.run(output),
            Self::Completions(args) => Ok(args.run()),
            Self::Version => Ok(version::run(output)),
        }
    }
}

fn app() -> Result<App> {
    App::load(&Home::discover()?)
}
