//! The rules about the workspace, before a stage and after it.

use flowmcp_tool::{Code, Error, Result};
use serde_json::json;

use super::stage::{Attempt, Done};
use crate::plan::Executor;
use crate::run::Record;
use crate::workspace::safety::WriteSafety;
use crate::workspace::{Patterns, Snapshot, Workspace, some_of};

impl Attempt<'_> {
    /// Opened anew each time, since a stage may have changed git's config.
    pub async fn workspace(&self) -> Result<Workspace> {
        let (contract, blocked) = (&self.plan.contract, &self.plan.writes.blocked_paths);
        let guarded = [&blocked[..], &contract.forbidden_paths].concat();
        Workspace::open(&contract.workspace, &self.plan.runs_root, &guarded).await
    }

    async fn look(&self, when: &str) -> Result<(Workspace, Snapshot)> {
        let workspace = self.workspace().await?;
        let snapshot = workspace.snapshot(&self.plan.configs).await?;
        let Snapshot { head, branch, changed, .. } = &snapshot;
        let files = Vec::from_iter(changed.keys());
        let state = json!({"when": when, "head": head, "branch": branch, "changedFiles": files});
        self.note("git.captured", state);
        Ok((workspace, snapshot))
    }

    pub async fn reserve_workspace(&self) -> Result<()> {
        let reservation = || self.run.reservation.lock().expect("no holder panics");
        if self.plan.writes_at(self.at) && reservation().is_none() {
            let reserved = self.workspace().await?.reserve()?;
            *reservation() = reserved;
        }
        Ok(())
    }

    /// The workspace as the stage finds it, if git can tell; or why the stage must not start.
    pub async fn guard_before(&self) -> Result<Option<Snapshot>> {
        if !self.works() {
            return Ok(None);
        }
        let (plan, seen) = (self.plan, self.look("before").await);
        if plan.writes_at(self.at) {
            let (snapshot, own) =
                (seen.as_ref().map(|seen| &seen.1), self.run.read(Record::touched));
            let safety = WriteSafety::judge(&plan.writes, snapshot, &own)?;
            self.note("write-safety.checked", json!(safety));
            safety.error().map_or(Ok(()), Err)?;
            self.reserve_workspace().await?;
        }
        let (workspace, snapshot) = match seen {
            Err(error) if plan.delegates() && plan.safety.require_git_repo => return Err(error),
            Err(error) => {
                self.note("git.unavailable", json!({"reason": error.message}));
                return Ok(None);
            }
            Ok(seen) => seen,
        };
        if !snapshot.changed.is_empty() {
            let is_first = self.run.read(|record| record.git.is_null());
            if is_first && plan.may_write() && plan.safety.require_clean_start {
                let files = some_of(snapshot.changed.keys());
                let message = format!("requireCleanStart: the working tree is not clean: {files}");
                return Err(Error::new(Code::WriteUnsafe, message));
            }
            if plan.writes_at(self.at) && plan.writes.capture_diff_before_after {
                self.save("diff-before.patch", &self.diff(&workspace).await?);
            }
        }
        Ok(Some(snapshot))
    }

    /// Gives the files that the stage changed, and fails it if it broke a rule.
    pub async fn guard_after(&self, before: &Snapshot, done: &mut Done) -> Vec<String> {
        let (changed, violations) = self.inspect(before, done).await.unwrap_or_else(|error| {
            (Vec::new(), vec![format!("What the stage changed is unknown. {error}")])
        });
        if !changed.is_empty() {
            self.note("files.changed", json!({"changedFiles": changed}));
        }
        if !violations.is_empty() {
            done.fail(some_of(&violations), false);
            done.evidence.violations = violations;
        }
        changed
    }

    async fn inspect(
        &self,
        before: &Snapshot,
        done: &mut Done,
    ) -> Result<(Vec<String>, Vec<String>)> {
        let (plan, (workspace, after)) = (self.plan, self.look("after").await?);
        let changed = after.changes_since(before);
        let is_check = matches!(self.executor, Executor::Checks(_));
        if !changed.is_empty() && !is_check && plan.writes.capture_diff_before_after {
            done.artefacts.push(self.save("diff.patch", &self.diff(&workspace).await?));
        }
        let blocked = Patterns::forbidding(&plan.writes.blocked_paths)?;
        let forbidden = Patterns::forbidding(&plan.contract.forbidden_paths)?;
        let allowed = Patterns::allowing(&plan.contract.allowed_paths)?;
        let broken_rule = |file: &String| {
            let is_config = plan.configs.iter().any(|config| workspace.name(config) == *file);
            let rule = match (blocked.find(file), forbidden.find(file)) {
                (Some(pattern), _) => format!("matches the blocked path {pattern}"),
                (_, Some(pattern)) => format!("matches {pattern} in forbiddenPaths"),
                _ if is_config => "says what this run may do".to_owned(),
                // Builds and tests leave files of their own.
                _ if is_check => return None,
                _ if !plan.writes_at(self.at) => format!("a {} stage may not", self.stage.kind),
                _ if file.starts_with("../") => "is outside the workspace".to_owned(),
                _ if allowed.is_empty() || allowed.find(file).is_some() => return None,
                _ => "is not in allowedPaths".to_owned(),
            };
            Some(format!("Changed {file}, which {rule}"))
        };
        let mut violations: Vec<_> = changed.iter().filter_map(broken_rule).collect();
        if (&after.head, &after.branch) != (&before.head, &before.branch) {
            violations
                .insert(0, "Moved HEAD, but a stage may not commit or switch branches".to_owned());
        }
        Ok((changed, violations))
    }

    pub async fn diff(&self, workspace: &Workspace) -> Result<String> {
        let (diff, secrets) = (workspace.diff().await?, self.run.secrets()?);
        Ok(secrets.redact(&diff).into_owned())
    }
}
