//! A bad feed is refused with its file, line and cause, and the old database stays.

use std::fs;

use flowmcp_data::gtfs::{Options, convert};
use flowmcp_tool::{Code, Error};
use serde_json::json;

use crate::support::{Feed, Site};

/// Converts over a good database, which must stay as it is.
fn over_old<T>(convert: impl FnOnce(&Site) -> T) -> T {
    let site = Feed::town().sealed();
    let old = fs::read(site.path("feed.db")).unwrap();
    let result = convert(&site);
    assert_eq!(fs::read(site.path("feed.db")).unwrap(), old);
    assert_eq!(site.files(), ["feed.db", "feed.zip"]);
    result
}

#[track_caller]
fn refused(feed: Feed, expected: &[&str]) {
    let conversion = over_old(|site| site.convert(&feed.zipped(), &Options::default())).unwrap();
    assert!(conversion.aborted && conversion.seal.is_none());
    assert_eq!(
        conversion.report.errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
        expected
    );
}

fn unreadable(archive: &[u8], options: &Options) -> Error {
    over_old(|site| site.convert(archive, options)).unwrap_err()
}

#[test]
fn missing_files_and_columns() {
    let town = Feed::town;
    refused(
        town().without("trips.txt"),
        &["GTFS-001: trips.txt: the file is required, and missing"],
    );
    refused(town().with("agency.txt", ""), &["GTFS-006: agency.txt: the file is empty"]);
    refused(
        town().with("routes.txt", "route_id\nR1\n"),
        &["GTFS-002: routes.txt, line 1: the required column route_type is missing"],
    );
    refused(
        town().with("stop_times.txt", "trip_id,stop,stop_sequence\n"),
        &["GTFS-002: stop_times.txt, line 1: the required column stop_id is missing"],
    );
    refused(
        town().adding("stop_times.txt", ",,,C1,1\n"),
        &["GTFS-002: stop_times.txt, line 10: trip_id is empty"],
    );
    refused(
        town().with("routes.txt", "R1,3\n"),
        &["GTFS-005: routes.txt, line 1: the first row must name the columns, but is \"R1,3\""],
    );
    refused(
        Feed([("notes.txt".into(), "a,b".into())].into()),
        &["GTFS-008: feed.zip: it has none of the files of a GTFS Schedule feed"],
    );
}

#[test]
fn dangling_references() {
    refused(
        Feed::town()
            .adding("stops.txt", "X,Orphan,1,2,0,gone\n")
            .adding("trips.txt", "R1,NEVER,t,\n")
            .adding("stop_times.txt", "t,,,7,1\nt,,,8,2\n"),
        &[
            "GTFS-003: stops.txt, line 7: parent_station \"gone\" is not in stops.txt",
            "GTFS-003: trips.txt, line 6: service_id \"NEVER\" is not in calendar.txt or calendar_dates.txt",
            "GTFS-003: stop_times.txt, line 10: stop_id \"7\" is not in stops.txt (and 1 more like it)",
        ],
    );
}

#[test]
fn values_of_the_wrong_type() {
    refused(
        Feed::town()
            .adding("stops.txt", "X,Far,95,NaN,0,\n")
            .adding("calendar_dates.txt", "END,20270230,1\n")
            .adding("stop_times.txt", "owl,,08:61:00,C1,first\n"),
        &[
            "GTFS-004: stops.txt, line 7: stop_lat \"95\" is not a latitude from -90 to 90",
            "GTFS-004: stops.txt, line 7: stop_lon \"NaN\" is not a longitude from -180 to 180",
            "GTFS-004: calendar_dates.txt, line 4: date \"20270230\" is not a date such as 20270131",
            "GTFS-004: stop_times.txt, line 10: departure_time \"08:61:00\" is not a time such as 08:05:00 or 25:10:00",
            "GTFS-004: stop_times.txt, line 10: stop_sequence \"first\" is not a whole number",
        ],
    );
}

#[test]
fn lines_are_counted_as_an_editor_counts_them() {
    let feed = Feed::town().adding("stops.txt", "\nX,\"Two\nlines\",1,2,0,\n\nY,Far,95,2,0,\n");
    let error = ["GTFS-004: stops.txt, line 11: stop_lat \"95\" is not a latitude from -90 to 90"];
    refused(feed.clone().saved(|text| text.replace('\n', "\r\n")), &error);
    refused(feed, &error);
}

#[test]
fn text_that_is_no_table() {
    let stops = |text: &str| Feed::town().with("stops.txt", text);
    refused(
        stops("stop_id,stop_name\nC1,\"Central\nC2,South\n"),
        &["GTFS-006: stops.txt, line 2: a quote opens in this row and is never closed"],
    );
    refused(
        stops(&format!("stop_id\n{}", "x".repeat(1_100_000))),
        &["GTFS-006: stops.txt, line 2: the row passes the limit of 1 MB; is a quote left open?"],
    );
    refused(
        stops(&",".repeat(2000)),
        &["GTFS-006: stops.txt, line 1: the row passes the limit of 1000 columns"],
    );
    refused(
        stops("stop_id,Stop_ID\n"),
        &["GTFS-006: stops.txt, line 1: the column Stop_ID appears twice"],
    );
    refused(
        stops("s\0t\0o\0p\0"),
        &["GTFS-006: stops.txt, line 1: this is not text in UTF-8; save it as CSV in UTF-8"],
    );
}

#[test]
fn damaged_archives() {
    let (archive, options) = (Feed::town().zipped(), Options::default());
    assert_eq!(unreadable(b"<html>", &options).code, Code::FeedUnreadable);
    assert_eq!(unreadable(&archive[..archive.len() / 2], &options).code, Code::FeedUnreadable);
    let mut flipped = archive;
    flipped[60] ^= 1;
    let error = unreadable(&flipped, &options);
    assert!(error.code == Code::FeedUnreadable && error.message.contains("agency.txt"), "{error}");

    let two = Feed::town().renamed(|name| format!("bus/{name}")).with("rail/stops.txt", "stop_id");
    let error = unreadable(&two.zipped(), &options);
    assert!(error.message.ends_with("both bus/stops.txt and rail/stops.txt"), "{error}");
}

/// The archive of a feed whose `agency.txt` claims this size.
fn claiming(size: u32) -> Vec<u8> {
    let mut archive = Feed::town().zipped();
    let directory = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
    archive
}

#[test]
fn an_archive_past_the_limit_is_refused_before_it_is_unpacked() {
    let error = unreadable(&claiming(299_500_000), &Options::default());
    assert_eq!(error.code, Code::FeedTooLarge);
    assert!(error.message.ends_with("unpacks to 300 MB; the limit is 250 MB"), "{error}");
    let small = Options { max_megabytes: Some(1), ..Options::default() };
    assert_eq!(unreadable(&claiming(1_500_000), &small).code, Code::FeedTooLarge);
    let understated = unreadable(&claiming(10), &Options::default());
    assert!(understated.message.contains("agency.txt"), "{understated}");
}

#[test]
fn the_feed_is_never_the_output() {
    let feed = |site: &Site| site.path("feed.zip");
    let error = over_old(|site| convert(&feed(site), &feed(site), &Options::default(), &|_| ()));
    assert_eq!(error.unwrap_err().message, "The output would replace the feed itself");
}

#[test]
fn only_a_converted_feed_or_an_empty_file_is_replaced() {
    let (text, database, archive) = (Site::new(), Site::new(), Feed::town().zipped());
    fs::write(text.path("feed.db"), "stop_id,stop_name\n").unwrap();
    database.alter("CREATE TABLE notes (text)");
    for site in [text, database] {
        let old = fs::read(site.path("feed.db")).unwrap();
        let error = site.convert(&archive, &Options::default()).unwrap_err();
        assert!(error.message.contains("other than a converted feed"), "{error}");
        assert_eq!(fs::read(site.path("feed.db")).unwrap(), old);
        fs::write(site.path("feed.db"), "").unwrap();
        assert!(site.convert(&archive, &Options::default()).unwrap().seal.is_some());
    }
}

#[test]
fn force_drops_the_offending_files_and_gives_no_seal() {
    let (site, feed) = (Site::new(), Feed::town().adding("shapes.txt", "S,north,1,1\n"));
    let options = Options { force: true, ..Options::default() };
    let conversion = site.convert(&feed.zipped(), &options).unwrap();
    assert!(!conversion.aborted && conversion.seal.is_none());
    assert_eq!(conversion.capabilities["shapesVisualization"], false);
    assert_eq!(site.sql("SELECT name FROM sqlite_schema WHERE tbl_name = 'shapes'"), json!([]));
    assert_eq!(site.sql("SELECT count(*) n FROM stop_times")[0]["n"], 8);
    let error = site.answer("searchStops", json!({ "query": "Central" })).unwrap_err();
    assert!(error.code == Code::Unsealed && error.message.contains("NO_SEAL"), "{error}");
}
