//! Which services run on a day.

use std::collections::HashSet;

use flowmcp_tool::Result;
use jiff::civil::Date;

use super::timetable::Timetable;
use crate::gtfs::time::compact;

const ADDED: i64 = 1;
const REMOVED: i64 = 2;

/// A service that is both added and removed on a day does not run.
pub fn services_on(timetable: &Timetable, day: Date) -> Result<HashSet<String>> {
    let (date, mut services) = (compact(day), HashSet::new());
    let weekday = day.strftime("%A").to_string().to_lowercase();
    if timetable.has("calendar", &weekday) {
        let sql = format!(
            "SELECT service_id FROM calendar WHERE {weekday} = 1 \
             AND ? BETWEEN start_date AND end_date AND service_id IS NOT NULL"
        );
        services.extend(timetable.list(&sql, [&date], |row| row.get::<_, String>(0))?);
    }
    if timetable.has("calendar_dates", "date") {
        let sql = "SELECT service_id FROM calendar_dates \
            WHERE date = ? AND exception_type = ? AND service_id IS NOT NULL";
        let exceptions = |kind| timetable.list(sql, (&date, kind), |row| row.get::<_, String>(0));
        services.extend(exceptions(ADDED)?);
        for service in exceptions(REMOVED)? {
            services.remove(&service);
        }
    }
    Ok(services)
}
