//! What a feed can answer, by the files in it that have rows.

use serde_json::{Map, Value};

pub const BASIC_LOOKUP: &str = "basicLookup";
pub const ROUTING: &str = "routing";
pub const DEPARTURES: &str = "departures";
pub const SHAPES: &str = "shapesVisualization";
pub const FLEX: &str = "flexService";

/// A file that was converted.
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: u64,
}

impl Table {
    pub fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|name| name == column)
    }
}

/// `has_zones` is whether the feed has a `locations.geojson`.
pub fn detect(tables: &[Table], has_zones: bool) -> Map<String, Value> {
    let filled = |name: &str| tables.iter().find(|table| table.name == name && table.rows > 0);
    let all = |names: &[&str]| names.iter().all(|name| filled(name).is_some());
    let any = |names: &[&str]| names.iter().any(|name| filled(name).is_some());
    let is_continuous =
        |table: &Table| table.has("continuous_pickup") || table.has("continuous_drop_off");
    [
        (BASIC_LOOKUP, all(&["agency", "stops", "routes"])),
        (ROUTING, all(&["trips", "stop_times"])),
        (DEPARTURES, all(&["stop_times"]) && any(&["calendar", "calendar_dates"])),
        (SHAPES, all(&["shapes"])),
        (
            "continuousBoarding",
            ["routes", "stop_times"].into_iter().filter_map(filled).any(is_continuous),
        ),
        ("stationNavigation", all(&["pathways", "levels"])),
        ("fareCalculationV2", any(&["fare_leg_rules", "fare_products"])),
        ("fareTransfers", all(&["fare_transfer_rules"])),
        (FLEX, has_zones || any(&["booking_rules", "location_groups"])),
        ("frequencyBased", all(&["frequencies"])),
        ("multilingual", all(&["translations"])),
        ("licensedAttribution", all(&["attributions"])),
    ]
    .into_iter()
    .map(|(name, is_present)| (name.to_owned(), is_present.into()))
    .collect()
}
