//! The flags that several grading commands share.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, value_parser};
use flowmcp_app::commands::grading::{
    Area, Conflict, Graded, Grading, Options, Pace, Task, Testing,
};
use flowmcp_tool::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::commands::call::block_on;
use crate::style::plain;

const BAR: &str = "{spinner} {bar:30} {pos}/{len} {wide_msg}";

#[derive(clap::Args)]
pub struct Common {
    /// NAMESPACE, NAMESPACE/SCHEMA, providers/NAMESPACE or selections/NAME
    pub target: String,
    /// The island, where grading keeps its files [default: ~/.flowmcp/grading]
    #[arg(long, value_name = "DIR")]
    grading_data: Option<PathBuf>,
    /// Where exports and grade.json go [default: _exports in the island]
    #[arg(long, value_name = "DIR")]
    export_dir: Option<PathBuf>,
    /// A providers folder to look in first for a selection's members
    #[arg(long, value_name = "DIR")]
    member_source: Option<PathBuf>,
    /// Let tests use your keys; without it, a schema that needs one is not called
    #[arg(long)]
    with_keys: bool,
    /// Write nothing to the island
    #[arg(long)]
    no_save: bool,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
    #[arg(from_global)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Calls {
    /// Also run the tests of tools that may write; without it, they are not called
    #[arg(long)]
    with_writes: bool,
    /// Call again even where a response is stored
    #[arg(long)]
    force: bool,
    /// Call each host one request at a time, with this pause between two
    #[arg(long, value_name = "MS", default_value_t = 0)]
    throttle: u32,
    /// How many requests one host gets at once
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u8).range(1..=64))]
    concurrency: u8,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("mode").required(true))]
pub struct Stages {
    /// Run the pretest, and print the instructions for a grader
    #[arg(long, group = "mode")]
    emit_prompts: bool,
    /// Check a grader's scores, and keep them
    #[arg(long, value_name = "FILE", group = "mode")]
    pub consume_scores: Option<PathBuf>,
    /// Have prompts/agents/NAME.json answer the questions, and keep its scores
    #[arg(long, value_name = "NAME", group = "mode")]
    pub agent: Option<String>,
    /// Ask about these areas alone
    #[arg(long, value_name = "AREAS", value_delimiter = ',')]
    phase: Vec<Area>,
    /// What to do with prompts that exist; skip keeps them while they are for the same task
    #[arg(long, value_name = "POLICY", default_value = "skip", value_parser = conflict())]
    on_conflict: Conflict,
    /// The run that a schema's task is part of
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// Passed on to the harness
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    max_iterations: u32,
    /// Passed on to the harness
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = value_parser!(u32).range(1..))]
    max_turns: u32,
}

pub fn conflict() -> impl TypedValueParser<Value = Conflict> {
    PossibleValuesParser::new(["abort", "skip", "overwrite"]).map(|name| match name.as_str() {
        "abort" => Conflict::Abort,
        "skip" => Conflict::Skip,
        _ => Conflict::Overwrite,
    })
}

impl Common {
    pub fn open(&self) -> Result<Grading> {
        Grading::new(Arc::new(crate::commands::app()?), self.options())
    }

    fn options(&self) -> Options {
        Options {
            grading_data: self.grading_data.clone(),
            export_dir: self.export_dir.clone(),
            member_source: self.member_source.clone(),
            with_keys: self.with_keys,
            with_writes: false,
            no_save: self.no_save,
        }
    }
}

impl Calls {
    /// Does work that may call APIs, under a bar that is drawn if stderr is a terminal.
    pub fn run(
        &self,
        common: &Common,
        work: impl AsyncFnOnce(&Grading, &Testing) -> Result<Graded>,
    ) -> Result<Graded> {
        let app = Arc::new(crate::commands::app()?);
        let options = Options { with_writes: self.with_writes, ..common.options() };
        let grading = Grading::new(app.clone(), options)?;
        let bar = if common.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_style(ProgressStyle::with_template(BAR).expect("a valid template"));
        let progress = |done: usize, total: usize, name: &str| {
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            bar.set_message(plain(name));
        };
        let throttle = Duration::from_millis(self.throttle.into());
        let pace = Pace { concurrency: self.concurrency.into(), throttle };
        block_on(async {
            let graded =
                work(&grading, &Testing { pace, force: self.force, progress: &progress }).await;
            bar.finish_and_clear();
            app.close().await;
            graded
        })?
    }
}

impl Stages {
    pub fn task<'a>(&'a self, target: &'a str) -> Task<'a> {
        Task {
            target,
            areas: &self.phase,
            run_id: self.run.as_deref(),
            max_iterations: self.max_iterations,
            max_turns: self.max_turns,
            conflict: self.on_conflict,
        }
    }
}
