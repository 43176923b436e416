//! Selections and imported agents: named sets of tools, skills and prompts.

use std::path::{Path, PathBuf};

use flowmcp_catalog::{Index, Problem, ToolRef};
use flowmcp_tool::{Code, Error, Result, nearest};
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use crate::lookup::{Entry, advise, find};
use crate::roots::{is_in, modules, read_export, stem};
use crate::{App, agents};

/// The fields that list a selection's members.
pub(crate) const MEMBER_FIELDS: [&str; 4] = ["tools", "resources", "prompts", "skills"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SelectionKind {
    Selection,
    Agent,
}

pub struct Selection {
    pub kind: SelectionKind,
    pub namespace: String,
    pub name: String,
    pub source: String,
    /// The file that defines it, to which the paths in it are relative.
    pub file: PathBuf,
    /// The export, as its author wrote it.
    pub definition: Value,
}

pub struct Selections {
    pub selections: Vec<Selection>,
    pub problems: Vec<Problem>,
}

/// The names of a selection's or an imported agent's tools. Fails if one is not in the catalog.
pub fn tool_names(app: &App, name: &str) -> Result<Vec<String>> {
    let all = load(app);
    let selection = all.find(name)?;
    let ids = all.tool_ids(selection)?;
    let resources = selection.member_names("resources");
    let is_member = |tool: &ToolRef| {
        let id = |resource| format!("{}/resource/{resource}", tool.namespace());
        tool.resource().is_some_and(|resource| resources.contains(&id(resource)))
    };
    let names = app.catalog.read(|index| {
        let of_resources = index.tools().filter(is_member).map(|tool| tool.name().to_owned());
        Ok(resolve_tools(index, &ids)?.into_iter().chain(of_resources).collect::<Vec<_>>())
    });
    let names = names.map_err(|error| error.within(selection.id()))?;
    Ok(IndexSet::<String>::from_iter(names).into_iter().collect())
}

/// Every folder's selections, then the imported agents.
pub fn load(app: &App) -> Selections {
    let mut all = Selections { selections: Vec::new(), problems: Vec::new() };
    for root in app.roots() {
        let files = modules(&root.path.join("selections")).collect::<Vec<_>>();
        for file in files.iter().filter(|file| !is_in(file, "skills") && !is_in(file, "prompts")) {
            match Selection::read(file, &root.name) {
                Ok(selection) => all.selections.push(selection),
                Err(error) => all.problems.push(root.problem(file, error)),
            }
        }
    }
    agents::add_imported(&app.home, &mut all);
    all
}

impl Selections {
    /// By its name, `<namespace>/<name>` or its ID, each with an optional `<source>:` in front.
    pub fn find(&self, address: &str) -> Result<&Selection> {
        let entries = self.selections.iter().map(|selection| Entry {
            id: selection.id(),
            source: &selection.source,
            item: selection,
        });
        find(entries, address, "Selection", &self.problems, Code::SelectionNotFound)
            .map_err(|error| advise(error, "flowmcp selection list"))
    }

    /// Its own tools, then those of the selections that an agent names.
    pub(crate) fn tool_ids(&self, selection: &Selection) -> Result<Vec<String>> {
        let mut ids = selection.member_names("tools");
        for included in selection.member_names("selections") {
            ids.extend(self.find(&included)?.member_names("tools"));
        }
        Ok(ids)
    }
}

impl Selection {
    pub(crate) fn read(file: &Path, source: &str) -> Result<Self> {
        let definition = read_export(file, &["selection"])?;
        if !definition.is_object() {
            return Err(Error::new(Code::SelectionInvalid, "it does not export a selection"));
        }
        Ok(Self::new(SelectionKind::Selection, file, source, definition))
    }

    pub(crate) fn new(kind: SelectionKind, file: &Path, source: &str, definition: Value) -> Self {
        let name = definition["name"].as_str().map_or_else(|| stem(file), str::to_owned);
        let namespace = definition["namespace"].as_str().unwrap_or(&name).to_owned();
        Self { kind, namespace, name, source: source.to_owned(), file: file.to_owned(), definition }
    }

    pub fn id(&self) -> String {
        let kind = if self.kind == SelectionKind::Agent { "agent" } else { "selection" };
        format!("{}/{kind}/{}", self.namespace, self.name)
    }

    pub(crate) fn members(&self, field: &str) -> Vec<(String, &Value)> {
        members(&self.definition[field])
    }

    pub(crate) fn member_names(&self, field: &str) -> Vec<String> {
        self.members(field).into_iter().map(|(name, _)| name).collect()
    }
}

/// Members come as a list of IDs or named objects, or as an object by name.
/// Each has a name and a definition, which is null where it only refers to something.
pub(crate) fn members(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(member).collect(),
        Value::Object(fields) => fields.iter().map(|(name, item)| (name.clone(), item)).collect(),
        single => vec![member(single)],
    }
}

fn member(item: &Value) -> (String, &Value) {
    match (item.as_str(), item["name"].as_str()) {
        (Some(id), _) => (id.to_owned(), &Value::Null),
        (_, Some(name)) => (name.to_owned(), item),
        _ => (item.to_string(), item),
    }
}

/// The name for each ID; the error lists every ID that leads to no tool.
pub(crate) fn resolve_tools(index: &Index, ids: &[String]) -> Result<Vec<String>> {
    let name = |id: &String| index.find(id).map(|tool| tool.name().to_owned());
    ids.iter().map(name).collect::<Option<_>>().ok_or_else(|| {
        Error::several(Code::SelectionInvalid, unknown_tools(index, ids)).fix(
            "Correct the IDs, or add the folder that has these tools with `flowmcp folder add`.",
        )
    })
}

pub(crate) fn unknown_tools(index: &Index, ids: &[String]) -> Vec<String> {
    let complaint = |id: &String| {
        // Whole IDs are too much alike to compare, so only the namespace's own tools are offered.
        let (namespace, route) = id.split_once("/tool/").unwrap_or_default();
        let siblings = index.tools().filter(|tool| tool.namespace() == namespace);
        let near = nearest(route, siblings.map(|tool| tool.route()));
        let near = near.map(|near| format!(" (did you mean {near}?)")).unwrap_or_default();
        format!("Tool \"{id}\" not found{near}")
    };
    ids.iter().filter(|id| index.find(id).is_none()).map(complaint).collect()
}
