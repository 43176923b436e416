//! `folder add` and `folder remove`: editing `schemaFolders[]`.

use std::fs;
use std::path::{Path, PathBuf};

use flowmcp_catalog::Problem;
use flowmcp_tool::{Code, Error, Result, files, shell_word};
use serde::Serialize;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::config::Config;
use crate::{App, Home, starter};

const WHY_DISABLED: &str = "To see which keys, lists and libraries are missing: flowmcp doctor";
const KEEP_STARTER: &str =
    "It takes the place of the starter tools. To keep them too: flowmcp folder add --starter";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    pub name: String,
    pub path: PathBuf,
    pub tool_count: usize,
    pub disabled_count: usize,
    pub problems: Vec<Problem>,
    pub hints: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Removed {
    pub name: String,
    pub removed: bool,
}

/// Adding a folder again under the same name, or under none, changes nothing.
pub fn add(home: &Home, path: &Path, name: Option<&str>) -> Result<Added> {
    let path = schema_folder(&home.expand(path))?;
    let name = Config::edit(home, |config, settings| {
        let folders = config.folders(home);
        if let Some(same) = folders
            .iter()
            .find(|folder| fs::canonicalize(&folder.path).is_ok_and(|other| other == path))
        {
            let taken = Error::new(
                Code::Folder,
                format!("{} is already configured as \"{}\"", path.display(), same.name),
            );
            return if name.is_none_or(|name| name == same.name) {
                Ok(same.name.clone())
            } else {
                Err(taken)
            };
        }
        let name = name.map_or_else(|| default_name(&path), str::to_owned);
        if name.is_empty() || !name.chars().all(fits_name) {
            return Err(Error::new(Code::Folder, format!("\"{name}\" cannot name a folder"))
                .fix("Use letters, digits, '.', '-' and '_'."));
        }
        if folders.iter().any(|folder| folder.name == name) {
            return Err(Error::new(
                Code::Folder,
                format!("Another folder is already named \"{name}\""),
            )
            .fix("Choose a name with --name."));
        }
        let text = path.to_str().ok_or_else(|| {
            Error::new(Code::Folder, format!("The path {} is not UTF-8", path.display()))
        })?;
        match settings.entry("schemaFolders").or_insert(Value::Null) {
            Value::Array(entries) => entries.push(json!({ "name": name, "path": text })),
            none => *none = json!([{ "name": name, "path": text }]),
        }
        Ok(name)
    })?;

    let app = App::load(home)?;
    app.catalog.read(|index| {
        let tools = || index.tools().filter(|tool| tool.document().source() == name);
        let disabled_count = tools().filter(|tool| app.is_disabled(*tool)).count();
        let is_first = app.folders.len() == 1 && !path.ends_with(starter::NAME);
        let hints = [(disabled_count > 0, WHY_DISABLED), (is_first, KEEP_STARTER)];
        Ok(Added {
            hints: hints.into_iter().filter_map(|(fits, hint)| fits.then_some(hint)).collect(),
            name: name.clone(),
            path: path.clone(),
            tool_count: tools().count(),
            disabled_count,
            problems: index
                .problems()?
                .into_iter()
                .filter(|problem| problem.source == name)
                .collect(),
        })
    })
}

/// Writes the built-in schemas to a folder, sparing those that are there, and adds it.
pub fn add_starter(home: &Home, name: Option<&str>) -> Result<Added> {
    let folder = home.global().join(starter::NAME);
    for (file, text) in starter::FILES {
        let path = folder.join("providers").join(file);
        if !path.exists() {
            files::write_private(&path, text.as_bytes())?;
        }
    }
    add(home, &folder, name)
}

/// Forgets the folder; its files stay.
pub fn remove(home: &Home, name: &str) -> Result<Removed> {
    Config::edit(home, |config, settings| {
        let entries = settings.get_mut("schemaFolders").and_then(Value::as_array_mut);
        let removed = entries.and_then(|entries| {
            entries.iter().rposition(|entry| entry["name"] == name).map(|at| entries.remove(at))
        });
        removed.map(|_| Removed { name: name.to_owned(), removed: true }).ok_or_else(|| {
            let names: Vec<_> =
                config.folders(home).into_iter().map(|folder| folder.name).collect();
            let known = if names.is_empty() {
                "No folder is configured.".to_owned()
            } else {
                format!("The folders are: {}.", names.join(", "))
            };
            Error::new(Code::Folder, format!("No folder is named \"{name}\"")).fix(known)
        })
    })
}

/// The folder that holds `providers/`, given it or `providers/` itself.
pub(super) fn schema_folder(path: &Path) -> Result<PathBuf> {
    let path = fs::canonicalize(path)
        .map_err(|cause| Error { code: Code::Folder, ..files::error("open", path, &cause) })?;
    let holds_providers = |path: &Path| path.join("providers").is_dir();
    if let Some(folder) = [Some(&*path), path.parent().filter(|_| path.ends_with("providers"))]
        .into_iter()
        .flatten()
        .find(|path| holds_providers(path))
    {
        return Ok(folder.to_owned());
    }
    let below = WalkDir::new(&path)
        .max_depth(3)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .find(|entry| holds_providers(entry.path()));
    Err(Error::new(Code::Folder, format!("{} has no providers/ folder", path.display())).fix(
        match below {
            Some(entry) => {
                format!("flowmcp folder add {}", shell_word(&entry.path().to_string_lossy()))
            }
            None => "Keep schemas in <folder>/providers/<namespace>/<name>.mjs.".to_owned(),
        },
    ))
}

/// A folder's name prefixes tool addresses, in which `:` and `/` have a meaning.
fn fits_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '-' | '_')
}

fn default_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().replace(|c| !fits_name(c), "-")
}
