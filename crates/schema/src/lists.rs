//! Shared lists: found beside a schema, checked for their version, and filtered.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flowmcp_tool::{Code, Error, Result, Watch, files};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::model::{self, ListRef};
use crate::{ListFile, export_of};

const FOLDERS_SEARCHED: usize = 10;

type Entry = Map<String, Value>;

/// The filtered entries of a schema's lists, by list name.
pub type SharedLists = IndexMap<String, Vec<Entry>>;

#[derive(Deserialize)]
struct List {
    meta: ListMeta,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct ListMeta {
    name: String,
    version: String,
    #[serde(default, rename = "dependsOn")]
    depends_on: Value,
}

/// Evaluates each list file once, however many schemas use it.
#[derive(Default)]
pub struct ListStore {
    evaluated: Mutex<HashMap<PathBuf, Evaluated>>,
    folder: Option<PathBuf>,
}

type Evaluated = (Watch, Result<Arc<List>>);

/// The nearest folder of lists in or above `start`.
pub fn list_folder(start: &Path, watch: &mut Watch) -> Option<PathBuf> {
    let candidates = start.ancestors().take(FOLDERS_SEARCHED);
    candidates
        .flat_map(|dir| ListFile::FOLDERS.map(|name| dir.join(name)))
        .find(|dir| watch.add(dir))
}

impl ListStore {
    /// With a folder, every list is taken from there instead of from near its schema.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// Whether the lists that a schema's `main` declares resolve, used or not.
    pub fn check(&self, main: &Value, start: Option<&Path>) -> Result<()> {
        let refs: Option<Vec<_>> = model::read("main.sharedLists", main["sharedLists"].clone())?;
        self.resolve(&refs.unwrap_or_default(), start, &mut Watch::default()).map(drop)
    }

    /// `start` is the folder from which to look upwards.
    pub(crate) fn resolve(
        &self,
        refs: &[ListRef],
        start: Option<&Path>,
        watch: &mut Watch,
    ) -> Result<SharedLists> {
        let Some(first) = refs.first() else { return Ok(SharedLists::new()) };
        let folder = self.folder(start, watch).ok_or_else(|| {
            Error::new(
                Code::SharedList,
                format!("missing shared list {}: there is no _lists folder", first.name),
            )
            .fix(format!("Put {} in a _lists folder beside providers/.", file_name(&first.name)))
        })?;

        let mut lists = SharedLists::new();
        for wanted in refs {
            let problem = |text: String| {
                Error::new(Code::SharedList, format!("shared list {}: {text}", wanted.name))
            };
            if !wanted.name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_')) {
                return Err(problem("a list's name has only letters, digits, - and _".to_owned()));
            }
            let path = folder.join(file_name(&wanted.name));
            let list = self.get(&path, watch).map_err(|error| problem(error.message))?;
            if let Some(version) =
                wanted.version.as_ref().filter(|version| **version != list.meta.version)
            {
                let found = &list.meta.version;
                return Err(problem(format!(
                    "version {version} is needed, but {} is {found}",
                    path.display()
                ))
                .fix(format!(
                    "Get that version. If this one will do, write '{version}' in its meta.version."
                )));
            }
            let passes =
                |entry: &&Entry| wanted.filter.as_ref().is_none_or(|filter| passes(entry, filter));
            lists.insert(
                list.meta.name.clone(),
                list.entries.iter().filter(passes).cloned().collect(),
            );
        }
        Ok(lists)
    }

    /// The names in a list's `dependsOn`; none if it does not load.
    pub(crate) fn parents(&self, name: &str, start: Option<&Path>) -> Vec<String> {
        let watch = &mut Watch::default();
        let folder = self.folder(start, watch);
        let list = folder.and_then(|folder| self.get(&folder.join(file_name(name)), watch).ok());
        let parents = list.iter().filter_map(|list| list.meta.depends_on.as_array()).flatten();
        parents.filter_map(|parent| Some(parent["ref"].as_str()?.to_owned())).collect()
    }

    fn folder(&self, start: Option<&Path>, watch: &mut Watch) -> Option<PathBuf> {
        self.folder.clone().or_else(|| list_folder(start?, watch))
    }

    fn get(&self, path: &Path, watch: &mut Watch) -> Result<Arc<List>> {
        let mut known = self.evaluated.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.get(path).is_some_and(|(seen, _)| seen.is_current()) {
            let mut seen = Watch::default();
            seen.add(path);
            known.insert(path.to_owned(), (seen, load(path).map(Arc::new)));
        }
        let (seen, list) = &known[path];
        watch.extend(seen);
        list.clone()
    }
}

fn load(path: &Path) -> Result<List> {
    let export = export_of(&path.to_string_lossy(), &files::read(path)?, &["list"])?;
    let list = model::read::<Option<List>>("list", export).and_then(|list| {
        list.ok_or_else(|| Error::new(Code::SharedList, "it does not export list"))
    });
    list.map_err(|error| error.within(path.display()))
}

fn passes(entry: &Entry, filter: &Entry) -> bool {
    let key = filter.get("key").or(filter.get("field")).and_then(Value::as_str);
    let field = key.and_then(|key| entry.get(key));
    match (filter.get("exists"), filter.get("value"), filter.get("in")) {
        (Some(Value::Bool(exists)), ..) => field.is_some_and(|field| !field.is_null()) == *exists,
        (_, Some(value), _) => field == Some(value),
        (_, _, Some(Value::Array(values))) => field.is_some_and(|field| values.contains(field)),
        _ => true,
    }
}

/// `evmChains` is `evm-chains`.
pub fn kebab_case(name: &str) -> String {
    let mut kebab = String::new();
    let mut after_lowercase = false;
    for letter in name.chars() {
        if after_lowercase && letter.is_ascii_uppercase() {
            kebab.push('-');
        }
        after_lowercase = letter.is_ascii_lowercase();
        kebab.push(letter.to_ascii_lowercase());
    }
    kebab
}

fn file_name(list: &str) -> String {
    kebab_case(list) + ".mjs"
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn filters_by_presence_value_and_membership() {
        let entry = json!({"id": 1, "slug": null, "test": false});
        let keeps = |filter: Value| passes(entry.as_object().unwrap(), filter.as_object().unwrap());
        assert!(keeps(json!({"key": "id", "exists": true})));
        assert!(!keeps(json!({"key": "slug", "exists": true})));
        assert!(keeps(json!({"key": "absent", "exists": false})));
        assert!(keeps(json!({"key": "test", "value": false})));
        assert!(!keeps(json!({"key": "id", "value": "1"})));
        assert!(keeps(json!({"key": "id", "in": [1, 2]})));
        assert!(!keeps(json!({"key": "id", "in": [3]})));
    }
}
