//! Add-ons: built-in formats that generate a resource's tools from its declaration.

use std::path::Path;
use std::time::Instant;

use async_trait::async_trait;
use flowmcp_tool::{Arguments, Result, ToolSpec, Watch};
use serde_json::Value;

use crate::{Answer, geo, gtfs};

const ADDONS: &[&dyn Addon] = &[&gtfs::Gtfs, &geo::GeoJson, &geo::GeoCsv];

pub fn find(source: &str) -> Option<&'static dyn Addon> {
    ADDONS.iter().copied().find(|addon| addon.source() == source)
}

#[async_trait]
pub trait Addon: Sync {
    /// The `source` of the resources that it serves, such as `sqlite-gtfs`.
    fn source(&self) -> &'static str;

    /// Asked when the schema is indexed, and again once a path in `watch` changes, which also ends cached results.
    ///
    /// A spec needs its `route`, `description`, `parameters` and `example`; the namespace, annotations and cache
    /// time are filled in. Where the data is missing or unfit, every tool is still given, with a `defect`.
    fn tools(&self, resource: &Resource, watch: &mut Watch) -> Vec<ToolSpec>;

    /// Blocking work belongs in `sqlite::with_database` or `on_thread`.
    async fn execute(&self, request: Request<'_>) -> Result<Answer>;
}

#[derive(Clone, Copy)]
pub struct Resource<'a> {
    /// The resource as the schema writes it.
    pub declaration: &'a Value,
    /// Its `path` with the variables expanded; empty if it has none.
    pub path: &'a Path,
}

pub struct Request<'a> {
    pub resource: Resource<'a>,
    pub route: &'a str,
    /// Checked against the tool's parameters, with defaults filled in.
    pub arguments: &'a Arguments,
    pub deadline: Instant,
    pub download: &'a dyn Download,
}

#[async_trait]
pub trait Download: Sync {
    /// The body of a successful GET, under the network rules and the size cap of any request.
    /// `http://` works on loopback only.
    async fn get(&self, url: &str) -> Result<Vec<u8>>;
}
