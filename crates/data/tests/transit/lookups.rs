//! Which tools a database has, and those that look up stops, routes and rules.

use flowmcp_tool::Code;
use serde_json::{Value, json};

use crate::support::{Feed, Site, bounds, each};

fn stops(site: &Site, query: &str) -> Value {
    each(&site.call("searchStops", json!({ "query": query })), "stop_id")
}

#[test]
fn tools_follow_the_capabilities_and_their_examples_find_something() {
    let rules = "booking_rule_id,booking_type,phone_number\nB,1,0123\n";
    let site = Feed::town().with("booking_rules.txt", rules).sealed();
    assert_eq!(site.tools().len(), 7);
    for tool in site.tools() {
        assert_ne!(site.call(&tool.route, tool.example.into()), json!([]), "{}", tool.route);
    }
    assert_eq!(
        site.call("getFlexBookingRules", json!({ "booking_rule_id": "B" })),
        json!([{ "booking_rule_id": "B", "booking_type": 1, "phone_number": "0123" }])
    );
    let tools = Feed::town().without("shapes.txt").sealed().tools();
    assert_eq!(
        tools.iter().map(|tool| &tool.route).collect::<Vec<_>>(),
        ["searchStops", "searchRoutes", "getDepartures", "nearPoint", "inBoundingBox"]
    );
}

#[test]
fn a_missing_or_unsealed_database_disables_every_tool() {
    let site = Site::new();
    let defects = || site.tools().into_iter().map(|tool| tool.defect.unwrap()).collect::<Vec<_>>();
    assert_eq!(defects().len(), 7);
    assert_eq!(defects()[0].code, Code::ResourceUnreadable);
    assert!(defects()[0].fix.as_ref().unwrap().starts_with("flowmcp gtfs convert"));
    assert!(site.files().is_empty());
    site.alter("CREATE TABLE stops (stop_id)");
    assert!(defects()[0].code == Code::Unsealed && defects()[0].message.contains("NO_META"));
}

#[test]
fn stops_are_found_by_words_with_or_without_the_index() {
    let site = Feed::town().sealed();
    assert_eq!(stops(&site, "central"), json!(["C", "C1", "C2"]));
    for _ in ["with", "without"] {
        assert_eq!(stops(&site, "south CENT"), json!(["C2"]));
        assert_eq!(stops(&site, "cafe"), json!(["007"]));
        assert_eq!(stops(&site, "Muhlenstrasse"), json!(["007"]));
        assert_eq!(stops(&site, "\"Central-North*"), json!(["C1"]));
        for syntax in ["central OR passage", "stop_name:central", "NEAR(", "*", "", "x' OR 1 --"] {
            assert_eq!(stops(&site, syntax), json!([]), "{syntax}");
        }
        assert_eq!(
            site.call("searchStops", json!({ "query": "passage" })),
            json!([{ "stop_id": "N", "stop_name": "Passage", "stop_lat": null, "stop_lon": null }])
        );
        site.alter("DROP TABLE IF EXISTS stops_fts");
    }
}

#[test]
fn every_spelling_of_a_name_finds_the_others() {
    let rows = "S1,Straße,1,1,0,\nS2,Strasse,1,1,0,\nT1,Tromsø,1,1,0,\nT2,TROMSO,1,1,0,\n\
        L1,Łódź,1,1,0,\nL2,Lodz,1,1,0,\nB1,北京,1,1,0,\nB2,背景,1,1,0,\n";
    let site = Feed::town().adding("stops.txt", rows).sealed();
    for query in ["strasse", "Straße", "STRAẞE", "strass"] {
        assert_eq!(stops(&site, query), json!(["S1", "S2"]), "{query}");
    }
    for query in ["tromso", "TROMSØ"] {
        assert_eq!(stops(&site, query), json!(["T1", "T2"]), "{query}");
    }
    assert_eq!(stops(&site, "lodz"), json!(["L1", "L2"]));
    assert_eq!(stops(&site, "北京"), json!(["B1"]));
}

#[test]
fn a_column_named_rowid_is_just_data() {
    let site = Feed::town().saved(|text| text.replacen('\n', ",rowid\n", 1)).sealed();
    assert_eq!(stops(&site, "south"), json!(["C2"]));
    let board = site.call("getDepartures", json!({ "stop_id": "C2", "from_time": "00:00:00" }));
    assert_eq!(each(&board, "trip_id"), json!(["late"]));
}

#[test]
fn routes_and_their_shapes() {
    let site = Feed::town().adding("shapes.txt", "S,52.51,13.4,10\n").sealed();
    let routes = |name| site.call("searchRoutes", json!({ "name": name }));
    assert_eq!(
        routes("N2"),
        json!([{ "route_id": "R2", "route_short_name": "N2", "route_long_name": "Night Line", "route_type": 715 }])
    );
    assert_eq!((routes("Night Line"), routes("Night")), (routes("N2"), json!([])));
    let points = site.call("getShapeForRoute", json!({ "route_id": "R1" }));
    assert_eq!(each(&points, "shape_pt_sequence"), json!([9, 10]));
    assert_eq!(each(&points, "shape_pt_lat"), json!([52.5, 52.51]));
}

#[test]
fn optional_columns_and_files_may_be_absent() {
    let site = Feed::town()
        .with("agency.txt", "agency_name,agency_url,agency_timezone\nTown,https://example.org,UTC")
        .with("routes.txt", "route_id,route_long_name,route_type\nR1,Mill,3\nR2,Night,3\n")
        .with("stops.txt", "stop_id\nC1\nC2\n007\n")
        .with("locations.geojson", "{}")
        .saved(|text| text.replace(",shape_id\n", "\n").replace(",S\n", "\n"))
        .sealed();
    let route = &site.call("searchRoutes", json!({ "name": "Mill" }))[0];
    assert_eq!((&route["route_id"], &route["route_short_name"]), (&json!("R1"), &Value::Null));
    for tool in site.tools() {
        let found = site.call(&tool.route, tool.example.into());
        let has_rows = ["searchRoutes", "getDepartures"].contains(&&*tool.route);
        assert_eq!(found != json!([]), has_rows, "{}", tool.route);
    }
}

#[test]
fn the_spatial_tools_filter_and_sort() {
    let dateline = "E,East,0,179.9995,0,\nW,West,0,-179.999,0,\nP,Pole,89.9995,90,0,\n";
    let site = Feed::town().adding("stops.txt", dateline).sealed();
    let near = |lat: f64, lon: f64, radius: f64| {
        site.call("nearPoint", json!({ "lat": lat, "lon": lon, "radiusMeters": radius }))
    };
    // A degree of a meridian is 111,194.9 m.
    assert_eq!(each(&near(52.51, 13.4, 1115.0), "distanceM"), json!([0.0, 1100.8, 1111.9]));
    assert_eq!(each(&near(52.5, 13.4, 0.0), "stop_id"), json!(["C"]));
    assert_eq!(each(&near(0.0, -180.0, 200.0), "stop_id"), json!(["E", "W"]));
    assert_eq!(each(&near(89.9995, -90.0, 200.0), "stop_id"), json!(["P"]));
    assert_eq!(near(0.0, 0.0, 1e9).as_array().unwrap().len(), 7);

    let within = |area| each(&site.call("inBoundingBox", area), "stop_id");
    assert_eq!(within(bounds(13.4, 52.5, 13.4, 52.51)), json!(["C1", "C", "007"]));
    assert_eq!(within(bounds(179.0, -1.0, -179.0, 1.0)), json!(["E", "W"]));
    let upside_down = site.answer("inBoundingBox", bounds(0.0, 2.0, 1.0, 1.0));
    assert_eq!(upside_down.unwrap_err().code, Code::InvalidArguments);
}
