//! Results kept for the tools that ask for it, as `<namespace>/<route>/<hash>.json`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use flowmcp_tool::{Code, Error, Result, ToolSpec, files};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::to_raw_value;
use walkdir::WalkDir;

const FORMAT_VERSION: u32 = 1;

pub struct ResponseCache {
    dir: PathBuf,
}

/// What the cache did for a call.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheNote {
    pub hit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fetched_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
}

impl CacheNote {
    pub(crate) const UNUSED: Self =
        Self { hit: false, stored: Some(false), fetched_at: None, expires_at: None };
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheEntry {
    pub key: String,
    pub fetched_at: Timestamp,
    pub expires_at: Timestamp,
    pub ttl: u64,
    pub size: u64,
    pub expired: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored<Data> {
    meta: Meta,
    data: Data,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    #[serde(default)]
    version: u32,
    fetched_at: Timestamp,
    expires_at: Timestamp,
    ttl: u64,
    size: u64,
    /// Says that the data was cut off.
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl ResponseCache {
    pub fn new(dir: &Path) -> Self {
        Self { dir: dir.to_owned() }
    }

    pub(crate) fn path(&self, spec: &ToolSpec, digest: &str) -> PathBuf {
        self.dir
            .join(folder_name(&spec.namespace))
            .join(folder_name(&spec.route))
            .join(format!("{}.json", &digest[..32]))
    }

    /// A file that is missing, damaged or expired is a miss.
    pub(crate) fn get(&self, path: &Path) -> Option<(Value, Option<String>, CacheNote)> {
        let Stored { meta, data } = read(path)?;
        let note = CacheNote {
            hit: true,
            stored: None,
            fetched_at: Some(meta.fetched_at),
            expires_at: Some(meta.expires_at),
        };
        (meta.version == FORMAT_VERSION && Timestamp::now() < meta.expires_at)
            .then_some((data, meta.cut, note))
    }

    /// A good result is not lost to a bad cache: failing to store it is a warning.
    pub(crate) fn put(
        &self,
        path: &Path,
        content: &Value,
        cut: Option<String>,
        ttl: u64,
    ) -> CacheNote {
        let fetched_at =
            Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
        let lifetime = SignedDuration::from_secs(ttl.try_into().unwrap_or(i64::MAX));
        let expires_at = fetched_at.checked_add(lifetime).unwrap_or(Timestamp::MAX);
        let data = to_raw_value(content).expect("a JSON value");
        let meta = Meta {
            version: FORMAT_VERSION,
            fetched_at,
            expires_at,
            ttl,
            size: data.get().len() as u64,
            cut,
        };
        let written = files::write_private(
            path,
            &serde_json::to_vec(&Stored { meta, data }).expect("a JSON value"),
        );
        if let Err(error) = &written {
            tracing::warn!("{}: the result was not cached. {error}", Code::Cache);
        }
        CacheNote {
            hit: false,
            stored: Some(written.is_ok()),
            fetched_at: None,
            expires_at: written.ok().map(|()| expires_at),
        }
    }

    pub fn entries(&self) -> Vec<CacheEntry> {
        let files = WalkDir::new(&self.dir).sort_by_file_name().into_iter().flatten();
        let entry = |file: walkdir::DirEntry| {
            let path = Some(file.path()).filter(|path| files::has_extension(path, &["json"]))?;
            let Meta { fetched_at, expires_at, ttl, size, .. } =
                read::<serde::de::IgnoredAny>(path)?.meta;
            let key = path.strip_prefix(&self.dir).ok()?.to_string_lossy().into_owned();
            Some(CacheEntry {
                key,
                fetched_at,
                expires_at,
                ttl,
                size,
                expired: Timestamp::now() >= expires_at,
            })
        };
        files.filter_map(entry).collect()
    }

    /// Clears one namespace, or everything in the cache folder. Links are removed, never followed.
    pub fn clear(&self, namespace: Option<&str>) -> Result<()> {
        let paths: Vec<PathBuf> = match namespace {
            Some(name) if folder_name(name) == name => vec![self.dir.join(name)],
            Some(name) => {
                return Err(Error::new(Code::Cache, format!("\"{name}\" is not a namespace"))
                    .fix("`flowmcp cache status` shows what is cached. Without a namespace, everything is cleared."));
            }
            None => fs::read_dir(&self.dir)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect(),
        };
        paths.iter().try_for_each(|path| {
            let removed = fs::symlink_metadata(path).and_then(|file| {
                if file.is_file() { fs::remove_file(path) } else { fs::remove_dir_all(path) }
            });
            match removed {
                // A folder that is not empty holds only what another command has written since.
                Err(cause)
                    if !matches!(
                        cause.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::DirectoryNotEmpty
                    ) =>
                {
                    Err(files::error("remove", path, &cause))
                }
                _ => Ok(()),
            }
        })
    }
}

fn read<Data: serde::de::DeserializeOwned>(path: &Path) -> Option<Stored<Data>> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Schemas choose these names, so they are reduced to what cannot leave the cache folder.
fn folder_name(name: &str) -> String {
    let plain =
        name.chars().take(100).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    if name.is_empty() { "_".to_owned() } else { plain.collect() }
}
