//! The added APIs as a source of tools.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_input::Checks;
use flowmcp_sources::Client;
use flowmcp_tool::{Arguments, Call, Document, Result, Source, ToolSpec, Watch, from_index};
use serde_json::Value;

use crate::store::EXTENSION;
use crate::{run, tool};

/// The source's name. No folder can have it.
pub const NAME: &str = "@openapi";

/// A stored file is read only when it is indexed; a call needs nothing but its own plan.
pub struct Apis {
    pub(crate) folder: PathBuf,
    pub(crate) client: Arc<Client>,
    pub(crate) checks: Checks,
}

impl Apis {
    pub fn new(folder: PathBuf, client: Arc<Client>) -> Self {
        Self { folder, client, checks: Checks::default() }
    }
}

/// Where an API's keys may be sent, from what the index keeps as its document's `shared`.
pub fn key_origins(shared: &str) -> Result<BTreeSet<String>> {
    from_index(shared.as_bytes())
}

#[async_trait]
impl Source for Apis {
    fn name(&self) -> &str {
        NAME
    }

    fn identity(&self) -> String {
        format!("{NAME} {}", self.folder.display())
    }

    fn documents(&self, watch: &mut Watch) -> Result<Vec<String>> {
        watch.add(&self.folder);
        Ok(self.namespaces()?.into_iter().map(|namespace| namespace + EXTENSION).collect())
    }

    fn load(&self, document: &str, watch: &mut Watch) -> Result<Option<Document>> {
        let namespace = document.strip_suffix(EXTENSION).unwrap_or(document);
        watch.add(&self.path(namespace));
        let api = self.read(namespace)?;
        let keys = api.keys();
        let origins = keys.values().flat_map(|(_, origins)| origins).map(String::as_str);
        Ok(Some(Document {
            namespace: namespace.to_owned(),
            tools: tool::tools(&api, namespace),
            title: api.title,
            description: api.description,
            shared: Value::from_iter(BTreeSet::from_iter(origins)).to_string(),
            keys: keys.into_keys().collect(),
            // No result is cached.
            digest: String::new(),
        }))
    }

    /// A default is what the API assumes, and sending one in an update would overwrite data.
    /// So only an argument that must be sent gets its default.
    fn check(&self, spec: &ToolSpec, given: &Arguments) -> Result<Arguments> {
        let schema = spec.raw_input_schema.as_ref().unwrap_or(&Value::Bool(true));
        let mut arguments = given.clone();
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            if let Some(default) =
                schema["properties"][name].get("default").filter(|it| !it.is_null())
            {
                arguments.entry(name).or_insert_with(|| default.clone());
            }
        }
        self.checks.accept(schema, &arguments)
    }

    async fn execute(&self, call: Call<'_>) -> Result<Value> {
        run::run(self, &call).await
    }
}
