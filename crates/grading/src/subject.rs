//! A schema that is being graded, as its file reads now.

use std::path::PathBuf;

use flowmcp_schema::resource::declared;
use flowmcp_schema::tools_field;
use serde_json::Value;

use crate::schema_hash;

pub struct Subject {
    pub namespace: String,
    /// The stem of its file.
    pub name: String,
    pub path: PathBuf,
    /// Null for a file that does not load.
    pub main: Value,
    pub hash: String,
    pub origin: Origin,
}

/// How the catalog knows a schema.
#[derive(Default)]
pub struct Origin {
    /// `<source>/<file>`.
    pub reference: String,
    /// Unlike the hash, it also changes with the handlers and the shared lists.
    pub digest: String,
    pub keys: Vec<String>,
    /// The resource and the route of each tool that serves a resource.
    pub resource_routes: Vec<(String, String)>,
    /// The routes of the tools that are not read-only.
    pub writing_routes: Vec<String>,
}

/// A tool or a resource's query: something with tests.
pub(crate) struct Probe<'a> {
    pub name: String,
    pub is_query: bool,
    pub address: String,
    pub may_write: bool,
    pub written: &'a Value,
}

impl Subject {
    pub fn new(namespace: &str, path: PathBuf, main: Value, origin: Origin) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { namespace: namespace.to_owned(), name, path, hash: schema_hash(&main), main, origin }
    }

    /// As a selection names its members.
    pub fn id(&self) -> String {
        format!("{}.{}", self.namespace, self.name)
    }

    pub fn tools(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.main[tools_field(&self.main)].as_object().into_iter().flatten()
    }

    /// `None` unless it has a tool of this name, or a query called `resource.query`.
    pub fn test_count(&self, name: &str) -> Option<usize> {
        self.probes().iter().find(|probe| probe.name == name).map(|probe| probe.tests().len())
    }

    pub(crate) fn probes(&self) -> Vec<Probe<'_>> {
        let probe = |name: String, is_query, route: &String, written| Probe {
            name,
            is_query,
            address: format!("{}::{route}", self.origin.reference),
            may_write: self.origin.writing_routes.contains(route),
            written,
        };
        let tools = self.tools().map(|(name, written)| probe(name.clone(), false, name, written));
        let mut probes: Vec<_> = tools.collect();
        for (resource, written) in declared(&self.main["resources"]) {
            for (query, written) in written["queries"].as_object().into_iter().flatten() {
                // A query whose name is taken gets a longer route.
                let routes = self.origin.resource_routes.iter();
                let routes =
                    routes.filter(|(of, route)| *of == resource && route.starts_with(query));
                let route = routes.map(|(_, route)| route).min_by_key(|route| route.len());
                let name = format!("{resource}.{query}");
                probes.push(probe(name, true, route.unwrap_or(query), written));
            }
        }
        probes
    }
}

impl Probe<'_> {
    pub fn tests(&self) -> &[Value] {
        self.written["tests"].as_array().map_or(&[], Vec::as_slice)
    }
}
