//! The `.mcp` format.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use flowmcp_tool::{Code, Error, Result, Secrets, as_text, json, shell_word};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::placeholders::fill;
use crate::client::{Endpoint, Program, Remote};

const FORMAT: u32 = 1;
const FIELDS: [&str; 8] = ["name", "command", "args", "env", "cwd", "url", "headers", "type"];
/// A shorter value under a name such as `AUTH` is a setting, and masking it would garble results.
const SHORTEST_SECRET: usize = 8;
const SECRET_ENDINGS: &str =
    "key token secret password passwd pwd pat auth authorization cookie credential";

/// How to start or reach one server. It may hold keys, and so has no `Debug`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Definition {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "words")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "settings")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "settings")]
    pub headers: BTreeMap<String, String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub transport: Option<Transport>,
    /// A record that stands in until the server has been asked; never a filter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<Map<String, Value>>>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Stdio,
    #[serde(alias = "streamable-http", alias = "streamableHttp", alias = "streamable_http")]
    Http,
    Sse,
}

impl Definition {
    pub fn parse(written: &str) -> Result<Self> {
        let text = json::plain(written);
        json::read::<IgnoredAny>(&text, written).map_err(|cause| invalid(cause.to_string()))?;
        let mut reader = serde_json::Deserializer::from_str(&text);
        let mut definition: Self =
            serde_path_to_error::deserialize(&mut reader).map_err(|cause| {
                // serde quotes a text of the wrong type, and that may be a key.
                let text = cause.to_string();
                let quoted = text.find('"').zip(text.rfind('"'));
                invalid(quoted.map_or(text.clone(), |(from, to)| {
                    format!("{}{}", text[..from].trim_end(), &text[to + 1..])
                }))
            })?;
        for word in [&mut definition.command, &mut definition.url].into_iter().flatten() {
            *word = word.trim().to_owned();
        }
        definition.check()?;
        Ok(definition)
    }

    pub fn check(&self) -> Result<()> {
        if self.version.as_ref().and_then(Value::as_u64).is_some_and(|it| it > FORMAT.into()) {
            return Err(invalid("its version is newer than this flowmcp"));
        }
        let meant =
            |name: &String| FIELDS.into_iter().find(|it| name.trim().eq_ignore_ascii_case(it));
        if let Some(field) = self.unknown.keys().find_map(meant) {
            return Err(invalid(format!("write the field \"{field}\" exactly so, in lower case")));
        }
        let is_http = |url: &str| {
            let url = url.to_lowercase();
            ["http://", "https://", "${"].iter().any(|start| url.starts_with(start))
        };
        match (self.command.as_deref().filter(|it| !it.trim().is_empty()), self.url.as_deref()) {
            (None, None) if self.unknown.contains_key("mcpServers") => {
                Err(invalid("it is another program's list of servers")
                    .fix("Add those with: flowmcp server import FILE"))
            }
            (None, None) => Err(invalid("it has neither a command nor a url")),
            (Some(_), Some(_)) => Err(invalid("it has both a command and a url")),
            (_, Some(url)) if !is_http(url) => {
                Err(invalid("the url must begin with http:// or https://"))
            }
            _ => Ok(()),
        }
    }

    pub fn to_text(&self) -> String {
        let versioned =
            Self { version: self.version.clone().or(Some(FORMAT.into())), ..self.clone() };
        serde_json::to_string_pretty(&versioned).expect("a JSON object") + "\n"
    }

    pub fn transport(&self) -> Transport {
        match (&self.url, self.transport) {
            (None, _) => Transport::Stdio,
            (_, Some(Transport::Sse)) => Transport::Sse,
            _ => Transport::Http,
        }
    }

    /// Such a header takes the place of a login.
    pub fn has_authorization(&self) -> bool {
        self.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
    }

    /// Every text in which `${KEY}` may stand.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let single = [&mut self.command, &mut self.cwd, &mut self.url].into_iter().flatten();
        single.chain(&mut self.args).chain(self.env.values_mut()).chain(self.headers.values_mut())
    }

    pub fn key_names(&self) -> Vec<String> {
        let mut names = BTreeSet::new();
        for text in self.clone().texts() {
            fill(text, |name| {
                names.insert(name.to_owned());
                String::new()
            });
        }
        names.into_iter().collect()
    }

    pub fn endpoint(&self, keys: &Secrets, token_file: Option<PathBuf>) -> Endpoint {
        let mut filled = self.clone();
        for text in filled.texts() {
            *text = fill(text, |name| keys.get(name).unwrap_or_default().to_owned());
        }
        let Self { command, args, env, cwd, url, headers, .. } = filled;
        let headers = headers.into_iter().collect();
        let remote = Remote { url: url.unwrap_or_default(), headers, token_file };
        match self.transport() {
            Transport::Http => Endpoint::Http(remote),
            Transport::Sse => Endpoint::Sse(remote),
            Transport::Stdio => Endpoint::Stdio(Program {
                command: command.unwrap_or_default(),
                args,
                env: env.into_iter().collect(),
                cwd: cwd.map(PathBuf::from),
            }),
        }
    }

    /// The user's keys, and what is written out in the file under a name that marks it as one.
    pub fn secrets(&self, keys: &Secrets) -> Secrets {
        let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
        let mut named: Vec<_> = self.env.clone().into_iter().chain(self.headers.clone()).collect();
        let flags = self.args.windows(2).filter(|pair| pair[0].starts_with('-'));
        named.extend(flags.map(|pair| owned((&pair[0], &pair[1]))));
        named.extend(self.args.iter().filter_map(|arg| arg.split_once(['=', ':'])).map(owned));
        let urls = self.url.iter().chain(&self.args).chain(self.env.values());
        for url in urls.filter_map(|text| Url::parse(text).ok()) {
            named.extend(url.password().map(|password| owned(("password", password))));
            named.extend(url.query_pairs().into_owned());
        }
        let written = named.iter().filter(|(name, value)| is_secret(name) && !value.contains("${"));
        // Of `Bearer abc`, it is `abc` that a server would repeat.
        let written = written
            .flat_map(|(name, value)| {
                [value.trim(), value.rsplit(' ').next().unwrap_or(value)]
                    .map(|it| (name.as_str(), it))
            })
            .filter(|(_, value)| value.len() >= SHORTEST_SECRET);
        Secrets::new(keys.iter().chain(written).map(owned).collect())
    }

    /// The command line or the URL, fit to be shown.
    pub fn target(&self) -> String {
        let words = self.command.iter().chain(&self.args);
        let secrets = self.secrets(&Secrets::default());
        match &self.url {
            Some(url) => secrets.redact(url).into_owned(),
            None => {
                words.map(|word| shell_word(&secrets.redact(word))).collect::<Vec<_>>().join(" ")
            }
        }
    }
}

fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    let last_word = name.rsplit(['_', '-']).next().unwrap_or_default();
    let fits = |end: &str| last_word == end || (!end.starts_with('p') && last_word.ends_with(end));
    name != "pwd" && (SECRET_ENDINGS.split(' ').any(fits) || last_word.ends_with("password"))
}

fn invalid(why: impl Into<String>) -> Error {
    Error::new(Code::ServerFile, format!("The server's settings are invalid: {}", why.into()))
}

/// People write ports and switches without quotes.
fn words<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<String>, D::Error> {
    Ok(Option::<Vec<Value>>::deserialize(reader)?.iter().flatten().map(as_text).collect())
}

fn settings<'de, D: Deserializer<'de>>(reader: D) -> Result<BTreeMap<String, String>, D::Error> {
    let given = Option::<Map<String, Value>>::deserialize(reader)?.into_iter().flatten();
    let set = given.filter(|(_, value)| !value.is_null());
    Ok(set.map(|(name, value)| (name, as_text(&value))).collect())
}
