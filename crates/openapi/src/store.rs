//! The folder in which each API is one file, named after its namespace.

use std::path::PathBuf;
use std::{fs, io};

use flowmcp_tool::{Code, Error, Result, files, nearest};
use serde::Deserialize;

use crate::model::{Api, VERSION};
use crate::{Apis, identifier};

pub const EXTENSION: &str = ".json";
const LONGEST_NAMESPACE: usize = 32;

impl Apis {
    pub fn check_namespace(namespace: &str) -> Result<()> {
        let fits = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
        let is_sound = namespace.starts_with(|c: char| c.is_ascii_lowercase())
            && namespace.len() <= LONGEST_NAMESPACE
            && namespace.chars().all(fits);
        if is_sound {
            return Ok(());
        }
        Err(Error::new(Code::OpenApiOptions, format!("\"{namespace}\" cannot be a namespace")).fix(format!(
            "Use up to {LONGEST_NAMESPACE} lower-case letters, digits, '-' and '_', with a letter first."
        )))
    }

    pub fn path(&self, namespace: &str) -> PathBuf {
        self.folder.join(format!("{namespace}{EXTENSION}"))
    }

    pub fn namespaces(&self) -> Result<Vec<String>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| files::error("read", &self.folder, &cause))?,
        };
        let namespace = |entry: fs::DirEntry| {
            let stem = entry.file_name().to_str()?.strip_suffix(EXTENSION)?.to_owned();
            Self::check_namespace(&stem).ok().map(|()| stem)
        };
        let mut all: Vec<_> = entries.flatten().filter_map(namespace).collect();
        all.sort();
        Ok(all)
    }

    pub fn read(&self, namespace: &str) -> Result<Api> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = files::read(&self.path(namespace))?;
        let why = match serde_json::from_str::<Api>(&text) {
            Ok(api) if api.version == VERSION => return Ok(api),
            read => match serde_json::from_str(&text) {
                Ok(Versioned { version }) if version != VERSION => {
                    format!(
                        "has format version {version}, but this flowmcp reads version {VERSION}"
                    )
                }
                _ => format!(
                    "is damaged: {}",
                    read.err().map(|it| it.to_string()).unwrap_or_default()
                ),
            },
        };
        Err(Error::new(Code::OpenApiStored, format!("{} {why}", self.path(namespace).display()))
            .fix(format!(
                "Add it again: flowmcp openapi add DOCUMENT --namespace {namespace} --replace"
            )))
    }

    /// An API is updated from its own document; any other needs `replace`.
    pub fn save(&self, namespace: &str, api: &Api, replace: bool) -> Result<()> {
        #[derive(Deserialize)]
        struct Sourced {
            source: String,
        }
        let _lock = files::lock(&self.folder.join(".lock"))?;
        let path = self.path(namespace);
        if !replace && let Some(text) = files::read_optional(&path)? {
            let other = serde_json::from_str(&text).map(|Sourced { source }| source).ok();
            if other.as_ref() != Some(&api.source) {
                let other = other.unwrap_or_else(|| path.display().to_string());
                let message = format!("The namespace \"{namespace}\" is taken by {other}");
                return Err(Error::new(Code::OpenApiOptions, message)
                    .fix("Choose another namespace, or add --replace."));
            }
        }
        self.check_keys(namespace, api)?;
        files::rewrite(&path, &serde_json::to_vec(api).expect("plain data with string keys"))
    }

    /// Two APIs with one key name would each be sent the other's key.
    fn check_keys(&self, namespace: &str, api: &Api) -> Result<()> {
        let (keys, own) = (api.keys(), identifier(namespace));
        // A key's name starts with its namespace, so most files need not be read.
        let may_clash = |other: &String| {
            let theirs = identifier(other);
            other.as_str() != namespace && (own.starts_with(&theirs) || theirs.starts_with(&own))
        };
        for other in self.namespaces()?.into_iter().filter(may_clash) {
            // A file that does not load has no tools, and adding it again is checked.
            let Ok(stored) = self.read(&other) else { continue };
            if let Some(key) = stored.keys().into_keys().find(|key| keys.contains_key(key)) {
                let message = format!(
                    "The key {key} belongs to the API \"{other}\", and \"{namespace}\" would get it too"
                );
                let fix = format!(
                    "Choose another --namespace, or first run: flowmcp openapi remove {other}"
                );
                return Err(Error::new(Code::OpenApiOptions, message).fix(fix));
            }
        }
        Ok(())
    }

    pub fn remove(&self, namespace: &str) -> Result<()> {
        let all = self.namespaces()?;
        if !all.iter().any(|known| known == namespace) {
            let message = format!("No API has the namespace \"{namespace}\"");
            let fix = match nearest(namespace, all.iter().map(String::as_str)) {
                Some(near) => format!("Did you mean {near}?"),
                None => "To see them all: flowmcp openapi list".to_owned(),
            };
            return Err(Error::new(Code::OpenApiUnknown, message).fix(fix));
        }
        let path = self.path(namespace);
        fs::remove_file(&path).map_err(|cause| files::error("remove", &path, &cause))
    }
}
