//! Many clients for many calls: each must get its own answer, and memory must stay level.

use anyhow::Result;

use super::Stage;
use super::load::{Client, Timings};
use crate::bench::report::table;
use crate::handshake::{STATELESS, WITH_SESSIONS};

const CLIENTS: usize = 64;
const STAGES: usize = 5;
const CALLS_A_STAGE: usize = 20_000;

pub fn measure(stage: &Stage) -> Result<String> {
    let user = stage.user()?;
    let mut rows = vec![format!(
        "{CLIENTS} clients, half of them stateless | Answered | Calls a second | p99 (ms) | MiB after each {CALLS_A_STAGE}"
    )];
    for (mode, tool) in [(["--server", "echo"], "echo"), (["--tools", "all"], "echo_echo")] {
        let server = user.serve(&[mode[0], mode[1], "--no-auth"])?;
        let revisions = [WITH_SESSIONS, STATELESS].into_iter().cycle().take(CLIENTS);
        let clients = revisions.map(|revision| Client::connect(server.port, revision, tool));
        let mut clients = clients.collect::<Result<Vec<_>>>()?;
        let (mut timings, mut memory) = (Timings::default(), Vec::new());
        for _ in 0..STAGES {
            timings.add(&mut clients, CALLS_A_STAGE)?;
            memory.push(format!("{:.1}", stage.mebibytes(server.child.id())?));
        }
        rows.push(format!(
            "serve {} | {} of {} | {:.0} | {:.1} | {}",
            mode.join(" "),
            timings.answered(),
            STAGES * CALLS_A_STAGE,
            timings.per_second(),
            timings.milliseconds(99),
            memory.join(", ")
        ));
    }
    Ok(table(&rows))
}
