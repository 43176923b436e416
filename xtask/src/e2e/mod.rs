//! `cargo xtask e2e`: the built binary against other people's clients, servers and test suites.

mod audited_runs;
mod client_conformance;
mod conformance;
mod editor;
mod fastapi;
mod fml;
mod isolated;
mod java;
mod sdk_clients;
mod server_conformance;
mod upstreams;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::cargo::{self, Built};
use crate::peers::Peers;
use crate::user::User;

/// Returns one line that says what passed.
type Suite = fn(&Stage) -> Result<String>;

const SUITES: &[(&str, Suite)] = &[
    ("server-conformance", server_conformance::run),
    ("typescript-client", sdk_clients::typescript),
    ("python-client", sdk_clients::python),
    ("audited-runs", audited_runs::run),
    ("client-conformance", client_conformance::run),
    ("filesystem-server", upstreams::filesystem),
    ("everything-server", upstreams::everything),
    ("editor", editor::run),
    ("fastapi", fastapi::run),
    ("java", java::run),
    ("java-errors", java::errors),
    ("fml-review", fml::run),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these suites
    #[arg(value_parser = PossibleValuesParser::new(SUITES.iter().map(|(name, _)| name)))]
    suites: Vec<String>,
}

/// What every suite works with.
struct Stage {
    /// The workspace's binaries and examples.
    built: Built,
    flowmcp: PathBuf,
    peers: Peers,
}

impl Stage {
    fn user(&self) -> Result<User<'_>> {
        User::new(&self.flowmcp, &self.peers)
    }

    /// A user who has added the fixture as the server `fixture`.
    fn user_with_fixture(&self) -> Result<User<'_>> {
        let (user, fixture) = (self.user()?, self.built.executable("mcp-fixture")?);
        user.run(&["server", "add", "fixture", "--", &fixture.to_string_lossy()])?;
        Ok(user)
    }
}

pub fn run(args: &Args) -> Result<()> {
    // With the examples, dependencies get the features that `cargo test` has already built.
    let built = cargo::build(&["--workspace", "--bins", "--examples"])?;
    let stage = Stage { flowmcp: built.executable("flowmcp")?, built, peers: Peers::install()? };
    let mut failed = Vec::new();
    for (name, suite) in SUITES {
        if !args.suites.is_empty() && !args.suites.iter().any(|chosen| chosen == name) {
            continue;
        }
        let start = Instant::now();
        match suite(&stage) {
            Ok(passed) => println!("ok      {name}: {passed} ({:.0?})", start.elapsed()),
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
