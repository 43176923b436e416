//! Whether a stage may write in a workspace now.

use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{Patterns, Snapshot, Workspace, some_of};
use crate::project::{Project, WritePolicy};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteSafety {
    pub ok: bool,
    pub summary: String,
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
    pub enabled: bool,
    pub branch: Option<String>,
    pub is_git_work_tree: bool,
    pub is_clean_working_tree: Option<bool>,
    pub changed_files: Vec<String>,
    /// Each is `file -> pattern`.
    pub matched_blocked_paths: Vec<String>,
}

impl WriteSafety {
    /// `own` are the files that the run's earlier stages changed, which do not make the tree dirty.
    pub(crate) fn judge(
        policy: &WritePolicy,
        snapshot: Result<&Snapshot, &Error>,
        own: &[String],
    ) -> Result<Self> {
        let mut safety = Self { enabled: policy.enabled, ..Self::default() };
        match snapshot {
            Ok(snapshot) => safety.inspect(policy, snapshot, own)?,
            Err(error) => safety.failures.push(error.message.clone()),
        }
        if !policy.enabled {
            safety.failures.push("writeSafety.enabled is false in the project's config".to_owned());
        }
        safety.ok = safety.failures.is_empty();
        safety.summary = match safety.ok {
            true => "Write safety passed".to_owned(),
            false => format!("Write safety failed: {}", safety.failures.join("; ")),
        };
        Ok(safety)
    }

    fn inspect(&mut self, policy: &WritePolicy, snapshot: &Snapshot, own: &[String]) -> Result<()> {
        self.is_git_work_tree = true;
        self.branch.clone_from(&snapshot.branch);
        self.changed_files = snapshot.changed.keys().cloned().collect();
        self.is_clean_working_tree = Some(self.changed_files.is_empty());

        let foreign = some_of(self.changed_files.iter().filter(|file| !own.contains(file)));
        if !foreign.is_empty() {
            let list = match policy.require_clean_working_tree {
                true => &mut self.failures,
                false => &mut self.warnings,
            };
            list.push(format!("The working tree is not clean: {foreign}"));
        }
        let branches = Patterns::branches(&policy.allowed_branches)?;
        match &snapshot.branch {
            None => self.failures.push("HEAD is detached, so there is no branch".to_owned()),
            Some(branch) if !branches.is_empty() && branches.find(branch).is_none() => {
                let allowed = policy.allowed_branches.join(", ");
                self.failures.push(format!("The branch {branch} is not among {allowed}"));
            }
            Some(_) => {}
        }
        let blocked = Patterns::forbidding(&policy.blocked_paths)?;
        let matched = |file: &String| Some(format!("{file} -> {}", blocked.find(file)?));
        self.matched_blocked_paths = self.changed_files.iter().filter_map(matched).collect();
        if !self.matched_blocked_paths.is_empty() {
            let files = some_of(&self.matched_blocked_paths);
            self.failures.push(format!("Changed files match blocked paths: {files}"));
        }
        Ok(())
    }

    pub fn error(&self) -> Option<Error> {
        (!self.ok).then(|| Error::new(Code::WriteUnsafe, &self.summary))
    }

    /// With counts in place of the lists.
    pub(crate) fn status(&self) -> Json {
        let state = self.is_clean_working_tree.map(|clean| if clean { "clean" } else { "dirty" });
        json!({
            "checkedAt": format!("{:.3}", jiff::Timestamp::now()),
            "ok": self.ok,
            "summary": self.summary,
            "failures": self.failures,
            "warnings": self.warnings,
            "enabled": self.enabled,
            "branch": self.branch,
            "isGitWorkTree": self.is_git_work_tree,
            "workingTreeState": state.unwrap_or("unknown"),
            "changedFilesCount": self.changed_files.len(),
            "blockedMatchCount": self.matched_blocked_paths.len(),
        })
    }
}

impl Project {
    pub async fn write_safety(&self) -> Result<WriteSafety> {
        let snapshot = match Workspace::open(&self.workspace, &self.runs_root, &[]).await {
            Ok(workspace) => workspace.snapshot(&[]).await,
            Err(error) => Err(error),
        };
        WriteSafety::judge(&self.config.write_safety, snapshot.as_ref(), &[])
    }
}
