//! `POST /api/REQUEST`: a JSON object in, and what the matching command would print out.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use flowmcp_flow::{Target, agent, graph};
use flowmcp_runs::{Doubt, Drive, Filter};
use flowmcp_tool::{Arguments, CallContext, Code, Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::runtime::Handle;

use super::check::Draft;
use super::{Shared, evidence, java, runs, timeline};
use crate::commands::call::{self, Answer};
use crate::commands::runs::control::{self, Decision};
use crate::commands::runs::history;
use crate::commands::{WithStatus, describe, list, search, server};

/// A first start may have to download the server.
const SERVER_START: Duration = Duration::from_secs(60);

/// The fields of every request. Each reads its own, and a missing one is empty.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Fields {
    path: String,
    text: Option<String>,
    version: Option<String>,
    action: Option<String>,
    output: String,
    name: String,
    query: String,
    namespace: Option<String>,
    limit: Option<usize>,
    input: Arguments,
    dry_run: bool,
    run_id: String,
    state: Option<flowmcp_runs::State>,
    seq: u64,
    step: Option<String>,
    approved: bool,
    note: String,
    /// Whether to repeat a step that is in doubt, or to skip it.
    retry: Option<bool>,
    definition: Arguments,
}

pub(super) async fn answer(
    State(shared): State<Arc<Shared>>,
    Path(request): Path<String>,
    body: Bytes,
) -> Response {
    // Most commands block on files.
    let work = move || Handle::current().block_on(perform(&shared, &request, &body));
    let (status, body) = match tokio::task::spawn_blocking(work).await {
        Ok(Ok(body)) => (StatusCode::OK, body),
        Ok(Err(error)) => (status_of(&error), document(false, &error)),
        Err(_) => return StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    };
    (status, [(CONTENT_TYPE, "application/json")], body).into_response()
}

async fn perform(shared: &Shared, request: &str, body: &[u8]) -> Result<Vec<u8>> {
    let (app, folder) = (shared.live.app()?, &shared.folder);
    if request == "steps" {
        let position: timeline::Position = parse(body)?;
        return done(timeline::stretch(&app.record(&position.run_id).await?, position)?);
    }
    let it: Fields = parse(body)?;
    let (home, context) =
        (&app.home, CallContext { dry_run: it.dry_run, ..CallContext::default() });
    let draft = || Draft::new(&app, folder, &it.path, it.text.clone());
    match request {
        "language" => done(json!({
            "nodeTypes": graph::NODE_TYPES[..],
            "operators": graph::OPERATORS[..],
            "agentSchema": agent::json_schema(),
        })),
        "files" => done(folder.list()),
        "read" => done(folder.read(&it.path)?),
        "save" => {
            let text =
                it.text.ok_or_else(|| Error::new(Code::Usage, "There is no text to save"))?;
            done(folder.save(&it.path, &text, it.version.as_deref())?)
        }
        "check" => done(draft()?.check(it.action.as_deref())?),
        "java" => done(json!({"files": java::generate(&draft()?, &Default::default())?.files})),
        "write-java" => done(java::write(&draft()?, folder, &it.output)?),

        "start" => {
            let program = draft()?.program(it.action.as_deref(), Target::Native)?;
            done(runs::start(&app, program, it.input).await?)
        }
        "runs" => {
            let filter = Filter { state: it.state, limit: it.limit, ..Filter::default() };
            done(history::list(&app, &filter).await?)
        }
        "run" => done(runs::opening(&app, folder, &it.run_id).await?),
        "progress" => done(runs::progress(&app, &it.run_id).await?),
        "step" => done(timeline::detail(&app.record(&it.run_id).await?, &it.run_id, it.seq)?),
        "evidence" => done(evidence::evidence(&app.record(&it.run_id).await?, &it.run_id)?),
        "export" => done(history::export(&app, &it.run_id).await?),
        "cancel" => done(control::cancel(&app, &it.run_id).await?),
        "decide" => {
            let decision = Decision { approved: it.approved, step: it.step, note: it.note };
            let decide =
                async |app: &_, id: &str, drive| control::decide(app, id, decision, drive).await;
            done(runs::take_on(app.clone(), it.run_id, decide).await?)
        }
        "resume" => {
            let doubt = it.retry.map(|retry| if retry { Doubt::Retry } else { Doubt::Skip });
            let resume = async move |app: &_, id: &str, drive| {
                control::resume(app, id, Drive { doubt, ..drive }).await
            };
            done(runs::take_on(app.clone(), it.run_id, resume).await?)
        }

        "search" => done(search::search(&app, &it.query, it.limit.unwrap_or(usize::MAX))?),
        "list" => done(list::list(&app, it.namespace.as_deref(), it.limit)?),
        "describe" => done(describe::describe(&app, &it.name)?),
        "call" => match call::call(&app, &it.name, &it.input, &context).await {
            call::Called { answer: Answer::Failure(error), .. } => Err(error),
            called => done(called),
        },

        "servers" => done(server::list::list(&app, home)?),
        "add-server" => {
            let definition = server::Definition::parse(&json!(it.definition).to_string())?;
            done(server::add::add(&app, home, definition, Some(SERVER_START)).await?)
        }
        "test-server" => {
            let name = Some(it.name.as_str());
            let tested = server::list::refresh(&app, home, name, SERVER_START).await?;
            tested.failure.clone().map_or_else(|| done(tested), Err)
        }
        "remove-server" => done(server::remove(home, &it.name)?),
        _ => Err(Error::new(Code::Usage, format!("There is no request \"{request}\""))),
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body)
        .map_err(|cause| Error::new(Code::Usage, format!("The request is malformed: {cause}")))
}

fn done(report: impl Serialize) -> Result<Vec<u8>> {
    Ok(document(true, &report))
}

fn document(status: bool, report: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&WithStatus { status, report }).expect("a report is a JSON object")
}

fn status_of(error: &Error) -> StatusCode {
    match error.code {
        Code::Usage => StatusCode::BAD_REQUEST,
        Code::EditorPath => StatusCode::FORBIDDEN,
        Code::EditorConflict => StatusCode::CONFLICT,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    }
}
