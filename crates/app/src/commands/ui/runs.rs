//! Starting runs, looking at one, and taking it on in the background.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use flowmcp_flow::ir::{Language, Program};
use flowmcp_runs::{Drive, NewRun, Standing, Terms};
use flowmcp_tool::{Arguments, Code, Error, Result};
use serde::Serialize;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::folder::Folder;
use crate::App;
use crate::commands::flow::run::Ran;
use crate::flows::STACK_BYTES;

/// Long enough to hear of a refusal.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Going {
    run_id: String,
}

/// What never changes about a run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    run_id: String,
    flow: String,
    file: String,
    /// The file's name in the editor's folder, if it is there.
    path: Option<String>,
    language: Language,
    started_at: String,
    input: Arguments,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    #[serde(flatten)]
    standing: Standing,
    updated_at: String,
    problem: Option<Error>,
}

/// On the terms of `flow run`, since the user has chosen the file.
pub async fn start(app: &Arc<App>, program: Program, input: Arguments) -> Result<Going> {
    let terms = Terms { cwd: app.home.cwd.clone(), may_spawn: true, ..Terms::default() };
    let labels = Arguments::from_iter([("trigger".to_owned(), "editor".into())]);
    let new = NewRun { program: Arc::new(program), input, terms, labels, ..NewRun::default() };
    Ok(Going { run_id: app.start(new, None).await?.id })
}

pub async fn opening(app: &App, folder: &Folder, id: &str) -> Result<Opening> {
    let journal = app.record(id).await?;
    let run = journal.find(id)?;
    let (language, input) = (journal.program_of(&run)?.language, journal.input_of(&run)?);
    let file = folder.confine(&journal.terms_of(&run)?.cwd.join(&run.file)).ok();
    let path = file.filter(|file| file.is_file()).and_then(|file| folder.name_of(&file));
    let (run_id, started_at) = (run.run_id, run.started_at);
    Ok(Opening { run_id, flow: run.flow, file: run.file, path, language, started_at, input })
}

pub async fn progress(app: &App, id: &str) -> Result<Progress> {
    let journal = app.record(id).await?;
    let standing = journal.standing(id)?;
    Ok(Progress { problem: standing.error(), standing, updated_at: journal.find(id)?.updated_at })
}

/// Does what a `runs` command does, but answers without waiting for the rest of the run.
pub async fn take_on(
    app: Arc<App>,
    run_id: String,
    command: impl AsyncFnOnce(&Arc<App>, &str, Drive) -> Result<Ran> + Send + 'static,
) -> Result<Going> {
    let (place, runtime, id) = (app.engine.place()?, Handle::current(), run_id.clone());
    let (sender, outcome) = oneshot::channel();
    let work = move || {
        let drive = Drive { stop: app.stop_signal(), ..Drive::default() };
        if let Err(Err(error)) = sender.send(runtime.block_on(command(&app, &id, drive))) {
            tracing::warn!(run = id, code = error.code.as_str(), "{error}");
        }
        drop(place);
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(|cause| {
        Error::new(Code::RunInterrupted, format!("Cannot go on with run {run_id}: {cause}"))
    })?;
    match tokio::time::timeout(PATIENCE, outcome).await {
        Ok(Ok(Err(error))) => Err(error),
        _ => Ok(Going { run_id }),
    }
}
