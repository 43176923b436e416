//! `main.resources`: local data, and the tools that serve it.

mod places;
pub mod sql;
mod tools;

use flowmcp_tool::ToolSpec;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::places::stays_inside;
pub use self::places::{Location, Places, check_variables};
pub(crate) use self::tools::query_route;
use crate::Field;

/// The sources whose tools an add-on generates.
pub const ADDON_SOURCES: [&str; 3] = ["sqlite-gtfs", "geo-geojson", "geo-csv"];

pub struct Resource {
    pub name: String,
    pub written: Value,
    /// Empty for an add-on's resource, whose tools depend on its data.
    pub tools: Vec<ResourceTool>,
}

pub struct ResourceTool {
    pub spec: ToolSpec,
    pub uses: Vec<String>,
    pub action: Action,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub enum Action {
    Query(Query),
    #[default]
    Markdown,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Query {
    /// Its key in `queries`, and in the resource's handlers.
    pub name: String,
    /// `None` where the caller gives the statement.
    pub sql: Option<String>,
    pub bindings: Vec<Field>,
    pub may_have_handler: bool,
}

/// Each resource with its name. One in an array is named after its file, or else its source.
pub fn declared(resources: &Value) -> Vec<(String, &Value)> {
    let name = |written: &Value| {
        let name = written["name"].as_str().or(written["source"].as_str()).unwrap_or("resource");
        name.split('.').next().unwrap_or(name).to_owned()
    };
    match resources {
        Value::Object(all) => all.iter().map(|(name, one)| (name.clone(), one)).collect(),
        Value::Array(all) => all.iter().map(|one| (name(one), one)).collect(),
        _ => Vec::new(),
    }
}

pub fn is_writable(written: &Value) -> bool {
    written["source"] == "sqlite" && written["mode"] == "file-based"
}

impl Resource {
    pub fn source(&self) -> &str {
        self.written["source"].as_str().unwrap_or_default()
    }
}
