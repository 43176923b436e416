//! What is too large for Temporal, what is tied to one machine, and a server that is not there.

use anyhow::Result;
use serde_json::json;

use super::member::Member;
use super::team::Team;
use super::{expect_fields, expect_mention, flows};
use crate::e2e::Stage;
use crate::e2e::upstreams::expect;
use crate::process::eventually;

const CONNECTING: &str = r#"use ta MCP;
MCPServer files = MCP::ConnectMCPServer(command = "false");
"#;

pub fn run(stage: &Stage) -> Result<String> {
    let team = Team::new(stage)?;
    let (client, keyholder) = (team.client()?, team.keyholder("key-of-worker")?);
    let refused = refusals(&client)?;
    expect(&client.runs(&[])?.into(), json!([]))?;
    let worker = keyholder.work(&[])?;
    large_results(&team, &client)?;

    let address = team.server.address();
    drop(team);
    for command in [&["runs", "list"][..], &["flow", "run", "scripts.rocketflow", "steps=1"]] {
        let answer = client.ask(command)?;
        expect_fields(&answer, json!({"status": false}))?;
        expect_mention(&answer["error"], &address)?;
    }
    eventually("the worker logs that", || Ok(worker.log()?.contains("retried").then_some(())))?;
    worker.stop()?;
    Ok(format!(
        "large results pass or fail their step, {refused} flows are refused, and a missing server is named"
    ))
}

fn refusals(client: &Member) -> Result<usize> {
    let routine = |name: &str, field: &str, value| {
        client.save_flow(&flows::triggered(name, json!({"triggerType": "routine", field: value})))
    };
    let stages = json!({"goal": "Tidy up", "workspace": "."});
    let files = [
        client.user.save("connecting.fml", CONNECTING)?,
        client.user.save("work.stages.json", stages)?,
        routine("fraction", "fixedRate", json!(1500))?,
        routine("lastDay", "cron", json!("0 0 L * *"))?,
        routine("weekday", "cron", json!("0 0 15W * *"))?,
        routine("secondFriday", "cron", json!("0 0 * * FRI#2"))?,
    ];
    for file in files.iter().map(|file| file.to_string_lossy()) {
        client.user.run(&["flow", "check", &file, "--engine", "local"])?;
        for command in ["check", "run"] {
            let answer = client.ask(&["flow", command, &file])?;
            expect_fields(&answer, json!({"status": false}))?;
            expect_mention(&answer, "Temporal")?;
        }
    }
    // The names of these months and days have an L or a W in them.
    client.user.run(&[
        "flow",
        "check",
        &routine("names", "cron", json!("0 0 * JUL WED"))?.to_string_lossy(),
    ])?;
    Ok(files.len())
}

fn large_results(team: &Team, client: &Member) -> Result<()> {
    for (key, size) in [("plain-5000000", 5_000_000), ("noise-1000000", 1_000_000)] {
        expect_fields(&client.run("measure", json!({"key": key}))?, json!({"content": size}))?;
    }
    let too_large = client.run("calls", json!({"keys": ["noise-3000000", "never"]}))?;
    expect_fields(&too_large, json!({"state": "failed", "code": "RUN-009"}))?;
    expect(&json!(["noise-3000000", "never"].map(|key| team.api.count(key))), json!([1, 0]))?;

    // Each answer fits, and the flow's result, which has them all, does not.
    let keys = ["a-noise-1000000", "b-noise-1000000", "c-noise-1000000"];
    expect_fields(
        &client.run("spread", json!({"keys": keys}))?,
        json!({"state": "failed", "code": "RUN-009"}),
    )?;
    expect(&json!(keys.map(|key| team.api.count(key))), json!([1, 1, 1]))
}
