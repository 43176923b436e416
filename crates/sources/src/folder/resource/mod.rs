//! A schema's resources as tools: SQLite queries, markdown documents, and what add-ons generate.

mod addon;
mod download;
mod query;

use std::collections::HashSet;
use std::path::PathBuf;

use flowmcp_data::markdown::Document;
use flowmcp_data::{Answer, on_thread};
use flowmcp_schema::Schema;
use flowmcp_schema::resource::{ADDON_SOURCES, Action, Location, Resource, ResourceTool};
use flowmcp_tool::{Arguments, Call, Result, Stamp, Tool, ToolSpec, Watch, from_index};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{SchemaFolder, to_json};

/// How to run one of a resource's tools.
#[derive(Serialize, Deserialize)]
enum Plan {
    File { location: Location, action: Action },
    Addon { declaration: Value, route: String },
}

pub struct Loaded {
    pub tools: Vec<Tool>,
    /// Changes with the data that add-ons serve, so that no cached result outlives it.
    pub data_version: String,
}

/// Only an add-on looks at its data here. Any other file is first opened by a call.
pub fn load(folder: &SchemaFolder, schema: &mut Schema, watch: &mut Watch) -> Loaded {
    let mut taken: HashSet<_> = schema.tools.iter().map(|tool| tool.spec.route.clone()).collect();
    let (mut tools, mut data) = (Vec::new(), Watch::default());
    for mut resource in std::mem::take(&mut schema.resources) {
        let own = if ADDON_SOURCES.contains(&resource.source()) {
            addon::tools(folder, &resource, &mut data)
        } else {
            file_tools(&schema.namespace, &mut resource)
        };
        for mut tool in own {
            let spec = &mut tool.spec;
            while !taken.insert(spec.route.clone()) {
                spec.route += &capitalized(&resource.name);
            }
            spec.namespace.clone_from(&schema.namespace);
            spec.tags.extend(schema.tags.iter().cloned());
            tools.push(tool);
        }
    }
    watch.extend(&data);
    let data_version = data.iter().map(|(path, _)| format!("{:?}", Stamp::of(path))).collect();
    Loaded { tools, data_version }
}

fn file_tools(namespace: &str, resource: &mut Resource) -> Vec<Tool> {
    let location = Location::of(namespace, &resource.name, &resource.written);
    let tool = |ResourceTool { mut spec, uses, action }| {
        spec.defect = spec.defect.or_else(|| location.clone().err());
        let plan = location.clone().map(|location| to_json(&Plan::File { location, action }));
        Tool { keywords: keywords(&spec), spec, uses, plan: plan.unwrap_or_default() }
    };
    std::mem::take(&mut resource.tools).into_iter().map(tool).collect()
}

fn keywords(spec: &ToolSpec) -> Vec<String> {
    spec.resource.iter().map(|it| it.name.clone()).filter(|name| *name != spec.route).collect()
}

/// Two resources both have a `runSql`; that of the second, `archive`, is `runSqlArchive`.
fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().unwrap_or('_').to_uppercase().chain(letters).collect()
}

pub async fn run(folder: &SchemaFolder, call: &Call<'_>) -> Result<Value> {
    let answer = match from_index(call.plan.as_bytes())? {
        Plan::Addon { declaration, route } => {
            addon::run(folder, call, &declaration, &route).await?
        }
        Plan::File { location, action } => {
            let schema = folder.files.path(call.document);
            let path = folder.places.find(&location, schema.as_ref().and_then(|it| it.parent()))?;
            match action {
                Action::Query(query) => query::run(folder, call, &location, &path, query).await?,
                Action::Markdown if call.context.dry_run => Value::Null.into(),
                Action::Markdown => read_markdown(path, call.arguments.clone()).await?,
            }
        }
    };
    if let Some(cut) = answer.cut {
        call.cut.get_or_init(|| cut);
    }
    Ok(answer.content)
}

/// The first of `section`, `lines` and `search` counts. Forms send what was left blank as empty text.
async fn read_markdown(path: PathBuf, arguments: Arguments) -> Result<Answer> {
    on_thread(move || {
        let document = Document::read(&path)?;
        let given = |name: &str| arguments.get(name)?.as_str().filter(|text| !text.is_empty());
        let text = match (given("section"), given("lines"), given("search")) {
            (Some(heading), ..) => document.section(heading)?.to_owned(),
            (_, Some(range), _) => document.lines(range)?,
            (_, _, Some(text)) => return Ok(document.search(text)),
            _ => document.into_text(),
        };
        Ok(Value::from(text).into())
    })
    .await
}
