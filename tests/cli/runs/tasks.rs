//! Long flows as MCP tasks.

use serde_json::{Value, json};

use super::{asking, doubling, user_of};
use crate::serve::peers::{STATELESS, Session, eventually, text};
use crate::support::{Graph, Mock, User, mentions, with};

fn open(user: &User) -> Session {
    Session::open(user, STATELESS, &["--tools", "all"])
}

fn ask(client: &mut Session, method: &str, params: Value) -> Value {
    let tasks = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    client.ask(
        method,
        with(params, json!({"_meta": {"io.modelcontextprotocol/clientCapabilities": tasks}})),
    )
}

fn start(client: &mut Session, tool: &str) -> Value {
    let task = ask(client, "tools/call", json!({ "name": tool }))["result"].take();
    assert_eq!(
        (&task["resultType"], &task["status"]),
        (&json!("task"), &json!("working")),
        "{task}"
    );
    json!({"taskId": task["taskId"]})
}

#[test]
fn a_quick_flow_answers_directly() {
    let user = User::new();
    user.shelve("double", &doubling());
    let call = json!({"name": "double_it_flows", "arguments": {"n": 2}});
    assert_eq!(text(&ask(&mut open(&user), "tools/call", call)), "4");
}

#[test]
fn a_task_waits_for_a_person_and_can_be_cancelled() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.shelve("ask", &asking());
    let client = &mut open(&user);
    let (task, doomed) = (start(client, "ask_flows"), start(client, "ask_flows"));
    eventually("it waits", || {
        ask(client, "tasks/get", task.clone()).to_string().contains("Ship it?")
    });
    ask(client, "tasks/update", with(task.clone(), json!({"inputResponses": {}})));
    assert_eq!(ask(client, "tasks/get", task.clone())["result"]["status"], "working");
    user.ok(&["runs", "approve", task["taskId"].as_str().unwrap(), "--note", "go"]);
    assert_eq!(text(&ask(client, "tasks/get", task)["result"]), "go");

    ask(client, "tasks/cancel", doomed.clone());
    eventually("it is cancelled", || {
        ask(client, "tasks/get", doomed.clone())["result"]["status"] == "cancelled"
    });
    user.ok(&["call", "ask_flows"]);
    mentions(
        &ask(client, "tasks/get", json!({"taskId": user.newest_run()}))["error"],
        &["-32602", "RUN-001"],
    );
}

#[test]
fn a_task_outlives_its_server() {
    let user = User::new();
    let nap = "await new Promise((wake) => setTimeout(wake, 3000)); return 'rested'";
    let flow = Graph::main("nap", "Json", &[]).script("nap", nap).end("end", "nap");
    user.shelve("nap", &flow.exec("start > nap > end"));
    let task = start(&mut open(&user), "nap_flows");
    let client = &mut open(&user);
    eventually("it ends", || {
        ask(client, "tasks/get", task.clone())["result"]["status"] == "completed"
    });
    assert_eq!(text(&ask(client, "tasks/get", task)["result"]), "rested");
    mentions(user.ok(&["runs", "events", &user.newest_run()]), &["run.resumed"]);
}
