//! What running processes have used, as Linux reports it.

use std::fs;

use anyhow::{Context, Result};

/// `USER_HZ` is 100.
const TICK_MILLISECONDS: f64 = 10.0;

/// In user and kernel mode, with that of their ended children.
pub fn cpu_milliseconds(processes: &[u32]) -> Result<f64> {
    let mut ticks = 0.0;
    for process in processes {
        let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
        let (_, after_name) = stat.rsplit_once(") ").context("a process has no name")?;
        // utime, stime, cutime and cstime
        ticks += after_name
            .split(' ')
            .skip(11)
            .take(4)
            .map(str::parse::<f64>)
            .sum::<Result<f64, _>>()?;
    }
    Ok(ticks * TICK_MILLISECONDS)
}

pub fn peak_mebibytes(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(kibibytes.context("a process has no peak")?.trim().parse::<f64>()? / 1024.0)
}
