//! Running a suite where only loopback exists, because its servers listen on every interface.

use std::env;
use std::process::Command;

use anyhow::Result;

use crate::process::output;

const SUITE: &str = "XTASK_ISOLATED_SUITE";

/// The one suite that this process was started for, if it is the copy inside the namespace.
pub fn suite() -> Option<String> {
    env::var(SUITE).ok()
}

/// Starts this program again in a network namespace, where it comes back here and runs `work`.
/// Whatever must be downloaded has to be there already.
pub fn run(name: &str, work: impl FnOnce() -> Result<String>) -> Result<String> {
    if suite().is_some() {
        return work();
    }
    let script = r#"ip link set lo up && exec "$@""#;
    let mut unshare = Command::new("unshare");
    unshare.args(["--net", "--map-root-user", "sh", "-c", script, "sh"]);
    output(unshare.args(env::args_os()).env(SUITE, name))
}
