//! How the journal reads on a terminal.

use std::io::{self, Write};

use flowmcp_app::commands::runs::history::{Events, Listed, Pruned, Saved, Shown};
use flowmcp_app::commands::runs::{Export, State, Step, StepState, Verified};

use super::live::outcome;
use crate::report::Report;
use crate::style::{bad, caution, count, dim, mark, plain, short_path, strong, summary};

pub fn step_line(step: &Step) -> String {
    let sign = match step.state {
        StepState::Open => caution("…"),
        StepState::Skipped => caution("-"),
        ended => mark(ended == StepState::Finished),
    };
    let time = step.duration_ms.map(|ms| format!("  {ms:.1} ms")).unwrap_or_default();
    let detail = match &step.error {
        Some(error) => bad(&summary(&error.message)),
        None if step.output.is_null() => String::new(),
        None => dim(&summary(&step.output.to_string())),
    };
    format!("{sign} {}{}  {detail}", plain(&step.title()), dim(&time))
}

fn state_word(state: State) -> String {
    let word = format!("{state:<11}");
    match state {
        State::Running | State::Completed => word,
        State::Failed => bad(&word),
        State::Cancelled => dim(&word),
        State::Waiting | State::Interrupted | State::InDoubt => caution(&word),
    }
}

/// To the second.
fn time(at: &str) -> String {
    dim(&format!("{:.19} UTC", at.replace('T', " ")))
}

impl Report for Listed {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.runs.is_empty() {
            return writeln!(out, "No runs. Start one with: flowmcp flow run FILE");
        }
        self.runs.iter().try_for_each(|run| {
            let (id, state) = (strong(&run.run_id), state_word(run.state));
            writeln!(out, "{id}  {state}  {}  {}", time(&run.started_at), plain(&run.flow))
        })
    }
}

impl Report for Shown {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let standing = &self.standing;
        let (id, state) = (strong(&standing.run_id), state_word(standing.state));
        writeln!(out, "{id}  {state}  {}  {}", time(&self.started_at), plain(&self.flow))?;
        if !self.input.is_empty() {
            writeln!(out, "{} {}", dim("input"), summary(&serde_json::to_string(&self.input)?))?;
        }
        if let left_out @ 1.. = self.step_count - self.steps.len() {
            writeln!(out, "{}", dim(&format!("{} before these", count(left_out, "step"))))?;
        }
        self.steps.iter().try_for_each(|step| writeln!(out, "{}", step_line(step)))?;
        standing.error().iter().try_for_each(|error| error.render(out))?;
        outcome(out, standing)?;
        standing.head.iter().try_for_each(|head| writeln!(out, "{}", dim(&format!("head {head}"))))
    }
}

impl Report for Events {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.events.iter().try_for_each(|event| {
            let what = format!("{:<15} {}", event.kind, event.step.as_deref().unwrap_or_default());
            let data = dim(&summary(event.data.get()));
            writeln!(out, "{:>4}  {}  {}  {data}", event.seq, time(&event.at), plain(&what))
        })
    }
}

impl Report for Export {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", plain(&serde_json::to_string_pretty(self)?))
    }
}

impl Report for Saved {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Wrote {}\n{}", short_path(&self.file), dim(&format!("head {}", self.head)))
    }
}

impl Report for Verified {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let (events, head) = (count(self.events as usize, "event"), format!("head {}", self.head));
        writeln!(
            out,
            "{} Run {} is whole: {events}\n{}",
            mark(true),
            plain(&self.run_id),
            dim(&head)
        )
    }
}

impl Report for Pruned {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let verb = if self.dry_run { "Would delete" } else { "Deleted" };
        writeln!(out, "{verb} {}", count(self.deleted, "run"))
    }
}
