//! What is stored of a document: its usable operations, with every choice made and every `$ref` resolved.

use std::collections::BTreeMap;

use flowmcp_sources::http::{Encoding, Part, origin};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

/// The version of the stored format, which is all of this file.
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Api {
    pub version: u32,
    /// The document's path or URL, without a query.
    pub source: String,
    pub title: String,
    pub api_version: String,
    pub description: String,
    /// How many operations the filters left out.
    pub filtered: usize,
    pub skipped: Vec<Skipped>,
    pub operations: Vec<Operation>,
    /// An object whose `$defs` the operations' schemas refer to. All are JSON Schema 2020-12.
    pub schemas: Value,
}

/// An operation that cannot be a tool.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    pub method: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<String>,
    pub reason: String,
}

#[derive(Serialize, Deserialize)]
pub struct Operation {
    pub name: String,
    pub method: String,
    pub server: String,
    pub path: String,
    pub summary: String,
    pub description: String,
    pub tags: Vec<String>,
    pub deprecated: bool,
    pub parameters: Vec<Parameter>,
    pub body: Option<RequestBody>,
    pub accept: Option<String>,
    /// The ways to authenticate, best first; there is at least one. An empty one sends nothing.
    pub security: Vec<Vec<Credential>>,
}

#[derive(Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub location: Location,
    pub required: bool,
    pub encoding: Encoding,
    pub schema: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    Path,
    Query,
    Header,
    Cookie,
}

impl Location {
    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::Header => "header",
            Self::Cookie => "cookie",
        }
    }

    /// Whether two names mean the same here.
    pub fn equates(self, one: &str, other: &str) -> bool {
        one == other || self == Self::Header && one.eq_ignore_ascii_case(other)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestBody {
    pub media_type: String,
    pub required: bool,
    pub schema: Value,
    pub parts: BTreeMap<String, Part>,
}

/// How keys are sent. It holds their names, never their values.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Credential {
    ApiKey { key: String, location: Location, name: String },
    Bearer { key: String },
    Basic { username: String, password: Option<String> },
    Client { id: String, secret: String, token_url: String, scope: String },
}

impl Credential {
    /// Each key's name, and what it is.
    pub fn keys(&self) -> Vec<(&String, String)> {
        match self {
            Self::ApiKey { key, location, name } => {
                vec![(key, format!("API key, sent as the {} value {name}", location.name()))]
            }
            Self::Bearer { key } => vec![(key, "bearer token".to_owned())],
            Self::Basic { username, password: Some(password) } => {
                vec![(username, "user name".to_owned()), (password, "password".to_owned())]
            }
            Self::Basic { username, password: None } => {
                vec![(username, "API key, sent as a user name without a password".to_owned())]
            }
            Self::Client { id, secret, .. } => {
                vec![(id, "OAuth client ID".to_owned()), (secret, "OAuth client secret".to_owned())]
            }
        }
    }
}

/// What a key is, and the origins that it may be sent to.
pub type KeyUse = (String, IndexSet<String>);

impl Api {
    pub fn servers(&self) -> IndexSet<&str> {
        self.operations.iter().map(|operation| operation.server.as_str()).collect()
    }

    /// Every key that some operation can use, by name.
    pub fn keys(&self) -> IndexMap<String, KeyUse> {
        let mut keys = IndexMap::<_, KeyUse>::new();
        for operation in &self.operations {
            for credential in operation.security.iter().flatten() {
                let url = match credential {
                    Credential::Client { token_url, .. } => token_url,
                    _ => &operation.server,
                };
                for (name, purpose) in credential.keys() {
                    let (_, origins) =
                        keys.entry(name.clone()).or_insert((purpose, IndexSet::new()));
                    origins.extend(Url::parse(url).ok().as_ref().map(origin));
                }
            }
        }
        keys
    }
}
