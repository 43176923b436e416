//! Child processes that see little of our environment and never outlive us.

mod group;

use std::env;

pub use group::{Group, TO_FINISH, TO_TERMINATE};
use tokio::process::Command;

/// With the `LC_` variables, all that a child sees of our environment. Letter case is ignored.
const INHERITED: &str = "PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS \
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES \
    SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE";

pub fn command(program: &str) -> Command {
    // On Windows `npx` and its like are batch files.
    let mut command = if cfg!(windows) && !program.to_lowercase().ends_with(".exe") {
        let mut command = Command::new("cmd");
        command.args(["/c", program]);
        command
    } else {
        Command::new(program)
    };
    let inherited = env::vars_os().filter(|(name, _)| {
        let name = name.to_string_lossy().to_uppercase();
        name.starts_with("LC_") || INHERITED.split(' ').any(|kept| kept == name)
    });
    command.env_clear().envs(inherited);
    command
}
