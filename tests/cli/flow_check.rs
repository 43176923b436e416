//! `flow check`, `flow debug` and `flow schema`.

use serde_json::json;

use crate::support::{Graph, User, each, mentions};

const FILE: &str = "a.rocketflow";

fn user_with(graph: impl ToString) -> User {
    let user = User::new();
    user.write(&format!("project/{FILE}"), graph.to_string());
    user
}

fn faulty() -> Graph {
    let graph = Graph::main("a", "Int", &[]).tool("hash", "hash_txt_local", json!({}));
    let graph = graph.tool(
        "units",
        "convert_units_local",
        json!({"value": "5", "from": "mi", "too": "km"}),
    );
    graph.value("text", "a").end("end", "text").exec("start > hash > units > end")
}

#[test]
fn every_problem_is_in_one_answer_and_nothing_runs() {
    let user = user_with(faulty());
    let checked = user.fails(&["flow", "check", FILE], "FLW-001");
    assert_eq!(each(&checked["diagnostics"], "rule"), ["GRF404", "GRF106", "GRF405", "GRF201"]);
    let first = &checked["diagnostics"][0];
    assert_eq!(
        (&first["file"], &first["node"], &first["line"]),
        (&json!(FILE), &json!("hash"), &json!(3))
    );
    mentions(&first["fix"], &["hash_text_local"]);
    assert_eq!(
        user.fails(&["flow", "run", FILE], "FLW-001")["messages"].as_array().unwrap().len(),
        4
    );
    assert_eq!(user.ok(&["runs", "list"])["runs"], json!([]));
}

#[test]
fn a_terminal_shows_a_caret() {
    let shown = user_with(faulty()).on_terminal(&["flow", "check", FILE], &[("NO_COLOR", "1")]);
    mentions(
        shown,
        &["error[GRF404]", "a.rocketflow:3:", "^^^^", "help: ", "4 errors, 0 warnings"],
    );
}

#[test]
fn the_target_decides_what_can_run() {
    let user = user_with(Graph::main("a", "void", &[]).script("js", "").exec("start > js"));
    assert_eq!(user.ok(&["flow", "check", FILE])["errors"], 0);
    let checked = user.fails(&["flow", "check", FILE, "--target", "java"], "FLW-001");
    assert_eq!(each(&checked["diagnostics"], "rule"), ["GRF406"]);
}

#[test]
fn sub_flows_may_be_in_another_folder() {
    let user = user_with(Graph::main("a", "void", &[]).call("call", "outer").exec("start > call"));
    user.write(
        "shared/outer.rocketflow",
        Graph::sub("outer", &[], &[]).call("call", "inner").exec("in > call > out").to_string(),
    );
    user.write(
        "shared/inner.rocketflow",
        Graph::sub("inner", &[], &[]).exec("in > out").to_string(),
    );
    mentions(user.fails(&["flow", "check", FILE], "FLW-001"), &["--subflows"]);
    let stages = user.ok(&["flow", "debug", FILE, "--subflows=../shared"]);
    assert_eq!(each(&stages["program"]["functions"], "name"), ["a", "outer", "inner"]);
}

#[test]
fn debug_shows_each_stage_as_far_as_it_gets() {
    let graph =
        Graph::main("a", "Int", &["n: Int"]).op("abs", "math.abs", &["start.n"]).end("end", "abs");
    let shown = user_with(graph.exec("start > end"))
        .on_terminal(&["flow", "debug", FILE], &[("NO_COLOR", "1")]);
    mentions(
        shown,
        &[
            "3 nodes, 3 edges",
            "data-out-result: Int",
            "no errors",
            "function a(n: Int)",
            "return Abs(n)",
        ],
    );
    let stages = user_with(faulty()).fails(&["flow", "debug", FILE], "FLW-001");
    assert_eq!(
        (&stages["graphs"][0]["nodes"][1]["id"], &stages["program"]),
        (&json!("hash"), &json!(null))
    );
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let user = User::new();
    mentions(user.fails(&["flow", "check", FILE], "CLI-002"), &["no file"]);
    let file = std::fs::File::create(user.path("project/huge.rocketflow")).unwrap();
    file.set_len(1 << 30).unwrap();
    mentions(user.fails(&["flow", "check", "huge.rocketflow"], "FLW-007"), &["32 MiB"]);
}

#[test]
fn the_schema_is_printed_as_it_is_published() {
    let printed = User::new().run(&["flow", "schema"]).stdout;
    assert_eq!(printed, include_str!("../../schema/rocketflow.schema.json"));
}

#[test]
fn a_script_is_checked_for_syntax_and_is_not_run() {
    let graph = Graph::main("a", "void", &["n: Int"])
        .script("sound", "await null; for (;;) {} // never ends")
        .script("open", "let a = 1\nlet b = (;\nreturn b")
        .script("twice", "const n = 2")
        .data("start.n", "twice.n")
        .exec("start > sound > open > twice");
    let found = user_with(graph).fails(&["flow", "check", FILE], "FLW-001")["diagnostics"].take();
    assert_eq!(each(&found, "node"), ["open", "twice"]);
    mentions(&found[0], &["GRF003", "line 2 of the code is not valid JavaScript"]);
}
