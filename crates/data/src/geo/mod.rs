//! The `geo-geojson` and `geo-csv` add-ons: a whole document, downloaded once and held in memory.

pub(crate) mod area;
mod csv;
mod dataset;
mod geojson;
mod geometry;
mod parse_config;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use flowmcp_tool::{Code, Error, Kind, Parameter, Result, ToolSpec, Watch};
use serde_json::{Value, json};

use self::dataset::{Dataset, Features};
use self::parse_config::ParseConfig;
use crate::addon::{Addon, Request, Resource};
use crate::generated::{Given, limit, optional, text, tool, unknown_tool};
use crate::{Answer, on_thread};

const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

/// Locked while its document loads, so that calls which come at once share one download.
type Slot = Arc<tokio::sync::Mutex<Option<(Instant, Arc<Dataset>)>>>;

/// By the declarations of their resources.
static LOADED: LazyLock<Mutex<HashMap<String, Slot>>> = LazyLock::new(Mutex::default);

pub struct GeoJson;

#[async_trait]
impl Addon for GeoJson {
    fn source(&self) -> &'static str {
        "geo-geojson"
    }

    fn tools(&self, _: &Resource, _: &mut Watch) -> Vec<ToolSpec> {
        let kinds = Parameter {
            kind: Kind::Enum,
            values: geometry::TYPES.map(str::to_owned).into(),
            ..optional("geomType", "The type of geometry")
        };
        let parameters = vec![
            kinds,
            optional("propertyKey", "A property that the feature has"),
            optional("propertyValue", "That property's value, compared as text"),
            limit(100),
        ];
        let about = "Find the GeoJSON features with a type of geometry or a property";
        let by_type = tool("byType", about, parameters, json!({ "geomType": "Point" }));
        with_spatial_tools("GeoJSON features", by_type)
    }

    async fn execute(&self, request: Request<'_>) -> Result<Answer> {
        let parse =
            |bytes: &[u8]| geojson::Document::parse(bytes).map_err(|why| ("GJSON-URL-003", why));
        answer(request, "GJSON-URL-002", parse).await
    }
}

pub struct GeoCsv;

#[async_trait]
impl Addon for GeoCsv {
    fn source(&self) -> &'static str {
        "geo-csv"
    }

    fn tools(&self, resource: &Resource, _: &mut Watch) -> Vec<ToolSpec> {
        let config = parse_config(resource.declaration);
        let typed = config.iter().flat_map(|config| &config.types).map(|(name, _)| name);
        let column = typed.chain(config.iter().map(|config| &config.lat_column)).next();
        let by_type = tool(
            "byType",
            "Find the places of a CSV table that have a value in a column",
            vec![text("column", "A column"), text("value", "Compared as text"), limit(100)],
            json!({ "column": column.map_or("name", String::as_str), "value": "1" }),
        );
        let tools = with_spatial_tools("places of a CSV table", by_type).into_iter();
        tools.map(|spec| ToolSpec { defect: config.as_ref().err().cloned(), ..spec }).collect()
    }

    async fn execute(&self, request: Request<'_>) -> Result<Answer> {
        let config = parse_config(request.resource.declaration)?;
        answer(request, "CSV-URL-002", move |bytes| csv::Document::parse(bytes, &config)).await
    }
}

fn parse_config(declaration: &Value) -> Result<ParseConfig> {
    ParseConfig::read(&declaration["parseConfig"])
        .map_err(|why| Error::new(Code::DatasetLoad, format!("CSV-URL-005: parseConfig: {why}")))
}

fn with_spatial_tools(things: &str, by_type: ToolSpec) -> Vec<ToolSpec> {
    vec![area::near_point(things, None), area::in_bounding_box(things, None), by_type]
}

/// `parse` refuses a document with the rule that it breaks, and how.
async fn answer<F: Features + 'static>(
    request: Request<'_>,
    download_rule: &'static str,
    parse: impl FnOnce(&[u8]) -> Result<F, (&'static str, String)> + Send + 'static,
) -> Result<Answer> {
    let declaration = request.resource.declaration;
    let url = declaration["url"].as_str().unwrap_or_default();
    let refuse = |(rule, why): (&str, String)| {
        Error::new(Code::DatasetLoad, format!("{rule}: Cannot load {url}: {why}"))
    };
    let slot = {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry(declaration.to_string()).or_default().clone()
    };
    let mut kept = slot.lock().await;
    let dataset = match &*kept {
        Some((since, dataset)) if since.elapsed() < KEPT_FOR => dataset.clone(),
        _ => {
            let bytes = request.download.get(url).await.map_err(|cause| match cause.code {
                Code::Timeout | Code::HostRefused => cause,
                _ => Error { fix: cause.fix, ..refuse((download_rule, cause.message)) },
            })?;
            let features = on_thread(move || Ok(parse(&bytes))).await?.map_err(refuse)?;
            kept.insert((Instant::now(), Arc::new(Dataset::new(Box::new(features))))).1.clone()
        }
    };
    drop(kept);
    let (route, given) = (request.route.to_owned(), Given(request.arguments.clone()));
    on_thread(move || match route.as_str() {
        "nearPoint" => dataset.near(&given),
        "inBoundingBox" => dataset.within(&given),
        "byType" => dataset.by_type(&given),
        other => Err(unknown_tool(other)),
    })
    .await
}
