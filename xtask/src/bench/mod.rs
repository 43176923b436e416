//! `cargo xtask bench`: the tables of `docs/benchmarks.md`, one module for each suite.

mod audit;
mod catalog;
mod commands;
mod contender;
mod flow;
mod fml;
mod generate;
mod grading;
mod gtfs;
mod interfaces;
mod java;
pub mod launcher;
mod mcp;
mod mock;
mod openapi;
mod report;
mod scenario;
mod temporal;
mod ui;
mod words;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::cargo;
use crate::suites::{self, Suite};
use crate::user::User;

/// Each returns Markdown.
const SUITES: &[Suite<Bench>] = &[
    ("commands", commands::run),
    ("interfaces", interfaces::run),
    ("mcp", mcp::run),
    ("flow", flow::run),
    ("temporal", temporal::run),
    ("fml", fml::run),
    ("audit", audit::run),
    ("java", java::run),
    ("ui", ui::run),
    ("gtfs", gtfs::run),
    ("openapi", openapi::run),
    ("grading", grading::run),
];

/// The index re-reads files that changed moments ago, which a catalog in use has none of.
const SETTLING_TIME: Duration = Duration::from_millis(250);
/// The size of FlowMCP's public catalog.
const PUBLIC_SCHEMAS: usize = 364;

#[derive(clap::Args)]
pub struct Args {
    /// Run only these suites
    #[arg(value_parser = suites::names(SUITES))]
    suites: Vec<String>,
    /// Measure this executable instead of building one. The workspace's other programs and
    /// examples are taken from its folder, if they are there
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Take each median of this many runs, instead of the suite's own number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..1000))]
    runs: Option<u16>,
    /// Use a copy of this catalog, the folder that holds providers/, instead of generating one
    #[arg(long, value_name = "DIR")]
    catalog: Option<PathBuf>,
    /// Shared lists to copy into the catalog as _lists/
    #[arg(long, value_name = "DIR", requires = "catalog")]
    lists: Option<PathBuf>,
    /// The GTFS feed of the gtfs suite: a zip archive or a folder
    #[arg(long, value_name = "PATH")]
    feed: Option<PathBuf>,
    /// A build without the feature, beside which the temporal suite measures start-up
    #[arg(long, value_name = "PATH")]
    without_temporal: Option<PathBuf>,
    #[command(flatten, next_help_heading = "The commands suite")]
    commands: commands::Options,
}

/// What every suite works with.
struct Bench {
    args: Args,
    flowmcp: PathBuf,
}

impl Bench {
    fn runs(&self, usual: u16) -> u16 {
        self.args.runs.unwrap_or(usual)
    }

    fn user(&self) -> Result<User<'_>> {
        User::without_peers(&self.flowmcp)
    }

    fn write_catalog(&self, folder: &Path) -> Result<()> {
        match &self.args.catalog {
            Some(source) => catalog::import(source, self.args.lists.as_deref(), folder),
            None => generate::catalog(folder, PUBLIC_SCHEMAS, 1),
        }
    }

    /// Another program of the workspace, such as `mcp-fixture` or `examples/steps`.
    fn program(&self, path: &str) -> Result<PathBuf> {
        let beside = self.flowmcp.with_file_name(path);
        if self.args.binary.is_some() && beside.exists() {
            return Ok(beside);
        }
        let target = path.strip_prefix("examples/").map_or(["--bin", path], |it| ["--example", it]);
        cargo::build_release(&target)?.executable(target[1])
    }
}

pub fn run(args: Args) -> Result<()> {
    let bench = Bench { flowmcp: cargo::flowmcp(args.binary.as_deref())?, args };
    suites::run(SUITES, &bench.args.suites, &bench, |name, tables, time| {
        println!("## {name}\n\n{tables}\nThe suite took {time:.0?} on {}.\n", report::machine());
    })
}
