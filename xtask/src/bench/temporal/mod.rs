//! Flows on Temporal beside its Python SDK, and what the feature adds to start-up.

mod load;
mod start;
mod usage;

use anyhow::Result;

use self::load::{Kind, Load, Measured, Rig, Side};
use super::Bench;
use super::report::{median, table};
use crate::peers::Peers;

const LOADS: [(&str, Load); 6] = [
    ("POST", Load { kind: Kind::Post, workers: 1, runs: 1, steps: 50 }),
    ("POST", Load { kind: Kind::Post, workers: 1, runs: 16, steps: 30 }),
    ("POST", Load { kind: Kind::Post, workers: 2, runs: 16, steps: 30 }),
    ("Script", Load { kind: Kind::Script, workers: 1, runs: 1, steps: 1000 }),
    ("Script", Load { kind: Kind::Script, workers: 1, runs: 16, steps: 250 }),
    ("Script", Load { kind: Kind::Script, workers: 2, runs: 16, steps: 250 }),
];

pub fn run(bench: &Bench) -> Result<String> {
    let start = match &bench.args.without_temporal {
        Some(plain) => start::measure(bench, &plain.canonicalize()?)?,
        None => "Start-up is not measured: that needs --without-temporal.\n".to_owned(),
    };
    let peers = Peers::install()?;
    let mut rows = vec![
        "Step | Runs at once | Workers | SDK | Steps a second | Workers' CPU (ms a step) \
         | Server's CPU (ms a step) | A worker's peak RSS (MiB)"
            .to_owned(),
    ];
    for (title, load) in LOADS {
        for (side, samples) in ["flowmcp", "Python"].iter().zip(compare(bench, &peers, &load)?) {
            let figure = |of: fn(&Measured) -> f64| median(samples.iter().map(of));
            rows.push(format!(
                "{title} | {} | {} | {side} | {:.0} | {:.2} | {:.2} | {:.0}",
                load.runs,
                load.workers,
                figure(|it| it.steps_a_second),
                figure(|it| it.workers_milliseconds),
                figure(|it| it.server_milliseconds),
                figure(|it| it.worker_mebibytes),
            ));
        }
    }
    Ok(format!("{}\n{start}", table(&rows)))
}

/// The two take turns on one new server, after a short run for each worker that is not measured.
fn compare(bench: &Bench, peers: &Peers, load: &Load) -> Result<[Vec<Measured>; 2]> {
    let (rig, sides) = (Rig::new(bench, peers)?, [Side::Flowmcp, Side::Python]);
    let mut entrants = Vec::new();
    for side in sides {
        let workers = rig.workers(side, load.workers)?;
        rig.measure(side, &workers, &Load { runs: 4 * load.workers, steps: 2, ..*load })?;
        entrants.push((side, workers));
    }
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..bench.runs(3) {
        for ((side, workers), samples) in entrants.iter().zip(&mut samples) {
            samples.push(rig.measure(*side, workers, load)?);
        }
    }
    Ok(samples)
}
