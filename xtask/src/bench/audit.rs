//! `cargo xtask bench-audit`: the tools that read audited runs, on a long history.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::mcp::load::{INITIALIZED, initialize};
use super::mcp::table;
use super::report::{machine, median};
use crate::cargo;
use crate::process::output;

const SAMPLES: usize = 21;
const AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Measure this executable instead of building the release binary
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// How many runs to record first
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    runs: usize,
}

struct Client {
    input: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    last_id: usize,
}

impl Client {
    fn send(&mut self, tool: &str, arguments: &Value) -> Result<()> {
        self.last_id += 1;
        let params = json!({"name": tool, "arguments": arguments});
        let call =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": "tools/call", "params": params});
        Ok(self.input.write_all(format!("{call}\n").as_bytes())?)
    }

    fn receive(&mut self) -> Result<String> {
        Ok(self.answers.next().context("the server hung up")??)
    }

    /// The milliseconds from the request to the last byte of its answer, and the answer.
    fn time(&mut self, tool: &str, arguments: &Value) -> Result<(f64, String)> {
        let start = Instant::now();
        self.send(tool, arguments)?;
        let answer = self.receive()?;
        Ok((start.elapsed().as_secs_f64() * 1000.0, answer))
    }
}

fn content(answer: &str) -> Result<Value> {
    let content = serde_json::from_str::<Value>(answer)?["result"]["structuredContent"].take();
    ensure!(content.is_object(), "the call failed: {answer}");
    Ok(content)
}

pub fn run(args: &Args) -> Result<()> {
    let bin = args.bin.as_ref().map_or_else(cargo::build_release, |bin| Ok(bin.canonicalize()?))?;
    let home = TempDir::with_prefix("flowmcp-audit-")?;
    let flowmcp = |words: &[&str]| {
        let mut command = Command::new(&bin);
        command.args(words).env_clear().env("HOME", home.path()).current_dir(home.path());
        command
    };
    output(&mut flowmcp(&["project", "init"]))?;
    let mut serve = flowmcp(&["serve", "--orchestrator-root", "."]);
    let mut server =
        serve.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (input, answers) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
    let answers = BufReader::with_capacity(1 << 20, answers).lines();
    let mut client = Client { input, answers, last_id: 0 };
    writeln!(client.input, "{}\n{INITIALIZED}", initialize())?;
    client.receive()?;

    let start = Instant::now();
    let newest = record(&mut client, args.runs)?;
    eprintln!("Recorded {} dry runs in {:.1?}", args.runs, start.elapsed());
    let calls = [
        ("list_runs", json!({}), args.runs),
        ("list_runs", json!({"status": "failed"}), 0),
        ("list_runs", json!({"limit": 50}), args.runs.min(50)),
        ("get_run_detail", json!({"runId": newest}), 0),
    ];
    let mut rows = vec![format!(
        "{} runs | Answer (KiB) | Median of {SAMPLES} (ms) | Slowest (ms)",
        args.runs
    )];
    for (tool, arguments, expected) in calls {
        let (mut times, mut answer) = (Vec::new(), String::new());
        for _ in 0..SAMPLES {
            let time;
            (time, answer) = client.time(tool, &arguments)?;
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
    drop(client);
    server.wait()?;
    println!("{}\nMeasured over stdio on {}.", table(&rows), machine());
    Ok(())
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
            client.send("execute_audited_flow", &request)?;
        }
        if number >= AT_ONCE {
            last = content(&client.receive()?)?["runId"].take();
        }
    }
    Ok(last)
}
