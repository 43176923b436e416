//! The nodes that have effects. The others have fixtures in `crates/flow/tests/flows`.

use std::sync::Barrier;

use serde_json::{Value, json};

use crate::support::{Demo, Graph, Mock, Ran, Reply, User, get, mentions, only, param};

fn run(user: &User, graph: &Graph) -> Ran {
    user.write("project/a.rocketflow", graph.to_string());
    user.run_or_kill(&["flow", "run", "a.rocketflow"])
}

fn demo(api: Mock) -> Demo {
    let parameters = ["n", "m"].map(|name| param(name, "query", "number()", &["optional()"]));
    Demo::new(api, only(get("/", &parameters)), "")
}

/// Returns the result of the node `it`, or what its failure said.
fn catching(graph: Graph, kind: &str) -> Graph {
    let graph = graph
        .add("try", "tryCatch", json!({"exceptionType": kind}))
        .end("end", "it")
        .end("failed", "try.error");
    graph.exec("start > try.try > it > end; try.catch > failed")
}

fn flow() -> Graph {
    Graph::main("a", "Json", &[])
}

#[test]
fn a_wire_overrides_a_tools_constant() {
    let Demo { api, user } = demo(Mock::always(Reply::json(json!({"id": 7}))));
    let graph = flow()
        .tool("it", "run_demo", json!({"n": 1, "m": 2}))
        .value("five", "5")
        .data("five", "it.n");
    assert_eq!(run(&user, &catching(graph, "tool")).ok()["content"], json!({"id": 7}));
    assert_eq!(api.last().target, "/?n=5&m=2");
}

#[test]
fn a_failure_is_caught_by_its_kind_or_names_its_node() {
    let Demo { user, .. } = demo(Mock::always(Reply::new(404, "text/plain", "gone")));
    let tool = flow().tool("it", "run_demo", json!({}));
    let script = flow().script("it", "throw new Error('broken')");
    for (graph, kind, words, code) in
        [(tool, "tool", "404", "NET-002"), (script, "script", "broken", "FLW-008")]
    {
        mentions(&run(&user, &catching(graph.clone(), kind)).ok()["content"], &[words]);
        let failure = run(&user, &catching(graph, "ArithmeticException")).fails(code);
        mentions(&failure["error"], &["a.rocketflow:3 (it)", words]);
    }
}

#[test]
fn a_script_has_its_inputs_as_variables() {
    let graph = flow().script("it", "return { sum: list.reduce((a, b) => a + b, first) }");
    let graph = graph
        .value("list", json!([1, 2]))
        .value("first", 4)
        .data("list", "it.list")
        .data("first", "it.first");
    assert_eq!(run(&User::new(), &catching(graph, "any")).ok()["content"], json!({"sum": 7}));
}

#[test]
fn parallel_branches_overlap_and_what_follows_runs_once() {
    let both = Barrier::new(2);
    let Demo { api, user } = demo(Mock::new(move |request| {
        if request.target == "/?n=1" {
            both.wait();
        }
        Reply::json("{}")
    }));
    let steps = [("a", 1), ("b", 2), ("c", 2), ("d", 2), ("e", 1), ("last", 3)];
    let graph =
        steps.iter().fold(flow(), |graph, (id, n)| graph.tool(id, "run_demo", json!({"n": n})));
    let graph = graph.add("join", "allOf", json!({})).end("end", "last");
    run(
        &user,
        &graph.exec("start > a > b > join.1; start > c > d > e > join.2; join > last > end"),
    )
    .ok();
    let targets: Vec<_> = api.requests().into_iter().map(|request| request.target).collect();
    assert_eq!((targets.len(), targets.iter().position(|it| it == "/?n=3")), (6, Some(5)));
}

#[test]
fn nested_loops_call_for_each_pair_even_after_an_empty_list() {
    let Demo { api, user } = demo(Mock::always(Reply::json("[]")));
    let graph = Graph::main("a", "void", &[])
        .value("list", json!([1, 2]))
        .each("rows", "list")
        .each("columns", "list");
    let graph = graph
        .tool("it", "run_demo", json!({}))
        .data("rows.item", "it.n")
        .data("columns.item", "it.m");
    run(&user, &graph.exec("start > rows.body > columns.body > it")).ok();
    let targets: Vec<_> = api.requests().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["/?n=1&m=1", "/?n=1&m=2", "/?n=2&m=1", "/?n=2&m=2"]);
}

#[test]
fn an_event_reaches_a_listener_whose_input_fits() {
    let Demo { api, user } = demo(Mock::ok());
    let listener = Graph::main("listener", "void", &["n: Int"])
        .with("start", json!({"triggerType": "event", "event": "paid"}));
    let listener =
        listener.tool("it", "run_demo", json!({})).data("start.n", "it.n").exec("start > it");
    user.write(".flowmcp/flows/listener.rocketflow", listener.to_string());
    let emitting = |payload: Value| {
        let graph =
            Graph::main("a", "void", &[]).add("emit", "eventEmitter", json!({"event": "paid"}));
        run(
            &user,
            &graph.value("payload", payload).data("payload", "emit.payload").exec("start > emit"),
        )
    };
    emitting(json!(7)).ok();
    assert_eq!(api.last().target, "/?n=7");
    mentions(emitting(json!("seven")).fails("FLW-002"), &["listener", "(emit)"]);
}

#[test]
fn an_agent_without_a_model_to_ask_fails_as_an_agent() {
    let user = User::new();
    let agent = json!({"model": "gpt-4o-mini", "instruction_code": "Write of <<<var::topic>>>."});
    user.write("project/prompts/agents/poet.json", agent.to_string());
    let graph = flow()
        .add("it", "agent", json!({"agent": "poet"}))
        .value("topic", "rain")
        .data("topic", "it.topic");
    mentions(&run(&user, &catching(graph.clone(), "agent")).ok()["content"], &["gpt-4o-mini"]);
    run(&user, &catching(graph, "tool")).fails("LLM-001");
}

#[test]
fn an_endless_loop_meets_a_limit_that_no_catch_takes() {
    let graph = Graph::main("a", "void", &[])
        .value("yes", true)
        .add("loop", "while", json!({}))
        .data("yes", "loop.condition");
    let graph = graph.add("try", "tryCatch", json!({})).exec("start > try.try > loop");
    mentions(run(&User::new(), &graph).fails("FLW-007"), &["(loop)", "did not end"]);
}

#[test]
fn an_approval_shows_any_value() {
    let graph = Graph::main("a", "void", &[]).value("order", json!({"total": 5}));
    let graph = graph.add("ask", "approval", json!({})).data("order", "ask.message");
    let waiting = run(&User::new(), &graph.exec("start > ask")).ok()["waiting"].take();
    assert_eq!(waiting[0]["input"]["message"], r#"{"total":5}"#);
}
