//! `lists`: showing shared lists, adding to one, and finding where a value is used.

use std::fs;
use std::path::PathBuf;

use flowmcp_catalog::Problem;
use flowmcp_schema::{ListFile, kebab_case};
use flowmcp_tool::{Code, Error, Parameter, Result, files};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::App;
use crate::config::lock;
use crate::facts::mains;
use crate::selections::members;
use crate::shared_lists::{self, FoundList};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub list_count: usize,
    pub lists: Vec<Summary>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub name: String,
    pub description: String,
    pub entry_count: usize,
    pub fields: Vec<String>,
    pub source: String,
    pub file: PathBuf,
}

#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub summary: Summary,
    pub data: Vec<Map<String, Value>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    pub list_name: String,
    pub entry_added: Map<String, Value>,
    pub total_entries: usize,
    pub list_file: PathBuf,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Uses {
    pub alias: String,
    pub schema_count: usize,
    pub schemas: Vec<User>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub source: String,
    pub file: String,
    pub namespace: String,
    pub schema_name: String,
    pub references: IndexSet<Reference>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Reference {
    pub tool: String,
    pub parameter: String,
}

pub fn list(app: &App) -> Listing {
    let (mut lists, mut problems) = (Vec::new(), Vec::new());
    for found in shared_lists::all(app) {
        match found.read() {
            Ok(list) => lists.push(summary(found, &list)),
            Err(error) => {
                problems.push(Problem { source: found.source, file: Some(found.name), error })
            }
        }
    }
    Listing { list_count: lists.len(), lists, problems }
}

pub fn show(app: &App, name: &str) -> Result<Shown> {
    let found = shared_lists::find(app, name)?;
    let list = found.read()?;
    Ok(Shown { summary: summary(found, &list), data: list.entries })
}

fn summary(FoundList { name, source, path }: FoundList, list: &ListFile) -> Summary {
    let description = list.meta["description"].as_str().unwrap_or_default().to_owned();
    let (entry_count, fields) = (list.entries.len(), list.keys());
    Summary { name, description, entry_count, fields, source, file: path }
}

pub fn add_entry(app: &App, name: &str, json: &str) -> Result<Added> {
    let entry: Map<String, Value> = flowmcp_tool::json::parse_strict(json).map_err(|cause| {
        Error::new(Code::ListEntrySyntax, format!("The entry is not a JSON object: {cause}"))
            .fix(r#"Write it like '{"code": "be", "name": "Berlin"}'."#)
    })?;
    let found = shared_lists::find(app, name)?;
    let _lock = lock(&app.home.global())?;
    // Read as it is, so that a byte order mark stays.
    let text = fs::read_to_string(&found.path);
    let list = found.read()?;
    let text = text.map_err(|cause| files::error("read", &found.path, &cause))?;
    let edited = list.append(&found.name, &text, &entry).map_err(|error| {
        let fields = || format!("The fields are: {}.", list.keys().join(", "));
        Error { fix: Some(error.fix.clone().unwrap_or_else(fields)), ..error }
    })?;
    files::rewrite(&found.path, edited.as_bytes())?;
    let total_entries = list.entries.len() + 1;
    Ok(Added { list_name: found.name, entry_added: entry, total_entries, list_file: found.path })
}

/// The schemas that spell the alias out, and those whose parameters get it, or a list of this name, from a list.
pub fn refs(app: &App, alias: &str) -> Result<Uses> {
    let list_name = kebab_case(alias);
    let is_drawn = |parameter: &&Parameter| {
        parameter.list.as_ref().is_some_and(|list| {
            kebab_case(list) == list_name || parameter.values.iter().any(|value| value == alias)
        })
    };
    let mut found = app.catalog.read(|index| {
        let mut found: IndexMap<String, IndexSet<Reference>> = IndexMap::new();
        for tool in index.tools() {
            for parameter in tool.spec()?.parameters.iter().filter(is_drawn) {
                let reference =
                    Reference { tool: tool.route().to_owned(), parameter: parameter.name.clone() };
                found.entry(tool.document().reference()).or_default().insert(reference);
            }
        }
        Ok(found)
    })?;
    let schemas = app.schema_facts()?;
    for (schema, main) in mains(&schemas, |text| text.contains(alias)) {
        found.entry(schema.reference()).or_default().extend(spelt_out(&main, alias));
    }

    let users = schemas.into_iter().filter_map(|schema| {
        Some(User {
            references: found.swap_remove(&schema.reference())?,
            source: schema.source,
            file: schema.file,
            namespace: schema.namespace,
            schema_name: schema.title,
        })
    });
    let schemas: Vec<_> = users.collect();
    Ok(Uses { alias: alias.to_owned(), schema_count: schemas.len(), schemas })
}

fn spelt_out(main: &Value, alias: &str) -> Vec<Reference> {
    let mut references = Vec::new();
    for (tool, route) in ["tools", "routes"].iter().flat_map(|field| members(&main[field])) {
        for parameter in route["parameters"].as_array().into_iter().flatten() {
            let (position, rules) = (&parameter["position"], &parameter["z"]);
            let options = rules["options"].as_array().into_iter().flatten();
            let texts = [&position["value"], &rules["primitive"]].into_iter().chain(options);
            if texts.filter_map(Value::as_str).any(|text| text.contains(alias)) {
                let parameter = position["key"].as_str().unwrap_or_default().to_owned();
                references.push(Reference { tool: tool.clone(), parameter });
            }
        }
    }
    references
}
