//! A run that this process holds: a new one, or one taken up again.

use std::path::PathBuf;
use std::sync::Arc;

use flowmcp_flow::Machine;
use flowmcp_flow::ir::Program;
use flowmcp_tool::{Arguments, CallContext, Code, Error, Result};
use serde::{Deserialize, Serialize};

use crate::journal::{Lease, Pinned};
use crate::mask::Mask;
use crate::{Event, Journal, Summary, kinds};

/// What a run is allowed. They are journalled, so that resuming cannot widen them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terms {
    /// The folder whose settings and keys the run uses.
    pub cwd: PathBuf,
    /// For each step, in seconds.
    pub timeout: Option<f64>,
    /// How many flows and events led to this run.
    pub depth: u32,
    pub read_only: bool,
    /// Whether the flow may start commands that it names itself.
    pub may_spawn: bool,
}

impl Terms {
    /// Those of a run that a call starts.
    pub fn of(call: &CallContext) -> Self {
        let timeout = Some(call.timeout.as_secs_f64());
        Self { timeout, depth: call.depth, read_only: call.read_only, ..Self::default() }
    }

    /// The context of the calls that the run makes.
    pub fn call_context(&self) -> CallContext {
        let usual = CallContext::default();
        let timeout = self.timeout.map_or(usual.timeout, std::time::Duration::from_secs_f64);
        CallContext { timeout, depth: self.depth + 1, read_only: self.read_only, ..usual }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NewRun {
    pub program: Arc<Program>,
    pub input: Arguments,
    pub terms: Terms,
    /// A random one is made if this is `None`.
    #[serde(skip)]
    pub id: Option<String>,
    /// Groups runs for `Filter::scope`.
    #[serde(skip)]
    pub scope: String,
    /// Whatever a list of runs should show, such as the trigger.
    pub labels: Arguments,
}

/// The data of `run.started`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Opening {
    pub run_id: String,
    pub flow: String,
    /// The digest of the pinned program.
    pub program: String,
    pub input: Arguments,
    pub terms: Terms,
    pub labels: Arguments,
}

impl NewRun {
    /// The `run.started` of a run that withholds nothing.
    pub fn opening(&self, run_id: &str) -> Event {
        let opening = self.describe(run_id, &Pinned::of(&self.program), self.input.clone());
        Event::new(kinds::RUN_STARTED, None, &opening)
    }

    fn describe(&self, run_id: &str, pinned: &Pinned, input: Arguments) -> Opening {
        Opening {
            run_id: run_id.to_owned(),
            flow: self.program.name.clone(),
            program: pinned.digest.clone(),
            input,
            terms: self.terms.clone(),
            labels: self.labels.clone(),
        }
    }
}

/// While this exists, no other can for the same run, in any process.
pub struct Run {
    pub summary: Summary,
    pub program: Arc<Program>,
    pub input: Arguments,
    pub terms: Terms,
    pub(crate) journal: Journal,
    pub is_new: bool,
    pub(crate) lease: Lease,
}

impl Journal {
    /// Nothing is written if the input does not fit the program. An id that is taken fails with
    /// `Code::RunState`.
    pub fn create(&self, new: NewRun) -> Result<Run> {
        Machine::start(&new.program, &new.input)?;
        let run_id = new.id.clone().unwrap_or_else(random_id);
        let lease = self.lease_unused(&run_id)?;
        let (pinned, mask) =
            (Pinned::of(&new.program), Mask::new(&run_id, &new.program, &new.input));
        let opening = new.describe(&run_id, &pinned, mask.conceal_input(&new.program, &new.input));
        let event = Event::new(kinds::RUN_STARTED, None, &opening);
        let summary = self.insert(&new, &run_id, &pinned, event)?;
        let NewRun { program, input, terms, .. } = new;
        Ok(Run { summary, program, input, terms, journal: self.clone(), is_new: true, lease })
    }

    fn lease_unused(&self, id: &str) -> Result<Lease> {
        let taken = || Error::new(Code::RunState, format!("There is a run {id} already"));
        let lease = self
            .lease(id)
            .map_err(|error| if error.code == Code::RunBusy { taken() } else { error })?;
        match self.find(id) {
            Ok(run) if run.run_id == id => {
                if run.state.is_final() {
                    lease.discard();
                }
                Err(taken())
            }
            _ => Ok(lease),
        }
    }

    /// Takes up a run that has not ended. Fails with `Code::RunBusy` while another holds it.
    pub fn claim(&self, id: &str) -> Result<Run> {
        let id = self.find(id)?.unless_ended()?.run_id;
        let lease = self.lease(&id)?;
        // Its last holder may have ended it since.
        let summary = self.find(&id)?.unless_ended()?;
        let Opening { program, input, terms, .. } = self.opening(&summary)?;
        let program = Arc::new(self.program(&program)?);
        Ok(Run { summary, program, input, terms, journal: self.clone(), is_new: false, lease })
    }

    /// The program that a run pinned.
    pub fn program_of(&self, run: &Summary) -> Result<Program> {
        self.program(&self.opening(run)?.program)
    }

    pub fn terms_of(&self, run: &Summary) -> Result<Terms> {
        self.opening(run).map(|opening| opening.terms)
    }

    pub fn input_of(&self, run: &Summary) -> Result<Arguments> {
        self.opening(run).map(|opening| opening.input)
    }
}

impl Run {
    pub fn journal(&self) -> &Journal {
        &self.journal
    }
}

impl Summary {
    pub fn unless_ended(self) -> Result<Self> {
        if !self.state.is_final() {
            return Ok(self);
        }
        let Self { run_id, state, .. } = self;
        Err(Error::new(Code::RunState, format!("Run {run_id} has ended: it is {state}"))
            .fix(format!("See its result with: flowmcp runs show {run_id}")))
    }
}

pub fn random_id() -> String {
    let mut bytes = [0; 8];
    getrandom::fill(&mut bytes).expect("the system has randomness");
    hex::encode(bytes)
}
