//! `describe`: all that a caller needs to know about one tool.

use flowmcp_tool::{Annotations, KeyStore, Result};
use serde::Serialize;
use serde_json::Value;

use super::{Disabled, example_command};
use crate::App;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub name: String,
    pub description: String,
    pub namespace: String,
    pub spec_id: String,
    /// `<source>/<file>`.
    pub schema: String,
    pub tags: Vec<String>,
    pub input_schema: Value,
    pub annotations: Annotations,
    pub keys: Vec<Key>,
    #[serde(flatten)]
    pub disabled: Option<Disabled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_ttl: Option<u64>,
    pub example: String,
}

#[derive(Serialize)]
pub struct Key {
    pub name: String,
    pub set: bool,
}

pub fn describe(app: &App, address: &str) -> Result<Description> {
    app.catalog.read_tool(address, |tool| {
        let spec = tool.spec()?;
        let key = |name: &String| Key {
            name: name.clone(),
            set: matches!(app.keys.get(name), Ok(Some(_))),
        };
        let keys: Vec<_> = spec.keys_to_use(&app.keys).iter().map(key).collect();
        let unset: Vec<_> =
            keys.iter().filter(|key| !key.set).map(|key| key.name.as_str()).collect();
        let how_to_set = || (!unset.is_empty()).then(|| app.keys.how_to_set(&unset));
        Ok(Description {
            name: tool.name().to_owned(),
            spec_id: tool.id(),
            schema: tool.document().reference(),
            input_schema: spec.input_schema(),
            annotations: spec.annotations,
            disabled: app.disabled_reason(&spec).map(Disabled::from),
            fix: spec.defect.and_then(|defect| defect.fix).or_else(how_to_set),
            keys,
            cache_ttl: spec.cache_ttl,
            example: example_command(tool.name(), &spec.example),
            description: spec.description,
            namespace: spec.namespace,
            tags: spec.tags,
        })
    })
}
