//! `flow run`, `call` and `runs`, from machines that share nothing but the server.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::api::key_of;
use super::member::Member;
use super::team::Team;
use super::{column, expect_fields, flows, id_of};
use crate::e2e::Stage;
use crate::e2e::upstreams::expect;
use crate::process::eventually;

pub fn run(stage: &Stage) -> Result<String> {
    let team = Team::new(stage)?;
    let (author, reader, keyholder) =
        (team.client()?, team.client()?, team.keyholder("key-of-worker")?);
    let worker = keyholder.work(&[])?;
    read_the_record(&author, &reader)?;
    decide(&team, &author, &reader)?;
    outlive_the_command(&team, &author, &reader)?;
    watch_slow_scripts(&author, &reader)?;
    call_flows(&author, &keyholder)?;
    choose_by_flags(&team)?;

    let waiting = id_of(&author.run("ask", json!({"key": "across"}))?)?;
    worker.stop()?;
    let _successor = keyholder.work(&[])?;
    expect_fields(
        &reader.ask(&["runs", "approve", &waiting, "--note", "late"])?,
        json!({"content": "late"}),
    )?;
    prune(&author)?;
    ensure!(
        !author.user.home().join(".flowmcp/runs/journal.db").exists(),
        "a client keeps a journal"
    );
    Ok("runs are read, decided, cancelled and pruned from another machine".to_owned())
}

fn read_the_record(author: &Member, reader: &Member) -> Result<()> {
    let older = id_of(&author.run("scripts", json!({"steps": 1}))?)?;
    let ran = author.run("calls", json!({"keys": ["read-a", "b"]}))?;
    let (id, head) = (id_of(&ran)?, ran["head"].as_str().unwrap_or_default());
    let listed = reader.await_runs(&["--state", "completed"], 2)?;
    expect(&column(&listed.into(), "runId"), json!([id, older]))?;
    expect(&column(&reader.runs(&["--flow", "scripts"])?.into(), "runId"), json!([older]))?;
    expect(&column(&reader.ask(&["runs", "list", "--limit", "1"])?["runs"], "runId"), json!([id]))?;

    let shown = reader.ask(&["runs", "show", &id[..8], "--limit", "1"])?;
    expect_fields(&shown, json!({"stepCount": 2, "steps/0/input": {"key": "b"}, "head": head}))?;
    let events = reader.ask(&["runs", "events", &id, "--after", "3"])?;
    expect(
        &column(&events["events"], "type"),
        json!(["step.started", "step.finished", "run.completed"]),
    )?;
    expect_fields(&reader.ask(&["runs", "verify", &id, "--head", head])?, json!({"events": 6}))?;
    expect_fields(
        &reader.ask(&["runs", "verify", &older, "--head", head])?,
        json!({"code": "RUN-008"}),
    )?;
    reader.user.run(&["runs", "export", &id, "--output", "run.json"])?;
    reader.user.run(&["runs", "verify", "run.json", "--head", head])?;
    expect_fields(&reader.ask(&["runs", "show", "nothing"])?, json!({"code": "RUN-001"}))
}

fn decide(team: &Team, author: &Member, reader: &Member) -> Result<()> {
    let start = || {
        let ran = author.run("ask", json!({"key": "asked"}))?;
        expect_fields(&ran, json!({"state": "waiting", "waiting/0/input/message": "Ship it?"}))?;
        id_of(&ran)
    };
    let (first, second, third) = (start()?, start()?, start()?);
    reader.await_runs(&["--state", "waiting"], 3)?;
    let dialogue: [(&[&str], Value); 8] = [
        (&["resume", &first], json!({"state": "waiting"})),
        (&["approve", &first, "--step", "nowhere"], json!({"code": "RUN-003"})),
        (&["approve", &first, "--note", "fine"], json!({"content": "fine"})),
        (&["reject", &first], json!({"code": "RUN-003"})),
        (&["resume", &first], json!({"state": "completed", "content": "fine"})),
        (&["reject", &second], json!({"content": "no"})),
        (&["cancel", &third], json!({"state": "cancelled"})),
        (&["approve", &third], json!({"code": "RUN-003"})),
    ];
    for (arguments, wanted) in dialogue {
        expect_fields(&reader.ask(&[&["runs"], arguments].concat())?, wanted)?;
    }
    reader.await_runs(&["--state", "cancelled"], 1)?;
    expect(&team.api.count("asked").into(), 3)
}

/// A run goes on when `flow run` is killed, and a cancelled one names its unanswered write.
fn outlive_the_command(team: &Team, author: &Member, reader: &Member) -> Result<()> {
    let start_and_leave = |key: &'static str| {
        team.api.hold(move |request| key_of(request) == key);
        let input = json!({"keys": [key, format!("after-{key}")]}).to_string();
        let mut command = author.spawn(&["flow", "run", "calls.rocketflow", &input])?;
        eventually("the write arrives", || Ok((team.api.count(key) > 0).then_some(())))?;
        command.kill().and_then(|()| command.wait())?;
        id_of(&reader.await_runs(&["--state", "running"], 1)?[0])
    };
    let doomed = start_and_leave("doomed")?;
    let cancelled = reader.ask(&["runs", "cancel", &doomed])?;
    expect_fields(&cancelled, json!({"state": "cancelled", "inDoubt/0/input/key": "doomed"}))?;
    reader.await_runs(&["--state", "running"], 0)?;

    let orphan = start_and_leave("orphan")?;
    team.api.release();
    reader.await_state(&orphan, "completed")?;
    expect(&json!(["after-doomed", "after-orphan"].map(|key| team.api.count(key))), json!([0, 1]))
}

/// Local activities would hide a long script, and a row of short ones, until all had ended.
fn watch_slow_scripts(author: &Member, reader: &Member) -> Result<()> {
    for (milliseconds, first_step) in [(25_000, "open"), (500, "finished")] {
        author.save_flow(&flows::naps(milliseconds))?;
        let mut command = author.spawn(&["flow", "run", "naps.rocketflow"])?;
        let id = id_of(&reader.await_runs(&["--state", "running"], 1)?[0])?;
        let shown = eventually("a script is shown", || {
            Ok(Some(reader.ask(&["runs", "show", &id])?).filter(|it| it["stepCount"] != 0))
        })?;
        expect_fields(&shown, json!({"steps/0/state": first_step}))?;
        ensure!(
            shown["stepCount"].as_u64() < Some(100),
            "no step was shown until {}",
            shown["stepCount"]
        );
        expect_fields(&reader.ask(&["runs", "cancel", &id])?, json!({"state": "cancelled"}))?;
        command.wait()?;
        reader.await_runs(&["--state", "running"], 0)?;
    }
    Ok(())
}

fn call_flows(author: &Member, keyholder: &Member) -> Result<()> {
    for member in [author, keyholder] {
        flows::usual().iter().try_for_each(|flow| member.shelve(flow).map(drop))?;
    }
    expect_fields(&author.ask(&["call", "scripts_flows", "steps=3"])?, json!({"content": 3}))?;
    expect_fields(
        &author.ask(&["call", "ask_flows", "key=a"])?,
        json!({"content/state": "waiting"}),
    )?;
    author.save_flow(&flows::delegate())?;
    expect_fields(&author.run("delegate", json!({"key": "plain-7"}))?, json!({"content": 7}))?;
    author.await_runs(&["--flow", "measure"], 1).map(drop)
}

/// Without a config, in another namespace and on another queue.
fn choose_by_flags(team: &Team) -> Result<()> {
    team.server.ask(&["operator", "namespace", "create", "--namespace", "other"])?;
    eventually("the namespace exists", || {
        Ok(team.server.ask(&["workflow", "count", "--namespace", "other"]).ok())
    })?;
    let (member, address) = (team.outsider()?, team.server.address());
    let flags = ["--temporal", &address, "--temporal-namespace", "other", "--task-queue", "night"];
    let _worker = member.work(&flags)?;
    let ran =
        member.ask(&[&["flow", "run", "scripts.rocketflow", "steps=2"], &flags[..]].concat())?;
    expect_fields(&ran, json!({"content": 2}))?;
    member.await_runs(&flags, 1)?;
    expect(&member.runs(&[])?.into(), json!([]))?;
    let described = team.server.ask(&[
        "workflow",
        "describe",
        "--namespace",
        "other",
        "--workflow-id",
        &id_of(&ran)?,
    ])?;
    expect_fields(&described, json!({"workflowExecutionInfo/taskQueue": "night"}))
}

/// Of the runs so far, one still waits.
fn prune(member: &Member) -> Result<()> {
    member.await_runs(&["--state", "waiting"], 1)?;
    member.await_runs(&["--state", "running"], 0)?;
    let ended = member.runs(&[])?.len() - 1;
    let prune = |flags: &[&str]| member.ask(&[&["runs", "prune"], flags].concat());
    expect_fields(&prune(&[])?, json!({"deleted": 0}))?;
    expect_fields(&prune(&["--older-than", "0", "--dry-run"])?, json!({"deleted": ended}))?;
    expect_fields(&prune(&["--older-than", "0", "--keep", "1"])?, json!({"deleted": ended - 1}))?;
    member.await_runs(&[], 2).map(drop)
}
