use serde_json::{Value, json};

use super::*;
use crate::support::{Mock, Reply, mentions};

const CALL: [&str; 4] = ["call", "demo.byType", "geomType=Point", "limit=1"];

fn with_points(url: &str, mode: &str) -> User {
    let map =
        json!({"source": "geo-geojson", "mode": mode, "addon": "geo-geojson-toolkit", "url": url});
    User::with_schema(&declaring(json!([map])))
}

#[test]
fn a_cached_result_still_says_that_it_was_cut_off() {
    let point = json!({"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [10, 48]}});
    let mock =
        Mock::always(Reply::json(json!({"type": "FeatureCollection", "features": [point, point]})));
    let user = with_points(&mock.url, "url");
    for hit in [false, true] {
        let called = user.ok(&CALL);
        assert_eq!(
            (&called["cache"]["hit"], &called["truncated"]),
            (&json!(hit), &Value::Bool(true))
        );
    }
    assert_eq!(mock.requests().len(), 1);
    let uncached = user.ok(&[&CALL[..], &["--no-cache"]].concat());
    assert_eq!(uncached["cache"], json!({"hit": false, "stored": false}));
}

#[test]
fn a_declaration_that_breaks_a_rule_disables_the_tools() {
    let mock = Mock::always(Reply::json("{}"));
    mentions(&with_points(&mock.url, "file-based").fails(&CALL, "SCH-002")["error"], &["RES043"]);
    assert!(mock.requests().is_empty());
}
