//! Finding runs, and reading their events.

use flowmcp_tool::{Arguments, Code, Error, Result};
use rusqlite::types::Type;
use rusqlite::{Row, ToSql, params};
use serde::{Deserialize, Serialize};

use super::Journal;
use crate::chain::altered;
use crate::run::Opening;
use crate::{Event, NewRun, State};

/// Events are read in pages of about this size, so that a long run neither fills memory nor holds
/// up writers.
const PAGE_BYTES: usize = 256 << 10;
const SHORTEST_PREFIX: usize = 4;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    #[serde(skip)]
    pub(crate) number: i64,
    pub run_id: String,
    pub flow: String,
    pub file: String,
    pub state: State,
    pub started_at: String,
    /// When the state last changed.
    pub updated_at: String,
    #[serde(default, skip_serializing_if = "Arguments::is_empty")]
    pub labels: Arguments,
    #[serde(skip)]
    pub scope: String,
    /// The hash of the event with which the state last changed.
    #[serde(skip)]
    pub(crate) head: String,
}

impl Summary {
    /// Without the id and the times, which whoever starts it gives.
    pub fn of(new: &NewRun) -> Self {
        Self {
            number: 0,
            run_id: String::new(),
            flow: new.program.name.clone(),
            file: new.terms.cwd.join(&new.program.entry().file).display().to_string(),
            state: State::Running,
            started_at: String::new(),
            updated_at: String::new(),
            labels: new.labels.clone(),
            scope: new.scope.clone(),
            head: String::new(),
        }
    }

    /// The run that `id` names, among those whose ids begin with it. An equal one must come first.
    pub fn choose(id: &str, mut found: Vec<Self>) -> Result<Self> {
        let is_exact = found.first().is_some_and(|run| run.run_id == id);
        let message = match found.len() {
            _ if is_exact => return Ok(found.remove(0)),
            1 if id.len() >= SHORTEST_PREFIX => return Ok(found.remove(0)),
            2.. => format!("Several runs begin with \"{id}\""),
            _ => format!("There is no run \"{id}\""),
        };
        Err(Error::new(Code::RunNotFound, message).fix("See the runs with: flowmcp runs list"))
    }
}

#[derive(Debug, Default)]
pub struct Filter<'a> {
    pub flow: Option<&'a str>,
    pub state: Option<State>,
    pub scope: Option<&'a str>,
    pub limit: Option<usize>,
}

impl Journal {
    /// Newest first.
    pub fn list(&self, filter: &Filter) -> Result<Vec<Summary>> {
        let Filter { flow, state, scope, limit } = *filter;
        // Only its lease tells a running run from an interrupted one.
        let is_unsure = matches!(state, Some(State::Running | State::Interrupted));
        let rows = limit.filter(|_| !is_unsure).and_then(|limit| i64::try_from(limit).ok());
        let mut runs = self.summaries(
            "flow = ifnull(?1, flow) AND scope = ifnull(?2, scope)
             AND (state = ifnull(?3, state) OR ?4 AND state = 'running')
             ORDER BY number DESC LIMIT ifnull(?5, -1)",
            params![flow, scope, state.map(State::as_str), is_unsure, rows],
        )?;
        runs.retain(|run| state.is_none_or(|state| state == run.state));
        runs.truncate(limit.unwrap_or(usize::MAX));
        Ok(runs)
    }

    /// The runs of a file that a process holds now.
    pub fn running(&self, file: &str) -> Result<Vec<Summary>> {
        let mut runs = self.summaries("state = 'running' AND file = ?", &[&file])?;
        runs.retain(|run| run.state == State::Running);
        Ok(runs)
    }

    /// By its id, or by a start of it that no other run shares.
    pub fn find(&self, id: &str) -> Result<Summary> {
        let found = self.summaries("id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 2", &[&id])?;
        Summary::choose(id, found)
    }

    /// Visits the events after the given one, in order.
    pub fn events(
        &self,
        run: &Summary,
        after: u64,
        mut visit: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        self.rows(run, after, |seq, body, hash| visit(Event::from_row(seq, body, hash)?))
    }

    /// Some of the events after the given one: none only if there are no more.
    pub fn page_of_events(&self, run: &Summary, after: u64) -> Result<Vec<Event>> {
        let page = self.page("ORDER BY seq", run, after)?;
        page.iter().map(|(seq, body, hash)| Event::from_row(*seq, body, hash)).collect()
    }

    pub(crate) fn opening(&self, run: &Summary) -> Result<Opening> {
        let first = self.edge_event(run, "ASC")?.filter(|first| first.seq == 1);
        let opening: Option<Opening> = first.map(|first| first.read()).transpose()?;
        let opening = opening.filter(|opening| opening.run_id == run.run_id);
        opening.ok_or_else(|| altered("the run's first event is missing".to_owned()))
    }

    /// The number of the run's last event.
    pub fn length(&self, run: &Summary) -> Result<u64> {
        Ok(self.last_event(run)?.map_or(0, |last| last.seq))
    }

    pub fn last_event(&self, run: &Summary) -> Result<Option<Event>> {
        self.edge_event(run, "DESC")
    }

    fn edge_event(&self, run: &Summary, order: &str) -> Result<Option<Event>> {
        let page = self.page(&format!("ORDER BY seq {order} LIMIT 1"), run, 0)?;
        page.first().map(|(seq, body, hash)| Event::from_row(*seq, body, hash)).transpose()
    }

    pub(crate) fn rows(
        &self,
        run: &Summary,
        mut after: u64,
        mut visit: impl FnMut(u64, &str, &str) -> Result<()>,
    ) -> Result<()> {
        loop {
            let page = self.page("ORDER BY seq", run, after)?;
            page.iter().try_for_each(|(seq, body, hash)| visit(*seq, body, hash))?;
            let Some((last, ..)) = page.last() else { return Ok(()) };
            after = *last;
        }
    }

    fn page(&self, order: &str, run: &Summary, after: u64) -> Result<Vec<(u64, String, String)>> {
        self.read(|connection| {
            let select =
                format!("SELECT seq, body, hash FROM events WHERE run = ? AND seq > ? {order}");
            let mut statement = connection.prepare_cached(&select)?;
            let mut rows = statement.query([run.number, after.try_into().unwrap_or(i64::MAX)])?;
            let (mut page, mut bytes) = (Vec::new(), 0);
            while bytes < PAGE_BYTES
                && let Some(row) = rows.next()?
            {
                let (seq, body, hash): (i64, String, String) = row.try_into()?;
                bytes += body.len();
                page.push((seq.unsigned_abs(), body, hash));
            }
            Ok(page)
        })
    }

    fn summaries(&self, condition: &str, values: &[&dyn ToSql]) -> Result<Vec<Summary>> {
        let select = |condition: &str, values: &[&dyn ToSql]| {
            self.read(|connection| {
                let select = format!(
                    "SELECT number, id, flow, file, state, started_at, updated_at, labels, scope, head
                     FROM runs WHERE {condition}"
                );
                let mut statement = connection.prepare_cached(&select)?;
                statement.query_map(values, summary)?.collect::<rusqlite::Result<Vec<_>>>()
            })
        };
        let mut runs = select(condition, values)?;
        let is_unheld =
            |run: &&mut Summary| run.state == State::Running && !self.is_leased(&run.run_id);
        for run in runs.iter_mut().filter(is_unheld) {
            // Its holder may have stopped it in good order since it was read.
            match select("number = ? AND state != 'running'", &[&run.number])?.pop() {
                Some(stopped) => *run = stopped,
                None => run.state = State::Interrupted,
            }
        }
        Ok(runs)
    }
}

fn summary(row: &Row) -> rusqlite::Result<Summary> {
    let malformed =
        |column, cause| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, cause);
    let text = |column| row.get_ref(column).and_then(|value| Ok(value.as_str()?));
    Ok(Summary {
        number: row.get(0)?,
        run_id: row.get(1)?,
        flow: row.get(2)?,
        file: row.get(3)?,
        state: text(4)?.parse().map_err(|cause: String| malformed(4, cause.into()))?,
        started_at: row.get(5)?,
        updated_at: row.get(6)?,
        labels: serde_json::from_str(text(7)?).map_err(|cause| malformed(7, cause.into()))?,
        scope: row.get(8)?,
        head: row.get(9)?,
    })
}

impl Event {
    pub(crate) fn from_row(seq: u64, body: &str, hash: &str) -> Result<Self> {
        let event: Self = serde_json::from_str(body)
            .map_err(|cause| altered(format!("event {seq} is malformed: {cause}")))?;
        Ok(Self { hash: hash.to_owned(), ..event })
    }
}
