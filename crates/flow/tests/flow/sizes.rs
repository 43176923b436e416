//! Large graphs of each shape, on a test's small stack, and the limits on size.

use flowmcp_flow::ir::Program;
use flowmcp_flow::limits::{NESTING, NODES};
use serde_json::json;

use crate::builder::Graph;
use crate::support::{Folder, run};

const LONG: usize = 1500;

/// `part` makes the nodes from `n{at}` on, and leads them to the next part. The last returns `x`.
fn repeated(count: usize, part: impl Fn(Graph, &str, &str) -> Graph) -> Graph {
    let graph = Graph::main("long", "Int", &["flag: Boolean"]).value("one", 1).read("x", "x: Int");
    let graph = graph.op("more", "math.add", &["x", "one"]).write("first", "x: Int", "one");
    let graph = graph.end(&format!("n{count}"), "x").exec("start > first > n0");
    (0..count).fold(graph, |graph, at| part(graph, &format!("n{at}"), &format!("n{}", at + 1)))
}

#[track_caller]
fn gives(graph: Graph, with_flag: usize, without: usize) {
    let program = Folder::of(graph).program();
    assert_eq!(run(&program, &json!({"flag": true})), Ok(json!(with_flag)));
    assert_eq!(run(&program, &json!({"flag": false})), Ok(json!(without)));
    // A run pins its program as JSON, which stays shallow if the program does.
    assert_eq!(serde_json::from_str::<Program>(&json!(program).to_string()).unwrap(), program);
}

fn count(graph: Graph, id: &str) -> Graph {
    graph.write(id, "x: Int", "more")
}

#[test]
fn a_chain_of_steps() {
    gives(
        repeated(LONG, |graph, at, next| count(graph, at).exec(&format!("{at} > {next}"))),
        LONG + 1,
        LONG + 1,
    );
}

#[test]
fn a_chain_of_operators() {
    for operator in ["math.add", "math.max"] {
        let graph = Graph::main("long", "Int", &["flag: Boolean"]).value("n0", 1);
        let graph = (0..LONG).fold(graph, |graph, at| {
            let before = format!("n{at}");
            let other = if operator == "math.add" { "n0" } else { &before };
            graph.op(&format!("n{}", at + 1), operator, &[&before, other])
        });
        let result = if operator == "math.add" { LONG + 1 } else { 1 };
        gives(graph.end("end", &format!("n{LONG}")).exec("start > end"), result, result);
    }
}

#[test]
fn diamonds_in_a_row() {
    let diamond = |graph: Graph, at: &str, next: &str| {
        count(graph.branch(at, "start.flag"), &format!("{at}a"))
            .exec(&format!("{at}.then > {at}a > {next}; {at}.else > {next}"))
    };
    gives(repeated(LONG, diamond), LONG + 1, 1);
}

#[test]
fn early_returns_in_a_row() {
    let own_end = |graph: Graph, at: &str, next: &str| {
        let graph =
            count(graph.branch(at, "start.flag").end(&format!("{at}e"), "x"), &format!("{at}a"));
        graph.exec(&format!("{at}.then > {at}a > {next}; {at}.else > {at}e"))
    };
    gives(repeated(LONG, own_end), LONG + 1, 1);
    let shared_end = |graph: Graph, at: &str, next: &str| {
        count(graph.branch(at, "start.flag"), &format!("{at}a"))
            .exec(&format!("{at}.then > {at}a > {next}; {at}.else > n{LONG}"))
    };
    gives(repeated(LONG, shared_end), LONG + 1, 1);
}

#[test]
fn guards_that_share_a_way_out() {
    let guards = |graph: Graph, at: &str, next: &str| {
        let graph = graph.branch(at, "start.flag").branch(&format!("{at}b"), "start.flag");
        let graph = count(count(graph, &format!("{at}a")), &format!("{at}e"));
        graph.exec(&format!(
            "{at}.then > {at}b.then > {at}a > {next}; {at}.else > {at}e > n{}; {at}b.else > {at}e",
            LONG / 3
        ))
    };
    let program = Folder::of(repeated(LONG / 3, guards)).program();
    assert_eq!(run(&program, &json!({"flag": true})), Ok(json!(LONG / 3 + 1)));
    assert_eq!(run(&program, &json!({"flag": false})), Ok(json!(2)));
}

#[test]
fn branches_that_each_may_skip_the_next() {
    let skip = |graph: Graph, at: &str, next: &str| {
        let after = (next[1..].parse::<usize>().unwrap() + 1).min(LONG);
        count(graph, at)
            .branch(&format!("{at}b"), "start.flag")
            .exec(&format!("{at} > {at}b.then > {next}; {at}b.else > n{after}"))
    };
    gives(repeated(LONG, skip), LONG + 1, LONG / 2 + 1);
}

#[test]
fn forks_in_a_row() {
    let fork = |graph: Graph, at: &str, next: &str| {
        let graph = count(graph, &format!("{at}a")).add(at, "allOf", json!({})).add(
            &format!("{at}b"),
            "allOf",
            json!({}),
        );
        graph
            .add(&format!("{at}j"), "allOf", json!({}))
            .exec(&format!("{at} > {at}a > {at}j.1; {at} > {at}b > {at}j.2; {at}j > {next}"))
    };
    gives(repeated(LONG, fork), LONG + 1, LONG + 1);
}

fn nested(depth: usize) -> Graph {
    let graph = Graph::main("deep", "void", &[])
        .value("list", json!([1]))
        .exec("start > n0")
        .end(&format!("n{depth}"), "");
    (0..depth).fold(graph, |graph, at| {
        graph.each(&format!("n{at}"), "list").exec(&format!("n{at}.body > n{}", at + 1))
    })
}

#[test]
fn limits_are_one_clear_error() {
    assert_eq!(run(&Folder::of(nested(NESTING)).program(), &json!({})), Ok(json!(null)));
    let too_many = format!(r#"{{"nodes": [{}0]}}"#, "0,".repeat(NODES));
    for text in [nested(NESTING + 1).to_string(), nested(LONG).to_string(), too_many] {
        let found = Folder::of(text).compile().diagnostics;
        assert!(found.len() == 1 && found[0].rule == "GRF002", "{found:?}");
    }
}

#[test]
fn a_deep_value_is_refused() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let text = Graph::main("deep", "void", &[])
        .value("deep", "DEEP")
        .to_string()
        .replace("\"DEEP\"", &deep);
    assert_eq!(Folder::of(text).compile().diagnostics[0].rule, "GRF003");
}
