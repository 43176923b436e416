//! Audited runs in the journal: starting one, finding it, and its views.

mod detail;
mod findings;
mod folder;
mod list;
mod markdown;
mod record;
mod report;
mod result;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use flowmcp_runs::{Journal, NewRun, Run, Summary};
use flowmcp_tool::{Code, Error, Result, files};

pub(crate) use self::folder::Folder;
pub use self::list::STATUSES;
pub use self::record::FILE_WRITTEN;
pub(crate) use self::record::{Record, note, save};
pub use self::report::{Comparison, Proof, Report};
pub(crate) use self::result::{Artefact, CheckRun, Ended, Evidence, StageResult};
use crate::contract::{AuditMode, slug};
use crate::plan::Plan;
use crate::project::{Project, Root};

pub(crate) const ID_START: &str = "audited-";
const TITLE_LETTERS: usize = 200;

/// Creates any run. A stage list's gets an id that tells its time and flow, and a folder.
pub fn create(journal: &Journal, mut new: NewRun) -> Result<Run> {
    let Some(plan) = Plan::of(&new.program)? else { return journal.create(new) };
    new.labels.insert("goal".to_owned(), format!("{:.TITLE_LETTERS$}", plan.contract.goal).into());
    new.labels.insert("mode".to_owned(), plan.mode().into());
    let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
    let stem = format!("{ID_START}{time}-{}", slug(&plan.contract.flow));
    for id in [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}"))) {
        let folder = plan.runs_root.join(&id);
        // Of those who want one id, only one can make its folder.
        match files::create_private_dir(&plan.runs_root).map(|()| fs::create_dir(&folder)) {
            Ok(Err(cause)) if cause.kind() == io::ErrorKind::AlreadyExists => continue,
            Ok(Err(cause)) | Err(cause) if plan.contract.audit.mode == AuditMode::Required => {
                return Err(files::error("make", &folder, &cause));
            }
            _ => {}
        }
        let created = journal.create(NewRun {
            program: new.program.clone(),
            input: new.input.clone(),
            terms: new.terms.clone(),
            id: Some(id.clone()),
            scope: plan.runs_root.display().to_string(),
            labels: new.labels.clone(),
        });
        let Err(error) = &created else { return created };
        fs::remove_dir(&folder).ok();
        // A run under another runs root may have come first.
        if error.code != Code::RunState {
            return created;
        }
    }
    unreachable!("the numbers never run out")
}

/// The runs under some runs roots. An id is only ever looked up in the journal, never made a path.
pub struct History {
    journal: Journal,
    runs_roots: Vec<PathBuf>,
}

impl History {
    pub(crate) fn under(journal: Journal, runs_root: &Path) -> Self {
        Self { journal, runs_roots: vec![runs_root.to_owned()] }
    }

    /// A project's runs, and those that belong to no project.
    pub fn of(journal: Journal, root: &Root, project: Option<&Project>) -> Result<Self> {
        let mut runs_roots = Vec::from_iter(project.map(|project| project.runs_root.clone()));
        runs_roots.push(root.loose_runs()?);
        runs_roots.dedup();
        Ok(Self { journal, runs_roots })
    }

    pub(crate) fn find(&self, id: &str) -> Result<(Summary, Arc<Plan>)> {
        let is_here = |run: &Summary| {
            run.run_id == id && self.runs_roots.iter().any(|root| root.as_os_str() == &*run.scope)
        };
        let run = match self.journal.find(id) {
            Err(error) if error.code != Code::RunNotFound => return Err(error),
            found => found.ok().filter(is_here),
        };
        let plan = run.as_ref().map(|run| Plan::of(&self.journal.program_of(run)?)).transpose()?;
        run.zip(plan.flatten().map(Arc::new)).ok_or_else(|| {
            let message = format!("There is no run \"{id}\" in {}", self.runs_roots[0].display());
            Error::new(Code::RunNotFound, message).fix(
                "Give its whole id, and the project or the runs root that it was started with.",
            )
        })
    }

    pub(crate) fn record(&self, id: &str) -> Result<Record> {
        let (run, plan) = self.find(id)?;
        Record::read(&self.journal, &run, plan, |_, _| ())
    }

    pub fn report(&self, id: &str) -> Result<Report> {
        self.record(id).map(|record| Report::of(&record, record.status))
    }

    /// Writes the report into the run's folder, which is first rebuilt from the journal.
    pub fn write_report(
        &self,
        id: &str,
        pr_summary: bool,
        force: bool,
    ) -> Result<(Report, Vec<PathBuf>)> {
        let (run, plan) = self.find(id)?;
        let (report, directory) = (self.report(id)?, plan.runs_root.join(&run.run_id));
        let mut written = Vec::from(report.files());
        if pr_summary {
            let (name, draft) = report.pull_request();
            let old = files::read_optional(&directory.join(name))?;
            if !force && old.is_some_and(|old| old != draft) {
                let message = format!("{} has other text", directory.join(name).display());
                return Err(Error::new(Code::NotConfirmed, message).fix("Replace it with --force."));
            }
            written.push((name, draft));
        }
        // The process that holds a run keeps its folder.
        if run.state.is_final() {
            Folder::restore(&self.journal, &run, plan)?;
        }
        let write = |(name, text): &(&str, String)| {
            let path = directory.join(name);
            files::write_private(&path, text.as_bytes()).map(|()| path)
        };
        Ok((report, written.iter().map(write).collect::<Result<_>>()?))
    }
}
