//! Builds `ui/` with npm, in a copy under `OUT_DIR`.
//!
//! A release build tries, and goes on with a warning if it cannot. A debug build does not try.
//! `FLOWMCP_EDITOR=embed` insists in both, and `FLOWMCP_EDITOR=skip` leaves it out of both.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const CHOICE: &str = "FLOWMCP_EDITOR";
const LOCK: &str = "package-lock.json";
const SOURCES: [&str; 7] =
    ["src", "public", "index.html", "package.json", LOCK, "tsconfig.json", "vite.config.ts"];

fn main() {
    println!("cargo::rustc-check-cfg=cfg(embedded)");
    println!("cargo::rerun-if-env-changed={CHOICE}");
    let insists = match env::var(CHOICE).unwrap_or_default().as_str() {
        "embed" => true,
        "" if env::var("PROFILE").is_ok_and(|profile| profile == "release") => false,
        "" | "skip" => return,
        other => return println!("cargo::error={CHOICE} is embed or skip, not {other}"),
    };
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    match build(&folder("CARGO_MANIFEST_DIR").join("../../ui"), &folder("OUT_DIR")) {
        Ok(()) => println!("cargo::rustc-cfg=embedded"),
        Err(cause) => {
            println!("cargo::rerun-if-env-changed=PATH");
            let level = if insists { "error" } else { "warning" };
            let message = format!("`flowmcp ui` needs Node.js 20.19 or later to build: {cause}");
            message.lines().for_each(|line| println!("cargo::{level}={line}"));
        }
    }
}

fn build(ui: &Path, out: &Path) -> io::Result<()> {
    let copy = out.join("ui");
    fs::create_dir_all(&copy)?;
    for name in SOURCES {
        println!("cargo::rerun-if-changed={}", ui.join(name).display());
        fs::remove_dir_all(copy.join(name)).ok();
        copy_all(&ui.join(name), &copy.join(name))?;
    }
    let (wanted, installed) = (fs::read(copy.join(LOCK))?, copy.join("node_modules/.installed"));
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        npm(&copy, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, wanted)?;
    }
    npm(&copy, &["run", "build"])
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy_all(&from.join(&name), &to.join(&name))
    })
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(arguments).current_dir(folder).env("npm_config_cache", folder.join(".npm"));
    let output =
        npm.output().map_err(|cause| io::Error::other(format!("cannot start npm: {cause}")))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let failure = || io::Error::other(format!("npm {} failed\n{said}", arguments[0]));
    output.status.success().then_some(()).ok_or_else(failure)
}
