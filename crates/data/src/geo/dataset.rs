//! Features in memory, on an R*-tree, and the two spatial tools.

use std::sync::OnceLock;

use flowmcp_tool::Result;
use geo::{Point, Rect};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use serde_json::{Map, Value, json};

use super::area::{Area, Circle};
use crate::Answer;
use crate::generated::{Given, first};

pub type Properties = Map<String, Value>;

#[derive(Clone, Copy)]
pub struct Place {
    /// The one point that stands for the feature.
    pub point: Point,
    pub bounds: Rect,
}

/// The features of a document, by their position in it.
pub trait Features: Send + Sync {
    /// The `_source` of its features.
    fn source(&self) -> &'static str;

    fn places(&self) -> &[Option<Place>];

    fn properties(&self, feature: usize) -> Properties;

    /// The features that `byType` asks for, in order.
    fn by_type<'a>(&'a self, given: &Given) -> Result<Box<dyn Iterator<Item = usize> + 'a>>;

    /// What was wrong with the document, but did not keep it from loading.
    fn warnings(&self) -> &[String] {
        &[]
    }
}

pub struct Dataset {
    features: Box<dyn Features>,
    tree: OnceLock<RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>>,
}

impl Dataset {
    pub fn new(features: Box<dyn Features>) -> Self {
        Self { features, tree: OnceLock::new() }
    }

    pub fn near(&self, given: &Given) -> Result<Answer> {
        let (circle, places) = (Circle::new(given), self.features.places());
        let around = self.overlapping(circle.area()).into_iter();
        let found = circle.nearest(around.filter_map(|at| Some((at, places[at]?.point))));
        self.collection(found.into_iter().map(|(at, metres)| (at, Some(metres))), given)
    }

    pub fn within(&self, given: &Given) -> Result<Answer> {
        self.collection(self.overlapping(Area::new(given)?).into_iter().map(|at| (at, None)), given)
    }

    pub fn by_type(&self, given: &Given) -> Result<Answer> {
        self.collection(self.features.by_type(given)?.map(|at| (at, None)), given)
    }

    /// The features whose bounds touch the area, in order.
    fn overlapping(&self, area: Area) -> Vec<usize> {
        let corners = |bounds: Rect| AABB::from_corners(bounds.min().into(), bounds.max().into());
        let tree = self.tree.get_or_init(|| {
            let entry = |(at, place): (usize, &Option<Place>)| {
                Some(GeomWithData::new(Rectangle::from_aabb(corners((*place)?.bounds)), at))
            };
            RTree::bulk_load(self.features.places().iter().enumerate().filter_map(entry).collect())
        });
        let touching = |part| tree.locate_in_envelope_intersecting(corners(part));
        let mut found: Vec<_> =
            area.boxes().into_iter().flat_map(touching).map(|entry| entry.data).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    fn collection(
        &self,
        found: impl Iterator<Item = (usize, Option<f64>)>,
        given: &Given,
    ) -> Result<Answer> {
        let source = self.features.source();
        let feature = |(at, metres): (usize, Option<f64>)| {
            let mut properties = self.features.properties(at);
            properties.insert("_source".to_owned(), source.into());
            properties.insert("_distanceMeters".to_owned(), metres.into());
            let geometry = self.features.places()[at]
                .map(|place| json!({ "type": "Point", "coordinates": place.point.x_y() }));
            json!({ "type": "Feature", "geometry": geometry, "properties": properties })
        };
        let (features, cut) = first(found.map(feature), given.limit()?);
        let meta = json!({ "count": features.len(), "source": source });
        let mut content = json!({ "type": "FeatureCollection", "features": [], "meta": meta });
        content["features"] = features.into();
        if let warnings @ [_, ..] = self.features.warnings() {
            content["meta"]["warnings"] = warnings.into();
        }
        Ok(Answer { content, cut })
    }
}
