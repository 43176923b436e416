//! Where a resource's file is: origins, and the variables in a path.

use std::path::{Component, Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const USUAL_TTL_SECONDS: u64 = 86_400;

/// The user's folders that a resource can name.
#[derive(Debug, Clone, Default)]
pub struct Places {
    pub home: PathBuf,
    /// `~/.flowmcp/resources`.
    pub global: PathBuf,
    /// `.flowmcp/resources` in the current folder.
    pub project: PathBuf,
    /// Where the copies of remote databases are kept.
    pub downloads: PathBuf,
    /// What `FLOWMCP_RESOURCES` names, if it is set.
    pub chosen: Option<PathBuf>,
}

/// A file as a schema names it. It holds no folder of the user's, so one index serves every project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Location {
    Global(String),
    Project(String),
    Inline(String),
    Path(String),
    /// A download is never written to `path`, which the schema chooses.
    Remote {
        url: String,
        ttl: u64,
        path: Option<String>,
    },
    /// A `database` field, and the name that `resource migrate` gives its file.
    Old {
        path: String,
        migrated: String,
    },
}

impl Location {
    pub fn of(namespace: &str, resource: &str, written: &Value) -> Result<Self> {
        let invalid = |why: &str| Error::new(Code::SchemaInvalid, why);
        let path = |field: &str| {
            let path = written[field].as_str().filter(|_| written["source"] != "markdown");
            path.map(|path| check_variables(path).map(|()| path.to_owned())).transpose()
        };
        if let Some(url) = written["url"].as_str().filter(|_| written["source"] == "http") {
            let ttl = written["cacheTtl"].as_u64().unwrap_or(USUAL_TTL_SECONDS);
            return Ok(Self::Remote { url: url.to_owned(), ttl, path: path("path")? });
        }
        if let Some(path) = path("database")? {
            let migrated = format!("{namespace}-{resource}.db").replace(['/', '\\'], "-");
            return Ok(Self::Old { path, migrated });
        }
        if let Some(path) = path("path")? {
            return Ok(Self::Path(path));
        }
        let name = written["name"].as_str().unwrap_or_default().to_owned();
        check_variables(&name)?;
        if !stays_inside(&name) {
            return Err(invalid("RES027: name must be a file's name within the resources folder"));
        }
        match written["origin"].as_str() {
            Some("global") => Ok(Self::Global(name)),
            Some("project") => Ok(Self::Project(name)),
            Some("inline") => Ok(Self::Inline(name)),
            _ => Err(invalid("RES026: origin must be one of global, project, inline")),
        }
    }
}

pub(crate) fn stays_inside(name: &str) -> bool {
    let is_plain = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    is_plain && !name.is_empty() && !name.starts_with("~/") && !name.contains("${")
}

/// Fails for a variable that no machine has.
pub fn check_variables(path: &str) -> Result<()> {
    let any = PathBuf::from("/");
    Places { home: any.clone(), global: any, ..Places::default() }.expand(path).map(drop)
}

impl Places {
    /// A relative path stays relative, and so starts at the current folder.
    pub fn find(&self, location: &Location, schema_folder: Option<&Path>) -> Result<PathBuf> {
        match location {
            Location::Global(name) => Ok(self.in_global(name)),
            Location::Project(name) => Ok(self.project.join(name)),
            Location::Inline(name) => {
                let folder = schema_folder.ok_or_else(|| {
                    Error::new(Code::ResourceUnreadable, "RES033: the schema is in no folder")
                });
                Ok(folder?.join("resources").join(name))
            }
            Location::Path(path) => self.expand(path),
            Location::Remote { url, path, .. } => {
                let own = path.as_deref().map(|path| self.expand(path)).transpose()?;
                Ok(own.filter(|own| own.exists()).unwrap_or_else(|| self.copy_of(url)))
            }
            Location::Old { path, migrated } => {
                let (old, new) = (self.expand(path)?, self.in_global(migrated));
                Ok(if !old.exists() && new.exists() { new } else { old })
            }
        }
    }

    pub fn copy_of(&self, url: &str) -> PathBuf {
        self.downloads.join(digest([url])).with_extension("db")
    }

    /// Setting the variable does not hide what is in the usual folder.
    fn in_global(&self, name: &str) -> PathBuf {
        let usual = self.global.join(name);
        let chosen = self.chosen.as_ref().map(|folder| folder.join(name));
        chosen.filter(|chosen| chosen.exists() || !usual.exists()).unwrap_or(usual)
    }

    /// Replaces a leading `~`, `${HOME}` and `${FLOWMCP_RESOURCES}`. What they stand for is not scanned again.
    pub fn expand(&self, path: &str) -> Result<PathBuf> {
        let unresolved = |why: String| {
            Error::new(Code::PathVariable, format!("RES035: {why}, in the path {path}"))
                .fix("A path can hold ${FLOWMCP_RESOURCES}, ${HOME} and a leading ~.")
        };
        let value = |name: &str| {
            let folder = match name {
                "HOME" => &self.home,
                "FLOWMCP_RESOURCES" => self.chosen.as_ref().unwrap_or(&self.global),
                _ => return Err(unresolved(format!("unknown variable ${{{name}}}"))),
            };
            let folder = Some(folder.as_os_str()).filter(|folder| !folder.is_empty());
            folder.ok_or_else(|| unresolved(format!("${{{name}}} is not set")))
        };
        let (mut expanded, mut rest) = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                (value("HOME")?.to_owned(), rest)
            }
            _ => (Default::default(), path),
        };
        while let Some((before, after)) = rest.split_once("${") {
            let unclosed = || unresolved("${ is never closed".to_owned());
            let (name, after) = after.split_once('}').ok_or_else(unclosed)?;
            expanded.push(before);
            expanded.push(value(name)?);
            rest = after;
        }
        expanded.push(rest);
        Ok(Path::new(&expanded).components().collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn places() -> Places {
        Places { home: "/h/${HOME}".into(), global: "/g".into(), ..Places::default() }
    }

    #[test]
    fn each_variable_is_expanded_once() {
        for (path, expected) in [
            ("~/a.db", "/h/${HOME}/a.db"),
            ("${HOME}/a.db", "/h/${HOME}/a.db"),
            ("${FLOWMCP_RESOURCES}/a.db", "/g/a.db"),
            ("~a/$HOME/~/a.db", "~a/$HOME/~/a.db"),
        ] {
            assert_eq!(places().expand(path).unwrap(), Path::new(expected));
        }
        for path in ["${FLOWMCP_LOGS}/a.db", "${PATH}", "${}", "${HOME"] {
            assert_eq!(places().expand(path).unwrap_err().code, Code::PathVariable, "{path}");
        }
        assert_eq!(Places::default().expand("~/a.db").unwrap_err().code, Code::PathVariable);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 256, ..ProptestConfig::default() })]

        #[test]
        fn the_check_agrees_with_the_expansion(path in r"(~|/|é|\$|\{|\}|\$\{HOME\}|\$\{X\}){0,6}") {
            prop_assert_eq!(check_variables(&path).is_ok(), places().expand(&path).is_ok());
        }
    }
}
