//! `validate-catalog`: whether a `registry.json` and its folder agree.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use flowmcp_schema::check::major;
use flowmcp_tool::{Code, Error, files};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Home;
use crate::commands::count;
use crate::roots::{is_in, modules};

/// Each array of the registry, the field that names an entry's file, and the rule for it.
const SECTIONS: [(&str, &str, &str); 4] = [
    ("shared", "file", "CAT003"),
    ("schemas", "file", "CAT004"),
    ("agents", "manifest", "CAT005"),
    ("selections", "file", "CAT008"),
];

#[derive(Serialize)]
pub struct CatalogCheck {
    /// `None` if the registry is unreadable.
    #[serde(flatten)]
    pub summary: Option<Summary>,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub catalog: String,
    pub schema_spec: String,
    pub counts: Counts,
}

#[derive(Serialize)]
pub struct Counts {
    pub shared: usize,
    pub schemas: usize,
    pub agents: usize,
}

pub fn validate_catalog(home: &Home, folder: &Path) -> CatalogCheck {
    let folder = home.expand(folder);
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    let summary = match read_registry(&folder.join("registry.json")) {
        Ok(registry) => {
            let summary = identity(&folder, &registry, &mut errors);
            let listed = listed_files(&folder, &registry, &mut errors);
            warnings.extend(orphans(&folder, &listed));
            Some(summary)
        }
        Err(why) => {
            errors.push(format!("CAT001: {why}"));
            None
        }
    };
    let failure = (!errors.is_empty()).then(|| {
        Error::new(
            Code::CatalogInvalid,
            format!("The catalog has {}", count(errors.len(), "error")),
        )
        .fix("Correct registry.json, or the files that it lists.")
    });
    CatalogCheck { summary, errors, warnings, failure }
}

fn read_registry(path: &Path) -> Result<Value, String> {
    let text = files::read(path).map_err(|error| error.message)?;
    flowmcp_tool::json::parse_strict::<Map<_, _>>(&text)
        .map(Value::Object)
        .map_err(|cause| format!("{} is not a JSON object: {cause}", path.display()))
}

fn identity(folder: &Path, registry: &Value, errors: &mut Vec<String>) -> Summary {
    let text = |field: &str| registry[field].as_str().unwrap_or_default().to_owned();
    let (name, schema_spec) = (text("name"), text("schemaSpec"));
    // A path that ends in `..` does not spell the folder's name.
    let real = fs::canonicalize(folder).unwrap_or_default();
    let folder_name = folder.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy();
    if name != folder_name {
        errors.push(format!("CAT002: the name \"{name}\" is not the folder's, \"{folder_name}\""));
    }
    if !matches!(major(&schema_spec), Some(2..=4)) {
        errors.push(format!("CAT007: schemaSpec \"{schema_spec}\" is not 2.x.y, 3.x.y or 4.x.y"));
    }
    let count = |section: &str| registry[section].as_array().map_or(0, Vec::len);
    Summary {
        catalog: if name.is_empty() { folder_name.into_owned() } else { name },
        schema_spec,
        counts: Counts {
            shared: count("shared"),
            schemas: count("schemas"),
            agents: count("agents"),
        },
    }
}

fn listed_files(folder: &Path, registry: &Value, errors: &mut Vec<String>) -> HashSet<PathBuf> {
    let mut listed = HashSet::new();
    for (section, field, rule) in SECTIONS {
        if !registry[section].is_null() && !registry[section].is_array() {
            errors.push(format!("{rule}: {section} must be an array"));
        }
        for (position, entry) in registry[section].as_array().into_iter().flatten().enumerate() {
            let Some(file) = entry[field].as_str() else {
                errors.push(format!("{rule}: {section}[{position}] has no {field}"));
                continue;
            };
            let mut parts = Path::new(file).components();
            if !parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
                errors.push(format!("{rule}: {file}, listed in {section}, is outside the catalog"));
            } else if !folder.join(file).is_file() {
                errors.push(format!("{rule}: {file}, listed in {section}, is not found"));
            }
            listed.insert(folder.join(file));
        }
    }
    listed
}

/// Skills and prompts belong to what is listed, and have no entries of their own.
fn orphans(folder: &Path, listed: &HashSet<PathBuf>) -> Vec<String> {
    let found = ["_lists", "providers", "agents", "selections"]
        .into_iter()
        .flat_map(|section| modules(&folder.join(section)).collect::<Vec<_>>());
    found
        .filter(|file| !listed.contains(file) && !is_in(file, "skills") && !is_in(file, "prompts"))
        .map(|file| {
            let file = file.strip_prefix(folder).unwrap_or(&file).display();
            format!("CAT006: {file} is not listed in registry.json")
        })
        .collect()
}
