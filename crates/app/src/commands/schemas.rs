//! `schemas`: the files of each source, and their tools.

use flowmcp_catalog::{DocumentRef, Problem};
use flowmcp_tool::Result;
use serde::Serialize;

use crate::{App, starter};

#[derive(Serialize)]
pub struct Sources {
    pub sources: Vec<SourceSchemas>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceSchemas {
    pub name: String,
    pub r#type: &'static str,
    /// Always null: every source is a folder or built in.
    pub repository: (),
    pub schema_count: usize,
    pub schemas: Vec<SchemaFile>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SchemaFile {
    pub r#ref: String,
    pub file: String,
    pub namespace: String,
    pub name: String,
    pub required_server_params: Vec<String>,
    pub tools: Vec<String>,
}

pub fn schemas(app: &App) -> Result<Sources> {
    app.catalog.read(|index| {
        let source = |name: &str| {
            let documents = index.documents().filter(|document| document.source() == name);
            let schemas: Vec<_> = documents
                .filter_map(|document| Some(schema_file(document, document.namespace()?)))
                .collect::<Result<_>>()?;
            let r#type =
                if app.folders.is_empty() && name == starter::NAME { "builtin" } else { "local" };
            Ok(SourceSchemas {
                name: name.to_owned(),
                r#type,
                repository: (),
                schema_count: schemas.len(),
                schemas,
            })
        };
        Ok(Sources {
            sources: index
                .sources()
                .filter(|name| !name.starts_with('@'))
                .map(source)
                .collect::<Result<_>>()?,
            problems: index.problems()?,
        })
    })
}

fn schema_file(document: DocumentRef, namespace: &str) -> Result<SchemaFile> {
    Ok(SchemaFile {
        r#ref: document.reference(),
        file: document.file().to_owned(),
        namespace: namespace.to_owned(),
        name: document.title()?.to_owned(),
        required_server_params: document.keys().map(str::to_owned).collect(),
        tools: document.tools().map(|tool| tool.name().to_owned()).collect(),
    })
}
