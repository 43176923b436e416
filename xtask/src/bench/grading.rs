//! The grading pretest beside one request at a time, and `finalize` on a large island.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use mock_servers::{Mock, Reply};
use serde_json::{Value, json};

use super::contender::Contender;
use super::scenario::{Expected, Scenario};
use super::{Bench, PUBLIC_SCHEMAS, SETTLING_TIME, catalog, report};

const LATENCY: Duration = Duration::from_millis(50);
const PUBLIC_TOOLS: usize = 1572;
const TESTS: usize = 3;

pub fn run(bench: &Bench) -> Result<String> {
    let runs = bench.runs(3);
    let scratch = tempfile::TempDir::with_prefix("flowmcp-bench-")?;
    let (folder, home) = (scratch.path().join("catalog"), scratch.path().join("home"));
    let slow = Mock::new(|_| {
        std::thread::sleep(LATENCY);
        Reply::json(json!({ "ok": true }))
    });
    write_provider(&folder, "slow", &slow.url, 10, 20)?;
    write_provider(&folder, "large", &Mock::ok().url, PUBLIC_SCHEMAS, PUBLIC_TOOLS)?;
    std::thread::sleep(SETTLING_TIME);
    let flowmcp = Contender::new(&bench.flowmcp, home.clone(), &folder)?;
    let time = |words: &[&str], expected: &str| {
        let words = [&["grading"], words].concat();
        let scenario = Scenario::new("", &words, Expected::Text(expected.to_owned()));
        flowmcp.measure(&scenario).map(|sample| sample.milliseconds())
    };
    let median = |words: &[&str], expected: &str| -> Result<f64> {
        let times = (0..runs).map(|_| time(words, expected)).collect::<Result<Vec<_>>>()?;
        Ok(report::median(times.into_iter()))
    };

    eprintln!("Filling the island");
    time(&["det", "large"], "rollupGrade")?;
    time(&["nondet", "large", "--emit-prompts", "--json"], "taskId")?;
    let prompts = std::fs::read(home.join(".flowmcp/grading/providers/large/prompts.json"))?;
    let blank = serde_json::from_slice::<Value>(&prompts)?["payloadTemplate"].to_string();
    std::fs::write(home.join("scores.json"), blank.replace(":null", ":4"))?;
    time(&["nondet", "large", "--consume-scores", "scores.json"], r#""taskComplete":true"#)?;

    eprintln!("Measuring");
    let finalize = median(&["finalize", "large"], r#""worklist":[]"#)?;
    let passed = r#""rollupGrade":"B""#;
    let ours = median(&["det", "slow", "--force"], passed)?;
    let one_by_one = median(&["det", "slow", "--force", "--concurrency", "1"], passed)?;
    let requests = 20 * TESTS;
    ensure!(slow.count() == 2 * requests * usize::from(runs), "some tests were not called");

    let table = report::table(&[
        "Command | Time (ms) | One request at a time (ms) | Times faster".to_owned(),
        format!(
            "`grading deterministic`: 10 schemas, {requests} tests, one host that takes {LATENCY:?} \
             | {ours:.0} | {one_by_one:.0} | {:.1}",
            one_by_one / ours
        ),
        format!(
            "`grading finalize`: {PUBLIC_SCHEMAS} schemas and {PUBLIC_TOOLS} tools in one namespace, \
             all graded | {finalize:.0} | |"
        ),
    ]);
    Ok(format!("{table}\nMedians of {runs} runs.\n"))
}

/// The tools are dealt out among the schemas.
fn write_provider(
    folder: &Path,
    name: &str,
    root: &str,
    schemas: usize,
    tools: usize,
) -> Result<()> {
    let tests: Value =
        (0..TESTS).map(|id| json!({ "_description": "An item", "id": id })).collect();
    let tool = json!({
        "method": "GET",
        "path": "/items/:id",
        "description": "Gets an item",
        "parameters": [{
            "position": { "key": "id", "value": "{{USER_PARAM}}", "location": "insert" },
            "z": { "primitive": "number()", "options": [] },
        }],
        "tests": tests,
    });
    (0..schemas).try_for_each(|schema| {
        let own = (schema..tools)
            .step_by(schemas)
            .map(|number| (format!("getItem{number}"), tool.clone()));
        let main = json!({
            "namespace": name,
            "name": "Items",
            "description": "Items by their number",
            "version": "4.0.0",
            "root": root,
            "tools": own.collect::<Value>(),
        });
        let file = format!("{name}/part{schema}.mjs");
        catalog::write_schema(folder, &file, &format!("export const main = {main:#}\n"))
    })
}
