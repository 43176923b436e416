//! Long flows as MCP tasks. A task is a run, so it outlives the server that started it.

use std::sync::Arc;
use std::time::Duration;

use flowmcp_mcp::server::{Job, JobState};
use flowmcp_runs::{Request, State, Terms};
use flowmcp_tool::{Arguments, CallContext, Result, as_text, from_index};

use crate::App;
use crate::flows::{self, Address, started_by};

const TRIGGER: &str = "task";
/// A flow that ends within this time answers its call directly.
const PATIENCE: Duration = Duration::from_secs(1);

/// `None` if the tool is no flow.
pub async fn start(
    app: &Arc<App>,
    name: &str,
    arguments: &Arguments,
    context: &CallContext,
) -> Result<Option<Job>> {
    let address = app.catalog.read_tool(name, |tool| {
        let is_flow = tool.document().source() == flows::SOURCE;
        is_flow.then(|| from_index::<Address>(tool.plan()?.as_bytes())).transpose()
    })?;
    let Some(address) = address else { return Ok(None) };
    let new = address.new_run(app, arguments.clone(), Terms::of(context), TRIGGER)?;
    let mut started = app.start(new, None).await?;
    tokio::time::timeout(PATIENCE, started.standing()).await.ok().transpose()?;
    get(app, &started.id, false).await.map(Some)
}

/// With `may_resume`, asking after a task whose server died takes it up again.
pub async fn get(app: &Arc<App>, id: &str, may_resume: bool) -> Result<Job> {
    let (run, standing) = started_by(app, id, TRIGGER).await?;
    let state = match standing.state {
        State::Completed | State::Failed => JobState::Done(flows::content(standing, false)),
        State::Cancelled => JobState::Cancelled,
        State::Running => JobState::Working("Running".to_owned()),
        State::Interrupted if may_resume && app.resume(id).await.is_ok() => {
            JobState::Working("Resumed".to_owned())
        }
        State::Waiting => {
            let asked = standing.ending.waiting.iter().map(|step| as_text(&step.input["message"]));
            let asked = asked.collect::<Vec<_>>().join("; ");
            JobState::Working(format!("Waiting for a person ({asked}): flowmcp runs approve {id}"))
        }
        State::Interrupted | State::InDoubt => {
            let error = standing.error().into_iter();
            JobState::Working(
                error.map(|it| format!("{it}. {}", it.fix.clone().unwrap_or_default())).collect(),
            )
        }
    };
    Ok(Job { id: run.run_id, created_at: run.started_at, updated_at: run.updated_at, state })
}

pub async fn cancel(app: &Arc<App>, id: &str) -> Result<()> {
    started_by(app, id, TRIGGER).await?;
    app.request(id, Request::Cancel { by: "client".into() }).await?;
    // If another process holds the run, that one cancels it.
    app.resume(id).await.ok();
    Ok(())
}
