//! A folder of `.mcp` files as a source of tools.

mod definition;
mod link;
mod listing;
mod placeholders;
mod server;
mod spec;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use async_trait::async_trait;
pub use definition::{Definition, Transport};
use flowmcp_input::Checks;
use flowmcp_tool::{
    Arguments, Call, Code, Document, Error, KeyStore, Result, Secrets, Source, ToolSpec, Watch,
    files, nearest,
};
use futures_util::future::join_all;
use link::Link;
use serde_json::Value;
pub use server::Server;

use crate::client::lock;

/// The source's name. No folder can have it.
pub const NAME: &str = "@servers";

/// The servers that the user has added. Only calling a tool starts one, and clones share it.
#[derive(Clone)]
pub struct Servers {
    folder: PathBuf,
    /// By file name.
    links: Arc<Mutex<HashMap<String, Arc<Link>>>>,
    checks: Arc<Checks>,
}

impl Servers {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, links: Arc::default(), checks: Arc::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Each file's name without its extension, and its server or why it has none.
    pub fn all(&self) -> Result<Vec<(String, Result<Server>)>> {
        let read = |file: String| (server::stem(&file), Server::read(&self.folder.join(file)));
        Ok(self.files()?.into_iter().map(read).collect())
    }

    /// The path of a server's file, even of one that does not load.
    pub fn path_of(&self, name: &str) -> Result<PathBuf> {
        let named = |file: String| {
            let path = self.folder.join(&file);
            (Server::read(&path).map_or_else(|_| server::stem(&file), |server| server.name), path)
        };
        let all: Vec<_> = self.files()?.into_iter().map(named).collect();
        let found = all.iter().find(|(known, _)| known == name);
        found.map(|(_, path)| path.clone()).ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|(name, _)| name.as_str()).collect();
            let fix = match nearest(name, names.iter().copied()) {
                Some(near) => format!("Did you mean {near}?"),
                None if names.is_empty() => "Add one with `flowmcp server add`.".to_owned(),
                None => format!("The servers are: {}.", names.join(", ")),
            };
            Error::new(Code::ServerUnknown, format!("No server is named \"{name}\"")).fix(fix)
        })
    }

    pub fn find(&self, name: &str) -> Result<Server> {
        Server::read(&self.path_of(name)?)
    }

    /// Deletes a server's file, its remembered listing and its tokens.
    pub fn remove(&self, name: &str) -> Result<()> {
        server::remove(&self.path_of(name)?)
    }

    /// Asks a server for its tools, and remembers them. It keeps running until `close`.
    pub async fn refresh(&self, server: Server, keys: &dyn KeyStore) -> Result<usize> {
        let keys = server.keys(keys)?;
        Ok(self.link(server, &keys).relist().await?.len())
    }

    fn files(&self) -> Result<Vec<String>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| files::error("read", &self.folder, &cause))?,
        };
        let mut names: Vec<_> = entries
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .filter(|name| name.to_lowercase().ends_with(".mcp") && !name.starts_with('.'))
            .collect();
        names.sort();
        Ok(names)
    }

    /// A server whose file or keys have changed gets a new link; the old one stops after its last call.
    fn link(&self, server: Server, keys: &Secrets) -> Arc<Link> {
        let mut links = lock(&self.links);
        let file = server.file_name();
        if let Some(link) = links.get(&file).filter(|link| link.serves(&server.digest(), keys)) {
            return link.clone();
        }
        let link = Arc::new(Link::new(server, keys));
        links.insert(file, link.clone());
        link
    }
}

#[async_trait]
impl Source for Servers {
    fn name(&self) -> &str {
        NAME
    }

    fn identity(&self) -> String {
        format!("{NAME} {}", self.folder.display())
    }

    fn documents(&self, watch: &mut Watch) -> Result<Vec<String>> {
        watch.add(&self.folder);
        let files = self.files()?;
        lock(&self.links).retain(|file, _| files.contains(file));
        Ok(files)
    }

    fn load(&self, document: &str, watch: &mut Watch) -> Result<Option<Document>> {
        let path = self.folder.join(document);
        watch.add(&path);
        let server = Server::read(&path)?;
        watch.add(&server.listing_path());
        spec::document(&server).map(Some)
    }

    /// The server that the address names may have gained the tool, or never have been asked.
    async fn look_for(&self, address: &str, keys: &dyn KeyStore) -> Result<bool> {
        let servers = self.all().unwrap_or_default().into_iter().flat_map(|(_, server)| server);
        let named = servers.filter(|server| server.is_named_in(address));
        match named.max_by_key(|server| server.name.len()) {
            Some(server) => self.refresh(server, keys).await.map(|_| true),
            None => Ok(false),
        }
    }

    fn check(&self, spec: &ToolSpec, given: &Arguments) -> Result<Arguments> {
        self.checks.check(spec.raw_input_schema.as_ref().unwrap_or(&Value::Bool(true)), given)
    }

    async fn execute(&self, call: Call<'_>) -> Result<Value> {
        let known = lock(&self.links).get(call.document).cloned();
        let link = match known.filter(|link| link.serves(call.shared, call.secrets)) {
            Some(link) => link,
            None => self.link(Server::read(&self.folder.join(call.document))?, call.secrets),
        };
        if call.plan != spec::RECORDED || call.context.dry_run {
            return link.call(call).await;
        }
        // A record seldom has a schema, without which `count=2` would be sent as text.
        let tools = link.relist().await?;
        let listed = tools.iter().find(|tool| tool.name == call.spec.route);
        let schema = listed.map_or(Value::Bool(true), |tool| tool.schema_as_json_value());
        link.call(Call { arguments: &self.checks.check(&schema, call.arguments)?, ..call }).await
    }

    async fn close(&self) {
        let links = std::mem::take(&mut *lock(&self.links));
        join_all(links.values().map(|link| link.close())).await;
    }
}
