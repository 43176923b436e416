//! A run's steps, a stretch of its events at a time, so that a long or a live run is read only once.

use flowmcp_runs::{Event, Journal, Step, StepState};
use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

const EVENTS_AT_ONCE: u64 = 5_000;

/// A step without its input and output.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// That of the event which started it, unless the browser knows it already.
    #[serde(skip_serializing_if = "Option::is_none")]
    seq: Option<u64>,
    #[serde(flatten)]
    step: Step,
    /// The node of the run's own graph in which it happens.
    outer_node: String,
}

/// What the browser has read so far.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Position {
    pub run_id: String,
    after: u64,
    open: Vec<Step>,
}

#[derive(Serialize)]
pub struct Stretch {
    /// Those that started, and those that were open.
    steps: Vec<Row>,
    after: u64,
    more: bool,
}

#[derive(Serialize)]
pub struct Detail {
    step: Step,
    notes: Vec<Event>,
}

pub fn stretch(journal: &Journal, Position { run_id, after, open }: Position) -> Result<Stretch> {
    let run = journal.find(&run_id)?;
    let mut rows: IndexMap<_, _> =
        open.into_iter().map(|it| (it.step.clone(), (None, it))).collect();
    let (mut last, mut more) = (after, true);
    while more && last - after < EVENTS_AT_ONCE {
        let page = journal.page_of_events(&run, last)?;
        more = !page.is_empty();
        for event in page {
            last = event.seq;
            if let Some(step) = Step::started_by(&event)? {
                rows.insert(step.step.clone(), (Some(event.seq), step));
            } else if let Some((_, step)) = event.step.as_ref().and_then(|id| rows.get_mut(id)) {
                step.apply(&event)?;
            }
        }
    }
    let row = |(seq, step): (_, Step)| Row {
        seq,
        outer_node: outer_node(&step.step),
        step: Step { input: Json::Null, output: Json::Null, ..step },
    };
    Ok(Stretch { steps: rows.into_values().map(row).collect(), after: last, more })
}

/// The step that the event `seq` starts, whole.
pub fn detail(journal: &Journal, run_id: &str, seq: u64) -> Result<Detail> {
    let run = journal.find(run_id)?;
    let mut page = journal.page_of_events(&run, seq.saturating_sub(1))?;
    let started = page.first().map(Step::started_by).transpose()?.flatten();
    let none = || Error::new(Code::RunNotFound, format!("Event {seq} starts no step"));
    let (mut step, mut notes) = (started.ok_or_else(none)?, Vec::new());
    while let Some(last) = page.last().map(|event| event.seq) {
        for event in page {
            if event.seq > seq && event.step.as_ref() == Some(&step.step) {
                step.apply(&event)?;
                if step.state != StepState::Open {
                    return Ok(Detail { step, notes });
                }
                notes.push(event);
            }
        }
        page = journal.page_of_events(&run, last)?;
    }
    Ok(Detail { step, notes })
}

/// A step's path names loop turns, as in `pages[2]/`, and calls. It quotes an id that could pass for a path.
fn outer_node(mut path: &str) -> String {
    loop {
        let mut quoted = serde_json::Deserializer::from_str(path).into_iter::<String>();
        let (node, rest) = match quoted.next() {
            Some(Ok(node)) if path.starts_with('"') => (node, &path[quoted.byte_offset()..]),
            _ => {
                let (node, rest) = path.split_at(path.find(['/', '[']).unwrap_or(path.len()));
                (node.to_owned(), rest)
            }
        };
        match rest.strip_prefix('[').and_then(|turn| turn.split_once('/')) {
            Some((_, inner)) => path = inner,
            None => return node,
        }
    }
}

#[test]
fn a_step_belongs_to_its_first_node_that_is_no_loop() {
    let paths = ["ask", "pages[2]/rows[0]/save/upload", "7/x", r#""a/b"[1]/"c[0]"/d"#];
    assert_eq!(paths.map(outer_node), ["ask", "save", "7", "c[0]"]);
}
