//! `getDepartures`.
//!
//! All of a stop's times are read from the index and put in order. Trips are then looked up
//! one by one, only until there are enough that run.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use flowmcp_tool::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use rusqlite::Row;
use serde_json::{Value, json};

use super::calendar::services_on;
use super::timetable::Timetable;
use crate::Answer;
use crate::generated::{Given, first};
use crate::gtfs::time::{DAY, Time, parse_date};

/// A row of `stop_times` that departs once, or at intervals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    /// Seconds from the start of the day that was asked for.
    next: i64,
    /// How many days before that one the trip's service day is.
    days_back: i64,
    row: i64,
    headway: i64,
    /// `next` stays below this.
    end: i64,
}

impl Call {
    fn once(row: i64, Time(next): Time) -> Self {
        Self { next, days_back: 0, row, headway: 1, end: next + 1 }
    }

    /// The same call of an earlier service day.
    fn days_back(self, days_back: i64) -> Self {
        let shift = days_back * DAY;
        Self { next: self.next - shift, end: self.end - shift, days_back, ..self }
    }

    /// What is left of the call from this time on.
    fn since(self, time: i64) -> Option<Self> {
        let missed = ((time - self.next).max(0) + self.headway - 1) / self.headway;
        let next = self.next + missed * self.headway;
        (next < self.end).then_some(Self { next, ..self })
    }
}

pub fn find(timetable: &Timetable, given: &Given) -> Result<Answer> {
    let Time(from) = Time::parse(given.text("from_time").trim().as_bytes())
        .ok_or_else(|| given.refuse("from_time", "be a time such as 08:05:00"))?;
    let read_date = |text: String| {
        let date = parse_date(text.trim().as_bytes());
        date.ok_or_else(|| given.refuse("date", "be a date such as 2027-01-31"))
    };
    let (date, limit) = (given.optional("date").map(read_date).transpose()?, given.limit()?);
    let stop = given.text("stop_id");
    let calls = calls_at(timetable, &stop, date.is_some())?;
    if calls.is_empty() && !is_known(timetable, &stop)? {
        let error = given.refuse("stop_id", "be the ID of a stop in this feed");
        return Err(error.fix("Find the stop_id with searchStops or nearPoint."));
    }

    let latest = calls.iter().map(|call| call.end - 1).max().unwrap_or_default();
    let days = date.map(|date| service_days(timetable, date, (latest - from) / DAY)).transpose()?;
    let is_served =
        |back: &i64| days.as_ref().is_none_or(|days| !days[*back as usize].1.is_empty());
    let mut queue: BinaryHeap<_> = (0..days.as_ref().map_or(1, Vec::len) as i64)
        .filter(is_served)
        .flat_map(|back| calls.iter().filter_map(move |call| call.days_back(back).since(from)))
        .map(Reverse)
        .collect();

    let short_name = timetable.column("routes", "route_short_name");
    let sql = format!(
        "SELECT trips.trip_id, trips.route_id, {short_name}, stop_times.stop_id, trips.service_id \
         FROM stop_times CROSS JOIN trips ON trips.trip_id = stop_times.trip_id \
         LEFT JOIN routes ON routes.route_id = trips.route_id WHERE stop_times._rowid_ = ? LIMIT 1"
    );
    let mut departures = Vec::new();
    while departures.len() <= limit
        && let Some(Reverse(call)) = queue.pop()
    {
        let day = days.as_ref().map(|days| &days[call.days_back as usize]);
        let found = timetable.list(&sql, [call.row], |row| departure(row, &call, day))?;
        if let Some(departure) = found.into_iter().flatten().next() {
            departures.push(departure);
            queue.extend(call.since(call.next + 1).map(Reverse));
        }
    }
    let (departures, cut) = first(departures, limit);
    Ok(Answer { content: departures.into(), cut })
}

/// A feed without `stops.txt` names its stops only in `stop_times.txt`.
fn is_known(timetable: &Timetable, stop: &str) -> Result<bool> {
    for table in ["stops", "stop_times"] {
        let sql = format!("SELECT 1 FROM {table} WHERE stop_id = ? LIMIT 1");
        if timetable.has(table, "stop_id") && !timetable.list(&sql, [stop], |_| Ok(()))?.is_empty()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

type ServiceDay = (Date, HashSet<String>);

/// The date and the days before it, with their services.
fn service_days(timetable: &Timetable, date: Date, days_back: i64) -> Result<Vec<ServiceDay>> {
    let dates = date.series((-1).day()).take(days_back.max(0) as usize + 1);
    dates.map(|date| Ok((date, services_on(timetable, date)?))).collect()
}

/// `None` if the trip does not run on that day.
fn departure(row: &Row, call: &Call, day: Option<&ServiceDay>) -> rusqlite::Result<Option<Value>> {
    let text = |column| row.get::<_, Option<String>>(column);
    if let Some((_, services)) = day
        && !services.contains(&text(4)?.unwrap_or_default())
    {
        return Ok(None);
    }
    let mut departure = json!({
        "trip_id": text(0)?,
        "route_id": text(1)?,
        "route_short_name": text(2)?,
        "stop_id": text(3)?,
        "departure_time": Time(call.next + call.days_back * DAY).to_string(),
    });
    if let Some((date, _)) = day {
        departure["service_date"] = date.to_string().into();
    }
    Ok(Some(departure))
}

/// The calls at a stop and at its platforms. Those without a time are left out.
fn calls_at(timetable: &Timetable, stop: &str, with_frequencies: bool) -> Result<Vec<Call>> {
    if !timetable.has("stop_times", "stop_id") || !timetable.has("stop_times", "departure_time") {
        return Ok(Vec::new());
    }
    let stops = if timetable.has("stops", "parent_station") {
        "(SELECT ?1 UNION SELECT stop_id FROM stops WHERE parent_station = ?1)"
    } else {
        "(?1)"
    };
    let sql = format!("SELECT _rowid_, departure_time FROM stop_times WHERE stop_id IN {stops}");
    let listed = timetable.list(&sql, [stop], |row| Ok((row.get(0)?, time(row, 1))))?;
    let repeated = if with_frequencies { repeats(timetable, stop, stops)? } else { HashMap::new() };
    let mut calls = Vec::with_capacity(listed.len());
    for (row, time) in listed {
        let Some(time) = time else { continue };
        match repeated.get(&row) {
            None => calls.push(Call::once(row, time)),
            Some(periods) => calls.extend(periods.iter().map(|period| period.call(row, time))),
        }
    }
    Ok(calls)
}

/// A row of `frequencies`. Its trip is a template, of which only the time since `origin` counts.
struct Period {
    start: i64,
    end: i64,
    headway: i64,
    /// The template's departure from its first stop.
    origin: i64,
}

impl Period {
    fn call(&self, row: i64, Time(listed): Time) -> Call {
        let offset = listed - self.origin;
        let (next, end) = (self.start + offset, self.end + offset);
        // Without a headway, the trip leaves once.
        let headway = if self.headway > 0 { self.headway.min(1000 * DAY) } else { 1000 * DAY };
        Call { next, days_back: 0, row, headway, end }
    }
}

/// The periods of those rows of `stop_times` at these `stops` whose trips are templates.
fn repeats(timetable: &Timetable, stop: &str, stops: &str) -> Result<HashMap<i64, Vec<Period>>> {
    let mut periods: HashMap<_, Vec<_>> = HashMap::new();
    if !timetable.has("frequencies", "trip_id")
        || timetable.list("SELECT 1 FROM frequencies LIMIT 1", [], |_| Ok(()))?.is_empty()
    {
        return Ok(periods);
    }
    let sql = format!(
        "SELECT here._rowid_, start_time, end_time, CAST(headway_secs AS INTEGER), \
             (SELECT departure_time FROM stop_times WHERE trip_id = here.trip_id \
              AND departure_time IS NOT NULL ORDER BY stop_sequence LIMIT 1) \
         FROM stop_times here CROSS JOIN frequencies ON frequencies.trip_id = here.trip_id \
         WHERE here.stop_id IN {stops}"
    );
    timetable.list(&sql, [stop], |row| {
        if let [Some(Time(start)), Some(Time(end)), Some(Time(origin))] =
            [1, 2, 4].map(|column| time(row, column))
        {
            let headway = row.get::<_, Option<i64>>(3)?.unwrap_or_default();
            periods.entry(row.get(0)?).or_default().push(Period { start, end, headway, origin });
        }
        Ok(())
    })?;
    Ok(periods)
}

fn time(row: &Row, column: usize) -> Option<Time> {
    Time::parse(row.get_ref(column).ok()?.as_bytes().ok()?)
}
