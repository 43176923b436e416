//! The folders on disk behind the sources, and the modules in them.

use std::path::{Path, PathBuf};

use flowmcp_catalog::Problem;
use flowmcp_schema::export_of;
use flowmcp_sources::Files;
use flowmcp_tool::files::{self, has_extension};
use flowmcp_tool::{Code, Error, Result};
use serde_json::Value;
use walkdir::WalkDir;

use crate::App;
use crate::app::stored_sources;

pub(crate) struct Root {
    pub name: String,
    /// The folder that holds `selections/`, `agents/` and `_lists/`.
    pub path: PathBuf,
    pub providers: PathBuf,
}

impl App {
    pub(crate) fn roots(&self) -> Vec<Root> {
        let configured = self.folders.iter().map(|folder| Root {
            name: folder.name.clone(),
            path: folder.path.clone(),
            providers: folder.path.join("providers"),
        });
        let stored = |(name, files): (String, Files)| {
            let path: PathBuf = files.path("")?.components().collect();
            Some(Root { name, providers: path.clone(), path })
        };
        if self.folders.is_empty() {
            stored_sources(&self.home).into_iter().filter_map(stored).collect()
        } else {
            configured.collect()
        }
    }
}

impl Root {
    pub fn problem(&self, file: &Path, error: Error) -> Problem {
        let file = file.strip_prefix(&self.path).unwrap_or(file);
        Problem { source: self.name.clone(), file: Some(file.display().to_string()), error }
    }
}

/// The modules under a folder, in name order, without hidden ones and drafts that start with `_`.
pub(crate) fn modules(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    walk.into_iter()
        .filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with(['_', '.']) && name != "node_modules"
        })
        .flatten()
        .filter(|entry| entry.file_type().is_file() && has_extension(entry.path(), &["mjs", "js"]))
        .map(walkdir::DirEntry::into_path)
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the file's own folder has this name.
pub(crate) fn is_in(path: &Path, folder: &str) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with(folder))
}

/// The first of these exports that the module has; null if it has none.
pub(crate) fn read_export(path: &Path, names: &[&str]) -> Result<Value> {
    check_is_module(path)?;
    export_of(&path.file_name().unwrap_or_default().to_string_lossy(), &files::read(path)?, names)
}

/// Any other file might hold keys, which an error about its syntax would quote.
pub(crate) fn check_is_module(path: &Path) -> Result<()> {
    if has_extension(path, &["mjs", "js"]) {
        return Ok(());
    }
    Err(Error::new(Code::File, format!("{} is not an .mjs file", path.display()))
        .fix("Give the path of a file that ends in .mjs or .js."))
}
