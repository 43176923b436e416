//! Runs that outgrow one history, and continue as new.

use anyhow::{Result, ensure};
use serde_json::json;

use super::member::Member;
use super::team::Team;
use super::{expect_fields, history, id_of};
use crate::e2e::Stage;
use crate::e2e::upstreams::expect;

/// More than the 51,200 events that one history may have.
const SCRIPTS: usize = 60_000;
/// Enough for a second execution.
const WRITES: usize = 700;

pub fn run(stage: &Stage) -> Result<String> {
    let team = Team::new(stage)?;
    let (client, keyholder) = (team.client()?, team.keyholder("key-of-worker")?);
    let _worker = keyholder.work(&[])?;
    let (writes, scripts) = (writes(&team, &client)?, scripts(&team, &client)?);
    Ok(format!("{SCRIPTS} scripts took {scripts} executions, and {WRITES} writes {writes}"))
}

/// An approval stays open while the run continues as new.
fn writes(team: &Team, client: &Member) -> Result<usize> {
    let waiting = client.run("writes", json!({"steps": WRITES}))?;
    expect_fields(&waiting, json!({"state": "waiting"}))?;
    let id = id_of(&waiting)?;
    let ended = client.ask(&["runs", "approve", &id, "--note", " in all"])?;
    expect_fields(&ended, json!({"content": format!("{WRITES} in all")}))?;
    let sent = team.api.mock.requests().into_iter().map(|request| request.target);
    expect(&sent.collect(), Vec::from_iter((0..WRITES).map(|number| format!("/w{number}"))))?;

    let shown = client.ask(&["runs", "show", &id])?;
    expect_fields(&shown, json!({"stepCount": WRITES + 1}))?;
    client.user.run(&[
        "runs",
        "verify",
        &id,
        "--head",
        ended["head"].as_str().unwrap_or_default(),
    ])?;
    let listed = client.await_runs(&["--state", "completed"], 1)?;
    expect_fields(&listed[0], json!({"startedAt": shown["startedAt"]}))?;
    expect(&client.runs(&[])?.len().into(), 1)?;
    continuations(team, &id)
}

fn scripts(team: &Team, client: &Member) -> Result<usize> {
    let ran = client.run("scripts", json!({"steps": SCRIPTS}))?;
    expect_fields(&ran, json!({"content": SCRIPTS}))?;
    let shown = client.ask(&["runs", "show", &id_of(&ran)?, "--limit", "1"])?;
    expect_fields(
        &shown,
        json!({"stepCount": SCRIPTS, "steps/0/output": SCRIPTS, "head": ran["head"]}),
    )?;
    continuations(team, &id_of(&ran)?)
}

fn continuations(team: &Team, id: &str) -> Result<usize> {
    let count = history::executions(&team.server, id)?.len();
    ensure!(count > 1, "run {id} never continued as new");
    Ok(count)
}
