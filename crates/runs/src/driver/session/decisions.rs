//! What people decide about a run: approvals, cancellations, and writes in doubt.

use flowmcp_flow::Effect;
use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::Session;
use crate::standing::Ending;
use crate::{Doubt, Drive, Event, Request, Run, Standing, State, kinds};

impl<'r> Session<'r> {
    /// Gives a standing if the run cannot go on.
    pub(super) async fn take_up(
        &mut self,
        drive: &Drive,
        doubted: IndexMap<String, Effect<'r>>,
    ) -> Result<Option<Standing>> {
        let Run { journal, summary, .. } = self.run;
        let requests = journal.requests(summary)?;
        if let Some(Request::Cancel { by }) = requests.first() {
            return self.cancel(by).await.map(Some);
        }
        let is_decided = requests.iter().any(|request| self.is_awaited(request));
        match (summary.state, drive.doubt) {
            (State::Waiting, _) if !is_decided => {
                return journal.standing(&summary.run_id).map(Some);
            }
            (State::InDoubt, None) => return journal.standing(&summary.run_id).map(Some),
            (_, Some(doubt)) => self.settle(doubted, doubt, &drive.doubted_steps)?,
            (_, None) => {}
        }
        if !self.writes.is_empty() {
            return self.stop(State::InDoubt, Ending::default()).await.map(Some);
        }
        self.recorder.add(Event::new(kinds::RUN_RESUMED, None, &json!({})));
        self.recorder.commit(Some(State::Running), false)?;
        self.obey(requests).await
    }

    fn settle(
        &mut self,
        mut doubted: IndexMap<String, Effect<'r>>,
        doubt: Doubt,
        only: &[String],
    ) -> Result<()> {
        if let Some(stray) = only.iter().find(|step| !doubted.contains_key(*step)) {
            return Err(Error::new(Code::RunState, format!("The step {stray} is not in doubt")));
        }
        doubted.retain(|id, _| only.is_empty() || only.contains(id));
        for (id, effect) in doubted {
            match doubt {
                Doubt::Skip => self.finish(&id, Ok(Json::Null), true),
                Doubt::Retry => {
                    self.writes.swap_remove(&id);
                    self.recorder.add(Event::new(kinds::STEP_WITHDRAWN, Some(&id), &json!({})));
                    self.unstarted.push_back(effect);
                }
            }
        }
        Ok(())
    }

    /// Nobody should be asked about a run that is failing.
    pub(super) fn withdraw_pointless_approval(&mut self) -> bool {
        let pointless = self
            .approvals
            .keys()
            .find_map(|id| Some((id.clone(), self.machine.failure_beside(id)?.clone())));
        let Some((id, fault)) = pointless else { return false };
        self.approvals.shift_remove(&id);
        self.finish(&id, Err(fault.into()), false);
        true
    }

    fn is_awaited(&self, request: &Request) -> bool {
        matches!(request, Request::Decide { step, .. } if self.approvals.contains_key(step))
    }

    pub(super) async fn obey(&mut self, requests: Vec<Request>) -> Result<Option<Standing>> {
        for request in requests {
            match request {
                Request::Cancel { by } => return self.cancel(&by).await.map(Some),
                Request::Decide { step, approved, note, by } => {
                    if self.approvals.shift_remove(&step).is_some() {
                        let decision = json!({ "approved": approved, "note": note, "by": by });
                        self.finish(&step, Ok(decision), false);
                    }
                }
            }
        }
        Ok(None)
    }

    async fn cancel(&mut self, by: &str) -> Result<Standing> {
        self.recorder.add_cancellation(by);
        self.stop(State::Cancelled, Ending::default()).await
    }
}
