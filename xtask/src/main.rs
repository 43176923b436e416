//! Development tasks, run as `cargo xtask <task>`. Each task is one module.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "tasks report to the terminal")]

mod bench;
mod cargo;
mod dist;
mod e2e;
mod editor;
mod graphs;
mod handshake;
mod http;
mod isolated;
mod peers;
mod process;
mod stdio;
mod suites;
mod temporal;
mod user;

use clap::Parser;

/// Development tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure speed and memory, and print the tables of docs/benchmarks.md
    Bench(Box<bench::Args>),
    /// Pack a release archive into target/dist, and try it outside the checkout
    Dist(dist::Args),
    /// Test the binary against the MCP conformance suite and real clients and servers
    E2e(e2e::Args),
    #[command(hide = true)]
    Launch(bench::launcher::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(*args),
        Task::Dist(args) => dist::run(&args),
        Task::E2e(args) => e2e::run(&args),
        Task::Launch(args) => bench::launcher::run(&args),
    }
}
