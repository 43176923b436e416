//! Where grading keeps its files. Each is replaced in one step, so readers take no lock.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, files};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;

use crate::Grade;

/// The `formatVersion` of every file that has no version field of its own.
pub(crate) const FORMAT_VERSION: u64 = 1;
pub(crate) const INDEX_VERSION: u64 = 2;
/// How a time is written in a file's name.
pub(crate) const STAMP: &str = "%Y-%m-%dT%H-%M-%SZ";

pub struct Island {
    pub root: PathBuf,
    pub export_root: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Flow {
    Provider,
    Selection,
}

/// The part of the island that belongs to one provider or selection.
pub struct Folder {
    pub flow: Flow,
    pub name: String,
    pub path: PathBuf,
}

impl Flow {
    pub fn tier(self) -> &'static str {
        if self == Self::Provider { "autonomous" } else { "group-bound" }
    }

    pub fn best_grade(self) -> Grade {
        if self == Self::Provider { Grade::B } else { Grade::A }
    }

    pub fn folder_name(self) -> &'static str {
        if self == Self::Provider { "providers" } else { "selections" }
    }
}

impl Island {
    pub fn folder(&self, flow: Flow, name: &str) -> Folder {
        let path = self.root.join(flow.folder_name()).join(segment(name));
        Folder { flow, name: name.to_owned(), path }
    }

    /// Copies the index to a folder of its own, and gives the copy's path.
    pub fn export(&self, folder: &Folder) -> Result<PathBuf> {
        let Some(index) = read_json(&folder.index_path())? else {
            let command = format!("flowmcp grading non-deterministic {}", folder.target());
            return Err(Error::new(
                Code::NothingToExport,
                format!("{} has no index yet", folder.name),
            )
            .fix(format!("Grade it first: {command} --emit-prompts")));
        };
        let name = format!("{}--{}", segment(&folder.name), now().replace([':', '.'], "-"));
        let copy = self.export_root.join(name);
        if copy.exists() {
            let message = format!("{} exists, and an export replaces nothing", copy.display());
            return Err(Error::new(Code::ExportExists, message).fix("Export again."));
        }
        let copy = copy.join("index.json");
        write_json(&copy, &index).map(|()| copy)
    }
}

impl Folder {
    /// Its name in a form that is never ambiguous.
    pub fn target(&self) -> String {
        format!("{}/{}", self.flow.folder_name(), self.name)
    }

    pub fn index_path(&self) -> PathBuf {
        self.path.join("index.json")
    }

    /// Held while entries are added, and while what follows from them is rewritten.
    pub fn lock(&self) -> Result<File> {
        files::lock(&self.path.join(".lock"))
    }

    pub(crate) fn schema(&self, schema: &str) -> PathBuf {
        self.path.join(segment(schema))
    }

    pub(crate) fn tool(&self, schema: &str, tool: &str) -> PathBuf {
        self.schema(schema).join("tools").join(segment(tool))
    }

    /// Where the prompts and the state of the whole, or of one schema, are.
    pub fn handoff(&self, schema: Option<&str>) -> PathBuf {
        schema.map_or(self.path.clone(), |name| self.path.join("_schema").join(segment(name)))
    }
}

/// Schemas choose their tools' names, so a name must not lead out of its folder.
pub(crate) fn segment(name: &str) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let encoded = utf8_percent_encode(name, UNSAFE).to_string();
    encoded.strip_prefix('.').map(|rest| format!("%2E{rest}")).unwrap_or(encoded)
}

/// What a folder holds, in name order and without what is hidden.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

pub(crate) fn now() -> String {
    format!("{:.3}", Timestamp::now())
}

/// `None` if there is no such file.
pub fn read_json(path: &Path) -> Result<Option<Value>> {
    let Some(text) = files::read_optional(path)? else { return Ok(None) };
    let damaged = |why: String| Error::new(Code::IslandFile, why).within(path.display());
    let value: Value = serde_json::from_str(&text)
        .map_err(|cause| damaged(cause.to_string()).fix("Correct the file, or delete it."))?;
    if value["formatVersion"].as_u64() > Some(FORMAT_VERSION)
        || value["indexVersion"].as_u64() > Some(INDEX_VERSION)
    {
        return Err(damaged("a newer flowmcp wrote it".to_owned()).fix("Upgrade flowmcp."));
    }
    Ok(Some(value))
}

/// For a file that is made again if it is absent or damaged. It is then null.
pub(crate) fn read_disposable(path: &Path) -> Value {
    read_json(path).ok().flatten().unwrap_or_default()
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("plain data") + "\n"
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write_private(path, pretty(value).as_bytes())
}
