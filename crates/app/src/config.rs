//! `~/.flowmcp/config.json`.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, files, json};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::ser::PrettyFormatter;
use serde_json::{Map, Value};

use crate::Home;
use crate::flows::{EngineName, temporal};

/// A file without a `configVersion` is of this version.
pub const FORMAT_VERSION: u32 = 1;
/// Other settings are kept and ignored, but one of these in another spelling is a slip.
const SETTINGS: [&str; 5] =
    ["envPath", "allowedLibrariesPath", "schemaFolders", "engine", "temporal"];

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object of settings")]
pub struct Config {
    config_version: Option<u32>,
    env_path: Option<String>,
    allowed_libraries_path: Option<String>,
    schema_folders: Option<Vec<FolderEntry>>,
    engine: Option<EngineName>,
    temporal: Option<temporal::Settings>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a name and a path")]
struct FolderEntry {
    name: Option<String>,
    path: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Folder {
    pub name: String,
    pub path: PathBuf,
}

impl Config {
    pub fn path(home: &Home) -> PathBuf {
        home.global().join("config.json")
    }

    pub fn read(home: &Home) -> Result<Self> {
        let path = Self::path(home);
        let config: Self = read_json(&path)?;
        for name in config.others.keys() {
            let letters = name.replace(['_', '-', ' '], "");
            if let Some(meant) = SETTINGS.iter().find(|it| it.eq_ignore_ascii_case(&letters)) {
                let message = format!("\"{name}\" is no setting");
                let error = Error::new(Code::Config, message).within(path.display());
                return Err(error.fix(format!("Write \"{meant}\".")));
            }
        }
        check_version(&path, config.config_version, FORMAT_VERSION).map(|()| config)
    }

    /// Changes the file in one step, keeping every setting that `change` leaves alone.
    pub fn edit<T>(
        home: &Home,
        change: impl FnOnce(&Self, &mut Map<String, Value>) -> Result<T>,
    ) -> Result<T> {
        edit_json(home, &Self::path(home), |settings| change(&Self::read(home)?, settings))
    }

    pub fn env_file(&self, home: &Home) -> PathBuf {
        setting_or(&self.env_path, home, ".env")
    }

    pub fn library_dir(&self, home: &Home) -> PathBuf {
        setting_or(&self.allowed_libraries_path, home, "allowed-libraries")
    }

    /// `None` if flows run on the local engine.
    pub fn temporal(&self, home: &Home) -> Option<temporal::Settings> {
        home.engine.over(self.engine, self.temporal.clone())
    }

    pub fn folders(&self, home: &Home) -> Vec<Folder> {
        let folder = |(position, entry): (usize, &FolderEntry)| match (&entry.name, &entry.path) {
            (Some(name), Some(path)) if !name.is_empty() && !path.is_empty() => {
                Some(Folder { name: name.clone(), path: home.expand(path) })
            }
            _ => {
                tracing::warn!(
                    "{}: schemaFolders[{position}] is skipped, since it lacks a name or a path",
                    Code::Folder
                );
                None
            }
        };
        self.schema_folders.iter().flatten().enumerate().filter_map(folder).collect()
    }
}

fn setting_or(setting: &Option<String>, home: &Home, default: &str) -> PathBuf {
    setting
        .as_ref()
        .filter(|path| !path.is_empty())
        .map_or_else(|| home.global().join(default), |path| home.expand(path))
}

pub fn check_version(path: &Path, found: Option<u32>, known: u32) -> Result<()> {
    found.filter(|version| *version > known).map_or(Ok(()), |version| {
        let message =
            format!("{} has version {version}, which a newer flowmcp wrote", path.display());
        Err(Error::new(Code::Config, message).fix("Upgrade flowmcp."))
    })
}

/// Writes only if `change` succeeds and changes something.
pub fn edit_json<T>(
    home: &Home,
    path: &Path,
    change: impl FnOnce(&mut Map<String, Value>) -> Result<T>,
) -> Result<T> {
    let _lock = lock(&home.global())?;
    let before: Map<String, Value> = read_json(path)?;
    let mut settings = before.clone();
    let result = change(&mut settings)?;
    if settings != before {
        settings.entry("configVersion").or_insert(FORMAT_VERSION.into());
        write_json(path, &settings)?;
    }
    Ok(result)
}

/// Keeps two commands that edit at once from losing one of the edits.
pub fn lock(dir: &Path) -> Result<File> {
    files::lock(&dir.join(".lock"))
}

/// A file that is absent or blank reads as empty.
pub fn read_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let text = files::read_optional(path).map_err(|error| Error { code: Code::Config, ..error })?;
    text.filter(|text| !text.trim().is_empty()).map_or_else(
        || Ok(T::default()),
        |text| {
            json::parse_strict(&text).map_err(|json::Mistake { why, line, column, .. }| {
                Error::new(Code::Config, why)
                    .within(format!("{}:{line}:{column}", path.display()))
                    .fix("Correct the file; flowmcp has left it as it is.")
            })
        },
    )
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut text = Vec::new();
    let mut serializer =
        serde_json::Serializer::with_formatter(&mut text, PrettyFormatter::with_indent(b"    "));
    value.serialize(&mut serializer).expect("a JSON value");
    text.push(b'\n');
    files::rewrite(path, &text)
}
