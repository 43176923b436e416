//! The `sqlite-gtfs` add-on: the tools that a sealed database's capabilities allow.

mod calendar;
mod departures;
mod routes;
mod stops;
mod timetable;

use std::path::Path;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use flowmcp_tool::{Result, ToolSpec, Watch};
use serde_json::{Value, json};

use self::timetable::{Timetable, how_to_convert};
use super::capabilities::{BASIC_LOOKUP, DEPARTURES, FLEX, ROUTING, SHAPES};
use crate::Answer;
use crate::addon::{Addon, Request, Resource};
use crate::generated::{Given, limit, optional, text, tool, unknown_tool};
use crate::geo::area;
use crate::sqlite::{Access, Database, failure, with_database};

const INSPECTION_TIME: Duration = Duration::from_secs(10);

pub struct Gtfs;

#[async_trait]
impl Addon for Gtfs {
    fn source(&self) -> &'static str {
        "sqlite-gtfs"
    }

    fn tools(&self, resource: &Resource, watch: &mut Watch) -> Vec<ToolSpec> {
        watch.add(resource.path);
        offered(resource.path).unwrap_or_else(|defect| {
            let defect = defect.fix(how_to_convert(resource.path));
            let disable = |(_, spec)| ToolSpec { defect: Some(defect.clone()), ..spec };
            specs(&Samples::default()).into_iter().map(disable).collect()
        })
    }

    async fn execute(&self, request: Request<'_>) -> Result<Answer> {
        let (path, route) = (request.resource.path.to_owned(), request.route.to_owned());
        let given = Given(request.arguments.clone());
        with_database(request.resource.path, Access::Read, request.deadline, move |database| {
            // While one statement is unfinished, the others need not lock the file, each for itself.
            let mut holder =
                database.connection().prepare("SELECT 1 FROM sqlite_schema").map_err(failure)?;
            let mut held = holder.raw_query();
            held.next().map_err(failure)?;
            let timetable = Timetable::open(database, &path)?;
            match route.as_str() {
                "searchStops" => stops::search(&timetable, &given),
                "searchRoutes" => routes::search(&timetable, &given),
                "getDepartures" => departures::find(&timetable, &given),
                "getShapeForRoute" => routes::shapes(&timetable, &given),
                "getFlexBookingRules" => routes::booking_rules(&timetable, &given),
                "nearPoint" => stops::near(&timetable, &given),
                "inBoundingBox" => stops::within(&timetable, &given),
                other => Err(unknown_tool(other)),
            }
        })
        .await
    }
}

fn offered(path: &Path) -> Result<Vec<ToolSpec>> {
    let database = Database::open(path, Access::Read, Instant::now() + INSPECTION_TIME)?;
    let timetable = Timetable::open(&database, path)?;
    timetable.warn_of_other_revision(path)?;
    let capabilities: Value =
        serde_json::from_str(&timetable.meta("capabilities")?).unwrap_or_default();
    let is_met = |needs: &[&str]| needs.iter().all(|need| capabilities[*need] == true);
    let specs = specs(&Samples::of(&timetable)).into_iter();
    Ok(specs.filter(|(needs, _)| is_met(needs)).map(|(_, spec)| spec).collect())
}

/// Values from the feed itself, so that the examples find something.
#[derive(Default)]
struct Samples {
    stop: Value,
    call: Value,
    route: Value,
    trip: Value,
    rule: Value,
}

impl Samples {
    fn of(timetable: &Timetable) -> Self {
        let first = |source: &str| {
            let rows = timetable.rows(&format!("SELECT * FROM {source} LIMIT 1"), [], 1);
            rows.ok().and_then(|mut found| found.rows.pop()).unwrap_or_default()
        };
        Self {
            stop: first("stops WHERE stop_lat IS NOT NULL"),
            call: first("stop_times WHERE stop_id IS NOT NULL"),
            route: first("routes"),
            trip: first("trips WHERE shape_id IS NOT NULL"),
            rule: first("booking_rules"),
        }
    }
}

/// Each tool, and the capabilities that it needs.
fn specs(samples: &Samples) -> [(&'static [&'static str], ToolSpec); 7] {
    let or = |sample: &Value, default: &str| sample.as_str().unwrap_or(default).to_owned();
    let Samples { stop, call, route, trip, rule } = samples;
    let place = stop["stop_lon"].as_f64().zip(stop["stop_lat"].as_f64());
    let route_name = or(&route["route_short_name"], &or(&route["route_long_name"], "1"));
    let search_stops = tool(
        "searchStops",
        "Find public transit stops and stations by name",
        vec![text("query", "Words of the name, or their beginnings"), limit(50)],
        json!({ "query": or(&stop["stop_name"], "Central") }),
    );
    let search_routes = tool(
        "searchRoutes",
        "Find public transit routes (bus, tram, subway or train lines) by their exact name",
        vec![text("name", "The route's short or long name"), limit(50)],
        json!({ "name": route_name }),
    );
    let departures = tool(
        "getDepartures",
        "List the next timetable departures from a transit stop or station. \
         Give a date to get only the trips that run on that day",
        vec![
            text("stop_id", "A stop, or a station with all its platforms"),
            text("from_time", "The earliest departure, as HH:MM:SS in the feed's local time"),
            optional(
                "date",
                "The day, as YYYY-MM-DD. Without it, the trips of all days are listed",
            ),
            limit(20),
        ],
        json!({ "stop_id": or(&call["stop_id"], &or(&stop["stop_id"], "1")), "from_time": "08:00:00" }),
    );
    let shapes = tool(
        "getShapeForRoute",
        "Get the points of a transit route's shapes, to draw its path on a map",
        vec![text("route_id", "A route, as searchRoutes gives it")],
        json!({ "route_id": or(&trip["route_id"], "1") }),
    );
    let booking_rules = tool(
        "getFlexBookingRules",
        "Get the rules for booking an on-demand (flex) transit service",
        vec![text("booking_rule_id", "A rule, as stop_times names it")],
        json!({ "booking_rule_id": or(&rule["booking_rule_id"], "1") }),
    );
    [
        (&[BASIC_LOOKUP], search_stops),
        (&[BASIC_LOOKUP], search_routes),
        (&[DEPARTURES], departures),
        (&[SHAPES, ROUTING], shapes),
        (&[FLEX], booking_rules),
        (&[BASIC_LOOKUP], area::near_point("transit stops", place)),
        (&[BASIC_LOOKUP], area::in_bounding_box("transit stops", place)),
    ]
}
