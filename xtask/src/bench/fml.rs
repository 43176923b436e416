//! `cargo xtask bench-fml`: an FML script beside a program that makes the same calls through the client library.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::launcher;
use super::report::{machine, median};
use crate::cargo;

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

/// What is measured, the fixture's tool, and its share of the calls.
const SCENARIOS: [(&str, &str, u32); 2] = [
    ("Each call of a read-only tool", "echo", 1),
    ("Each call of a tool that may write, synced first", "test_simple_text", 10),
];

#[derive(clap::Args)]
pub struct Args {
    /// Build and measure the debug profile instead of the release one
    #[arg(long)]
    debug: bool,
    /// Measure this executable instead of building it
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Tool calls in one run
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(10..))]
    calls: u32,
    /// Runs of each program, of which the median counts
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

struct Bench {
    flowmcp: PathBuf,
    library: PathBuf,
    server: String,
    home: tempfile::TempDir,
    runs: u32,
}

pub fn run(args: &Args) -> Result<()> {
    // These targets get the features, and so the dependencies, that the binary was built with.
    let targets = ["--workspace", "--example", "repeat", "--bin", "mcp-fixture"];
    let binary = args.bin.is_none().then_some("--bin=flowmcp");
    let options = targets.into_iter().chain(binary).chain((!args.debug).then_some("--release"));
    let built = cargo::build(&options.collect::<Vec<_>>())?;
    let bench = Bench {
        flowmcp: args
            .bin
            .as_ref()
            .map_or_else(|| built.executable("flowmcp"), |it| Ok(it.canonicalize()?))?,
        library: built.executable("repeat")?,
        server: built.executable("mcp-fixture")?.display().to_string(),
        home: tempfile::TempDir::with_prefix("flowmcp-bench-")?,
        runs: args.runs,
    };
    fs::write(bench.home.path().join("bench.fml"), SCRIPT)?;

    let row = |title: &str, [script, library]: [f64; 2]| {
        println!("| {title} | {script:.3} | {library:.3} | {:.3} |", script - library);
    };
    println!("| Milliseconds | Script | Client library | Overhead |\n|---|--:|--:|--:|");
    let start = bench.milliseconds("echo", 0)?;
    row("Start, connect, list tools and stop", start);
    for (title, tool, share) in SCENARIOS {
        let count = args.calls / share;
        let whole = bench.milliseconds(tool, count)?;
        row(title, [0, 1].map(|side| (whole[side] - start[side]) / f64::from(count)));
    }
    println!("\nMedians of {} runs on {}.", args.runs, machine());
    Ok(())
}

impl Bench {
    /// Of the script and of the library, run by turns after one warm-up.
    fn milliseconds(&self, tool: &str, count: u32) -> Result<[f64; 2]> {
        let input = serde_json::json!({ "command": self.server, "tool": tool, "count": count });
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..=self.runs {
            let script =
                self.measure(&self.flowmcp, &["flow", "run", "bench.fml", &input.to_string()])?;
            let library = self.measure(&self.library, &[&self.server, tool, &count.to_string()])?;
            ensure!(script.1 == library.1, "the results differ: {} and {}", script.1, library.1);
            times.iter_mut().zip([script.0, library.0]).for_each(|(all, time)| all.push(time));
        }
        Ok(times.map(|times| median(times.into_iter().skip(1))))
    }

    fn measure(&self, program: &Path, arguments: &[&str]) -> Result<(f64, Value)> {
        let (sample, output) = launcher::measure(program, |command| {
            command
                .args(arguments)
                .env_clear()
                .env("HOME", self.home.path())
                .current_dir(&self.home);
        })?;
        ensure!(sample.succeeded, "{} failed: {output:?}", program.display());
        let content = serde_json::from_slice::<Value>(&output.stdout)?["content"].take();
        Ok((sample.wall_time.as_secs_f64() * 1000.0, content))
    }
}
