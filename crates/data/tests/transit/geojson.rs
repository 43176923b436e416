//! The `geo-geojson` add-on.

use std::sync::atomic::Ordering;

use geo::{Distance, HaversineMeasure, Point};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Remote, bounds, each, utf16};

fn remote(body: impl AsRef<[u8]>) -> Remote {
    Remote::new("geo-geojson", Value::Null, Some(body.as_ref()))
}

fn collection(geometries: impl IntoIterator<Item = Value>) -> String {
    let feature = |(at, geometry)| json!({ "type": "Feature", "geometry": geometry, "properties": { "even": at % 2 == 0 } });
    let features: Vec<_> = (0..).zip(geometries).map(feature).collect();
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

fn shapes() -> String {
    let square = |x: i32| json!([[[x, 0], [x + 1, 0], [x + 2, 0], [x + 2, 2], [x, 2], [x, 0]]]);
    collection([
        json!({ "type": "Point", "coordinates": [1, 2, 300] }),
        Value::Null,
        json!({ "type": "MultiPoint", "coordinates": [[10, 0], [12, 4]] }),
        json!({ "type": "LineString", "coordinates": [[20, 0], [21, 1], [29, 0]] }),
        json!({ "type": "MultiLineString", "coordinates": [[[30, 0], [30, 1]], [[31, 0], [32, 3], [33, 0]]] }),
        json!({ "type": "Polygon", "coordinates": square(40) }),
        json!({ "type": "MultiPolygon", "coordinates": [square(50), square(54)] }),
        json!({ "type": "GeometryCollection", "geometries": [{ "type": "Point", "coordinates": [60, 1] }] }),
    ])
}

#[test]
fn each_geometry_stands_as_one_point() {
    let found = remote(shapes()).everything().unwrap();
    assert_eq!(
        each(&each(&found["features"], "geometry"), "coordinates"),
        json!([
            [1.0, 2.0],
            [11.0, 2.0],
            [21.0, 1.0],
            [32.0, 3.0],
            [41.0, 1.0],
            [51.0, 1.0],
            [60.0, 1.0]
        ])
    );
    assert_eq!(found["meta"], json!({ "count": 7, "source": "geojson" }));
    assert_eq!(
        found["features"][1]["properties"],
        json!({ "even": true, "feature_id": 2, "geom_type": "MultiPoint", "_source": "geojson", "_distanceMeters": null })
    );
}

#[test]
fn the_three_tools_share_one_download() {
    let remote = remote(shapes());
    let ids = |route, arguments| remote.found(route, arguments, "feature_id");
    assert_eq!(ids("inBoundingBox", bounds(28.0, 0.5, 30.0, 0.6)), json!([3, 4]));
    assert_eq!(ids("inBoundingBox", bounds(55.0, 1.0, 55.0, 1.0)), json!([6]));
    let near = json!({ "lat": 2.01, "lon": 1, "radiusMeters": 2000 });
    assert_eq!(remote.found("nearPoint", near, "_distanceMeters"), json!([1111.9]));
    assert_eq!(ids("byType", json!({ "geomType": "Polygon" })), json!([5]));
    let odd = json!({ "propertyKey": "even", "propertyValue": false, "limit": 2 });
    assert_eq!(ids("byType", odd), json!([1, 3]));
    assert_eq!(ids("byType", json!({ "propertyKey": "name" })), json!([]));
    assert!(remote.call("byType", json!({ "propertyValue": "x" })).is_err());
    assert_eq!(remote.web.downloads.load(Ordering::Relaxed), 1);
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let clean = remote(shapes()).everything().unwrap();
    assert_eq!(remote(format!("\u{feff}{}", shapes())).everything().unwrap(), clean);
    assert_eq!(remote(utf16(&shapes())).everything().unwrap(), clean);
}

#[test]
fn a_null_height_and_spaces_in_an_empty_point_are_accepted() {
    let point = |at: Value| json!({ "type": "Point", "coordinates": at });
    let body = collection([point(json!([])), point(json!([1, 2, null]))]).replace("[]", "[ ]");
    let found = remote(body).everything().unwrap();
    assert_eq!(each(&each(&found["features"], "geometry"), "coordinates"), json!([[1.0, 2.0]]));
}

#[test]
fn a_bad_document_is_refused_with_its_cause() {
    let one = |kind, coordinates: Value| {
        collection([json!({ "type": kind, "coordinates": coordinates })])
    };
    for (body, cause) in [
        ("<html>".to_owned(), "line 1 column 1"),
        (json!({ "type": "Topology" }).to_string(), "not \"FeatureCollection\""),
        (one("Circle", json!([1, 2])), "features[0]: \"Circle\" is not a type"),
        (one("Point", json!([391_000, 5_820_000])), "is not a longitude and a latitude"),
        (one("Polygon", json!([1, 2])), "the Polygon has wrong coordinates"),
    ] {
        let error = remote(body).everything().unwrap_err().message;
        assert!(error.starts_with("GJSON-URL-003") && error.contains(cause), "{error}");
    }
    let error = Remote::new("geo-geojson", Value::Null, None).everything().unwrap_err().message;
    assert!(error.starts_with("GJSON-URL-002") && error.ends_with("HTTP 404"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_index_finds_what_measuring_every_point_finds(
        points in prop::collection::vec((-180.0..180.0_f64, -90.0..90.0_f64), 2..50),
        radius in 0.0..12e6,
    ) {
        let remote = remote(collection(points.iter().map(|at| json!({ "type": "Point", "coordinates": at }))));
        let earth = HaversineMeasure::new(6_371_000.0);
        let metres = |at: &usize| earth.distance(Point::from(points[0]), Point::from(points[*at]));
        let mut expected: Vec<_> = (0..points.len()).filter(|at| metres(at) <= radius).collect();
        expected.sort_by(|one, other| metres(one).total_cmp(&metres(other)));
        let circle = json!({ "lon": points[0].0, "lat": points[0].1, "radiusMeters": radius });
        prop_assert_eq!(remote.found("nearPoint", circle, "feature_id"), json!(expected));
    }
}
