//! Two replicas of `serve --http` and of `ui`: what one starts, the other goes on with.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::member::Member;
use super::team::Team;
use super::web::Web;
use super::{column, expect_fields, expect_mention, flows, id_of};
use crate::e2e::Stage;
use crate::e2e::upstreams::expect;
use crate::process::eventually;

const ROUTINES: [&str; 2] = ["cron", "rate"];

pub fn run(stage: &Stage) -> Result<String> {
    let team = Team::new(stage)?;
    let (one, two, keyholder) = (team.client()?, team.client()?, team.keyholder("key-of-worker")?);
    let triggered = [
        flows::announce(),
        flows::triggered("listener", json!({"triggerType": "event", "event": "placed"})),
        flows::triggered("cron", json!({"triggerType": "routine", "cron": "*/2 * * * * *"})),
        flows::triggered("rate", json!({"triggerType": "routine", "fixedRate": 2000})),
    ];
    for member in [&one, &two, &keyholder] {
        flows::usual()
            .iter()
            .chain(&triggered)
            .try_for_each(|flow| member.shelve(flow).map(drop))?;
    }
    let _worker = keyholder.work(&[])?;
    let (first, second) = (Web::serve(&one)?, Web::serve(&two)?);
    routes(&first, &second, &one)?;
    events(&team, &first, &two)?;
    tasks(&first, &second, &one)?;
    editors(&Web::editor(&one)?, &Web::editor(&two)?, &one)?;
    let have_fired = || ROUTINES.iter().all(|name| team.api.count(name) >= 3);
    eventually("the routines fire", || Ok(have_fired().then_some(())))?;
    routine_that_waits(&team, [&one, &two])?;
    drop((first, second));
    routines_fired_once(&team, &one)?;
    Ok("routes, events, tasks, routines and the editor work across two replicas".to_owned())
}

fn routes(first: &Web, second: &Web, person: &Member) -> Result<()> {
    expect_fields(&first.send("POST /scripts", json!(2))?, json!({"http": 200, "content": 2}))?;
    expect_fields(
        &first.send("POST /scripts", json!("x"))?,
        json!({"http": 400, "code": "FLW-002"}),
    )?;
    let failed = second.send("POST /calls", json!({"keys": ["status-403"]}))?;
    expect_fields(&failed, json!({"http": 500, "state": "failed"}))?;

    let waiting = first.send("POST /ask?key=routed", Value::Null)?;
    expect_fields(&waiting, json!({"http": 202, "state": "waiting"}))?;
    let poll = |run: &Value| second.send(&format!("GET /runs/{}", id_of(run)?), Value::Null);
    expect_fields(&poll(&waiting)?, json!({"http": 202, "state": "waiting"}))?;
    person.user.run(&["runs", "approve", &id_of(&waiting)?, "--note", "go"])?;
    expect_fields(&poll(&waiting)?, json!({"http": 200, "content": "go"}))?;
    let not_from_a_route = person.run("scripts", json!({"steps": 1}))?;
    expect_fields(&poll(&not_from_a_route)?, json!({"http": 404}))
}

fn events(team: &Team, web: &Web, person: &Member) -> Result<()> {
    expect_fields(&web.send("POST /announce?key=order", Value::Null)?, json!({"http": 200}))?;
    let heard = person.await_runs(&["--flow", "listener", "--state", "completed"], 1)?;
    expect_fields(&heard[0], json!({"labels/trigger": "event"}))?;
    expect(&team.api.count("order").into(), 1)
}

fn tasks(first: &Web, second: &Web, person: &Member) -> Result<()> {
    let start = || {
        let task =
            first.mcp("tools/call", json!({"name": "ask_flows", "arguments": {"key": "task"}}))?;
        expect_fields(&task, json!({"resultType": "task", "status": "working"}))?;
        anyhow::Ok(json!({"taskId": task["taskId"]}))
    };
    let await_task = |task: &Value, words: &str| {
        eventually(&format!("a task has {words}"), || {
            Ok(Some(second.mcp("tasks/get", task.clone())?)
                .filter(|it| it.to_string().contains(words)))
        })
    };
    let (task, doomed) = (start()?, start()?);
    await_task(&task, "Ship it?")?;
    person.user.run(&[
        "runs",
        "approve",
        task["taskId"].as_str().unwrap_or_default(),
        "--note",
        "go",
    ])?;
    expect_fields(&await_task(&task, "completed")?, json!({"result/content/0/text": "go"}))?;
    second.mcp("tasks/cancel", doomed.clone())?;
    expect_fields(&await_task(&doomed, "cancelled")?, json!({"status": "cancelled"}))
}

fn editors(first: &Web, second: &Web, person: &Member) -> Result<()> {
    let await_state = |run: &Value, state: &str| {
        eventually(&format!("the editor's run is {state}"), || {
            let progress = second.api("progress", run.clone())?;
            expect_fields(&progress, json!({"http": 200}))?;
            Ok(Some(progress).filter(|progress| progress["state"] == state))
        })
    };
    let start = || {
        let started =
            first.api("start", json!({"path": "ask.rocketflow", "input": {"key": "drawn"}}))?;
        let run = json!({"runId": id_of(&started)?});
        await_state(&run, "waiting").map(|_| run)
    };
    let (run, doomed) = (start()?, start()?);
    let id = &run["runId"];
    expect_fields(
        &first.api("run", run.clone())?,
        json!({"path": "ask.rocketflow", "input/key": "drawn"}),
    )?;
    let steps = second.api("steps", json!({"runId": id, "after": 0, "open": []}))?;
    expect(&column(&steps["steps"], "state"), json!(["finished", "open"]))?;
    let step = second.api("step", json!({"runId": id, "seq": steps["steps"][0]["seq"]}))?;
    expect_fields(&step, json!({"step/output/key": "drawn"}))?;

    second.api("decide", json!({"runId": id, "approved": true, "note": "fine"}))?;
    expect_fields(&await_state(&run, "completed")?, json!({"content": "fine"}))?;
    let later = first
        .api("steps", json!({"runId": id, "after": steps["after"], "open": [steps["steps"][1]]}))?;
    expect(&column(&later["steps"], "state"), json!(["finished"]))?;
    person.user.save("run.json", second.api("export", run)?)?;
    person.user.run(&["runs", "verify", "run.json"])?;

    expect_fields(&second.api("cancel", doomed.clone())?, json!({"state": "cancelled"}))?;
    person.await_runs(&["--state", "cancelled"], 2)?;
    expect_mention(&first.api("runs", json!({"state": "cancelled"}))?, &id_of(&doomed)?)
}

/// A run that waits holds up no firing. The schedule comes and goes with the file.
fn routine_that_waits(team: &Team, servers: [&Member; 2]) -> Result<()> {
    let file = servers[0].shelve(&flows::nagging())?;
    eventually("two runs of a routine wait", || {
        Ok((servers[1].runs(&["--flow", "nagging", "--state", "waiting"])?.len() > 1).then_some(()))
    })?;
    std::fs::remove_file(file)?;
    eventually("its schedule is gone", || {
        let listed = team.server.ask(&["schedule", "list"])?;
        Ok((!listed.to_string().contains("nagging")).then_some(()))
    })
}

/// Each has one schedule, and one run and one write for each time that it fired.
fn routines_fired_once(team: &Team, person: &Member) -> Result<()> {
    let listed = column(&team.server.ask(&["schedule", "list"])?, "scheduleId");
    ensure!(super::items(&listed).len() == ROUTINES.len(), "the schedules are {listed}");
    for name in ROUTINES {
        let id = format!("flowmcp-flowmcp-{name}");
        team.server.ask(&["schedule", "toggle", "--schedule-id", &id, "--pause"])?;
        eventually(&format!("{name} has one run and one write for each firing"), || {
            let described = team.server.ask(&["schedule", "describe", "--schedule-id", &id])?;
            let firings: usize =
                described["info"]["actionCount"].as_str().unwrap_or("0").parse()?;
            let counts = [team.api.count(name), person.runs(&["--flow", name])?.len()];
            Ok((counts == [firings; 2]).then_some(()))
        })?;
        expect_fields(&person.runs(&["--flow", name])?[0], json!({"labels/trigger": "routine"}))?;
    }
    Ok(())
}
