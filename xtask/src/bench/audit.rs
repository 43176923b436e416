//! The tools that read audited runs, on a long history.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::report::{median, table, timed};
use crate::stdio::Client;

const HISTORY: usize = 10_000;
const AT_ONCE: usize = 8;

fn content(answer: &str) -> Result<Value> {
    let content = serde_json::from_str::<Value>(answer)?["result"]["structuredContent"].take();
    ensure!(content.is_object(), "the call failed: {answer}");
    Ok(content)
}

pub fn run(bench: &Bench) -> Result<String> {
    let (user, samples) = (bench.user()?, bench.runs(21));
    user.run(&["project", "init"])?;
    let mut client = Client::start(&user, &["--orchestrator-root", "."])?;

    let start = Instant::now();
    let newest = record(&mut client, HISTORY)?;
    eprintln!("Recorded {HISTORY} dry runs in {:.1?}", start.elapsed());
    let calls = [
        ("list_runs", json!({}), HISTORY),
        ("list_runs", json!({"status": "failed"}), 0),
        ("list_runs", json!({"limit": 50}), 50),
        ("get_run_detail", json!({"runId": newest}), 0),
    ];
    let mut rows =
        vec![format!("{HISTORY} runs | Answer (KiB) | Median of {samples} (ms) | Slowest (ms)")];
    for (tool, arguments, expected) in calls {
        let (mut times, mut answer) = (Vec::new(), String::new());
        for _ in 0..samples {
            let time;
            (time, answer) = timed(|| client.call(tool, &arguments))?;
            times.push(time);
        }
        let listed = content(&answer)?["runs"].as_array().map_or(0, Vec::len);
        ensure!(listed == expected, "{tool} {arguments} gave {listed} runs, not {expected}");
        let (slowest, size) = (times.iter().copied().fold(0.0, f64::max), answer.len() >> 10);
        let shown = if tool == "list_runs" { arguments.to_string() } else { String::new() };
        rows.push(format!(
            "{tool} {shown} | {size} | {:.1} | {slowest:.1}",
            median(times.into_iter())
        ));
    }
    Ok(table(&rows))
}

/// Gives the id of the last.
fn record(client: &mut Client, count: usize) -> Result<Value> {
    let mut last = Value::Null;
    for number in 0..count + AT_ONCE {
        if number < count {
            let request = json!({
                "goal": format!("Round the prices of order {number} to whole cents"),
                "workspace": ".",
                "projectId": "default",
                "flow": format!("order-{number}"),
                "stages": [{"id": "plan", "kind": "plan"}],
            });
            client.send_call("execute_audited_flow", &request)?;
        }
        if number >= AT_ONCE {
            last = content(&client.receive()?)?["runId"].take();
        }
    }
    Ok(last)
}
