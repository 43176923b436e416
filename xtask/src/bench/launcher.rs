//! Takes one sample of a command's wall time and peak memory.
//!
//! On Linux a child's `ru_maxrss` starts at the size of the process that spawned it, and the
//! benchmark holds catalogs and large replies. So each command is spawned by a fresh, small copy
//! of this executable, which does nothing else.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::user::User;

const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

#[derive(clap::Args)]
pub struct Args {
    sample_file: PathBuf,
    program: PathBuf,
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sample {
    pub wall_time: Duration,
    pub peak_bytes: u64,
    pub succeeded: bool,
}

impl Sample {
    pub fn milliseconds(&self) -> f64 {
        self.wall_time.as_secs_f64() * 1000.0
    }

    pub fn mebibytes(&self) -> f64 {
        self.peak_bytes as f64 / f64::from(1 << 20)
    }
}

/// Runs a command that must succeed, and also gives its JSON, or null if it prints none.
pub fn measure_as(user: &User, program: &Path, arguments: &[&str]) -> Result<(Sample, Value)> {
    let (sample, output) = measure(program, |command| {
        user.enter(command).args(arguments);
    })?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(sample.succeeded, "{} failed:\n{stdout:.800}{stderr:.800}", program.display());
    Ok((sample, serde_json::from_str(&stdout).unwrap_or_default()))
}

/// Runs `program` with the arguments, folder and environment that `configure` sets.
pub fn measure(program: &Path, configure: impl FnOnce(&mut Command)) -> Result<(Sample, Output)> {
    let sample_file = tempfile::NamedTempFile::new()?;
    let mut launcher = Command::new(std::env::current_exe()?);
    configure(launcher.args(["launch", "--"]).arg(sample_file.path()).arg(program));
    let output = launcher.output().context("cannot start the launcher")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok((serde_json::from_slice(&fs::read(&sample_file)?)?, output))
}

/// A program that does nothing: no sample can be lower.
pub fn floor() -> Result<Sample> {
    Ok(measure(Path::new("true"), |_| ())?.0)
}

/// The launcher's side of [`measure`].
pub fn run(args: &Args) -> Result<()> {
    let mut command = Command::new(&args.program);
    command.args(&args.arguments);
    let start = Instant::now();
    let child =
        command.spawn().with_context(|| format!("cannot run {}", args.program.display()))?;
    let (status, usage) = wait_with_usage(child)?;
    let sample = Sample {
        wall_time: start.elapsed(),
        peak_bytes: u64::try_from(usage.ru_maxrss)? * MAXRSS_UNIT,
        succeeded: status == 0,
    };
    Ok(fs::write(&args.sample_file, serde_json::to_vec(&sample)?)?)
}

#[allow(unsafe_code, reason = "the standard library has no wait4")]
fn wait_with_usage(child: Child) -> io::Result<(i32, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values of the types that `wait4` writes.
    match unsafe { libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok((status, usage)),
    }
}
