//! `gtfs convert`, and the add-ons' tools from a schema to a call.

use std::fs;

use serde_json::{Value, json};

use crate::support::{User, mentions};

const DATABASE: &str = ".flowmcp/resources/town.db";
const CONVERT: [&str; 5] = ["gtfs", "convert", "feed", "--output", "~/.flowmcp/resources/town.db"];

fn write_feed(user: &User, stop_name: &str) {
    for (name, text) in [
        ("agency", "agency_name,agency_url,agency_timezone\nTown,https://example.org,UTC"),
        ("stops", &format!("stop_id,stop_name,stop_lat,stop_lon\n007,{stop_name},52.5,13.4")),
        ("routes", "route_id,route_short_name,route_type\nR,1,3"),
        ("calendar_dates", "service_id,date,exception_type\nS,20270104,1"),
        ("trips", "route_id,service_id,trip_id\nR,S,T"),
        ("stop_times", "trip_id,departure_time,stop_id,stop_sequence\nT,24:10:00,007,1"),
    ] {
        user.write(&format!("project/feed/{name}.txt"), text);
    }
}

#[test]
fn a_conversion_reports_its_seal_and_capabilities() {
    let user = User::new();
    write_feed(&user, "Market");
    let ran = user.run(&CONVERT);
    let done = ran.ok();
    assert_eq!(ran.stderr, "");
    assert_eq!(done["dbPath"], json!(user.path(DATABASE)));
    assert_eq!((&done["seal"], &done["aborted"]), (&json!("sqlite-gtfs"), &json!(false)));
    assert_eq!(done["capabilities"]["departures"], true);
    assert_eq!(
        done["report"],
        json!({
            "status": true, "errors": [], "warnings": [], "info": [],
            "summary": { "errorCount": 0, "warningCount": 0, "infoCount": 0 },
        })
    );
    let shown = user.on_terminal(&CONVERT, &[("TERM", "xterm")]);
    mentions(shown, &["░", "Wrote 6 rows from 6 files", "basicLookup, routing, departures"]);
}

#[test]
fn a_refusal_names_file_line_and_cause_and_keeps_the_old_database() {
    let user = User::new();
    write_feed(&user, "Market");
    user.ok(&CONVERT);
    let old = fs::read(user.path(DATABASE)).unwrap();
    write_feed(&user, "Market, North");
    let refusal = user.fails(&CONVERT, "FED-003");
    mentions(&refusal["error"], &["stops.txt, line 2", "stop_lat", "North"]);
    assert_eq!((&refusal["aborted"], &refusal["seal"]), (&json!(true), &Value::Null));
    assert_eq!(refusal["report"]["errors"][0]["code"], "GTFS-004");
    assert_eq!(fs::read(user.path(DATABASE)).unwrap(), old);

    assert_eq!(user.ok(&[&CONVERT[..], &["--force"]].concat())["seal"], Value::Null);
    user.fails(&[&CONVERT[..], &["--max-size", "0"]].concat(), "FED-002");
    user.fails(&["gtfs", "convert", "feed/stops.txt", "--output", "x.db"], "FED-001");
    user.fails(&["gtfs", "convert", "absent.zip", "--output", "x.db"], "CLI-002");
}
