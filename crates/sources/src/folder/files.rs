//! Finding and reading the schema files of a source.

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, Watch, files, json};
use serde::Deserialize;
use walkdir::{DirEntry, WalkDir};

const MAX_FILE_BYTES: u64 = 16_000_000;

pub enum Files {
    /// A `providers` folder.
    Disk(PathBuf),
    /// Paths and texts that are part of the binary.
    Embedded(&'static [(&'static str, &'static str)]),
}

/// `_registry.json`, which replaces the walk where it exists.
#[derive(Deserialize)]
struct Registry {
    schemas: Option<Vec<RegistryEntry>>,
}

#[derive(Deserialize)]
struct RegistryEntry {
    file: String,
}

impl Files {
    /// Relative paths with forward slashes, in name order.
    pub fn list(&self, watch: &mut Watch) -> Result<Vec<String>> {
        let root = match self {
            Self::Embedded(files) => {
                return Ok(files.iter().map(|(name, _)| (*name).to_owned()).collect());
            }
            Self::Disk(root) => root,
        };
        if !watch.add(root) {
            return Err(Error::new(Code::Folder, format!("There is no folder {}", root.display()))
                .fix("Restore it, or drop it with `flowmcp folder remove NAME`."));
        }
        if let Some(registered) = registered(root, watch)? {
            return Ok(registered);
        }
        let mut names = Vec::new();
        let walk =
            WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| !is_skipped(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => drop(watch.add(entry.path())),
                Ok(entry) if is_script(entry.path()) => names.push(relative(entry.path(), root)),
                // What cannot be entered is listed, so that reading it names the cause.
                Err(error) if error.loop_ancestor().is_none() => {
                    let worth_naming =
                        |path: &&Path| path.is_dir() || is_script(path) && !is_hidden(path);
                    names
                        .extend(error.path().filter(worth_naming).map(|path| relative(path, root)));
                }
                _ => {}
            }
        }
        Ok(names)
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        if let Self::Disk(root) = self { Some(root.join(name)) } else { None }
    }

    pub fn read(&self, name: &str) -> Result<Cow<'static, str>> {
        match self {
            Self::Embedded(files) => {
                let text = files
                    .iter()
                    .find(|(other, _)| *other == name)
                    .map(|(_, text)| Cow::Borrowed(*text));
                text.ok_or_else(|| {
                    Error::new(Code::File, format!("There is no built-in schema {name}"))
                })
            }
            Self::Disk(root) => {
                let path = root.join(name);
                if fs::metadata(&path).is_ok_and(|file| {
                    file.len() > MAX_FILE_BYTES || !file.is_file() && !file.is_dir()
                }) {
                    let megabytes = MAX_FILE_BYTES / 1_000_000;
                    return Err(Error::new(
                        Code::SchemaLoad,
                        format!("it is not a plain file of at most {megabytes} MB"),
                    ));
                }
                files::read(&path).map(Cow::Owned)
            }
        }
    }
}

fn registered(root: &Path, watch: &mut Watch) -> Result<Option<Vec<String>>> {
    let path = root.join("_registry.json");
    watch.add(&path);
    let Some(text) = files::read_optional(&path)? else { return Ok(None) };
    let invalid = |why: String| Error::new(Code::Folder, why).within(path.display());
    let registry: Registry =
        json::parse_strict(&text).map_err(|cause| invalid(cause.to_string()))?;
    let inside = |RegistryEntry { file }| {
        let stays_inside = Path::new(&file)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if stays_inside { Ok(file) } else { Err(invalid(format!("{file} is outside the folder"))) }
    };
    registry.schemas.map(|schemas| schemas.into_iter().map(inside).collect()).transpose()
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['_', '.']))
}

fn is_skipped(entry: &DirEntry) -> bool {
    is_hidden(entry.path())
        || entry.file_type().is_dir()
            && (["skills", "node_modules"].iter().any(|name| entry.file_name() == *name)
                || entry.depth() > 1 && entry.file_name() == "prompts")
}

fn is_script(path: &Path) -> bool {
    files::has_extension(path, &["mjs", "js"])
}

fn relative(path: &Path, root: &Path) -> String {
    let parts: Vec<_> =
        path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
