//! `cargo xtask e2e`: the built binary against other people's clients, servers and test suites.

mod archive;
mod audited_runs;
mod client_conformance;
mod conformance;
mod editor;
mod fastapi;
mod fml;
mod java;
mod sdk_clients;
mod server_conformance;
mod temporal;
mod upstreams;

use std::path::PathBuf;

use anyhow::Result;

use crate::cargo::{self, Built};
use crate::peers::Peers;
use crate::suites::{self, Suite};
use crate::user::User;

/// Each returns one line that says what passed.
const SUITES: &[Suite<Stage>] = &[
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
    ("temporal-parity", temporal::parity::run),
    ("temporal-commands", temporal::commands::run),
    ("temporal-serving", temporal::serving::run),
    ("temporal-limits", temporal::limits::run),
    ("temporal-tls", temporal::tls::run),
    ("temporal-crashes", temporal::crashes::run),
    ("temporal-long-runs", temporal::long_runs::run),
    ("archive", archive::run),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only these suites. `temporal` stands for all that begin so
    #[arg(value_parser = suites::names(SUITES))]
    suites: Vec<String>,
    /// Test this executable instead of the debug build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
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
    let packs = args.suites.is_empty() || args.suites.iter().any(|name| name == "archive");
    let build = if packs { cargo::build_with_editor } else { cargo::build };
    let built = build(&["--bins", "--examples"])?;
    let flowmcp = match &args.binary {
        Some(binary) => cargo::flowmcp(Some(binary))?,
        None => built.executable("flowmcp")?,
    };
    let stage = Stage { flowmcp, built, peers: Peers::install()? };
    suites::run(SUITES, &args.suites, &stage, |name, passed, time| {
        println!("ok      {name}: {passed} ({time:.0?})");
    })
}
