//! What a tool tells the world about itself, whatever its source.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Arguments, Error, KeyStore, Parameter, Supply};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ToolSpec {
    pub namespace: String,
    /// The tool's name within its namespace, as its author wrote it.
    pub route: String,
    pub description: String,
    pub tags: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub annotations: Annotations,
    /// The HTTP method, for tools that are one request.
    pub method: Option<String>,
    /// The names of the keys that a call needs.
    pub keys: Vec<String>,
    /// Sets of keys that serve in place of `keys`, the better ones first. An empty set needs nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_keys: Vec<Vec<String>>,
    /// Arguments that pass the tool's own checks.
    pub example: Arguments,
    /// For how many seconds a result may be served again.
    pub cache_ttl: Option<u64>,
    /// Why the tool cannot run, whatever keys are set.
    pub defect: Option<Error>,
    /// A name for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The author's own JSON Schema for the arguments, of which `parameters` is then only a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_input_schema: Option<Value>,
    /// The JSON Schema of a structured result, if the tool promises one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    /// Whether `serve` lists the tool beside its search tools.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub always_load: bool,
    /// Whether the tool is an MCP server's, and so heeds `CallContext::whole_result`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_mcp: bool,
    /// The schema's resource that the tool serves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<ResourceRef>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ResourceRef {
    pub name: String,
    pub role: ResourceRole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResourceRole {
    Query,
    Document,
    /// One of the tools that an add-on generates.
    Generated,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    pub read_only_hint: bool,
    pub destructive_hint: bool,
    pub idempotent_hint: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_world_hint: Option<bool>,
}

impl Annotations {
    /// What an HTTP method promises. One that writes may do anything, so it counts as destructive.
    pub fn of_method(method: &str) -> Self {
        let read_only = matches!(method, "GET" | "HEAD" | "OPTIONS" | "TRACE");
        Self {
            read_only_hint: read_only,
            destructive_hint: !read_only,
            idempotent_hint: read_only || matches!(method, "PUT" | "DELETE"),
            open_world_hint: None,
        }
    }
}

impl ToolSpec {
    /// The parameters that a caller chooses.
    pub fn inputs(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.supply.is_callers())
    }

    /// Each set of keys with which the tool can be called.
    pub fn key_sets(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.keys].into_iter().chain(&self.other_keys)
    }

    /// The first set of keys that the user has, or else the first.
    pub fn keys_to_use(&self, store: &dyn KeyStore) -> &[String] {
        let is_unset = |name: &String| matches!(store.get(name), Ok(None));
        self.key_sets().find(|set| !set.iter().any(is_unset)).unwrap_or(&self.keys)
    }

    pub fn input_schema(&self) -> Value {
        if let Some(schema) = &self.raw_input_schema {
            return schema.clone();
        }
        let properties: Map<_, _> =
            self.inputs().map(|input| (input.name.clone(), input.json_schema())).collect();
        let required: Vec<_> = self
            .inputs()
            .filter(|input| input.supply == Supply::Required)
            .map(|input| &input.name)
            .collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }
}
