//! The `main` export as it is written. Whatever a call does not need may be absent or null.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Main {
    pub namespace: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default, deserialize_with = "or_default")]
    pub root: String,
    #[serde(default, deserialize_with = "or_default")]
    pub tags: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub headers: IndexMap<String, Value>,
    #[serde(default, deserialize_with = "or_default")]
    pub required_server_params: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub required_libraries: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub shared_lists: Vec<ListRef>,
    /// Read one by one, so that a malformed tool spares the others.
    #[serde(default, deserialize_with = "or_default")]
    pub tools: Map<String, Value>,
    /// Version 2's name for `tools`.
    #[serde(default, deserialize_with = "or_default")]
    pub routes: Map<String, Value>,
    #[serde(default)]
    pub resources: Value,
}

/// Add-ons are declared as `schema = { namespace, name, version, main: { resources } }`. This is
/// the same as one `main`, or `None` for a `schema` of version 1.
pub fn unwrap_schema(mut schema: Value) -> Option<Value> {
    let outer = schema.as_object_mut()?;
    let Value::Object(inner) = outer.shift_remove("main")? else { return None };
    // Its own version numbers the schema, not the format.
    outer.insert("version".to_owned(), "4.0.0".into());
    let name = outer.get("name").cloned().unwrap_or_default();
    outer.entry("description").or_insert(name);
    outer.extend(
        inner.into_iter().filter(|(_, value)| value.as_array().is_none_or(|all| !all.is_empty())),
    );
    Some(schema)
}

/// The field of a written `main` that holds its tools.
pub fn tools_field(main: &Value) -> &'static str {
    let has = |field: &str| main[field].as_object().is_some_and(|tools| !tools.is_empty());
    if has("routes") && !has("tools") { "routes" } else { "tools" }
}

#[derive(Deserialize)]
pub struct ListRef {
    #[serde(rename = "ref", alias = "name")]
    pub name: String,
    pub version: Option<String>,
    pub filter: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
pub struct Route {
    #[serde(default, deserialize_with = "or_default")]
    pub method: String,
    #[serde(default, deserialize_with = "or_default")]
    pub path: String,
    #[serde(default, deserialize_with = "or_default")]
    pub parameters: Vec<Declared>,
    #[serde(default, deserialize_with = "or_default")]
    pub tests: Vec<Value>,
    #[serde(default, deserialize_with = "or_default")]
    pub output: Output,
    #[serde(default, deserialize_with = "or_default")]
    pub preload: Preload,
    #[serde(default, deserialize_with = "or_default")]
    pub meta: Meta,
}

#[derive(Deserialize)]
pub struct Declared {
    pub position: Position,
    #[serde(default, deserialize_with = "or_default")]
    pub z: Rules,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct Position {
    pub key: String,
    pub value: Value,
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    Insert,
    Query,
    Body,
    Header,
    /// Declares the rules for a `{{NAME}}` in another parameter's value.
    Template,
}

#[derive(Default, Deserialize)]
pub struct Rules {
    pub primitive: Option<String>,
    /// A stray comma in the source leaves a hole, which arrives as null.
    #[serde(default, deserialize_with = "or_default")]
    pub options: Vec<Option<String>>,
    pub description: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub mime_type: Option<String>,
    #[serde(default)]
    pub schema: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Preload {
    pub enabled: bool,
    pub ttl: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub is_read_only: Option<bool>,
    pub is_destructive: Option<bool>,
    pub always_load: Option<bool>,
    pub search_hint: Option<String>,
    pub aliases: Vec<String>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Reads part of a module's export; the error says which field is wrong.
pub fn read<T: serde::de::DeserializeOwned>(place: &str, value: Value) -> flowmcp_tool::Result<T> {
    serde_path_to_error::deserialize(value).map_err(|cause| {
        let path = cause.path().to_string();
        let place = if path == "." { place.to_owned() } else { format!("{place}.{path}") };
        flowmcp_tool::Error::new(
            flowmcp_tool::Code::SchemaInvalid,
            format!("{place}: {}", cause.inner()),
        )
    })
}
