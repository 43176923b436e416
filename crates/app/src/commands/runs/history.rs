//! Reading, verifying and pruning the journal.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use flowmcp_runs::{Event, Export, Filter, Journal, Retention, Standing, Step, Summary, Verified};
use flowmcp_tool::{Arguments, Result, files};
use serde::Serialize;

use crate::App;

#[derive(Serialize)]
pub struct Listed {
    pub runs: Vec<Summary>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    #[serde(flatten)]
    pub standing: Standing,
    pub flow: String,
    pub file: String,
    pub started_at: String,
    pub updated_at: String,
    #[serde(skip_serializing_if = "Arguments::is_empty")]
    pub labels: Arguments,
    pub input: Arguments,
    pub step_count: usize,
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Events {
    pub run_id: String,
    pub events: Vec<Event>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub run_id: String,
    pub head: String,
    pub file: PathBuf,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pruned {
    pub deleted: usize,
    pub dry_run: bool,
}

pub async fn list(app: &App, filter: &Filter<'_>) -> Result<Listed> {
    let runs = match app.remote().await? {
        Some(remote) => remote.list(filter).await?,
        None if Journal::exists(&app.home.runs()) => app.journal()?.list(filter)?,
        None => Vec::new(),
    };
    Ok(Listed { runs })
}

pub async fn show(app: &App, id: &str, limit: usize) -> Result<Shown> {
    let journal = app.record(id).await?;
    let run = journal.find(id)?;
    let (steps, step_count) = journal.steps(&run, limit)?;
    let (standing, input) = (journal.standing(&run.run_id)?, journal.input_of(&run)?);
    let Summary { flow, file, started_at, updated_at, labels, .. } = run;
    Ok(Shown { standing, flow, file, started_at, updated_at, labels, input, step_count, steps })
}

/// The last `limit` of the events after the given one.
pub async fn events(app: &App, id: &str, after: u64, limit: usize) -> Result<Events> {
    let journal = app.record(id).await?;
    let run = journal.find(id)?;
    let mut events = VecDeque::new();
    journal.events(&run, after, |event| {
        events.push_back(event);
        events.drain(..events.len().saturating_sub(limit));
        Ok(())
    })?;
    Ok(Events { run_id: run.run_id, events: events.into() })
}

pub async fn export(app: &App, id: &str) -> Result<Export> {
    app.record(id).await?.export(id)
}

pub fn save(export: Export, file: &Path) -> Result<Saved> {
    files::rewrite(file, &serde_json::to_vec_pretty(&export).expect("an export is JSON"))?;
    Ok(Saved { run_id: export.run_id, head: export.head, file: file.to_owned() })
}

/// `subject` is an export's file, or else a run's id.
pub async fn verify(app: &App, subject: &str, head: Option<&str>) -> Result<Verified> {
    let file = Path::new(subject);
    if file.is_file() || subject.ends_with(".json") {
        let verified = Export::parse(&files::read(file)?).and_then(|export| export.verify(head));
        return verified.map_err(|error| error.within(subject));
    }
    app.record(subject).await?.verify(subject, head)
}

pub async fn prune(app: &App, retention: Retention, dry_run: bool) -> Result<Pruned> {
    let deleted = match app.remote().await? {
        Some(remote) => remote.prune(retention, dry_run).await?,
        None if dry_run => app.journal()?.count_old(retention)?,
        None => app.journal()?.prune(retention)?,
    };
    Ok(Pruned { deleted, dry_run })
}
