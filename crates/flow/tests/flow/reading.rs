//! What the front end makes of a file, and what it tells an editor.

use std::fs;
use std::path::Path;

use flowmcp_flow::graph::{self, NODE_TYPES, OPERATORS, Options, json_schema};
use flowmcp_flow::ir::Trigger;
use serde_json::{Value, json};

use crate::builder::Graph;
use crate::support::{Folder, MAIN, repository, run};

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let clean = Graph::main("main", "String", &[])
        .value("text", "a // b /* c */")
        .end("end", "text")
        .exec("start > end");
    let commented = clean.to_string().replace("\n]", ", // é\n]").replacen('{', "{ /* é */", 1);
    let expected = Folder::of(&clean).program();
    for text in [format!("\u{feff}{clean}"), commented.replace('\n', "\r\n"), commented] {
        assert_eq!(Folder::of(text).program(), expected);
    }
    assert!(Folder::of("// é\r".to_owned() + &clean.to_string()).compile().program.is_some());
    assert_eq!(run(&expected, &json!({})), Ok(json!("a // b /* c */")));
}

#[test]
fn lines_count_comments_too() {
    let found = Folder::of("/* one\ntwo */ {\r\n\"nodes\": [1 2]}").compile().diagnostics;
    assert_eq!((found[0].rule, found[0].line), ("GRF001", 3));
}

#[test]
fn triggers_have_defaults() {
    let trigger = |fields| {
        Folder::of(Graph::main("my flow", "void", &[]).with("start", fields)).program().trigger
    };
    let controller = |route: &str, method: &str| {
        Some(Trigger::Controller { route: route.into(), method: method.into() })
    };
    assert_eq!(trigger(json!({})), None);
    assert_eq!(trigger(json!({"triggerType": "controller"})), controller("/my-flow", "POST"));
    let by_id = json!({"triggerType": "Controller", "route": "a/{id}", "method": "get", "inputs": [{"name": "id"}]});
    assert_eq!(trigger(by_id), controller("/a/{id}", "GET"));
    assert_eq!(
        trigger(json!({"triggerType": "routine", "cron": "5  8 * * MON"})),
        Some(Trigger::Cron("0 5 8 * * MON".into()))
    );
    assert_eq!(
        trigger(json!({"triggerType": "routine", "cron": "", "fixedRate": 500})),
        Some(Trigger::FixedRate(500))
    );
    assert_eq!(
        trigger(json!({"triggerType": "event", "event": "paid"})),
        Some(Trigger::Event("paid".into()))
    );
}

#[test]
fn a_graph_with_errors_still_has_handles_and_types() {
    let graph = Graph::main("main", "Int", &["names: List<String>"]).each("loop", "start.names");
    let text = graph.tool("ask", "weather", json!({})).add("odd", "odd", json!({})).to_string();
    let (compiled, outlines) =
        graph::inspect(Path::new(MAIN), &text, &Options::default(), &Folder::default());
    assert!(compiled.program.is_none());
    let nodes = &json!(outlines)[0]["nodes"];
    assert_eq!(nodes[1]["handles"]["data-out-item"]["type"], "String");
    assert_eq!(
        nodes[2]["handles"]["data-in-days"],
        json!({"type": "Double", "also": ["String"], "required": false})
    );
    assert_eq!((&nodes[3]["type"], &nodes[3]["line"]), (&Value::Null, &json!(5)));
}

#[test]
fn the_published_schema_is_current() {
    let published = fs::read_to_string(repository("schema/rocketflow.schema.json")).unwrap();
    let is_current = serde_json::from_str::<Value>(&published).unwrap() == json_schema();
    assert!(is_current, "run: cargo run flow schema > schema/rocketflow.schema.json");
}

#[test]
fn the_docs_have_every_node_field_and_operator() {
    let docs = fs::read_to_string(repository("docs/flows.md")).unwrap();
    for node in &NODE_TYPES {
        let rows: String =
            docs.lines().filter(|row| row.starts_with(&format!("| `{}`", node.name))).collect();
        assert!(
            !rows.is_empty() && node.fields.iter().all(|it| rows.contains(it.name)),
            "{}",
            node.name
        );
    }
    for operator in OPERATORS {
        let is_row = |row: &str| {
            row.starts_with(&format!("| `{}`", operator.category))
                && row.contains(&format!("`{}`", operator.name))
        };
        assert!(docs.lines().any(is_row), "{} {}", operator.category, operator.name);
    }
}
