//! Flows in a `flows/` folder as tools, and events between them.

use serde_json::json;

use super::{asking, calling, doubling, id_of, targets, user_of};
use crate::serve::peers::{OLDER, Session, text, tool_error};
use crate::support::{Graph, Mock, Reply, User, each, mentions, names};

#[test]
fn a_flow_is_found_described_and_called() {
    let user = User::new();
    user.shelve("any/name", &doubling());
    user.shelve("part", &Graph::sub("part", &[], &[]).exec("in > out"));
    assert_eq!(names(&user.ok(&["search", "double a number"]))[0], "double_it_flows");
    assert_eq!(names(&user.ok(&["list", "--namespace", "flows"])), ["double_it_flows"]);
    mentions(user.ok(&["describe", "double_it_flows"]), &[r#""n":{"type":"integer"}"#]);
    assert_eq!(user.ok(&["call", "double_it_flows", "n=4"])["content"], 8);
    user.fails(&["call", "double_it_flows", "n=four"], "FLW-002");
    assert_eq!(user.all_runs().len(), 1);

    user.shelve("any/name", &doubling().with("twice", json!({"operator": "multiply"})));
    let mut client = Session::open(&user, OLDER, &[]);
    assert_eq!(
        text(&client.call("call_tool", json!({"name": "double_it_flows", "arguments": {"n": 4}}))),
        "16"
    );
}

#[test]
fn a_flow_in_a_schema_folder_calls_tools_and_may_wait() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.write("catalog/flows/ask.rocketflow", asking().to_string());
    user.ok(&["call", "ask_flows", "--dry-run"]);
    let waiting = &user.ok(&["call", "ask_flows"])["content"];
    assert_eq!(waiting["waitingFor"], json!(["Ship it?"]));
    assert_eq!(user.ok(&["runs", "approve", id_of(waiting), "--note", "yes"])["content"], "yes");
    assert_eq!(targets(&api), ["/write/before"]);
}

#[test]
fn a_read_only_server_runs_only_flows_that_compute() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.shelve("double", &doubling());
    user.shelve("writer", &calling("writer", "write_demo", &["a"]));
    let mut client = Session::open(&user, OLDER, &["--read-only"]);
    let mut call =
        |name, arguments| client.call("call_tool", json!({"name": name, "arguments": arguments}));
    assert_eq!(text(&call("double_it_flows", json!({"n": 1}))), "2");
    assert_eq!(tool_error(&call("writer_flows", json!({})))["code"], "SRV-003");
    assert_eq!(api.count(), 0);
}

#[test]
fn a_call_that_runs_out_of_time_cancels_its_run() {
    let user = User::new();
    let sleep = "await new Promise((wake) => setTimeout(wake, 400))";
    let flow = Graph::main("slow", "void", &[]).value("many", vec![0; 100]).each("loop", "many");
    user.shelve(
        "slow",
        &flow.script("nap", sleep).end("end", "").exec("start > loop.body > nap; loop.done > end"),
    );
    let failure = user.fails(&["call", "slow_flows", "--timeout", "1"], "CAL-004");
    mentions(failure, &[&user.newest_run()]);
    assert_eq!(user.all_runs()[0]["state"], "cancelled");
}

#[test]
fn a_flow_that_calls_itself_meets_a_limit() {
    let user = User::new();
    let flow =
        Graph::main("echo", "void", &[]).tool("again", "echo_flows", json!({})).end("end", "");
    user.shelve("echo", &flow.exec("start > again > end"));
    mentions(user.fails(&["call", "echo_flows"], "FLW-007"), &["16 deep"]);
}

#[test]
fn retrying_a_flow_repeats_none_of_its_writes() {
    let api = Mock::new(|request| {
        Reply::new(if request.target.ends_with("ship") { 400 } else { 200 }, "text/plain", "")
    });
    let user = user_of(&api);
    user.shelve("child", &calling("child", "write_demo", &["pay", "ship"]));
    let parent = Graph::main("f", "void", &[]).add(
        "call",
        "tool",
        json!({"tool": "child_flows", "retries": 2}),
    );
    user.save_flow("f.rocketflow", &parent.end("end", "").exec("start > call > end"));
    user.fails(&["flow", "run", "f.rocketflow"], "NET-002");
    assert_eq!(targets(&api), ["/write/pay", "/write/ship"]);
}

#[test]
fn a_burst_of_events_all_arrive() {
    let user = User::new();
    let waits = listening("waits", "ping")
        .add("ask", "approval", json!({"message": "?"}))
        .exec("start > ask");
    user.shelve("waits", &waits);
    let burst = Graph::main("f", "void", &[]).value("all", vec!["a"; 520]).each("loop", "all");
    let burst = burst
        .add("emit", "eventEmitter", json!({"event": "ping"}))
        .data("loop.item", "emit.payload");
    user.save_flow("f.rocketflow", &burst.exec("start > loop.body > emit"));
    user.ok(&["flow", "run", "f.rocketflow"]);
    assert_eq!(
        user.ok(&["runs", "list", "--state", "waiting"])["runs"].as_array().unwrap().len(),
        520
    );
}

fn listening(name: &str, event: &str) -> Graph {
    Graph::main(name, "void", &["key: String"])
        .with("start", json!({"triggerType": "event", "event": event}))
}

fn emitting(graph: Graph, event: &str, payload: &str) -> Graph {
    let graph =
        graph.add("emit", "eventEmitter", json!({ "event": event })).data(payload, "emit.payload");
    graph.end("end", "").exec("start > emit > end")
}

#[test]
fn an_event_starts_each_of_its_listeners() {
    let api = Mock::ok();
    let user = user_of(&api);
    for (name, event) in [("one", "ordered"), ("two", "ordered"), ("deaf", "other")] {
        let flow = listening(name, event)
            .tool("write", "write_demo", json!({}))
            .data("start.key", "write.key");
        user.shelve(name, &flow.end("end", "").exec("start > write > end"));
    }
    user.save_flow(
        "f.rocketflow",
        &emitting(Graph::main("f", "void", &["it: Json"]), "ordered", "start.it"),
    );
    user.ok(&["flow", "run", "f.rocketflow", "it=plain"]);
    user.ok(&["flow", "run", "f.rocketflow", r#"{"it": {"key": "field", "more": 1}}"#]);
    assert_eq!(targets(&api), ["/write/plain", "/write/plain", "/write/field", "/write/field"]);
    assert_eq!(each(&json!(user.all_runs()), "state"), ["completed"; 6]);
    mentions(
        user.fails(&["flow", "run", "f.rocketflow", r#"{"it": 5}"#], "FLW-002"),
        &["the listener one"],
    );
}

#[test]
fn a_flow_that_hears_its_own_event_meets_a_limit() {
    let user = User::new();
    user.shelve("again", &emitting(listening("again", "ping"), "ping", "start.key"));
    user.ok(&["call", "again_flows", "key=a"]);
    let runs = user.all_runs();
    assert_eq!((runs.len(), &runs[0]["state"]), (17, &json!("failed")));
}
