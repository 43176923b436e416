//! Brings a machine to where a run's record ends.

use flowmcp_flow::{Effect, Machine};
use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexMap;

use crate::chain::{Head, altered};
use crate::mask::Mask;
use crate::steps::Finish;
use crate::{Event, Performers, Run, kinds};

pub struct Replayed<'r> {
    pub machine: Machine<'r>,
    pub head: Head,
    pub mask: Mask,
    /// The effects without a result, each with its `step.started` if it has one.
    pub open: IndexMap<String, (Effect<'r>, Option<Event>)>,
}

pub fn replay<'r>(run: &'r Run, performers: &Performers) -> Result<Replayed<'r>> {
    let mut mask = Mask::new(&run.summary.run_id, &run.program, &run.input);
    let mut machine = Machine::start(&run.program, &mask.reveal_input(&run.input))?;
    let unstarted = |effect: Effect<'r>| (effect.id.clone(), (effect, None));
    let mut open: IndexMap<_, _> = machine.advance().into_iter().map(unstarted).collect();
    if run.is_new {
        return Ok(Replayed {
            machine,
            head: Head { seq: 1, hash: run.summary.head.clone() },
            mask,
            open,
        });
    }
    let head = run.journal.follow(&run.summary, |event| {
        let Some(step) = event.step.clone() else { return Ok(()) };
        let stray =
            |seq| altered(format!("event {seq} is about {step}, which the flow did not ask for"));
        let result = match &*event.kind {
            kinds::STEP_STARTED | kinds::STEP_WITHDRAWN => {
                let (effect, started) = open.get_mut(&step).ok_or_else(|| stray(event.seq))?;
                mask.prepare(&run.program, effect, performers.of(effect.action));
                *started = (event.kind == kinds::STEP_STARTED).then_some(event);
                return Ok(());
            }
            kinds::STEP_FINISHED if mask.withholds_result_of(&step) => {
                let message = format!("The run cannot go on: the result of {step} was withheld");
                return Err(Error::new(Code::FlowUnsupported, message)
                    .fix("Cancel it, and run the script again. key(\"NAME\") survives a resume."));
            }
            kinds::STEP_FINISHED => Ok(event.read::<Finish>()?.output),
            kinds::STEP_FAILED => Err(event.read::<Error>()?),
            _ => return Ok(()),
        };
        let result = mask.reveal(result);
        let (effect, _) = open.swap_remove(&step).ok_or_else(|| stray(event.seq))?;
        performers.of(effect.action).recall(&effect, &result);
        machine.resolve(&step, result);
        open.extend(machine.advance().into_iter().map(unstarted));
        Ok(())
    })?;
    Ok(Replayed { machine, head, mask, open })
}
