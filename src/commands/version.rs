use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::report::{Output, Report};

#[derive(Serialize)]
struct Version {
    name: &'static str,
    version: &'static str,
    /// The parts that a build may leave out, and this one has.
    features: Vec<&'static str>,
}

pub fn run(output: Output) -> ExitCode {
    let has_editor = flowmcp_editor::file("index.html").is_some();
    let features = [("editor", has_editor), ("temporal", cfg!(feature = "temporal"))];
    output.show(Version {
        name: env!("CARGO_PKG_NAME"),
        version: env!("CARGO_PKG_VERSION"),
        features: features.into_iter().filter_map(|(name, has)| has.then_some(name)).collect(),
    })
}

impl Report for Version {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{} {}", self.name, self.version)
    }
}
