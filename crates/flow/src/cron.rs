//! The one reading of a cron pattern, for the checker and the scheduler.

use croner::Cron;
use croner::errors::CronError;
use croner::parser::{CronParser, Year};

/// Five fields, or six with seconds first. As in Spring, a day must fit both day fields.
pub fn cron(pattern: &str) -> Result<Cron, CronError> {
    CronParser::builder()
        .year(Year::Disallowed)
        .dom_and_dow(true)
        .sloppy_ranges(true)
        .build()
        .parse(pattern)
}
