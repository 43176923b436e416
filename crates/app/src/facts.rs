//! What commands need to know about every schema: from the index, and from a file only on request.

use std::path::PathBuf;

use flowmcp_schema::export_of;
use flowmcp_sources::Needs;
use flowmcp_tool::{Result, files};
use rayon::prelude::*;
use serde_json::Value;

use crate::App;

pub(crate) struct SchemaFacts {
    pub source: String,
    pub file: String,
    /// `None` for a built-in schema.
    pub path: Option<PathBuf>,
    pub namespace: String,
    pub title: String,
    pub keys: Vec<String>,
    pub tool_ids: Vec<String>,
    pub needs: Needs,
}

impl SchemaFacts {
    pub fn reference(&self) -> String {
        format!("{}/{}", self.source, self.file)
    }
}

impl App {
    pub(crate) fn schema_facts(&self) -> Result<Vec<SchemaFacts>> {
        let roots = self.roots();
        self.catalog.read(|index| {
            let mut all = Vec::new();
            for document in index.documents() {
                let Some(namespace) = document.namespace() else { continue };
                let root = roots.iter().find(|root| root.name == document.source());
                // Hosts matter only for where keys go, and reading every plan takes time.
                let keyed_tools = document
                    .tools()
                    .filter(|tool| document.keys().next().is_some() && tool.resource().is_none());
                let plans = keyed_tools.map(|tool| tool.plan()).collect::<Result<Vec<_>>>()?;
                all.push(SchemaFacts {
                    source: document.source().to_owned(),
                    file: document.file().to_owned(),
                    path: root.map(|root| root.providers.join(document.file())),
                    namespace: namespace.to_owned(),
                    title: document.title()?.to_owned(),
                    keys: document.keys().map(str::to_owned).collect(),
                    tool_ids: document.tools().map(|tool| tool.id()).collect(),
                    needs: match root {
                        Some(_) => Needs::read(document.shared()?, &plans)?,
                        None if document.source() == flowmcp_openapi::NAME => Needs {
                            origins: flowmcp_openapi::key_origins(document.shared()?)?,
                            ..Needs::default()
                        },
                        None => Needs::default(),
                    },
                });
            }
            Ok(all)
        })
    }
}

/// The `main` of each schema whose text is `wanted`, for what the index does not keep.
/// A file that broke since it was indexed is left for the next command to report.
pub(crate) fn mains<'a>(
    schemas: impl IntoIterator<Item = &'a SchemaFacts>,
    wanted: impl Fn(&str) -> bool + Sync,
) -> Vec<(&'a SchemaFacts, Value)> {
    let main = |schema: &'a SchemaFacts| {
        let text = files::read(schema.path.as_ref()?).ok().filter(|text| wanted(text))?;
        Some((schema, export_of(&schema.file, &text, &["main"]).ok()?))
    };
    schemas.into_iter().collect::<Vec<_>>().into_par_iter().filter_map(main).collect()
}
