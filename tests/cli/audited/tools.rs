//! The tools' inputs and outputs.

use std::collections::HashSet;
use std::fs;

use serde_json::{Value, json};

use super::lab::{Client, Lab, id};
use crate::serve::peers::{OLDER, Session, text};
use crate::support::{User, each, mentions};

fn dry_run() -> Value {
    json!({"goal": "Try it", "workspace": "/no/such/workspace"})
}

fn keys(object: &Value) -> String {
    Vec::from_iter(object.as_object().unwrap().keys().cloned()).join(" ")
}

#[test]
fn the_fourteen_exist_only_with_a_root_and_twelve_only_read() {
    let user = User::new();
    let count = |arguments: &[&str]| Session::open(&user, OLDER, arguments).tools().len() - 3;
    assert_eq!(count(&[]), 0);
    assert_eq!(count(&["--orchestrator-root", "."]), 14);
    assert_eq!(count(&["--orchestrator-root", ".", "--read-only"]), 12);
    let mut reader = Session::open(&user, OLDER, &["--orchestrator-root", ".", "--read-only"]);
    mentions(reader.call("execute_audited_flow", dry_run()), &["SRV-003"]);
    mentions(user.run(&["serve", "--orchestrator-root", "gone"]).stderr, &["AUD-001"]);
}

#[test]
fn a_run_without_a_project_is_recorded_read_and_listed() {
    let user = User::new();
    let mut client = Client::of(&user);
    assert_eq!(client.ok("list_runs", json!({}))["runs"], json!([]));
    let answer = client.0.call("execute_audited_flow", dry_run());
    let run = answer["result"]["structuredContent"].clone();
    assert_eq!(serde_json::from_str::<Value>(&text(&answer)).unwrap(), run);
    assert_eq!(keys(&run), "runId status stageResults auditPath artefactsDir dryRun contract head");
    assert_eq!(
        each(&run["stageResults"], "stageId"),
        ["plan", "build", "check", "review", "final-review"]
    );
    assert!(id(&run).starts_with("audited-2") && id(&run).ends_with("-feature-standard"));

    let which = json!({"runId": id(&run)});
    let export = client.ok("export_audited_flow_audit", which.clone());
    assert_eq!(
        keys(&export),
        "runId artefactsDir resultPath contractPath auditPath result contract events"
    );
    let types = each(&export["events"], "type");
    let first = "run.created flow.selected stage.started prompt.generated executor.invoked executor.completed stage.completed";
    assert_eq!((types.len(), types[..7].join(" ")), (28, first.to_owned()));
    let folder = user.path("project/.artifacts/runs/audited-flow").join(id(&run));
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(Value::from_iter(read("audit.ndjson").lines().map(parse)), export["events"]);
    assert_eq!(parse(&read("result.json")), client.ok("get_audited_flow_run", which)["result"]);
    assert_eq!(parse(&read("run-contract.json")), run["contract"]);
    assert_eq!(parse(&read("stages/plan/stage-result.json")), run["stageResults"][0]);
    let last = client.ok("get_audited_flow_events", json!({"runId": id(&run), "limit": 2}));
    assert_eq!(each(&last["events"], "type"), ["stage.completed", "run.completed"]);

    user.ok(&["project", "init"]);
    let listed = client.ok("list_runs", json!({"projectId": "default", "status": "all"}));
    mentions(&listed["runs"][0], &[id(&run), r#""mode":"dry-run""#, r#""title":"Try it""#]);
    assert_eq!(client.ok("list_runs", json!({"status": "failed"}))["runs"], json!([]));
}

#[test]
fn a_projects_run_has_its_detail_and_is_found_only_with_the_project() {
    let lab = Lab::new();
    let mut client = lab.serve();
    let run = client.execute(lab.request("check review", json!({})));
    assert_eq!(run["status"], "failed");
    client.fails("get_audited_flow_run", json!({"runId": id(&run)}), "RUN-001");
    let config = ".artifacts/projects/default/config.json";
    client.ok("get_audited_flow_run", json!({"runId": id(&run), "configPath": config}));
    let detail = client.ok("get_run_detail", json!({"runId": id(&run)}))["run"].take();
    assert_eq!(each(&detail["phases"], "status"), ["failed", "pending"]);
    mentions(&detail["blockedReason"], &["unit exited with 1"]);
    for artefact in detail["artefacts"].as_array().unwrap() {
        assert_eq!(artefact["sizeBytes"], lab.file(&run, artefact["id"].as_str().unwrap()).len());
    }
    let policy = client.ok("get_policy_snapshot", json!({}));
    mentions(
        policy,
        &[r#""projectId":"default""#, r#""checkCount":1"#, r#""writeSafetyEnabled":true"#],
    );
    let inventory = client.ok("get_provider_inventory", json!({}))["providerInventory"].take();
    assert_eq!(inventory["providers"][0]["usedByRoles"], json!(["planner", "builder", "reviewer"]));
}

#[track_caller]
fn assert_distinct_and_whole(runs: &[Value]) {
    assert_eq!(runs.iter().map(id).collect::<HashSet<_>>().len(), 50);
    for run in runs {
        let log = fs::read_to_string(run["auditPath"].as_str().unwrap()).unwrap();
        let events =
            Value::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
        assert_eq!(each(&events, "runId"), [id(run); 28]);
    }
}

#[test]
fn fifty_calls_at_once_get_distinct_ids_and_whole_logs() {
    let user = User::new();
    let mut client = Client::of(&user);
    for number in 0..50 {
        let mut request = dry_run();
        request["runsRoot"] = format!("runs-{}", number % 3).into();
        client.0.start("tools/call", json!({"name": "execute_audited_flow", "arguments": request}));
    }
    let runs: Vec<_> =
        (0..50).map(|_| serde_json::from_str(&text(&client.0.next())).unwrap()).collect();
    assert_distinct_and_whole(&runs);
}

#[test]
fn so_do_fifty_processes() {
    let user = User::new();
    user.write("project/try.stages.json", dry_run().to_string());
    let ran = user.run_together(&[&["flow", "run", "try.stages.json"][..]; 50]);
    assert_distinct_and_whole(&Vec::from_iter(ran.iter().map(|ran| ran.ok()["content"].take())));
}
