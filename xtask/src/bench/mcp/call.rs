//! One call from the command line to a local HTTP MCP server.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Stage;
use crate::bench::launcher;
use crate::bench::report::{median, table};

pub fn measure(stage: &Stage) -> Result<String> {
    let (user, runs) = (stage.user()?, stage.bench.runs(11));
    let server = user.serve(&["--server", "echo", "--no-auth"])?;
    user.run(&["server", "add", "web", "--url", &server.url()])?;
    let config = json!({"mcpServers": {"web": {"baseUrl": server.url()}}, "imports": []});
    fs::write(user.home().join("mcporter.json"), config.to_string())?;
    let mcporter = stage.peers.npm_program("mcporter");
    let commands: [(_, &[&str]); 2] = [
        (&stage.bench.flowmcp, &["call", "echo_web"]),
        (&mcporter, &["--config", "mcporter.json", "call", "web.echo"]),
    ];

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..=runs {
        for ((program, arguments), times) in commands.iter().zip(&mut times) {
            let (sample, output) = launcher::measure(program, |command| {
                user.enter(command).args(*arguments).arg("text=marco");
            })?;
            let has_echoed = String::from_utf8_lossy(&output.stdout).contains("marco");
            ensure!(sample.succeeded && has_echoed, "{} failed: {output:?}", program.display());
            times.push(sample.milliseconds());
        }
    }
    let [ours, peer] = times.map(|times| median(times.into_iter().skip(1)));
    Ok(table(&[
        "Command line to an HTTP server | flowmcp | mcporter | Times faster".to_owned(),
        format!("One call, median of {runs} (ms) | {ours:.1} | {peer:.1} | {:.1}", peer / ours),
    ]))
}
