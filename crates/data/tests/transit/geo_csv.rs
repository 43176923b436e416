//! The `geo-csv` add-on.

use serde_json::{Value, json};

use crate::support::{Remote, latin1, utf16};

const CHARGERS: &str = "zip;name;y;x;plugs;kw;open\n\
    01067;\"Süd; \"\"Hof\"\"\";52,5;13,4;2;22,5;ja\n\
    10115;Nord;52,51;13,4;;11;0\n\
    10117;Planned;;;2;;\n";

fn config(changes: Value) -> Value {
    let mut config = json!({
        "separator": "semicolon", "decimal": "comma", "latColumn": "y", "lonColumn": "x",
        "typeCoercion": { "plugs": "integer", "kw": "number", "open": "boolean" },
    });
    config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    config
}

fn remote(config: Value, body: impl AsRef<[u8]>) -> Remote {
    Remote::new("geo-csv", config, Some(body.as_ref()))
}

#[test]
fn rows_become_typed_features() {
    let remote = remote(config(json!({})), CHARGERS);
    assert_eq!(
        remote
            .call("nearPoint", json!({ "lat": 52.5, "lon": 13.4, "radiusMeters": 1000 }))
            .unwrap(),
        json!({
            "type": "FeatureCollection",
            "features": [{
                "type": "Feature",
                "geometry": { "type": "Point", "coordinates": [13.4, 52.5] },
                "properties": {
                    "zip": "01067", "name": "Süd; \"Hof\"", "plugs": 2, "kw": 22.5, "open": true,
                    "_source": "csv-tsv", "_distanceMeters": 0.0,
                },
            }],
            "meta": { "count": 1, "source": "csv-tsv" },
        })
    );
    assert_eq!(remote.everything().unwrap()["meta"]["count"], 2);
    let zips =
        |column, value| remote.found("byType", json!({ "column": column, "value": value }), "zip");
    assert_eq!(zips("plugs", "2"), json!(["01067", "10117"]));
    assert_eq!((zips("kw", "22.5"), zips("open", "true")), (json!(["01067"]), json!(["01067"])));
    assert_eq!(zips("zip", "1067"), json!([]));
    let error = remote.call("byType", json!({ "column": "plug", "value": "2" })).unwrap_err();
    assert_eq!(error.fix.unwrap(), "Did you mean \"plugs\"?");
}

#[test]
fn the_other_spelling_of_the_config_works_with_and_without_a_header() {
    for (has_header, body) in [(true, "name,lat,lon\nA,1.5,2\n"), (false, "A,1.5,2\n")] {
        let config = json!({
            "delimiter": ",", "header": has_header, "latColumn": "lat", "lonColumn": "lon",
            "columns": { "name": "string", "lat": "number", "lon": "number" },
        });
        let found = remote(config, body).everything().unwrap();
        assert_eq!(found["features"][0]["geometry"]["coordinates"], json!([2.0, 1.5]));
        assert_eq!(found["features"][0]["properties"]["name"], "A");
    }
}

#[test]
fn files_from_windows_and_spreadsheets_give_the_same_features() {
    let clean = remote(config(json!({})), CHARGERS).everything().unwrap();
    for saved in [
        format!("\u{feff}{}", CHARGERS.replace('\n', ";;\r\n")).into_bytes(),
        format!("sep=;\n{CHARGERS};;;\n\n").into_bytes(),
        CHARGERS.replace(";y;x;plugs", "; Y ;X;Plugs").into_bytes(),
        latin1(CHARGERS),
        utf16(CHARGERS),
    ] {
        assert_eq!(remote(config(json!({})), saved).everything().unwrap(), clean);
    }
}

#[test]
fn a_typeset_minus_is_a_minus() {
    let body = format!("{CHARGERS}1;A;\u{2212}1,5;2;\u{2212}3\n");
    let found = &remote(config(json!({})), body).everything().unwrap()["features"][2];
    assert_eq!(found["geometry"]["coordinates"], json!([2.0, -1.5]));
    assert_eq!(found["properties"]["plugs"], -3);
}

#[test]
fn unreadable_cells_are_null_and_reported() {
    let body = format!("{CHARGERS}1;A;n/a;n/a\n2;B;1;1;many;1.000\n3;C;1;1;few\n");
    let found = remote(config(json!({})), body).everything().unwrap();
    assert_eq!(found["features"][2]["properties"]["kw"], Value::Null);
    assert_eq!(
        found["meta"]["warnings"],
        json!([
            "line 5: \"n/a\" and \"n/a\" are no latitude and longitude",
            "line 6: plugs \"many\" is no integer (and 1 more like it)",
            "line 6: kw \"1.000\" is no number",
        ])
    );
}

#[test]
fn a_config_that_does_not_fit_is_refused_with_its_cause() {
    for (changes, rule, cause) in [
        (json!({ "decimal": "point" }), "002", "line 2: \"52,5\" and \"13,4\""),
        (json!({ "separator": "tab" }), "003", "is the separator right?"),
        (json!({ "latColumn": "lat" }), "003", "no column \"lat\""),
        (json!({ "decimal": null }), "005", "decimal must be point or comma"),
        (json!({ "typeCoercion": { "kw": "float" } }), "005", "the type of kw"),
    ] {
        let error = remote(config(changes), CHARGERS).everything().unwrap_err().message;
        assert!(error.starts_with(&format!("CSV-URL-{rule}")) && error.contains(cause), "{error}");
    }
    let error =
        remote(config(json!({})), format!("{CHARGERS}1;\"open\n")).everything().unwrap_err();
    assert!(error.message.ends_with("line 5: a quote opens in this row and is never closed"));
}
