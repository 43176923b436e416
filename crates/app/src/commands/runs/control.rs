//! Resuming, deciding and cancelling. Where workers drive the runs, each is a signal and a wait.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_runs::{
    Doubt, Drive, Journal, Remote, Request, Standing, State, Step, StepState, Summary, kinds,
};
use flowmcp_tool::{Code, Error, Result};
use serde_json::Value;

use crate::commands::flow::run::Ran;
use crate::{App, flows};

const POLL: Duration = Duration::from_millis(50);

pub struct Decision {
    pub approved: bool,
    /// May be left out if only one approval is open.
    pub step: Option<String>,
    pub note: String,
}

/// For a run that has completed it gives the result, so that resuming twice does no harm.
pub async fn resume(app: &Arc<App>, id: &str, drive: Drive) -> Result<Ran> {
    let journal = app.record(id).await?;
    let run = journal.find(id)?;
    let standing = match (app.remote().await?, run.state) {
        (_, State::Completed | State::Failed | State::Cancelled) => None,
        (Some(remote), _) => Some(resume_elsewhere(&*remote, &journal, &run, &drive).await?),
        (None, _) => match journal.claim(id) {
            Ok(run) => Some(flows::drive(app, run, drive).await?),
            Err(error) if error.code == Code::RunState => None,
            Err(error) => return Err(error),
        },
    };
    standing.map_or_else(|| ended_earlier(&journal, id), |standing| Ok(standing.into()))
}

/// Its failure is an old one, which following the fix will not undo.
fn ended_earlier(journal: &Journal, id: &str) -> Result<Ran> {
    let Ran { standing, error } = journal.standing(id)?.into();
    let when = "The run has ended, and cannot be resumed";
    let error =
        error.map(|error| error.within(when).fix("Mend the cause, and run the flow again."));
    Ok(Ran { standing, error })
}

/// No run is ever interrupted there, so without a doubt to settle this only follows it.
async fn resume_elsewhere(
    remote: &dyn Remote,
    journal: &Journal,
    run: &Summary,
    drive: &Drive,
) -> Result<Standing> {
    let (id, seq) = (&run.run_id, journal.length(run)?);
    let standing = journal.standing(id)?;
    match (standing.state, drive.doubt) {
        (State::InDoubt, Some(doubt)) => {
            let is_in_doubt =
                |step: &str| standing.ending.in_doubt.iter().any(|it| it.step == step);
            Doubt::check_steps(&drive.doubted_steps, is_in_doubt)?;
            remote.settle(id, seq, doubt, &drive.doubted_steps).await?;
        }
        (State::Running, _) => {}
        _ => return Ok(standing),
    }
    remote.follow(id, seq, drive).await
}

/// Records the decision, and takes the run on from there unless another process holds it.
pub async fn decide(app: &Arc<App>, id: &str, decision: Decision, drive: Drive) -> Result<Ran> {
    // A client could otherwise ask one run's agent to approve another run.
    if env::var_os(flowmcp_audit::RUN_VARIABLE).is_some() {
        return Err(Error::new(Code::RunState, "A stage's command cannot decide an approval")
            .fix("A person runs this command."));
    }
    let journal = app.record(id).await?;
    let run = journal.find(id)?.unless_ended()?;
    let (Decision { approved, step, note }, before) = (decision, journal.length(&run)?);
    let step = choose(&run, &open_approvals(&journal, &run)?, step.as_deref())?;
    app.request(&run.run_id, Request::Decide { step: step.clone(), approved, note, by: user() })
        .await?;
    let standing = match app.remote().await? {
        Some(remote) => await_decision(&*remote, &run, (&step, approved), before, &drive).await,
        None => {
            let is_decided =
                || Ok(open_approvals(&journal, &run)?.iter().all(|open| open.step != step));
            see_through(app, &journal, &run, drive, is_decided).await
        }
    };
    standing.map(Ran::from)
}

/// A signal gets no answer, so the events after `before` tell whether another's came first.
async fn await_decision(
    remote: &dyn Remote,
    run: &Summary,
    (step, approved): (&str, bool),
    before: u64,
    drive: &Drive,
) -> Result<Standing> {
    // A run in doubt takes the decision when it goes on.
    let mut after = if run.state == State::InDoubt { before - 1 } else { before };
    let (standing, journal, run) = loop {
        let standing = remote.follow(&run.run_id, after, drive).await?;
        let journal = remote.record(&run.run_id).await?;
        let run = journal.find(&run.run_id)?;
        let is_unheard = standing.state == State::Waiting
            && standing.ending.waiting.iter().any(|it| it.step == step);
        if !is_unheard || drive.stop.is_cancelled() {
            break (standing, journal, run);
        }
        // The run came to wait before the signal reached it.
        journal.events(&run, after, |event| {
            if standing.head.as_ref() == Some(&event.hash) {
                after = event.seq;
            }
            Ok(())
        })?;
    };
    journal.events(&run, before, |event| {
        let is_decision = event.kind == kinds::STEP_FINISHED && event.step.as_deref() == Some(step);
        if is_decision && event.read::<Value>()?["output"]["approved"] != approved {
            return Err(Error::new(Code::RunState, format!("{step} is already decided")));
        }
        Ok(())
    })?;
    Ok(standing)
}

pub async fn cancel(app: &Arc<App>, id: &str) -> Result<Ran> {
    let journal = app.record(id).await?;
    let run = journal.find(id)?.unless_ended()?;
    app.request(&run.run_id, Request::Cancel { by: user() }).await?;
    let standing = match app.remote().await? {
        Some(remote) => remote.follow(&run.run_id, u64::MAX, &Drive::default()).await?,
        None => see_through(app, &journal, &run, Drive::default(), || Ok(false)).await?,
    };
    if standing.state != State::Cancelled {
        app.record(&run.run_id).await?.find(&run.run_id)?.unless_ended()?;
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
