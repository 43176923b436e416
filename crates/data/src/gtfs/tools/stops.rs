//! Stops by name and by place.

use deunicode::deunicode;
use flowmcp_tool::Result;
use geo::Point;
use serde_json::Value;

use super::timetable::Timetable;
use crate::Answer;
use crate::generated::{Given, first};
use crate::geo::area::{Area, Circle};
use crate::gtfs::fold::fold;

pub fn search(timetable: &Timetable, given: &Given) -> Result<Answer> {
    let (query, limit) = (given.text("query"), given.limit()?);
    let folded = fold(&query);
    let words = folded.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| word.contains(char::is_alphanumeric)).collect();
    let mut found = Vec::new();
    if !words.is_empty() && timetable.has("stops_fts", "folded_name") {
        // In quotes, nothing is FTS5 syntax. A whole word matches twice, and so ranks higher.
        let term = |word: &&str| format!("(\"{0}\" OR \"{0}\"*)", word.replace('"', "\"\""));
        let terms = words.iter().map(term).collect::<Vec<_>>().join(" AND ");
        let sql = "SELECT _rowid_ FROM stops_fts WHERE stops_fts MATCH ? \
            ORDER BY bm25(stops_fts), _rowid_ LIMIT ?";
        found = timetable.list(sql, (terms, limit as i64 + 1), |row| row.get(0))?;
    }
    // The index does not take Latin letters for those of other scripts, and some databases have none.
    if !words.is_empty() && found.is_empty() {
        found = scan(timetable, &query)?;
    }
    let (found, cut) = first(found, limit);
    Ok(Answer { content: fetch(timetable, &found)?.into(), cut })
}

/// The stops in whose names each word of the query begins a word, when both are spelt in ASCII.
fn scan(timetable: &Timetable, query: &str) -> Result<Vec<i64>> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let plain = |text: &str| deunicode(text).to_ascii_lowercase();
    let query = plain(query);
    let name = timetable.column("stops", "stop_name");
    let sql = format!("SELECT _rowid_, {name} FROM stops WHERE {name} IS NOT NULL");
    let found = timetable.list(&sql, [], |row| {
        let name = plain(row.get_ref(1)?.as_str().unwrap_or_default());
        let has = |start| words(&name).any(|word| word.starts_with(start));
        (words(&query).next().is_some() && words(&query).all(has)).then(|| row.get(0)).transpose()
    })?;
    Ok(found.into_iter().flatten().collect())
}

pub fn near(timetable: &Timetable, given: &Given) -> Result<Answer> {
    let circle = Circle::new(given);
    let (found, cut) = first(circle.nearest(places(timetable, circle.area())?), given.limit()?);
    let (ids, distances): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let mut stops = fetch(timetable, &ids)?;
    for (stop, distance) in stops.iter_mut().zip(distances) {
        stop["distanceM"] = distance.into();
    }
    Ok(Answer { content: stops.into(), cut })
}

pub fn within(timetable: &Timetable, given: &Given) -> Result<Answer> {
    let places = places(timetable, Area::new(given)?)?;
    let (ids, cut) = first(places.into_iter().map(|(id, _)| id), given.limit()?);
    Ok(Answer { content: fetch(timetable, &ids)?.into(), cut })
}

/// The stops in an area, in the feed's order.
fn places(timetable: &Timetable, area: Area) -> Result<Vec<(i64, Point)>> {
    let columns = timetable.select("stops", &["stop_lon", "stop_lat"]);
    let sql = format!(
        "SELECT stops._rowid_, {columns} FROM stops \
         WHERE stop_lon BETWEEN ?1 AND ?3 AND stop_lat BETWEEN ?2 AND ?4"
    );
    let mut places = Vec::new();
    for part in area.boxes() {
        let edges = [part.min().x, part.min().y, part.max().x, part.max().y];
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, Point::new(row.get(1)?, row.get(2)?)));
        places.extend(timetable.list(&sql, edges, read)?);
    }
    places.sort_unstable_by_key(|(id, _)| *id);
    Ok(places)
}

/// The stops with these row ids, in their order.
fn fetch(timetable: &Timetable, ids: &[i64]) -> Result<Vec<Value>> {
    let columns = timetable.select("stops", &["stop_id", "stop_name", "stop_lat", "stop_lon"]);
    let sql = format!(
        "SELECT {columns} FROM json_each(?) wanted CROSS JOIN stops ON stops._rowid_ = wanted.value \
         ORDER BY wanted.key"
    );
    Ok(timetable.rows(&sql, [Value::from(ids).to_string()], usize::MAX)?.rows)
}
