//! With many runs in flight on two workers, one worker and the server are killed.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use mock_servers::Request;
use serde_json::{Value, json};

use super::api::{key_of, sender_of};
use super::member::Member;
use super::team::Team;
use super::web::Web;
use super::{excerpt, expect_fields, id_of};
use crate::e2e::Stage;
use crate::process::{eventually, in_parallel};

const RUNS: usize = 200;
const STEPS: usize = 4;
const VICTIM: &str = "key-of-victim";

pub fn run(stage: &Stage) -> Result<String> {
    let mut team = Team::new(stage)?;
    let (client, victim, survivor) =
        (team.client()?, team.keyholder(VICTIM)?, team.keyholder("key-of-survivor")?);
    // The editor answers at once, so that all runs have started before any worker has.
    let (editor, numbers) = (Web::editor(&client)?, Vec::from_iter(1..RUNS));
    let input = |run: usize| json!({"keys": Vec::from_iter((0..STEPS).map(|step| key(run, step)))});
    in_parallel(8, &numbers, |run| {
        id_of(&editor.api("start", json!({"path": "calls.rocketflow", "input": input(*run)}))?)
    })?;
    drop(editor);
    let follower = client.spawn(&["flow", "run", "calls.rocketflow", &input(0).to_string()])?;
    client.await_runs(&[], RUNS)?;

    // No run can end, and the victim gets no answer after a first step.
    let is_stuck = |request: &Request| sender_of(request) == VICTIM && place_of(request).1 > 0;
    team.api.hold(move |request| is_stuck(request) || place_of(request).1 == STEPS - 1);
    let (doomed, _surviving) = (victim.work(&[])?, survivor.work(&[])?);
    eventually("the victim is in a read and a write", || {
        let requests = team.api.mock.requests();
        let is_in = |method| requests.iter().any(|it| is_stuck(it) && it.method == method);
        Ok((is_in("GET") && is_in("POST")).then_some(()))
    })?;
    drop(doomed);
    let cut_off: Vec<_> = team.api.mock.requests().into_iter().filter(is_stuck).collect();
    team.api.release();
    team.server.crash_and_restart()?;

    let doubts = settled(&client)?;
    check_order(&team.api.mock.requests())?;
    let followed: Value = serde_json::from_slice(&follower.wait_with_output()?.stdout)?;
    ensure!(
        followed["state"] == "completed" || followed["state"] == "in-doubt",
        "`flow run` gave {followed}"
    );
    let doubted = in_parallel(8, &doubts, |run| settle(&team, &client, &id_of(run)?))?;
    for request in &cut_off {
        let key = key_of(request).to_owned();
        match &*request.method {
            "POST" => {
                ensure!(doubted.contains(&key), "the write {key} was cut off, and was not in doubt")
            }
            _ => ensure!(
                team.api.count(&key) > 1,
                "the read {key} was cut off, and was not repeated"
            ),
        }
    }
    client.await_runs(&["--state", "completed"], RUNS)?;
    let steps = check_order(&team.api.mock.requests())?;
    ensure!(steps == RUNS * STEPS, "only {steps} steps were sent");
    Ok(format!(
        "of {RUNS} runs, {} were in doubt and the rest completed; no finished step was repeated",
        doubts.len()
    ))
}

/// Reads and writes take turns, and every other run begins with a write.
fn key(run: usize, step: usize) -> String {
    format!("{}.{run}.{step}", ["read", "write"][(run + step) % 2])
}

/// The numbers of the run and the step.
fn place_of(request: &Request) -> (usize, usize) {
    let mut numbers = key_of(request).split('.').filter_map(|part| part.parse().ok());
    numbers.next().zip(numbers.next()).expect("a key has two numbers")
}

/// Waits until no run is running, and gives those in doubt.
fn settled(client: &Member) -> Result<Vec<Value>> {
    let runs = eventually("no run is running", || {
        let runs = client.runs(&[]).ok();
        Ok(runs
            .filter(|runs| runs.len() == RUNS && runs.iter().all(|run| run["state"] != "running")))
    })?;
    let doubts: Vec<_> = runs.into_iter().filter(|run| run["state"] != "completed").collect();
    if let Some(other) = doubts.iter().find(|run| run["state"] != "in-doubt") {
        anyhow::bail!(
            "a run ended so: {}",
            excerpt(&client.ask(&["runs", "show", &id_of(other)?])?)
        );
    }
    Ok(doubts)
}

/// Looks whether the write arrived, as a person would, and says so. Gives its key.
fn settle(team: &Team, client: &Member, id: &str) -> Result<String> {
    let doubt = client.ask(&["runs", "resume", id])?;
    expect_fields(&doubt, json!({"code": "RUN-004", "inDoubt/0/write": true}))?;
    let key = doubt["inDoubt"][0]["input"]["key"].as_str().context("a write has a key")?;
    let verdict = if team.api.count(key) > 0 { "--skip" } else { "--retry" };
    expect_fields(&client.ask(&["runs", "resume", id, verdict])?, json!({"state": "completed"}))?;
    client.user.run(&["runs", "verify", id])?;
    Ok(key.to_owned())
}

/// Each request is its run's next step, or repeats a read that nothing came after. Gives the number of steps.
fn check_order(requests: &[Request]) -> Result<usize> {
    let mut sent = HashMap::<usize, usize>::new();
    for request in requests {
        let (run, step) = place_of(request);
        let next = sent.insert(run, step + 1).unwrap_or_default();
        let is_allowed = step == next || (step + 1 == next && request.method == "GET");
        ensure!(is_allowed, "{} came after {next} steps of its run", key_of(request));
    }
    Ok(sent.values().sum())
}
