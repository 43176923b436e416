//! Wiring: from the user's settings to a catalog.

use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use flowmcp_catalog::{Catalog, ToolRef, missing_keys};
use flowmcp_mcp::source::Servers;
use flowmcp_sources::{Client, Files, SchemaFolder};
use flowmcp_tool::{Code, Error, Result, Source, Stamp, ToolSpec};

use crate::commands::openapi::apis;
use crate::commands::server::servers;
use crate::config::{Config, Folder};
use crate::flows::{Engine, Flows, Shelf, temporal};
use crate::keys::Keys;
use crate::{Home, starter};

pub struct App {
    pub(crate) catalog: Catalog,
    pub(crate) keys: Keys,
    pub(crate) servers: Servers,
    pub(crate) engine: Arc<Engine>,
    /// `None` if flows run on the local engine.
    pub(crate) temporal: Option<temporal::Settings>,
    pub(crate) shelf: Arc<Shelf>,
    pub(crate) folders: Vec<Folder>,
    pub(crate) home: Home,
}

impl App {
    /// Reads the configuration and nothing else.
    pub fn load(home: &Home) -> Result<Self> {
        Self::with_running(home, servers(home), Arc::default())
    }

    /// Reads the configuration again. Servers and flows that are running stay so.
    pub(crate) fn reload(&self) -> Result<Self> {
        self.in_folder(&self.home.cwd)
    }

    /// The same user, working in another folder.
    pub(crate) fn in_folder(&self, cwd: &Path) -> Result<Self> {
        let home = Home { cwd: cwd.to_owned(), ..self.home.clone() };
        Self::with_running(&home, self.servers.clone(), self.engine.clone())
    }

    fn with_running(home: &Home, servers: Servers, engine: Arc<Engine>) -> Result<Self> {
        let config = Config::read(home)?;
        let folders = config.folders(home);
        check_names(&folders, home)?;

        let files = if folders.is_empty() {
            [(starter::NAME.to_owned(), Files::Embedded(starter::FILES))]
                .into_iter()
                .chain(stored_sources(home))
                .collect()
        } else {
            folders
                .iter()
                .map(|folder| (folder.name.clone(), Files::Disk(folder.path.join("providers"))))
                .collect::<Vec<_>>()
        };
        let client = Arc::new(Client::default());
        let source = |(name, files)| {
            Box::new(
                SchemaFolder::new(name, files, config.library_dir(home), client.clone())
                    .with_places(home.places()),
            ) as Box<dyn Source>
        };
        let build = format!(
            "{} {:?}",
            env!("CARGO_PKG_VERSION"),
            env::current_exe().map(|binary| Stamp::of(&binary)).ok()
        );
        let upstreams = Box::new(servers.clone()) as Box<dyn Source>;
        let apis = Box::new(apis(home, client.clone())) as Box<dyn Source>;
        let roots = [home.global()].into_iter().chain(folders.iter().map(|it| it.path.clone()));
        let shelf = Arc::new(Shelf::new(roots.map(|root| root.join("flows")).collect()));
        let parts = (home.clone(), servers.clone(), engine.clone());
        let load_app = move || Self::with_running(&parts.0, parts.1.clone(), parts.2.clone());
        let flows = Box::new(Flows::new(shelf.clone(), load_app));
        let sources = files.into_iter().map(source).chain([upstreams, flows, apis]).collect();
        Ok(Self {
            catalog: Catalog::new(sources, &home.cache(), build),
            keys: Keys::new(home, config.env_file(home)),
            servers,
            engine,
            temporal: config.temporal(home),
            shelf,
            folders,
            home: home.clone(),
        })
    }

    /// Waits for the runs that calls and events have started, then stops the servers.
    pub async fn close(&self) {
        self.engine.idle().await;
        self.catalog.close().await;
    }

    pub(crate) fn is_disabled(&self, tool: ToolRef) -> bool {
        let is_complete = |set| missing_keys(set, &self.keys).is_ok_and(|it| it.is_empty());
        tool.has_defect() || !tool.key_sets().any(is_complete)
    }

    /// Every reason why a tool cannot be called now.
    pub(crate) fn disabled_reason(&self, spec: &ToolSpec) -> Option<String> {
        let names = spec.keys_to_use(&self.keys).iter().map(String::as_str);
        let keys = match missing_keys(names, &self.keys) {
            Ok(missing) => (!missing.is_empty()).then(|| format!("missing {}", missing.join(", "))),
            Err(error) => Some(error.message),
        };
        keys.into_iter()
            .chain(spec.defect.as_ref().map(Error::to_string))
            .reduce(|first, second| format!("{first}; {second}"))
    }
}

fn check_names(folders: &[Folder], home: &Home) -> Result<()> {
    let repeated = folders
        .iter()
        .enumerate()
        .filter(|(at, folder)| folders[..*at].iter().any(|earlier| earlier.name == folder.name));
    let repeated: Vec<_> = repeated.map(|(_, folder)| folder.name.as_str()).collect();
    if repeated.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        Code::Folder,
        format!("Duplicate schemaFolders[] name(s): {}", repeated.join(", ")),
    )
    .fix(format!("Give each folder its own name in {}.", Config::path(home).display())))
}

/// Without configured folders, each folder in `~/.flowmcp/schemas` is a source.
pub(crate) fn stored_sources(home: &Home) -> Vec<(String, Files)> {
    let entries = fs::read_dir(home.global().join("schemas")).into_iter().flatten().flatten();
    let mut dirs: Vec<_> = entries
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .collect();
    dirs.sort();
    dirs.into_iter()
        .filter(|(_, path)| path.is_dir())
        .map(|(name, path)| (name, Files::Disk(path)))
        .collect()
}
