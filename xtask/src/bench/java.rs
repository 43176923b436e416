//! `flow build` on large flows, from the start of the process to its exit.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use super::Bench;
use super::launcher::measure_as;
use super::report::{median, table};
use crate::graphs::random;

const SIZES: [usize; 3] = [100, 1000, 5000];

pub fn run(bench: &Bench) -> Result<String> {
    let (user, runs) = (bench.user()?, bench.runs(11));
    let folder = user.home();
    for (name, subflow) in random::subflows() {
        fs::write(folder.join(name + ".rocketflow"), subflow.to_string())?;
    }
    let time = |line: &dyn Fn(u16) -> String| -> Result<f64> {
        let once = |run| {
            let line = line(run);
            Ok(measure_as(&user, &bench.flowmcp, &Vec::from_iter(line.split(' ')))?
                .0
                .milliseconds())
        };
        Ok(median((0..runs).map(once).collect::<Result<Vec<_>>>()?.into_iter()))
    };
    let mut rows =
        vec!["Nodes | Lines of Java | Check (ms) | Build (ms) | Build again (ms)".to_owned()];
    for size in SIZES {
        let flow = random::flow("large", 1, size);
        fs::write(folder.join("large.rocketflow"), format!("{flow:#}"))?;
        let check = time(&|_| "flow check large.rocketflow".to_owned())?;
        let build = |run| format!("flow build large.rocketflow --out {size}-{run}");
        let (first, again) = (time(&build)?, time(&build)?);
        let service = format!("{size}-0/src/main/java/com/example/flow/LargeService.java");
        let lines = fs::read_to_string(folder.join(service))?.lines().count();
        let nodes = flow["nodes"].as_array().map_or(0, Vec::<Value>::len);
        rows.push(format!("{nodes} | {lines} | {check:.1} | {first:.1} | {again:.1}"));
    }
    Ok(format!("{}\nMedians of {runs} runs.\n", table(&rows)))
}
