//! `flow run`: a flow file, by its path.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_flow::ir::Program;
use flowmcp_runs::{Drive, NewRun, Rehearsal, Standing, Terms, rehearse};
use flowmcp_tool::{Arguments, Error, Result};
use serde::Serialize;

use crate::App;
use crate::flows::{self, CompileOptions, audited};

/// A run that is ready to start.
pub struct Prepared {
    app: Arc<App>,
    program: Program,
    input: Arguments,
    terms: Terms,
}

/// Where a run has come to, and what is wrong if it did not come far enough.
#[derive(Serialize)]
pub struct Ran {
    #[serde(flatten)]
    pub standing: Standing,
    #[serde(flatten)]
    pub error: Option<Error>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rehearsed {
    dry_run: bool,
    #[serde(flatten)]
    pub rehearsal: Rehearsal,
}

pub fn prepare(
    app: &Arc<App>,
    file: &Path,
    action: Option<&str>,
    options: &CompileOptions,
    input: Arguments,
    timeout: Option<Duration>,
) -> Result<Prepared> {
    // A stage list has no inputs of its own: what is given replaces its fields.
    let (program, input) = match audited::is_stage_list(file) && action.is_none() {
        true => (audited::compile(app, file, &input)?.into_program()?, Arguments::new()),
        false => (flows::runnable(app, file, action, options)?, input),
    };
    let timeout = timeout.as_ref().map(Duration::as_secs_f64);
    let terms = Terms { cwd: app.home.cwd.clone(), timeout, may_spawn: true, ..Terms::default() };
    Ok(Prepared { app: app.clone(), program, input, terms })
}

impl Prepared {
    pub async fn run(self, drive: Drive) -> Result<Ran> {
        let Self { app, program, input, terms } = self;
        let new = NewRun { program: Arc::new(program), input, terms, ..NewRun::default() };
        if let Some(remote) = app.remote().await? {
            let id = remote.start(app.order(new)?).await?;
            return remote.follow(&id, 0, &drive).await.map(Ran::from);
        }
        let run = flowmcp_audit::run::create(&app.journal()?, new)?;
        let id = run.summary.run_id.clone();
        let standing = flows::drive(&app, run, drive).await;
        standing.map(Ran::from).map_err(|error| error.within(format!("Run {id} stopped")))
    }

    pub async fn rehearse(self) -> Result<Rehearsed> {
        let mut performers = flows::performers(&self.app, &self.terms);
        performers.0.extend(flowmcp_audit::previewer(&self.program)?);
        let rehearsal = rehearse(&self.program, &self.input, performers).await?;
        Ok(Rehearsed { dry_run: true, rehearsal })
    }
}

impl From<Standing> for Ran {
    fn from(standing: Standing) -> Self {
        Self { error: standing.error(), standing }
    }
}
