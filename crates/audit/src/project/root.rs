//! Which folders a caller may reach.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use flowmcp_tool::{Code, Error, Result, files};

#[derive(Debug, Clone)]
pub struct Root {
    /// Without links.
    pub path: PathBuf,
    /// The root that a server was started with. A person at the command line has none, and may
    /// name any folder.
    served: Option<PathBuf>,
}

impl Root {
    pub fn open(path: &Path) -> Result<Self> {
        let missing = || {
            let message = format!("The orchestrator root {} is not a folder", path.display());
            Error::new(Code::Project, message).fix("Name a folder that exists.")
        };
        let path = fs::canonicalize(path).ok().filter(|path| path.is_dir()).ok_or_else(missing)?;
        Ok(Self { path: real_path(&path)?, served: None })
    }

    /// The current folder, unless it has no projects and a folder above the file has some.
    pub(crate) fn around(cwd: &Path, file: &Path) -> Result<Self> {
        let file = cwd.join(file);
        let mut roots = [cwd].into_iter().chain(file.ancestors()).flat_map(Self::open);
        roots.find(|root| root.registry_path().is_file()).map_or_else(|| Self::open(cwd), Ok)
    }

    /// For clients, who stay within it and its projects' folders.
    pub fn served(path: &Path) -> Result<Self> {
        Self::open(path).map(|root| Self { served: Some(root.path.clone()), ..root })
    }

    pub(crate) fn is_served(&self) -> bool {
        self.served.is_some()
    }

    /// Another root that a client asks for. Its projects open no more folders.
    pub(crate) fn nested(&self, path: &Path) -> Result<Self> {
        let root = Self::open(&self.inside("orchestratorRoot", path)?)?;
        Ok(Self { served: self.served.clone(), ..root })
    }

    /// A path that starts at the root and must stay in it.
    pub(crate) fn inside(&self, what: &str, path: &Path) -> Result<PathBuf> {
        let real = real_path(&self.path.join(path))?;
        if real.starts_with(&self.path) { Ok(real) } else { Err(self.outside(what, path, "")) }
    }

    /// A path that starts at the root, and may also lead into a project's workspace or runs.
    pub(crate) fn confine(&self, what: &str, path: &Path) -> Result<PathBuf> {
        let real = real_path(&self.path.join(path))?;
        let Some(served) = self.served.clone().filter(|served| !real.starts_with(served)) else {
            return Ok(real);
        };
        let served = Self { path: served, served: None };
        let entries = served.entries()?;
        let mut projects = entries.iter().flat_map(|entry| served.open_entry(entry));
        if projects.any(|it| real.starts_with(&it.workspace) || real.starts_with(&it.runs_root)) {
            return Ok(real);
        }
        Err(served
            .outside(what, path, " and its projects' folders")
            .fix("A person can add a workspace with: flowmcp project init WORKSPACE --id ID"))
    }

    fn outside(&self, what: &str, path: &Path, more: &str) -> Error {
        let (path, root) = (path.display(), self.path.display());
        let message = format!("{what} {path} is outside the orchestrator root {root}{more}");
        Error::new(Code::OutsideRoot, message)
    }
}

/// Where an absolute path leads, without links or `..`, even if its end does not exist yet.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if real.is_symlink() {
            real = fs::canonicalize(&real).map_err(|cause| files::error("follow", path, &cause))?;
        }
    }
    // Paths are recorded as JSON.
    match real.to_str() {
        Some(_) => Ok(real),
        None => Err(files::error("use", path, &io::Error::other("its name is not UTF-8"))),
    }
}
