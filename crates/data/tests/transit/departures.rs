//! `getDepartures`.

use flowmcp_tool::Code;
use serde_json::{Value, json};

use crate::support::{Feed, STOP_TIMES, Site};

const MONDAY: &str = "2027-01-04";

/// Each departure as `trip time`, and the day of its service if that is not the one asked for.
fn board(site: &Site, stop: &str, from: &str, date: Option<&str>) -> Vec<String> {
    let found =
        site.call("getDepartures", json!({ "stop_id": stop, "from_time": from, "date": date }));
    let line = |row: &Value| {
        let day = row["service_date"].as_str().filter(|day| Some(*day) != date);
        let parts = [row["trip_id"].as_str(), row["departure_time"].as_str(), day];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    found.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn without_a_date_all_trips_are_listed() {
    let site = Feed::town().sealed();
    assert_eq!(
        board(&site, "007", "9:10:00", None),
        ["leisure 09:10:00", "late 10:10:00", "owl 24:20:00"]
    );
    let one = json!({ "stop_id": "007", "from_time": "00:00:00", "limit": 1 });
    let answer = site.answer("getDepartures", one).unwrap();
    assert_eq!(
        answer.content,
        json!([{ "trip_id": "early", "route_id": "R1", "route_short_name": "1", "stop_id": "007", "departure_time": "06:15:00" }])
    );
    assert!(answer.cut.is_some());
}

#[test]
fn an_unknown_stop_is_refused_but_an_unserved_one_is_not() {
    let site = Feed::town().sealed();
    let unknown = json!({ "stop_id": "7", "from_time": "00:00:00" });
    let error = site.answer("getDepartures", unknown).unwrap_err();
    assert!(error.code == Code::InvalidArguments && error.message.contains("stop_id"), "{error}");
    assert!(error.fix.unwrap().contains("searchStops"));
    assert!(board(&site, "N", "00:00:00", None).is_empty());
}

#[test]
fn a_date_follows_the_calendar_and_its_exceptions() {
    let site = Feed::town().sealed();
    let on = |date| board(&site, "C1", "05:00:00", Some(date));
    let (week, weekend) = (["early 06:05:00", "owl 23:55:00"], ["leisure 09:00:00"]);
    assert_eq!(on(MONDAY), week);
    assert_eq!(on("2027-01-06"), weekend);
    assert_eq!(on("2027-01-09"), weekend);
    assert_eq!(on("2027-01-15"), week);
    assert!(on("2027-01-03").is_empty() && on("2027-01-16").is_empty());
    assert_eq!(on("20270104"), week.map(|line| format!("{line} {MONDAY}")));
}

#[test]
fn either_calendar_file_is_enough() {
    let dates_only = Feed::town().without("calendar.txt").sealed();
    assert_eq!(board(&dates_only, "C1", "00:00", Some("2027-01-06")), ["leisure 09:00:00"]);
    assert!(board(&dates_only, "C1", "00:00", Some(MONDAY)).is_empty());
    let weeks_only = Feed::town().without("calendar_dates.txt").sealed();
    assert_eq!(board(&weeks_only, "C2", "00:00", Some("2027-01-06")), ["late 10:00:00"]);
}

#[test]
fn times_past_midnight_belong_to_the_day_before() {
    let site = Feed::town().adding("stop_times.txt", "owl,49:00:00,49:00:00,C2,3\n").sealed();
    let at = |from, date| board(&site, "007", from, Some(date));
    assert_eq!(at("00:00:00", MONDAY), ["early 06:15:00", "late 10:10:00", "owl 24:20:00"]);
    assert_eq!(at("00:20:00", "2027-01-06"), ["owl 24:20:00 2027-01-05", "leisure 09:10:00"]);
    assert_eq!(at("00:20:01", "2027-01-06"), ["leisure 09:10:00"]);
    assert_eq!(at("00:00:00", "2027-01-07")[0], "early 06:15:00");
    assert_eq!(at("00:00:00", "2027-01-16"), ["owl 24:20:00 2027-01-15"]);
    assert_eq!(at("24:00:00", MONDAY), ["owl 24:20:00"]);
    assert_eq!(board(&site, "C2", "00:00:00", Some("2027-01-17")), ["owl 49:00:00 2027-01-15"]);
}

#[test]
fn a_station_has_the_departures_of_its_platforms() {
    let site = Feed::town().sealed();
    assert_eq!(
        board(&site, "C", "00:00:00", Some(MONDAY)),
        ["early 06:05:00", "late 10:00:00", "owl 23:55:00"]
    );
    assert_eq!(board(&site, "C", "00:00:00", None).len(), 4);
}

#[test]
fn a_trip_in_frequencies_is_a_template() {
    let periods = "trip_id,start_time,end_time,headway_secs\n\
        early,7:00:00,08:00:00,1800\nearly,23:30:00,24:30:00,1500\n";
    let site = Feed::town().with("frequencies.txt", periods).sealed();
    assert_eq!(
        board(&site, "007", "00:00:00", Some(MONDAY)),
        [
            "early 07:10:00",
            "early 07:40:00",
            "late 10:10:00",
            "early 23:40:00",
            "early 24:05:00",
            "owl 24:20:00",
            "early 24:30:00"
        ]
    );
    assert_eq!(board(&site, "C1", "07:00:01", Some(MONDAY))[0], "early 07:30:00");
    assert_eq!(
        board(&site, "007", "00:06:00", Some("2027-01-09")),
        ["owl 24:20:00 2027-01-08", "early 24:30:00 2027-01-08", "leisure 09:10:00"]
    );
}

#[test]
fn rows_without_a_time_or_a_stop_are_no_departures() {
    let rows =
        "early,6:00:00,6:00:00,C1,1\nearly,,,C2,2\nearly,,,,3\nlate,10:00:00,10:00:00,C2,1\n";
    let site = Feed::town().with("stop_times.txt", format!("{STOP_TIMES}{rows}")).sealed();
    assert_eq!(board(&site, "C", "00:00:00", Some(MONDAY)), ["early 06:00:00", "late 10:00:00"]);
    let flex = "trip_id,location_id,stop_sequence\nearly,zone,1\n";
    assert!(
        board(&Feed::town().with("stop_times.txt", flex).sealed(), "C", "0:00", None).is_empty()
    );
}

#[test]
fn times_that_another_converter_left_unpadded_compare_as_times() {
    let site = Feed::town().sealed();
    site.alter(
        "DROP INDEX idx_stop_times_stop_id;
         UPDATE stop_times SET departure_time = ltrim(departure_time, '0')",
    );
    assert_eq!(
        board(&site, "C", "08:00:00", None),
        ["leisure 09:00:00", "late 10:00:00", "owl 23:55:00"]
    );
}

#[test]
fn a_wrong_time_date_or_limit_is_named() {
    let site = Feed::town().sealed();
    for (name, value) in [("from_time", "8 am"), ("date", "2027-02-30"), ("limit", "1.5")] {
        let mut arguments = json!({ "stop_id": "C", "from_time": "08:00:00" });
        arguments[name] = value.into();
        let error = site.answer("getDepartures", arguments).unwrap_err();
        assert_eq!(error.code, Code::InvalidArguments);
        assert!(error.message.contains(name) && error.message.contains(value), "{error}");
    }
}
