//! Routes, their shapes and booking rules.

use flowmcp_tool::Result;
use serde_json::json;

use super::timetable::Timetable;
use crate::Answer;
use crate::generated::Given;

pub fn search(timetable: &Timetable, given: &Given) -> Result<Answer> {
    let columns = ["route_id", "route_short_name", "route_long_name", "route_type"];
    let columns = timetable.select("routes", &columns);
    let sql =
        format!("SELECT {columns} FROM routes WHERE ? IN (route_short_name, route_long_name)");
    Ok(timetable.rows(&sql, [given.text("name")], given.limit()?)?.into())
}

pub fn shapes(timetable: &Timetable, given: &Given) -> Result<Answer> {
    if !timetable.has("trips", "shape_id") {
        return Ok(json!([]).into());
    }
    let sql = "SELECT shape_id, shape_pt_lat, shape_pt_lon, shape_pt_sequence FROM shapes \
        WHERE shape_id IN (SELECT shape_id FROM trips WHERE route_id = ?) \
        ORDER BY shape_id, shape_pt_sequence";
    let mut points = timetable.rows(sql, [given.text("route_id")], usize::MAX)?;
    // DISTINCT would take longer than all the rest of the query.
    points.rows.dedup();
    Ok(points.into())
}

pub fn booking_rules(timetable: &Timetable, given: &Given) -> Result<Answer> {
    if !timetable.has("booking_rules", "booking_rule_id") {
        return Ok(json!([]).into());
    }
    let sql = "SELECT * FROM booking_rules WHERE booking_rule_id = ?";
    Ok(timetable.rows(sql, [given.text("booking_rule_id")], usize::MAX)?.into())
}
