//! `project`: the projects of an orchestrator root, and their audited runs.

use std::path::{Path, PathBuf};

pub use flowmcp_audit::WriteSafety;
pub use flowmcp_audit::project::{Created, Listed, NewProject, Root};
use flowmcp_audit::run::History;
pub use flowmcp_audit::run::{Comparison, Proof, Report, STATUSES};
use flowmcp_tool::{Error, Result};
use serde::Serialize;
use serde_json::Value;

use crate::{Home, flows};

/// A project, or the one that a command falls back to.
pub struct Chosen {
    home: Home,
    root: Root,
    id: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    pub project: Value,
    pub provider_inventory: Value,
    pub policy: Value,
}

#[derive(Serialize)]
pub struct Runs {
    pub runs: Vec<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    config_path: PathBuf,
    workspace_root: PathBuf,
    pub result: WriteSafety,
    #[serde(flatten)]
    error: Option<Error>,
}

#[derive(Serialize)]
pub struct Proved {
    #[serde(flatten)]
    pub proof: Proof,
    #[serde(flatten)]
    error: Option<Error>,
}

#[derive(Serialize)]
pub struct Reported {
    pub report: Report,
    pub artifacts: Vec<PathBuf>,
}

impl Chosen {
    pub fn new(home: Home, root: &Path, id: Option<String>) -> Result<Self> {
        Ok(Self { root: Root::open(&home.expand(root))?, home, id })
    }

    pub fn show(&self) -> Result<Shown> {
        let project = self.root.project(self.id.as_deref())?;
        let (provider_inventory, policy) = (project.providers(), project.policy());
        Ok(Shown { project: project.detail(), provider_inventory, policy })
    }

    pub async fn check_write_safety(&self) -> Result<Checked> {
        let project = self.root.project(self.id.as_deref())?;
        let result = project.write_safety().await?;
        let (config_path, workspace_root) = (project.config_path, project.workspace);
        Ok(Checked { config_path, workspace_root, error: result.error(), result })
    }

    pub fn runs(&self, status: &str, limit: Option<usize>) -> Result<Runs> {
        self.history()?.list(status, limit).map(|runs| Runs { runs })
    }

    pub fn prove(&self, run: &str) -> Result<Proved> {
        let proof = self.history()?.report(run)?.prove();
        Ok(Proved { error: proof.error(), proof })
    }

    pub fn report_run(&self, run: &str, pr_summary: bool, force: bool) -> Result<Reported> {
        let (report, artifacts) = self.history()?.write_report(run, pr_summary, force)?;
        Ok(Reported { report, artifacts })
    }

    pub fn compare_runs(&self, a: &str, b: &str) -> Result<Comparison> {
        let history = self.history()?;
        history.report(a)?.compare(history.report(b)?)
    }

    fn history(&self) -> Result<History> {
        let project = self.root.project_if_any(self.id.as_deref())?;
        History::of(flows::journal(&self.home)?, &self.root, project.as_ref())
    }
}
