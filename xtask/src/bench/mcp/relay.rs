//! `tools/call` over HTTP, relayed to a stdio echo server.

use anyhow::Result;

use super::Stage;
use super::load::{self, Client, Timings};
use crate::bench::report::table;
use crate::handshake::WITH_SESSIONS;
use crate::process::Listening;

/// Enough for the peer's compiler to settle.
const WARM_UP: usize = 5000;
const ROUNDS: usize = 10;
const CALLS_A_ROUND: usize = 2000;
const MANY: usize = 16;

pub fn measure(stage: &Stage) -> Result<String> {
    let user = stage.user()?;
    let ours = user.serve(&["--server", "echo", "--no-auth"])?;
    let supergateway = stage.peers.npm_program("supergateway");
    let peer = Listening::start(|port| {
        let mut command = user.command(supergateway);
        command.args(["--stdio", &format!("'{}' {WITH_SESSIONS}", stage.echo.display())]);
        command.args(["--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none"]);
        command.args(["--port", &port.to_string()]);
        command
    })?;
    let ports = [ours.port, peer.port, load::start_mirror()?];

    let mut rows = vec![
        "HTTP to a stdio echo server | flowmcp | supergateway | Times better | Load client alone"
            .to_owned(),
    ];
    for (clients, count) in [("1 client".to_owned(), 1), (format!("{MANY} clients"), MANY)] {
        let timings = compare(ports, count)?;
        let memory = [stage.mebibytes(ours.child.id())?, stage.mebibytes(peer.child.id())?];
        let [ours, peer, alone] = timings.each_ref().map(Timings::per_second);
        rows.push(format!(
            "{clients}, calls a second | {ours:.0} | {peer:.0} | {:.1} | {alone:.0}",
            ours / peer
        ));
        for percentile in [50, 99] {
            let [ours, peer, alone] =
                timings.each_ref().map(|timings| timings.milliseconds(percentile));
            rows.push(format!(
                "{clients}, p{percentile} (ms) | {ours:.3} | {peer:.3} | {:.1} | {alone:.3}",
                peer / ours
            ));
        }
        let [ours, peer] = memory;
        rows.push(format!(
            "{clients}, resident memory (MiB) | {ours:.1} | {peer:.1} | {:.1} |",
            peer / ours
        ));
    }
    Ok(table(&rows))
}

/// The servers take turns, so that a change in the machine's load reaches all.
fn compare(ports: [u16; 3], clients: usize) -> Result<[Timings; 3]> {
    let mut groups = Vec::new();
    for port in ports {
        let group = (0..clients).map(|_| Client::connect(port, WITH_SESSIONS, "echo"));
        let mut group = group.collect::<Result<Vec<_>>>()?;
        Timings::default().add(&mut group, WARM_UP)?;
        groups.push(group);
    }
    let mut timings = <[Timings; 3]>::default();
    for _ in 0..ROUNDS {
        for (timings, group) in timings.iter_mut().zip(&mut groups) {
            timings.add(group, CALLS_A_ROUND)?;
        }
    }
    Ok(timings)
}
