//! Resuming, deciding and cancelling.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_runs::{Drive, Journal, Request, Standing, State, Step, StepState, Summary};
use flowmcp_tool::{Code, Error, Result};

use crate::commands::flow::run::Ran;
use crate::{App, flows};

const POLL: Duration = Duration::from_millis(50);

pub struct Decision {
    pub approved: bool,
    /// May be left out if only one approval is open.
    pub step: Option<String>,
    pub note: String,
}

pub async fn resume(app: &Arc<App>, id: &str, drive: Drive) -> Result<Ran> {
    let journal = app.journal()?;
    match journal.claim(id) {
        Ok(run) => flows::drive(app, run, drive).await,
        Err(error) if error.code == Code::RunState => journal.standing(id),
        Err(error) => Err(error),
    }
    .map(Ran::from)
}

/// Records the decision, and takes the run on from there unless another process holds it.
pub async fn decide(app: &Arc<App>, id: &str, decision: Decision, drive: Drive) -> Result<Ran> {
    // A client could otherwise ask one run's agent to approve another run.
    if env::var_os(flowmcp_audit::RUN_VARIABLE).is_some() {
        return Err(Error::new(Code::RunState, "A stage's command cannot decide an approval")
            .fix("A person runs this command."));
    }
    let journal = app.journal()?;
    let run = journal.find(id)?.unless_ended()?;
    let Decision { approved, step, note } = decision;
    let step = choose(&run, &open_approvals(&journal, &run)?, step.as_deref())?;
    journal.request(&run, &Request::Decide { step: step.clone(), approved, note, by: user() })?;
    let is_decided = || Ok(open_approvals(&journal, &run)?.iter().all(|open| open.step != step));
    see_through(app, &journal, &run, drive, is_decided).await.map(Ran::from)
}

pub async fn cancel(app: &Arc<App>, id: &str) -> Result<Ran> {
    let journal = app.journal()?;
    let run = journal.find(id)?.unless_ended()?;
    journal.request(&run, &Request::Cancel { by: user() })?;
    let standing = see_through(app, &journal, &run, Drive::default(), || Ok(false)).await?;
    if standing.state != State::Cancelled {
        journal.find(&run.run_id)?.unless_ended()?;
    }
    Ok(Ran { standing, error: None })
}

/// Drives the run if it is free. If not, waits until its holder has done what was asked.
async fn see_through(
    app: &Arc<App>,
    journal: &Journal,
    run: &Summary,
    drive: Drive,
    is_done: impl Fn() -> Result<bool>,
) -> Result<Standing> {
    loop {
        match journal.claim(&run.run_id) {
            Ok(run) => return flows::drive(app, run, drive).await,
            Err(error) if !matches!(error.code, Code::RunBusy | Code::RunState) => {
                return Err(error);
            }
            Err(error)
                if error.code == Code::RunState || drive.stop.is_cancelled() || is_done()? =>
            {
                return journal.standing(&run.run_id);
            }
            Err(_) => tokio::time::sleep(POLL).await,
        }
    }
}

fn open_approvals(journal: &Journal, run: &Summary) -> Result<Vec<Step>> {
    let (mut steps, _) = journal.steps(run, 0)?;
    steps.retain(|step| step.state == StepState::Open && step.is_approval());
    Ok(steps)
}

fn choose(run: &Summary, open: &[Step], wanted: Option<&str>) -> Result<String> {
    let Summary { run_id, state, .. } = run;
    let is_wanted = |step: &&Step| wanted.is_none_or(|name| name == step.step || name == step.node);
    let message = match (&open.iter().filter(is_wanted).collect::<Vec<_>>()[..], wanted) {
        ([only], _) => return Ok(only.step.clone()),
        _ if open.is_empty() => {
            let message = format!("Run {run_id} waits for no approval: it is {state}");
            return Err(Error::new(Code::RunState, message));
        }
        ([], Some(name)) => format!("Run {run_id} does not wait at \"{name}\""),
        _ => format!("Run {run_id} waits for several approvals"),
    };
    let names: Vec<_> = open.iter().map(|step| step.step.as_str()).collect();
    Err(Error::new(Code::RunState, message)
        .fix(format!("Name one with --step: {}", names.join(", "))))
}

fn user() -> String {
    env::var(if cfg!(windows) { "USERNAME" } else { "USER" }).unwrap_or_default()
}
