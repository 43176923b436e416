//! `gtfs convert`, and the add-ons' tools from a schema to a call.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Mock, Reply, User, each, mentions, names, write_feed};

const DATABASE: &str = ".flowmcp/resources/town.db";
const CONVERT: [&str; 5] = ["gtfs", "convert", "feed", "--output", "~/.flowmcp/resources/town.db"];

#[test]
fn a_conversion_reports_its_seal_and_capabilities() {
    let user = User::new();
    write_feed(&user, "007", "Market");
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
    write_feed(&user, "007", "Market");
    user.ok(&CONVERT);
    let old = fs::read(user.path(DATABASE)).unwrap();
    write_feed(&user, "007", "Market, North");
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

fn declaring(resource: Value) -> User {
    let main = json!({ "resources": [resource] });
    let schema = json!({ "namespace": "town", "name": "town", "version": "2.0.0", "main": main });
    User::with_schema(&format!("export const schema = {schema}"))
}

#[test]
fn a_schema_has_tools_once_its_feed_is_converted_and_follows_a_rebuild() {
    let user = declaring(json!({
        "source": "sqlite-gtfs", "mode": "file-based", "addon": "geo-gtfs-toolkit",
        "path": "${FLOWMCP_RESOURCES}/town.db",
    }));
    let search = ["call", "town.searchStops", "query=market"];
    mentions(&user.fails(&search, "RES-033")["fix"], &["flowmcp gtfs convert"]);
    assert!(!user.path(DATABASE).exists());

    for name in ["Market", "Market Square"] {
        write_feed(&user, "007", name);
        user.ok(&CONVERT);
        assert_eq!(each(&user.ok(&search)["content"], "stop_name"), [name]);
    }
    assert_eq!(names(&user.ok(&["list"])).len(), 5);
    assert_eq!(
        names(&user.ok(&["search", "when is the next bus departure"]))[0],
        "town.getDepartures"
    );
    let night =
        ["call", "town.getDepartures", "stop_id=007", "from_time=0:00:00", "date=2027-01-05"];
    assert_eq!(
        user.ok(&night)["content"],
        json!([{
            "trip_id": "T", "route_id": "R", "route_short_name": "1", "stop_id": "007",
            "departure_time": "24:10:00", "service_date": "2027-01-04",
        }])
    );

    write_feed(&user, "007", "Market, North");
    user.ok(&[&CONVERT[..], &["--force"]].concat());
    user.fails(&search, "RES-032");
}

#[test]
fn geojson_and_csv_are_downloaded_when_called() {
    let point = json!({ "type": "Point", "coordinates": [13.4, 52.5] });
    let feature = json!({ "type": "Feature", "geometry": point, "properties": { "name": "Well" } });
    let config = json!({
        "separator": "tab", "decimal": "point", "latColumn": "y", "lonColumn": "x", "typeCoercion": {},
    });
    for (source, body) in [
        ("geo-geojson", json!({ "type": "FeatureCollection", "features": [feature] }).to_string()),
        ("geo-csv", "name\tx\ty\r\nWell\t13.4\t52.5\r\n".to_owned()),
    ] {
        let mock = Mock::always(Reply::new(200, "application/octet-stream", body));
        let user = declaring(json!({
            "source": source, "mode": "url", "url": mock.url, "addon": "toolkit", "parseConfig": config,
        }));
        assert_eq!(names(&user.ok(&["list"])).len(), 3);
        assert!(mock.requests().is_empty());
        let near = user.ok(&["call", "town.nearPoint", "lat=52.5", "lon=13.4", "radiusMeters=1"]);
        assert_eq!(near["content"]["features"][0]["geometry"], point);
        assert_eq!(near["content"]["features"][0]["properties"]["name"], "Well");
    }
}
