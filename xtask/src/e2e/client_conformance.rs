//! The client side of the protocol's conformance suite, with a driver built on the client library.

use anyhow::Result;

use super::{Stage, conformance};
use crate::isolated;

pub fn run(stage: &Stage) -> Result<String> {
    isolated::run("client-conformance", || {
        // The suite gives the command to a shell.
        let driver = format!("'{}'", stage.built.executable("conformance_client")?.display());
        conformance::score(stage, "client", &["--command", &driver])
    })
}
