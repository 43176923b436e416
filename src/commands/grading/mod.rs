mod flags;
mod render;

use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;
use flowmcp_app::Home;
use flowmcp_app::commands::grading::{Grade, Graded, Primitive, config};
use flowmcp_tool::Result;

use self::flags::{Calls, Common, Stages};
use self::render::Shown;
use crate::report::Output;

const EXAMPLES: &str = "\
Examples:
  flowmcp grading deterministic weather/forecast
  flowmcp grading non-deterministic providers/weather --emit-prompts
  flowmcp grading non-deterministic providers/weather --consume-scores scores.json
  flowmcp grading non-deterministic providers/weather --agent judge
  flowmcp grading state providers/weather
  flowmcp grading export selections/travel";

/// Test schemas against their APIs, and grade providers and selections
#[derive(clap::Subcommand)]
#[command(defer = true)]
#[command(arg_required_else_help = false, after_help = EXAMPLES)]
pub enum Command {
    /// Check a namespace, schema, tool or test, and run its tests against the real API
    #[command(visible_alias = "det", after_help = EXAMPLES)]
    Deterministic {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        calls: Calls,
        /// Also count these: tools, resources, skills, prompts, selections
        #[arg(long, value_name = "KINDS", value_delimiter = ',')]
        only: Vec<Primitive>,
    },
    /// Emit the questions for a grader, take its scores, or have an agent do both
    #[command(visible_aliases = ["nondet", "run"], after_help = EXAMPLES)]
    NonDeterministic {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        calls: Calls,
        #[command(flatten)]
        stages: Stages,
    },
    /// Fetch the tests' responses again, and grade nothing
    Reload {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        calls: Calls,
    },
    /// Print the instructions that were last emitted
    Skill(Common),
    /// Show the grade, the open task, and what to do next
    State(Common),
    /// List the last pretest's errors, and what blocks a grade
    Worklist(Common),
    /// Show defects, graders' tips and gaps in the About page, without calling anything
    Doctor(Common),
    /// List the schemas that need grading
    Plan(Lens),
    /// Compute a namespace's grade from its entries, then plan
    Finalize(Lens),
    /// Copy the index to a new folder in the export root
    Export {
        #[command(flatten)]
        common: Common,
        /// Changes nothing, since an export never replaces another
        #[arg(long, value_name = "POLICY", hide = true, value_parser = flags::conflict())]
        on_conflict: Option<flowmcp_app::commands::grading::Conflict>,
    },
    /// Show or set where the island and the exports are
    Config {
        /// A relative path starts at ~/.flowmcp
        #[arg(long, value_name = "DIR", value_parser = NonEmptyStringValueParser::new())]
        set_data_dir: Option<String>,
        /// A relative path starts at ~/.flowmcp
        #[arg(long, value_name = "DIR", value_parser = NonEmptyStringValueParser::new())]
        set_export_dir: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct Lens {
    #[command(flatten)]
    common: Common,
    /// Also list the schemas below this grade
    #[arg(long = "target", value_name = "GRADE")]
    least: Option<Grade>,
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let shown = match self {
            Self::Deterministic { common, calls, only } => Shown(
                render::tested,
                calls.run(&common, async |grading, testing| {
                    grading.deterministic(&common.target, &only, testing).await
                })?,
            ),
            Self::NonDeterministic { common, calls, stages } => {
                let task = stages.task(&common.target);
                let graded = calls.run(&common, async |grading, testing| {
                    match (&stages.consume_scores, &stages.agent) {
                        (Some(file), _) => grading.consume(task.target, file),
                        (_, Some(agent)) => grading.by_agent(agent, &task, testing).await,
                        _ => grading.emit(&task, testing).await,
                    }
                })?;
                return Ok(as_text(graded, "emitSkill", &common, output));
            }
            Self::Reload { common, calls } => Shown(
                render::reloaded,
                calls.run(&common, async |grading, testing| {
                    grading.reload(&common.target, testing).await
                })?,
            ),
            Self::Skill(it) => {
                return Ok(as_text(it.open()?.skill(&it.target)?, "skill", &it, output));
            }
            Self::State(it) => Shown(render::state, it.open()?.state(&it.target)?),
            Self::Worklist(it) => {
                let defects = serde_json::Value::from(it.open()?.worklist(&it.target)?);
                // Harnesses expect the bare list.
                if !matches!(output, Output::Person) {
                    return Ok(Output::text(&format!("{defects}\n")));
                }
                Shown(render::defects, serde_json::json!({ "defects": defects }).into())
            }
            Self::Doctor(it) => Shown(render::doctor, it.open()?.doctor(&it.target)?),
            Self::Plan(Lens { common, least }) => {
                Shown(render::plan, common.open()?.plan(&common.target, least)?)
            }
            Self::Finalize(Lens { common, least }) => {
                Shown(render::finalized, common.open()?.finalize(&common.target, least)?)
            }
            Self::Export { common, .. } => {
                Shown(render::exported, common.open()?.export(&common.target)?)
            }
            Self::Config { set_data_dir, set_export_dir } => {
                let (data, exports) = (set_data_dir.as_deref(), set_export_dir.as_deref());
                Shown(render::config, config(&Home::discover()?, data, exports)?)
            }
        };
        Ok(output.show(shown))
    }
}

/// Instructions stay text when they are piped, since an agent reads them as they are.
fn as_text(graded: Graded, field: &str, common: &Common, output: Output) -> ExitCode {
    match graded.report[field].as_str().filter(|_| !common.json) {
        Some(text) => Output::text(&(crate::style::plain(text) + "\n")),
        None => output.show(Shown(render::scored, graded)),
    }
}
