//! Files as Windows and spreadsheets save them give the same database as clean ones.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::{Feed, each, latin1, utf16};

fn in_header(text: &str, change: impl Fn(&str) -> String) -> String {
    let (header, rows) = text.split_once('\n').unwrap();
    format!("{}\n{rows}", header.split(',').map(change).collect::<Vec<_>>().join(","))
}

/// With another separator, which the one quoted comma is not.
fn separated(text: &str, separator: &str) -> String {
    text.replace(", ", "\0").replace(',', separator).replace('\0', ", ")
}

#[test]
fn each_way_of_saving_gives_the_same_rows() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(&str, Save); 19] = [
        ("BOM", |text| format!("\u{feff}{}", in_header(text, |name| format!("\"{name}\""))).into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("no final newline", |text| text.trim_end().into()),
        ("DOS end of file", |text| format!("{text}\x1a").into()),
        ("padded header", |text| in_header(text, |name| format!(" \"{name}\" ")).into()),
        ("capitals", |text| in_header(text, str::to_uppercase).into()),
        ("padded cells", |text| text.replace('\n', " \t\n ").into()),
        ("blank rows", |text| format!("\n,,\n{}", text.replace('\n', "\n\n,,,\n")).into()),
        ("empty columns", |text| text.replace('\n', ",,\n").into()),
        ("short rows", |text| text.replace(",\n", "\n").into()),
        ("Latin-1", latin1),
        ("UTF-16 with tabs", |text| utf16(&separated(text, "\t").replace('\n', "\r\n"))),
        ("semicolons", |text| separated(text, ";").replace("52.", "52,").into()),
        ("announced", |text| format!("sep=|\r\n{}", separated(text, "|")).into()),
        ("short times", |text| text.replace(",06:", ",6:").replace(":55:00", ":55").into()),
        ("ISO dates", |text| text.replace("202701", "2027-01-").into()),
        ("whole floats", |text| text.replace("15\n", "15.0\n").into()),
        ("exponents", |text| text.replace(",715", ",7.15E+02").into()),
    ];
    let clean = Feed::town().sealed().contents();
    for (way, save) in ways {
        let (site, conversion) = Feed::town().saved(save).convert();
        assert!(conversion.seal.is_some(), "{way}: {:?}", conversion.report);
        assert_eq!(site.contents(), clean, "{way}");
    }
    let windows = Feed::town().renamed(|name| format!("Feed\\{}", name.to_uppercase()));
    assert_eq!(windows.sealed().contents(), clean);
}

#[test]
fn legacy_text_is_a_notice() {
    let (_, conversion) = Feed::town().saved(latin1).convert();
    assert_eq!(
        conversion.report.info[0].to_string(),
        "GTFS-104: stops.txt, line 5: the text is not UTF-8, and was read as Windows-1252"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_quoted_text_survives(
        cells in prop::collection::vec("x[a,;\"\n é😀]{0,12}x", 1..20),
        line_break in "\n|\r\n",
    ) {
        let row = |cell: &String| format!("\"{}\",1\n", cell.replace('"', "\"\""));
        let text = format!("note,n\n{}", cells.iter().map(row).collect::<String>());
        let site = Feed::town().with("notes.txt", text.replace('\n', &line_break)).sealed();
        prop_assert_eq!(each(&site.sql("SELECT note FROM notes"), "note"), json!(cells));
    }

    #[test]
    fn any_bytes_are_converted_or_refused(
        bytes in prop::collection::vec(prop::sample::select(&b"C1,\"\r\n:0\0\xe9\xff "[..]), 0..60),
    ) {
        let text = [b"trip_id,stop_id,stop_sequence,departure_time", &bytes[..]].concat();
        let (site, conversion) = Feed::town().with("stop_times.txt", text).convert();
        prop_assert_eq!(site.path("feed.db").exists(), conversion.report.errors.is_empty());
    }
}
