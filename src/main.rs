//! The command line: arguments in, one report out.

mod ask;
mod browser;
mod caret;
mod cli;
mod commands;
#[cfg(test)]
mod docs_tests;
mod log;
mod report;
mod signals;
mod style;
mod words;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run(std::env::args_os().collect())
}
