//! What a sound feed becomes.

use std::fs;
use std::sync::Mutex;

use flowmcp_data::gtfs::{Options, Progress, convert};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Feed, STOP_TIMES, Site, each};

fn capabilities(feed: &Feed) -> Vec<String> {
    let (_, conversion) = feed.convert();
    assert!(conversion.seal.is_some(), "{:?}", conversion.report);
    assert_eq!(conversion.capabilities.len(), 12);
    conversion.capabilities.into_iter().filter(|(_, is)| is == true).map(|(name, _)| name).collect()
}

fn notices(feed: &Feed) -> Vec<String> {
    let (_, conversion) = feed.convert();
    assert!(conversion.seal.is_some(), "{:?}", conversion.report);
    conversion.report.info.iter().map(ToString::to_string).collect()
}

#[test]
fn columns_keep_their_order_and_get_the_types_of_the_reference() {
    let site = Feed::town().with("depots.txt", "depot_id,Size\n01,5\n").sealed();
    assert_eq!(
        site.sql("SELECT * FROM stops WHERE stop_id = '007'").to_string(),
        r#"[{"stop_id":"007","stop_name":"Mühlenstraße, Café","stop_lat":52.51,"stop_lon":13.4,"location_type":0,"parent_station":null}]"#
    );
    assert_eq!(each(&site.sql("SELECT * FROM routes"), "route_type"), json!([3, 715]));
    assert_eq!(site.sql("SELECT * FROM calendar")[0]["start_date"], "20270104");
    assert_eq!(site.sql("SELECT * FROM depots"), json!([{ "depot_id": "01", "Size": "5" }]));
    assert_eq!(site.files(), ["feed.db", "feed.zip"]);
}

#[test]
fn the_meta_table_has_its_ten_keys() {
    let (site, archive) = (Site::new(), Feed::town().zipped());
    let options =
        Options { source_url: Some("https://example.org/f".into()), ..Options::default() };
    site.convert(&archive, &options).unwrap();
    let meta =
        |key| site.sql(&format!("SELECT value FROM meta WHERE key = '{key}'"))[0]["value"].take();
    let parsed = |key| serde_json::from_str::<Value>(meta(key).as_str().unwrap()).unwrap();
    assert_eq!(site.sql("SELECT count(*) n FROM meta")[0]["n"], 10);
    assert_eq!(meta("qualitySeal"), "sqlite-gtfs");
    assert_eq!(meta("specRevision"), "2026-04-27");
    assert_eq!(meta("sourceUrl"), "https://example.org/f");
    assert_eq!(meta("sourceHash"), hex::encode(Sha256::digest(&archive)));
    assert_eq!(parsed("rowCounts")["stop_times.txt"], 8);
    assert_eq!(parsed("capabilities")["departures"], true);
    assert_eq!(parsed("validationReport"), json!({ "errors": 0, "warnings": 0, "info": 0 }));
}

#[test]
fn capabilities_follow_the_files_that_have_rows() {
    let usual = ["basicLookup", "routing", "departures", "shapesVisualization"];
    assert_eq!(capabilities(&Feed::town()), usual);
    let extras = [
        ("routes.txt", "route_id,route_type,continuous_pickup\nR1,3,0\nR2,3,1\n"),
        ("levels.txt", "level_id,level_index\nL,0\n"),
        (
            "pathways.txt",
            "pathway_id,from_stop_id,to_stop_id,pathway_mode,is_bidirectional\nP,C1,N,1,1\n",
        ),
        ("fare_products.txt", "fare_product_id,amount,currency\nF,2.50,EUR\n"),
        ("fare_transfer_rules.txt", "fare_transfer_type\n0\n"),
        ("booking_rules.txt", "booking_rule_id,booking_type\nB,0\n"),
        ("frequencies.txt", "trip_id,start_time,end_time,headway_secs\nowl,1:00:00,2:00:00,60\n"),
        ("translations.txt", "table_name,field_name,language,translation\nstops,stop_name,de,x\n"),
        ("attributions.txt", "organization_name\nTown\n"),
    ];
    let full = extras.iter().fold(Feed::town(), |feed, (name, text)| feed.with(name, text));
    assert_eq!(capabilities(&full).len(), 12);
    assert_eq!(full.sealed().sql("SELECT amount FROM fare_products")[0]["amount"], "2.50");

    let header = |text: &'static str| text.lines().next().unwrap();
    let bare =
        extras[1..].iter().fold(Feed::town(), |feed, (name, text)| feed.with(name, header(text)));
    assert_eq!(capabilities(&bare), usual);
    assert_eq!(capabilities(&Feed::town().with("shapes.txt", "")), usual[..3]);
    assert_eq!(capabilities(&Feed::town().with("locations.geojson", "{}"))[4], "flexService");
}

#[test]
fn a_service_may_be_in_either_calendar_file() {
    let extra = Feed::town().adding("calendar_dates.txt", "FAIR,20270109,1\n");
    extra.adding("trips.txt", "R1,FAIR,extra,\n").sealed();
    assert!(capabilities(&Feed::town().without("calendar.txt")).contains(&"departures".into()));
}

#[test]
fn a_feed_is_found_in_a_nested_folder_among_clutter() {
    let nested = Feed::town()
        .renamed(|name| format!("export/gtfs/{name}"))
        .with("__MACOSX/export/gtfs/._stops.txt", b"\0\x05\x16\x07")
        .with("export/gtfs/._trips.txt", b"\0\x05\x16\x07")
        .with("export/README.txt", "Hello,\n\"unfinished")
        .with("export/terms.txt", "You may use this data as you like.\n")
        .with("export/meta.txt", "key,value\nqualitySeal,none\n");
    let clean = Feed::town().sealed();
    let tables = "SELECT name FROM sqlite_schema";
    assert_eq!(nested.sealed().contents(), clean.contents());
    assert_eq!(nested.sealed().sql(tables), clean.sql(tables));
    assert_eq!(
        notices(&nested),
        [
            "GTFS-208: export/meta.txt: left out, since its name is taken",
            "GTFS-208: export/README.txt: left out, since it is not a table",
            "GTFS-208: export/terms.txt: left out, since it is not a table",
        ]
    );

    let site = Site::new();
    for (name, bytes) in &nested.0 {
        fs::create_dir_all(site.path("feed").join(name).parent().unwrap()).unwrap();
        fs::write(site.path("feed").join(name), bytes).unwrap();
    }
    convert(&site.path("feed"), &site.path("feed.db"), &Options::default(), &|_| ()).unwrap();
    assert_eq!(site.contents(), clean.contents());
}

#[test]
fn quirks_are_notices_and_keep_the_seal() {
    let feed = Feed::town()
        .adding("stops.txt", "X,Short row\nY,Long row,1,2,0,,stray\nX,Again,1,2,none,\nZ,\"a\nb\"")
        .with("transfers.txt", "");
    assert_eq!(
        notices(&feed),
        [
            "GTFS-207: stops.txt, line 8: a cell has no column in the header, and was left out",
            "GTFS-103: stops.txt, line 9: stop_id \"X\" appears again",
            "GTFS-102: stops.txt, line 9: location_type \"none\" is not a whole number",
            "GTFS-209: stops.txt, line 10: a quoted cell goes on in the next line; is that meant?",
            "GTFS-105: transfers.txt: the file is empty",
        ]
    );
    let rows = feed.sealed().sql("SELECT * FROM stops WHERE stop_id IN ('X', 'Y') ORDER BY rowid");
    assert_eq!(each(&rows, "location_type"), json!([null, 0, "none"]));
}

#[test]
fn names_of_files_and_columns_stay_text() {
    let site = Feed::town().with("a\"; b.txt", "select,\"x\"\");--\"\n1,2\n").sealed();
    assert_eq!(site.sql("SELECT * FROM \"a\"\"; b\""), json!([{ "select": "1", "x\");--": "2" }]));
}

#[test]
fn a_long_file_streams_through_in_order_with_progress() {
    let rows: String = (0..20_011).map(|at| format!("early,,,C1,{at}\n")).collect();
    let feed = Feed::town().with("stop_times.txt", format!("{STOP_TIMES}{rows}"));
    let (site, seen) = (Site::new(), Mutex::new(Vec::new()));
    fs::write(site.path("feed.zip"), feed.zipped()).unwrap();
    let tell = |progress: Progress| {
        if let Progress::Reading { done, total, .. } = progress {
            seen.lock().unwrap().push((done, total));
        }
    };
    convert(&site.path("feed.zip"), &site.path("feed.db"), &Options::default(), &tell).unwrap();
    let in_place = site.sql("SELECT count(*) n FROM stop_times WHERE stop_sequence = rowid - 1");
    assert_eq!(in_place[0]["n"], 20_011);
    let (seen, size) = (seen.into_inner().unwrap(), feed.0.values().map(Vec::len).sum::<usize>());
    assert!(seen.is_sorted());
    assert_eq!(seen.last(), Some(&(size as u64, size as u64)));
}

#[test]
fn a_reader_of_the_old_database_is_not_disturbed() {
    let site = Feed::town().sealed();
    let reader = rusqlite::Connection::open(site.path("feed.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT * FROM agency").unwrap();
    fs::write(site.path("feed.db.new"), "left by a crash").unwrap();
    let larger = Feed::town().adding("stops.txt", "X,New,1,2,0,\n");
    site.convert(&larger.zipped(), &Options::default()).unwrap();
    let count = "SELECT count(*) n FROM stops";
    assert_eq!(reader.query_row(count, [], |row| row.get(0)), Ok(5));
    assert_eq!(site.sql(count)[0]["n"], 6);
    assert_eq!(site.files(), ["feed.db", "feed.zip"]);
}
