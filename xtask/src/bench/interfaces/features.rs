//! What is measured, and how each interface is asked for it.

use serde_json::{Value, json};

use super::home::Sizes;
use crate::bench::mock::{PLAIN_TOOL, SENTENCE, row_id};

/// Holds a step's arguments for the command line, on which a megabyte does not fit.
pub const ARGUMENTS_FILE: &str = "arguments.json";

pub struct Feature {
    pub title: &'static str,
    pub size: usize,
    pub unit: &'static str,
    pub command: Vec<String>,
    /// A tool of `serve`, and its arguments.
    pub mcp: Option<(&'static str, Value)>,
    /// A tool of the catalog, and its arguments.
    pub step: Option<(&'static str, Value)>,
    /// A request, and its body.
    pub editor: (&'static str, Value),
    /// Text that only a whole answer holds.
    pub expected: String,
}

/// History comes first, since flows add to it. `run_id` is that of the oldest run, a long one.
pub fn all(sizes: &Sizes, run_id: &str) -> Vec<Feature> {
    let &Sizes { schemas, rows, kilobytes, steps, runs, .. } = sizes;
    let words = |words: &[&str]| words.iter().map(ToString::to_string).collect();
    let call = |title, (size, unit), tool, arguments: Value, expected| Feature {
        title,
        size,
        unit,
        command: words(&["call", tool, &format!("@{ARGUMENTS_FILE}")]),
        mcp: Some(("call_tool", json!({"name": tool, "arguments": arguments}))),
        editor: ("call", json!({"name": tool, "input": arguments})),
        step: Some((tool, arguments)),
        expected,
    };
    let (query, name) = (json!({"query": SENTENCE, "limit": 10}), json!({"name": PLAIN_TOOL}));
    let (count, text) = (json!({"count": rows}), "0123456789".repeat(100 * kilobytes));
    vec![
        Feature {
            title: "List every run",
            size: runs,
            unit: "runs",
            command: words(&["runs", "list", "--limit", &runs.to_string()]),
            mcp: None,
            step: None,
            editor: ("runs", json!({"limit": runs})),
            expected: run_id.to_owned(),
        },
        Feature {
            title: "Export a run",
            size: steps,
            unit: "steps",
            command: words(&["runs", "export", run_id]),
            mcp: None,
            step: None,
            editor: ("export", json!({"runId": run_id})),
            expected: "run.completed".to_owned(),
        },
        Feature {
            title: "Search",
            size: schemas,
            unit: "schemas",
            command: words(&["search", SENTENCE, "--limit", "10"]),
            mcp: Some(("search_tools", query.clone())),
            step: None,
            editor: ("search", query),
            expected: PLAIN_TOOL.to_owned(),
        },
        Feature {
            title: "Describe",
            size: schemas,
            unit: "schemas",
            command: words(&["describe", PLAIN_TOOL]),
            mcp: Some(("describe_tool", name.clone())),
            step: None,
            editor: ("describe", name),
            expected: "Number of rows".to_owned(),
        },
        call("A schema's tool", (rows, "rows"), PLAIN_TOOL, count.clone(), row_id(rows)),
        call("An SQLite resource", (rows, "rows"), "all_atlas", json!({}), row_id(rows)),
        call(
            "An MCP server's tool",
            (kilobytes, "kB"),
            "echo_fixture",
            json!({"text": text}),
            text,
        ),
        call("An OpenAPI tool", (rows, "rows"), "get_rows0_shop", count, row_id(rows)),
        call(
            "A flow",
            (steps, "steps"),
            "count0_flows",
            json!({"steps": steps}),
            steps.to_string(),
        ),
    ]
}
