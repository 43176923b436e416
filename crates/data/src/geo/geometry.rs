//! From a GeoJSON geometry to its bounds and the one point that stands for it.

use geo::{BoundingRect, Centroid, Coord, Length, LineString, MultiPoint, Point, Polygon};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::area::{EARTH, is_on_earth};
use super::dataset::Place;

pub const TYPES: [&str; 7] = [
    "Point",
    "MultiPoint",
    "LineString",
    "MultiLineString",
    "Polygon",
    "MultiPolygon",
    "GeometryCollection",
];

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON geometry")]
pub struct Geometry<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    coordinates: Option<&'a RawValue>,
    #[serde(borrow, default)]
    geometries: Vec<Geometry<'a>>,
}

/// A longitude and a latitude; a height or measure after them is ignored, and may be null.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Option<f64>>")]
struct Position(Coord);

impl TryFrom<Vec<Option<f64>>> for Position {
    type Error = String;

    fn try_from(numbers: Vec<Option<f64>>) -> Result<Self, String> {
        match numbers[..] {
            [Some(x), Some(y), ..] if is_on_earth(Point::new(x, y)) => Ok(Self(Coord { x, y })),
            _ => {
                Err(format!("{} is not a longitude and a latitude, in that order", json!(numbers)))
            }
        }
    }
}

impl Geometry<'_> {
    pub fn kind(&self) -> Result<&'static str, String> {
        let known = TYPES.into_iter().find(|kind| *kind == self.kind);
        known.ok_or_else(|| format!("{:?} is not a type of geometry", self.kind))
    }

    /// `None` if the geometry is empty.
    pub fn place(&self) -> Result<Option<Place>, String> {
        let line = |positions: Vec<Position>| positions.into_iter().map(|at| at.0).collect();
        let kind = self.kind()?;
        let lines: Vec<LineString> = match kind {
            "GeometryCollection" => return self.place_of_members(),
            _ if self.coordinates.is_some_and(has_only_brackets) => return Ok(None),
            "Point" => vec![line(vec![self.read()?])],
            "MultiPoint" | "LineString" => vec![line(self.read()?)],
            "MultiPolygon" => self.read::<Vec<Vec<_>>>()?.into_iter().flatten().map(line).collect(),
            _ => self.read::<Vec<_>>()?.into_iter().map(line).collect(),
        };
        let Some(first) = lines.iter().find(|line| !line.0.is_empty()) else { return Ok(None) };
        let point = match kind {
            "Point" | "MultiPoint" => first.points().collect::<MultiPoint>().centroid(),
            "Polygon" | "MultiPolygon" => Polygon::new(first.clone(), Vec::new()).centroid(),
            _ => {
                let measured = lines.iter().rev().map(|line| (EARTH.length(line), line));
                let longest = measured.max_by(|(one, _), (other, _)| one.total_cmp(other));
                longest.and_then(|(_, line)| line.points().nth(line.0.len() / 2))
            }
        };
        let bounds = geo::MultiLineString(lines).bounding_rect();
        Ok(point.zip(bounds).map(|(point, bounds)| Place { point, bounds }))
    }

    /// The first member's point, in the bounds of all.
    fn place_of_members(&self) -> Result<Option<Place>, String> {
        let places = self.geometries.iter().map(Self::place).collect::<Result<Vec<_>, _>>()?;
        let corners = places.iter().flatten().flat_map(|at| [at.bounds.min(), at.bounds.max()]);
        let bounds = corners.collect::<LineString>().bounding_rect();
        let first = places.into_iter().flatten().next();
        Ok(first.zip(bounds).map(|(first, bounds)| Place { bounds, ..first }))
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        let raw =
            self.coordinates.ok_or_else(|| format!("the {} has no coordinates", self.kind))?;
        serde_json::from_str(raw.get()).map_err(|cause| {
            // The line and column would count from the start of the coordinates.
            let cause = cause.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            format!("the {} has wrong coordinates: {cause}", self.kind)
        })
    }
}

fn has_only_brackets(raw: &RawValue) -> bool {
    raw.get().chars().all(|c| c == '[' || c == ']' || c.is_whitespace())
}
