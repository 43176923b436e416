//! Where the user's files are.

use std::env;
use std::path::{Path, PathBuf};

use flowmcp_schema::resource::Places;
use flowmcp_tool::{Code, Error, Result, files};

use crate::flows::EngineChoice;

#[derive(Debug, Clone)]
pub struct Home {
    pub user: PathBuf,
    pub cwd: PathBuf,
    /// Where the runs are, as far as the command line says.
    pub engine: EngineChoice,
}

impl Home {
    pub fn new(user: PathBuf, cwd: PathBuf) -> Self {
        Self { user, cwd, engine: EngineChoice::default() }
    }

    pub fn discover() -> Result<Self> {
        let cwd = env::current_dir()
            .map_err(|cause| files::error("read", Path::new("the current folder"), &cause))?;
        let user = env::home_dir()
            .ok_or_else(|| Error::new(Code::Config, "There is no home folder").fix("Set HOME."))?;
        Ok(Self::new(cwd.join(user), cwd))
    }

    /// `~/.flowmcp`.
    pub fn global(&self) -> PathBuf {
        self.user.join(".flowmcp")
    }

    /// `.flowmcp` in the current folder.
    pub fn project(&self) -> PathBuf {
        self.cwd.join(".flowmcp")
    }

    pub fn cache(&self) -> PathBuf {
        self.global().join("cache")
    }

    pub fn runs(&self) -> PathBuf {
        self.global().join("runs")
    }

    /// Where schemas' resources are looked for.
    pub(crate) fn places(&self) -> Places {
        let chosen = env::var_os("FLOWMCP_RESOURCES").filter(|folder| !folder.is_empty());
        Places {
            home: self.user.clone(),
            global: self.global().join("resources"),
            project: self.project().join("resources"),
            downloads: self.cache().join(".downloads"),
            chosen: chosen.map(|folder| self.expand(folder)),
        }
    }

    /// Expands `~`, and resolves what is still relative against the current folder.
    pub fn expand(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        path.strip_prefix("~")
            .map_or_else(|_| self.cwd.join(path), |rest| self.user.join(rest))
            .components()
            .collect()
    }
}
