//! An FML script beside a program that makes the same calls through the client library.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Bench;
use super::launcher::measure_as;
use super::report::{median, table};

const SCRIPT: &str = r#"model Bench {
    action repeat(String command, String tool, int count) {
        MCPServer server = MCP::ConnectMCPServer(command = command);
        MCPTool selected = MCP::SelectMCPTool(toolName = tool) in server;
        String last = "";
        for (int turn = 0; turn < count; turn++) {
            last = MCP::CallMCPTool(tool = selected, arguments = "{\"text\": \"call " + turn + "\"}") in server;
        }
        return last;
    }
}"#;

/// What is measured, the fixture's tool, and the calls in one run.
const SCENARIOS: [(&str, &str, u32); 2] = [
    ("Each call of a read-only tool", "echo", 2000),
    ("Each call of a tool that may write, synced first", "test_simple_text", 200),
];

pub fn run(bench: &Bench) -> Result<String> {
    let (user, runs) = (bench.user()?, bench.runs(11));
    let library = bench.program("examples/repeat")?;
    let server = bench.program("mcp-fixture")?.display().to_string();
    fs::write(user.home().join("bench.fml"), SCRIPT)?;

    // Of the script and of the library, run by turns after one warm-up.
    let milliseconds = |tool: &str, count: u32| -> Result<[f64; 2]> {
        let input = json!({ "command": server, "tool": tool, "count": count }).to_string();
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..=runs {
            let script = measure_as(&user, &bench.flowmcp, &["flow", "run", "bench.fml", &input])?;
            let direct = measure_as(&user, &library, &[&server, tool, &count.to_string()])?;
            let (ours, theirs) = (&script.1["content"], &direct.1["content"]);
            ensure!(ours == theirs, "the results differ: {ours} and {theirs}");
            times[0].push(script.0.milliseconds());
            times[1].push(direct.0.milliseconds());
        }
        Ok(times.map(|times| median(times.into_iter().skip(1))))
    };

    let row = |title: &str, [script, library]: [f64; 2]| {
        format!("{title} | {script:.3} | {library:.3} | {:.3}", script - library)
    };
    let start = milliseconds("echo", 0)?;
    let mut rows = vec![
        "Milliseconds | Script | Client library | Overhead".to_owned(),
        row("Start, connect, list tools and stop", start),
    ];
    for (title, tool, count) in SCENARIOS {
        let whole = milliseconds(tool, count)?;
        rows.push(row(title, [0, 1].map(|side| (whole[side] - start[side]) / f64::from(count))));
    }
    Ok(format!("{}\nMedians of {runs} runs.\n", table(&rows)))
}
