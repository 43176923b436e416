//! The boxes and circles that `inBoundingBox` and `nearPoint` ask for, in every add-on.

use flowmcp_tool::{Parameter, Result, ToolSpec};
use geo::{Distance, HaversineMeasure, Point, Rect};
use serde_json::json;

use crate::generated::{Given, limit, number, tool};

pub const EARTH: HaversineMeasure = HaversineMeasure::new(6_371_000.0);
/// In degrees, about a centimetre, so that rounding loses nothing on a circle's rim.
const MARGIN: f64 = 1e-7;
const SOMEWHERE: (f64, f64) = (13.405, 52.52);

/// `place` is a longitude and latitude for the example.
pub fn near_point(things: &str, place: Option<(f64, f64)>) -> ToolSpec {
    let (lon, lat) = place.unwrap_or(SOMEWHERE);
    let parameters = vec![
        latitude("lat", "The centre's latitude"),
        longitude("lon", "The centre's longitude"),
        number("radiusMeters", "The radius in metres", 0, None),
        limit(50),
    ];
    let about = format!("Find the {things} near a point, within a radius, nearest first");
    tool("nearPoint", &about, parameters, json!({ "lat": lat, "lon": lon, "radiusMeters": 500 }))
}

pub fn in_bounding_box(things: &str, place: Option<(f64, f64)>) -> ToolSpec {
    let (lon, lat) = place.unwrap_or(SOMEWHERE);
    let parameters = vec![
        longitude("minLon", "The western edge"),
        latitude("minLat", "The southern edge"),
        longitude("maxLon", "The eastern edge"),
        latitude("maxLat", "The northern edge"),
        limit(100),
    ];
    let [west, south] = [lon, lat].map(|degrees| (degrees * 100.0).floor() / 100.0);
    let [east, north] = [lon, lat].map(|degrees| (degrees * 100.0).ceil() / 100.0);
    let example = json!({ "minLon": west, "minLat": south, "maxLon": east, "maxLat": north });
    tool("inBoundingBox", &format!("Find the {things} in a bounding box"), parameters, example)
}

fn latitude(name: &str, description: &str) -> Parameter {
    number(name, description, -90, Some(90))
}

fn longitude(name: &str, description: &str) -> Parameter {
    number(name, description, -180, Some(180))
}

pub fn is_on_earth(point: Point) -> bool {
    // Exports often round a little past the 180th meridian.
    point.x().abs() <= 180.001 && point.y().abs() <= 90.0
}

/// A box. As in GeoJSON, one whose west lies east of its east crosses the 180th meridian.
#[derive(Clone, Copy)]
pub struct Area {
    west: f64,
    south: f64,
    east: f64,
    north: f64,
}

impl Area {
    pub fn new(given: &Given) -> Result<Self> {
        let [west, south, east, north] =
            ["minLon", "minLat", "maxLon", "maxLat"].map(|name| given.number(name));
        if south > north {
            return Err(given.refuse("minLat", "be at most \"maxLat\""));
        }
        Ok(Self { west, south, east, north })
    }

    pub fn boxes(self) -> Vec<Rect> {
        let between = |west, east| Rect::new((west, self.south), (east, self.north));
        if self.west <= self.east {
            vec![between(self.west, self.east)]
        } else {
            vec![between(self.west, 180.0), between(-180.0, self.east)]
        }
    }
}

pub struct Circle {
    centre: Point,
    radius: f64,
}

impl Circle {
    pub fn new(given: &Given) -> Self {
        let centre = Point::new(given.number("lon"), given.number("lat"));
        Self { centre, radius: given.number("radiusMeters") }
    }

    /// A box around the circle.
    pub fn area(&self) -> Area {
        let (lon, lat) = self.centre.x_y();
        let angle = self.radius / EARTH.radius() + MARGIN.to_radians();
        let (south, north) = (lat - angle.to_degrees(), lat + angle.to_degrees());
        if south <= -90.0 || north >= 90.0 {
            return Area { west: -180.0, south, east: 180.0, north };
        }
        let reach = (angle.sin() / lat.to_radians().cos()).min(1.0).asin().to_degrees();
        let wrap = |degrees: f64| (degrees + 180.0).rem_euclid(360.0) - 180.0;
        Area { west: wrap(lon - reach), south, east: wrap(lon + reach), north }
    }

    /// The places within the circle, nearest first, with their distances rounded to 0.1 m.
    pub fn nearest<T>(&self, places: impl IntoIterator<Item = (T, Point)>) -> Vec<(T, f64)> {
        let measure = |(place, point)| (place, EARTH.distance(self.centre, point));
        let mut found: Vec<_> =
            places.into_iter().map(measure).filter(|(_, metres)| *metres <= self.radius).collect();
        found.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        found.into_iter().map(|(place, metres)| (place, (metres * 10.0).round() / 10.0)).collect()
    }
}
