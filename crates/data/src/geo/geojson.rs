//! The features of a GeoJSON document.

use std::io::Read;

use flowmcp_tool::{Result, as_text};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::dataset::{Features, Place, Properties};
use super::geometry::Geometry;
use crate::delimited::without_bom;
use crate::generated::Given;

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON FeatureCollection")]
struct Collection<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    features: Option<Vec<Feature<'a>>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON Feature")]
struct Feature<'a> {
    #[serde(borrow)]
    geometry: Option<Geometry<'a>>,
    properties: Option<Box<RawValue>>,
}

#[derive(Default)]
pub struct Document {
    places: Vec<Option<Place>>,
    kinds: Vec<Option<&'static str>>,
    /// As JSON text, which takes a fraction of the memory and is parsed only when asked for.
    properties: Vec<Option<Box<RawValue>>>,
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut text = String::new();
        without_bom(bytes).read_to_string(&mut text).map_err(|_| "it is not in UTF-8")?;
        let collection: Collection =
            serde_json::from_str(&text).map_err(|cause| cause.to_string())?;
        if collection.kind != "FeatureCollection" {
            return Err(format!("its type is {:?}, not \"FeatureCollection\"", collection.kind));
        }
        let mut document = Self::default();
        for (at, feature) in
            collection.features.ok_or("it has no features")?.into_iter().enumerate()
        {
            let read = |geometry: Geometry| Ok((geometry.kind()?, geometry.place()?));
            let read = feature.geometry.map(read).transpose();
            let (kind, place) =
                read.map_err(|why: String| format!("features[{at}]: {why}"))?.unzip();
            document.places.push(place.flatten());
            document.kinds.push(kind);
            document.properties.push(feature.properties);
        }
        Ok(document)
    }
}

impl Features for Document {
    fn source(&self) -> &'static str {
        "geojson"
    }

    fn places(&self) -> &[Option<Place>] {
        &self.places
    }

    fn properties(&self, feature: usize) -> Properties {
        let raw = self.properties[feature].as_ref();
        let mut properties: Properties =
            raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
        properties.insert("feature_id".to_owned(), feature.into());
        properties.insert("geom_type".to_owned(), self.kinds[feature].into());
        properties
    }

    fn by_type<'a>(&'a self, given: &Given) -> Result<Box<dyn Iterator<Item = usize> + 'a>> {
        let [kind, key, value] =
            ["geomType", "propertyKey", "propertyValue"].map(|name| given.optional(name));
        if key.is_none() && value.is_some() {
            return Err(given.refuse("propertyKey", "name the property that has \"propertyValue\""));
        }
        let is_of_kind = move |at: &usize| kind.is_none() || kind.as_deref() == self.kinds[*at];
        let has_property = move |at: &usize| {
            let is_wanted = |found| value.as_ref().is_none_or(|value| *value == as_text(&found));
            key.as_ref().is_none_or(|key| self.properties(*at).remove(key).is_some_and(is_wanted))
        };
        Ok(Box::new((0..self.places.len()).filter(is_of_kind).filter(has_property)))
    }
}
