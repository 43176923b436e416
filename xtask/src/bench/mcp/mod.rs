//! `cargo xtask bench-mcp`: flowmcp as an MCP gateway, client and server, beside its peers in one run.

mod call;
pub mod load;
mod relay;
mod soak;
mod start;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cargo;
use crate::peers::Peers;
use crate::process::output;
use crate::user::User;

#[derive(clap::Args)]
pub struct Args {
    /// Measure this executable instead of building the release binary
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Measure this supergateway instead of the one from npm
    #[arg(long, value_name = "PATH")]
    supergateway: Option<PathBuf>,
    /// Measure this mcporter instead of the one from npm
    #[arg(long, value_name = "PATH")]
    mcporter: Option<PathBuf>,
    /// Serve a copy of this catalog, the folder that holds providers/, instead of a generated one
    #[arg(long, value_name = "DIR")]
    catalog: Option<PathBuf>,
    /// Shared lists to copy into the catalog as _lists/
    #[arg(long, value_name = "DIR", requires = "catalog")]
    lists: Option<PathBuf>,
    /// Run only these scenarios (repeatable, or separated by commas)
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<Scenario>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Scenario {
    Relay,
    Call,
    Start,
    Soak,
}

struct Bench<'a> {
    args: &'a Args,
    flowmcp: PathBuf,
    echo: PathBuf,
    peers: Peers,
}

impl Bench<'_> {
    /// A user who has added the echo server as `echo`.
    fn user(&self) -> Result<User<'_>> {
        let user = User::new(&self.flowmcp, &self.peers)?;
        user.run(&[
            "server",
            "add",
            "echo",
            "--",
            &self.echo.to_string_lossy(),
            load::WITH_SESSIONS,
        ])?;
        Ok(user)
    }

    fn peer(&self, given: Option<&PathBuf>, name: &str) -> Result<PathBuf> {
        Ok(given.map_or_else(|| Ok(self.peers.npm_program(name)), std::path::absolute)?)
    }

    /// The resident memory of a process and its children, but for the echo servers.
    fn mebibytes(&self, process: u32) -> Result<f64> {
        let (table, process) = (
            output(Command::new("ps").args(["-axww", "-o", "pid=,ppid=,rss=,args="]))?,
            process.to_string(),
        );
        let kibibytes = |row: &str| {
            let mut cells = row.split_whitespace();
            let (pid, parent, rss) = (cells.next()?, cells.next()?, cells.next()?);
            let is_echo = row.contains(&*self.echo.to_string_lossy());
            rss.parse::<f64>().ok().filter(|_| pid == process || (parent == process && !is_echo))
        };
        Ok(table.lines().filter_map(kibibytes).sum::<f64>() / 1024.0)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let flowmcp =
        args.bin.as_ref().map_or_else(cargo::build_release, |bin| Ok(bin.canonicalize()?))?;
    let echo =
        cargo::build(&["--release", "--package", "mcp-fixture"])?.executable("mcp-fixture")?;
    let bench = Bench { args, flowmcp, echo, peers: Peers::install()? };
    let scenarios = [
        (Scenario::Relay, relay::measure as fn(&Bench) -> Result<String>),
        (Scenario::Call, call::measure),
        (Scenario::Start, start::measure),
        (Scenario::Soak, soak::measure),
    ];
    for (scenario, measure) in scenarios {
        if args.only.is_empty() || args.only.contains(&scenario) {
            println!("{}", measure(&bench)?);
        }
    }
    println!("Measured on {}.", super::report::machine());
    Ok(())
}

/// A Markdown table, whose first row is its headings.
pub fn table(rows: &[String]) -> String {
    let figures = rows[0].matches('|').count();
    let rest: String = rows[1..].iter().map(|row| format!("| {row} |\n")).collect();
    format!("| {} |\n|---|{}\n{rest}", rows[0], "--:|".repeat(figures))
}
