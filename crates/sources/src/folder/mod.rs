//! A folder of FlowMCP schemas as a source of tools.

mod files;
mod needs;
mod preview;
mod resource;
mod run;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_sandbox::library_manifest;
use flowmcp_schema::resource::Places;
use flowmcp_schema::{
    Endpoint, Environment, Hooks, ListStore, OriginPattern, Schema, SchemaTool, SharedLists,
};
use flowmcp_tool::{Call, Document, Result, Source, Tool, Watch, digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::files::Files;
pub use self::needs::Needs;
use crate::Client;

pub struct SchemaFolder {
    name: String,
    files: Files,
    library_dir: PathBuf,
    client: Arc<Client>,
    lists: ListStore,
    places: Places,
}

/// How to run one tool.
#[derive(Serialize, Deserialize)]
struct Plan {
    endpoint: Endpoint,
    hooks: Hooks,
}

/// What a schema's handlers need.
#[derive(Default, Serialize, Deserialize)]
struct Shared {
    libraries: Vec<String>,
    lists: SharedLists,
    origins: Vec<OriginPattern>,
}

impl SchemaFolder {
    pub fn new(name: String, files: Files, library_dir: PathBuf, client: Arc<Client>) -> Self {
        Self {
            name,
            files,
            library_dir,
            client,
            lists: ListStore::default(),
            places: Places::default(),
        }
    }

    #[must_use]
    pub fn with_lists(self, lists: ListStore) -> Self {
        Self { lists, ..self }
    }

    #[must_use]
    pub fn with_places(self, places: Places) -> Self {
        Self { places, ..self }
    }
}

#[async_trait]
impl Source for SchemaFolder {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> String {
        // The project's folder is left out: it is looked up by each call, so one index serves all.
        let Places { home, chosen, .. } = &self.places;
        format!("schemas {:?} {:?} {home:?} {chosen:?}", self.files.path(""), self.library_dir)
    }

    fn documents(&self, watch: &mut Watch) -> Result<Vec<String>> {
        self.files.list(watch)
    }

    fn load(&self, document: &str, watch: &mut Watch) -> Result<Option<Document>> {
        let path = self.files.path(document);
        if let Some(path) = &path {
            watch.add(path);
        }
        let text = self.files.read(document)?;
        let folder = path.as_deref().and_then(Path::parent);
        let environment =
            Environment { folder, lists: &self.lists, library_dir: &self.library_dir };
        let Some(mut schema) = Schema::load(document, &text, &environment, watch)? else {
            return Ok(None);
        };

        let resources = resource::load(self, &mut schema, watch);
        let manifest =
            |name: &String| fs::read(library_manifest(&self.library_dir, name)).unwrap_or_default();
        let library_versions = digest(schema.libraries.iter().map(manifest));
        let shared = to_json(&Shared {
            libraries: schema.libraries,
            lists: schema.lists,
            origins: schema.origins,
        });
        let tool = |SchemaTool { spec, keywords, uses, endpoint, hooks }| Tool {
            spec,
            keywords,
            uses,
            plan: to_json(&Plan { endpoint, hooks }),
        };
        Ok(Some(Document {
            namespace: schema.namespace,
            title: schema.name,
            description: schema.description,
            keys: schema.keys,
            digest: digest([&*text, &shared, &library_versions, &resources.data_version]),
            shared,
            tools: schema.tools.into_iter().map(tool).chain(resources.tools).collect(),
        }))
    }

    async fn execute(&self, call: Call<'_>) -> Result<Value> {
        match call.spec.resource {
            Some(_) => resource::run(self, &call).await,
            None => run::run(self, &call).await,
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data with string keys")
}
