//! Development tasks, run as `cargo xtask <task>`. Each task is one module.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "tasks report to the terminal")]

mod bench;
mod cargo;
mod e2e;
mod editor;
mod graphs;
mod peers;
mod process;
mod user;

use clap::Parser;

/// Development tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure the time and memory of search, list and call, optionally beside another program
    Bench(bench::Args),
    /// Measure listing and reading audited runs, when there are many
    BenchAudit(bench::audit::Args),
    /// Measure durable steps beside LangGraph, long runs, and checking a large graph
    BenchFlow(bench::flow::Args),
    /// Measure what an FML script adds to the same calls through the client library
    BenchFml(bench::fml::Args),
    /// Measure the grading pretest beside one request at a time, and finalize on a large island
    BenchGrading(bench::grading::Args),
    /// Measure the conversion of a GTFS feed beside npm gtfs, and the tools on its database
    BenchGtfs(bench::gtfs::Args),
    /// Measure the generation of Java from large flows
    BenchJava(bench::java::Args),
    /// Measure flowmcp as an MCP gateway, client and server, beside supergateway and mcporter
    BenchMcp(bench::mcp::Args),
    /// Measure importing GitHub's OpenAPI description beside FastMCP, and using it afterwards
    BenchOpenapi(bench::openapi::Args),
    /// Measure the editor in Chromium, with a large flow and a long run
    BenchUi(bench::ui::Args),
    /// Test the binary against the MCP conformance suite and real clients and servers
    E2e(e2e::Args),
    #[command(hide = true)]
    Launch(bench::launcher::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::BenchAudit(args) => bench::audit::run(&args),
        Task::BenchFlow(args) => bench::flow::run(&args),
        Task::BenchFml(args) => bench::fml::run(&args),
        Task::BenchGrading(args) => bench::grading::run(&args),
        Task::BenchGtfs(args) => bench::gtfs::run(&args),
        Task::BenchJava(args) => bench::java::run(&args),
        Task::BenchMcp(args) => bench::mcp::run(&args),
        Task::BenchOpenapi(args) => bench::openapi::run(&args),
        Task::BenchUi(args) => bench::ui::run(&args),
        Task::E2e(args) => e2e::run(&args),
        Task::Launch(args) => bench::launcher::run(&args),
    }
}
