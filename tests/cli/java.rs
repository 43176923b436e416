//! `flow build`, `flow smoke`, and the Java of `flow check` and `flow debug`. None of it needs Java.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Graph, Ran, User};

const COMPLEX: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/examples/flows/complex/main.rocketflow");
const RECIPE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/flows/recipe.rocketflow");

fn ping(data: Value) -> String {
    let start = json!({"id": "start", "type": "startNode", "data": data});
    json!({"type": "main", "name": "ping", "nodes": [start], "edges": []}).to_string()
}

/// Smokes a flow with a `mvn` that is this script.
fn smoke(flow: &str, script: &str) -> Ran {
    let user = User::new();
    let maven = user.write("bin/mvn", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(maven, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = user.command(&["flow", "smoke", flow]);
    command.env("PATH", user.path("bin")).env("FLOWMCP_KEY_X", "secret").output().unwrap().into()
}

#[test]
fn a_second_flow_joins_the_projects_package() {
    let user = User::new();
    let built = user.ok(&["flow", "build", COMPLEX, "--out", "app", "--package", "org.shop"]);
    assert_eq!(built["files"], built["written"]);
    assert!(user.path("project/app/AGENTS.md").exists());
    user.write("project/ping.rocketflow", ping(json!({"triggerType": "controller"})));
    let written = ["Controller", "Service"]
        .map(|role| format!("src/main/java/org/shop/flow/Ping{role}.java"));
    assert_eq!(
        user.ok(&["flow", "build", "ping.rocketflow", "--out", "app"])["written"],
        json!(written)
    );
    assert_eq!(
        user.run(&["flow", "build", COMPLEX, "--out", "app", "--package", "a-b"]).code,
        Some(2)
    );
}

#[test]
fn two_agents_of_one_name_do_not_replace_each_other() {
    let user = User::new();
    for name in ["soup", "stew"] {
        let agent = json!({"model": name, "instruction_code": "Cook."});
        user.write(&format!("project/{name}/prompts/agents/cook.json"), agent.to_string());
        let flow = Graph::main(name, "void", &[]).add("ask", "agent", json!({"agent": "cook"}));
        user.write(&format!("project/{name}/f.rocketflow"), flow.exec("start > ask").to_string());
    }
    user.ok(&["flow", "build", "soup/f.rocketflow", "--out", "app"]);
    user.fails(&["flow", "build", "stew/f.rocketflow", "--out", "app"], "JAV-001");
    assert!(user.text_of("project/app/src/main/resources/agents/cook.json").contains("soup"));
}

#[test]
fn what_only_the_generator_refuses_is_found_by_check_and_writes_nothing() {
    let user = User::new();
    let inputs =
        Vec::from_iter((0..121).map(|at| json!({"name": format!("n{at}"), "type": "Int"})));
    user.write("project/ping.rocketflow", ping(json!({"inputs": inputs})));
    user.ok(&["flow", "check", "ping.rocketflow"]);
    for command in [&["check", "--target", "java"][..], &["build", "--out", "app"]] {
        let report = user.fails(&[&["flow"], command, &["ping.rocketflow"]].concat(), "FLW-001");
        assert_eq!(report["diagnostics"][0]["rule"], "JVM004");
    }
    assert!(!user.path("project/app").exists());
}

#[test]
fn debug_shows_the_flows_own_java() {
    let stages = User::new().ok(&["flow", "debug", COMPLEX]);
    let [controller, service] = &stages["java"]["files"].as_array().unwrap()[..] else {
        panic!("{stages}")
    };
    assert_eq!(controller["path"], "src/main/java/com/example/flow/ComplexFlowController.java");
    assert!(service["text"].as_str().unwrap().contains("_sub_inner("));
}

#[test]
fn smoke_says_why_maven_failed() {
    assert_eq!(
        smoke(COMPLEX, r#"test -f pom.xml && test -z "$FLOWMCP_KEY_X""#).ok()["compiled"],
        true
    );
    let offline = smoke(COMPLEX, "echo '[ERROR] No repository'; exit 1").fails("JAV-003");
    assert!(offline["error"].as_str().unwrap().ends_with("No repository"), "{offline}");
    let user = User::new();
    let missing: Ran = user
        .command(&["flow", "smoke", COMPLEX])
        .env("PATH", user.path(""))
        .output()
        .unwrap()
        .into();
    assert!(missing.fails("JAV-003")["error"].as_str().unwrap().starts_with("Cannot start mvn"));
}

#[test]
fn smoke_traces_an_error_to_its_tool_file() {
    let at =
        "[ERROR] $PWD/src/main/java/com/example/tool/ScaleExecutor.java:[16,9] cannot find symbol";
    let script =
        format!("echo \"{at}\n  symbol:   class X\n{at}\n[ERROR]   symbol:   class X\"; exit 1");
    let report = smoke(RECIPE, &script).fails("JAV-002");
    let [found] = &report["diagnostics"].as_array().unwrap()[..] else { panic!("{report}") };
    let text = |field: &Value| field.as_str().unwrap().to_owned();
    assert!(text(&found["file"]).ends_with("prompts/tools/scale.json"), "{found}");
    assert!(
        text(&found["message"]).starts_with("cannot find symbol; symbol: class X; in `"),
        "{found}"
    );
}
