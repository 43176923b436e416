//! Flows that the clock starts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_flow::ir::Trigger;
use flowmcp_runs::NewRun;
use flowmcp_tool::{Arguments, Code, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Triggers;
use super::schedules::Schedules;
use crate::App;
use crate::flows::Address;

/// How soon an edit, or a jump of the clock, is noticed.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

struct Routine {
    trigger: Trigger,
    due: Option<Timestamp>,
}

pub async fn keep_time(triggers: Triggers) {
    let (mut routines, mut schedules) = (HashMap::<Address, Routine>::new(), Schedules::default());
    loop {
        let app = triggers.live.last_good();
        schedules.keep(&triggers, &app).await;
        let (now, mut earlier) = (Timestamp::now(), std::mem::take(&mut routines));
        for flow in app.shelf.flows().iter().filter(|_| app.temporal.is_none()) {
            let Some(trigger @ (Trigger::Cron(_) | Trigger::FixedRate(_))) = &flow.outline.trigger
            else {
                continue;
            };
            let known = earlier.remove(&flow.address).filter(|known| known.trigger == *trigger);
            let mut routine = known.unwrap_or_else(|| Routine {
                trigger: trigger.clone(),
                due: first_firing(trigger, now),
            });
            if let Some(due) = routine.due.filter(|due| *due <= now) {
                if let Err(error) = fire(&triggers, &app, &flow.address, due).await
                    && error.code != Code::RunState
                {
                    tracing::warn!(code = error.code.as_str(), "{error}");
                }
                routine.due = firing_after(trigger, now);
            }
            routines.insert(flow.address.clone(), routine);
        }
        let next = routines.values().filter_map(|routine| routine.due).min();
        let wait =
            next.map(|next| next.duration_since(Timestamp::now()).try_into().unwrap_or_default());
        let sleep = tokio::time::sleep(wait.unwrap_or(LONGEST_SLEEP).min(LONGEST_SLEEP));
        if app.engine.stop.run_until_cancelled(sleep).await.is_none() {
            return;
        }
    }
}

/// The run's id follows from the time, so several servers on one journal start it once.
async fn fire(
    triggers: &Triggers,
    app: &Arc<App>,
    address: &Address,
    due: Timestamp,
) -> Result<()> {
    let (id, file) = (address.run_id(app, &[&due.to_string()]), address.file.display().to_string());
    if let Some(last) = app.journal()?.running(&file)?.iter().find(|run| run.run_id != id) {
        tracing::warn!(run = last.run_id, "{} is skipped, as its last run goes on", last.flow);
        return Ok(());
    }
    let new = address.new_run(app, Arguments::new(), triggers.terms(), "routine")?;
    app.start(NewRun { id: Some(id), ..new }, None).await.map(drop)
}

/// A fixed rate's periods are counted from 1970, and the current one is due at once.
fn first_firing(trigger: &Trigger, now: Timestamp) -> Option<Timestamp> {
    match trigger {
        Trigger::FixedRate(rate) => period_start(*rate, now, 0),
        _ => firing_after(trigger, now),
    }
}

/// A cron is in the machine's time zone.
fn firing_after(trigger: &Trigger, now: Timestamp) -> Option<Timestamp> {
    match trigger {
        Trigger::FixedRate(rate) => period_start(*rate, now, 1),
        Trigger::Cron(pattern) => {
            let second =
                Timestamp::from_second(now.as_second()).ok()?.to_zoned_datetime(TimeZone::system());
            let next = flowmcp_flow::cron(pattern).ok()?.find_next_occurrence(&second, false);
            Some(next.ok()?.timestamp())
        }
        Trigger::Controller { .. } | Trigger::Event(_) => None,
    }
}

fn period_start(rate: u64, now: Timestamp, periods_ahead: i64) -> Option<Timestamp> {
    let rate = i64::try_from(rate).ok()?;
    let period = now.as_millisecond().checked_div(rate)? + periods_ahead;
    Timestamp::from_millisecond(period.checked_mul(rate)?).ok()
}
