//! The record of which files in a folder were generated, and for which flows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use flowmcp_tool::{Code, Error, Result, files};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::regions::Regions;
use crate::Package;

pub const NAME: &str = ".flowmcp-build.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub package: Package,
    /// By path.
    pub files: BTreeMap<String, Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Of the file without the user's regions.
    pub hash: String,
    pub editable: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub made_from: String,
    pub flows: BTreeSet<String>,
}

pub fn hash(regions: &Regions) -> String {
    format!("{:032x}", xxh3_128(regions.frame.as_bytes()))
}

impl Manifest {
    pub fn new(package: Package) -> Self {
        Self { version: VERSION, package, files: BTreeMap::new() }
    }

    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(NAME);
        let Some(text) = files::read_optional(&path)? else { return Ok(None) };
        let unusable = |cause: String| {
            Error::new(Code::JavaConflict, format!("Cannot use {}: {cause}", path.display()))
                .fix("Restore it from version control, or build into an empty folder.")
        };
        let manifest: Self =
            serde_json::from_str(&text).map_err(|cause| unusable(cause.to_string()))?;
        let is_inside = |path: &&String| {
            Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
        };
        match manifest.files.keys().find(|path| !is_inside(path)) {
            _ if manifest.version != VERSION => {
                Err(unusable("another version of flowmcp wrote it".into()))
            }
            Some(outside) => Err(unusable(format!("{outside} is outside the project"))),
            None => Ok(Some(manifest)),
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest is JSON") + "\n"
    }
}
