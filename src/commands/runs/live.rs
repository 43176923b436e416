//! Driving a run from the command line: its progress, Ctrl-C, and how it ended.

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flowmcp_app::App;
use flowmcp_app::commands::flow::run::Ran;
use flowmcp_app::commands::runs::{
    Drive, Event, Observer, Standing, State, Step, StepState, kinds,
};
use flowmcp_tool::{Result, as_text, shell_word};
use indicatif::ProgressBar;

use super::history::step_line;
use crate::commands::call::{block_on, content};
use crate::commands::project;
use crate::report::{Output, Report};
use crate::signals::Signals;
use crate::style::{caution, command, count, dim, plain};

/// After this many, only the spinner counts on.
const STEPS_LISTED: usize = 200;
const TICK: Duration = Duration::from_millis(100);

pub fn drive<F: Future<Output = Result<Ran>>>(
    app: &App,
    output: Output,
    start: impl FnOnce(Drive) -> F,
) -> Result<ExitCode> {
    let progress = Arc::new(Progress::new());
    let shown = progress.clone();
    let observer: Option<Observer> = Some(Arc::new(move |event| shown.show(event)));
    let drive = Drive { observer, stop: app.stop_signal(), ..Drive::default() };
    block_on(async {
        let (mut signals, stop) = (Signals::new()?, drive.stop.clone());
        tokio::spawn(async move {
            signals.next().await;
            stop.cancel();
        });
        let ran = start(drive).await;
        progress.spinner.finish_and_clear();
        let code = ran.map(|ran| output.show(ran));
        app.close().await;
        code
    })?
}

/// Shows nothing but a flow's own messages unless stderr is a terminal.
struct Progress {
    spinner: ProgressBar,
    open: Mutex<HashMap<String, Step>>,
}

impl Progress {
    fn new() -> Self {
        let spinner = ProgressBar::new_spinner();
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(TICK);
        }
        Self { spinner, open: Mutex::default() }
    }

    fn show(&self, event: &Event) {
        let is_log =
            event.kind == kinds::STEP_STARTED && event.data.get().starts_with(r#"{"kind":"log""#);
        if self.spinner.is_hidden() && !is_log {
            return;
        }
        let mut open = self.open.lock().expect("no holder panics");
        match (Step::started_by(event), &event.step) {
            (Ok(Some(step)), _) if is_log => {
                let message = plain(&as_text(&step.input["message"]));
                self.spinner.suspend(|| tracing::info!("{message}"));
            }
            (Ok(Some(step)), _) => {
                let done = count(self.spinner.position() as usize, "step");
                self.spinner.set_message(format!("{}  {}", plain(&step.title()), dim(&done)));
                open.insert(step.step.clone(), step);
            }
            (_, Some(id)) => {
                let Some(step) = open.get_mut(id) else { return };
                if step.apply(event).is_ok() && step.state != StepState::Open {
                    if self.spinner.position() < STEPS_LISTED as u64 {
                        self.spinner.println(step_line(step));
                    }
                    self.spinner.inc(1);
                    open.remove(id);
                }
            }
            _ => {}
        }
    }
}

impl Report for Ran {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.error {
            Some(error) => error.render(out)?,
            None => outcome(out, &self.standing)?,
        }
        let Standing { run_id, state, .. } = &self.standing;
        writeln!(out, "{}", dim(&format!("Run {run_id}: {state}")))
    }

    fn succeeded(&self) -> bool {
        self.error.is_none()
    }
}

/// A run's content, or what it needs from a person.
pub fn outcome(out: &mut dyn Write, standing: &Standing) -> io::Result<()> {
    let Standing { run_id, state, ending, .. } = standing;
    if !ending.content.is_null() && !project::render::stages(out, &ending.content)? {
        content(out, &ending.content)?;
    }
    for step in &ending.waiting {
        let which = format!(" --step {}", shell_word(&step.step));
        let which = if ending.waiting.len() > 1 { &which } else { "" };
        writeln!(
            out,
            "{} {}",
            caution("Approval needed:"),
            plain(&as_text(&step.input["message"]))
        )?;
        for verb in ["approve", "reject"] {
            writeln!(out, "  {}", command(&format!("flowmcp runs {verb} {run_id}{which}")))?;
        }
    }
    for step in ending.in_doubt.iter().filter(|_| *state != State::InDoubt) {
        let doubt = format!("{} may or may not have taken effect.", step.title());
        writeln!(out, "{}", caution(&doubt))?;
    }
    Ok(())
}
