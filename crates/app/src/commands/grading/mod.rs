//! `grading`: from a live pretest to an exported grade.

mod agent;
mod deterministic;
mod doctor;
mod load;
mod primitives;
mod settings;
mod stages;
mod status;
mod target;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use flowmcp_grading::pretest::Pace;
pub use flowmcp_grading::{Area, Conflict, Grade, Task};
use flowmcp_grading::{Island, Rollup};
use flowmcp_tool::Error;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::primitives::Primitive;
pub use self::settings::config;
use crate::App;

/// The flags that every subcommand takes.
#[derive(Default)]
pub struct Options {
    pub grading_data: Option<PathBuf>,
    pub export_dir: Option<PathBuf>,
    pub member_source: Option<PathBuf>,
    pub with_keys: bool,
    pub with_writes: bool,
    pub no_save: bool,
}

/// How tests are run.
pub struct Testing<'a> {
    pub pace: Pace,
    /// Ignores stored responses.
    pub force: bool,
    /// Gets how many steps are done, their total, and a name.
    pub progress: &'a dyn Fn(usize, usize, &str),
}

pub struct Grading {
    app: Arc<App>,
    island: Island,
    options: Options,
    use_keys: bool,
}

/// A result with the keys that harnesses for the Node CLI read, which differ from case to case.
#[derive(Serialize)]
pub struct Graded {
    #[serde(flatten)]
    pub report: Value,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

impl From<Value> for Graded {
    fn from(report: Value) -> Self {
        Self { report, failure: None }
    }
}

impl Grading {
    fn saves(&self) -> bool {
        !self.options.no_save
    }

    /// From the current folder or `~`, so that a result can be published.
    fn short(&self, path: &Path) -> PathBuf {
        let home = &self.app.home;
        let from_home = |_| path.strip_prefix(&home.user).map(|rest| Path::new("~").join(rest));
        path.strip_prefix(&home.cwd).map(Path::to_owned).or_else(from_home).unwrap_or(path.into())
    }

    fn add_rollup(&self, report: &mut Value, rollup: &Rollup) {
        report["indexPath"] = json!(self.short(&rollup.index_path));
        report["proofPath"] = json!(rollup.proof_path.as_ref().map(|path| self.short(path)));
        report["rollupStatus"] = rollup.status.into();
        report["rollupGrade"] = json!(rollup.grade);
    }
}
