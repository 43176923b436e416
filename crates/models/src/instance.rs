//! One place that serves a model: as the user writes it, and as a request needs it.

use std::collections::BTreeMap;
use std::time::Duration;

use flowmcp_flow::ir::Agent;
use genai::adapter::AdapterKind;
use http::{HeaderName, HeaderValue};
use serde::Deserialize;
use url::Url;

use crate::provider::{AZURE_MODELS, AZURE_OPENAI, FORMATS, PROVIDERS, Provider};

const AZURE_MODELS_VERSION: &str = "2024-05-01-preview";
/// One request in 1,000 seconds.
const SLOWEST_RATE: f64 = 0.001;

/// An item of `LLM_INSTANCES`. It has no `Debug`, since it holds a key.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: String,
    pub provider: String,
    pub url: String,
    pub key: Option<String>,
    pub models: ModelNames,
    pub enabled: Option<bool>,
    pub api_version: Option<String>,
    /// Requests a second, by model or `*`.
    pub rate_limits: Option<BTreeMap<String, f64>>,
    pub custom: Option<Custom>,
}

#[derive(Default, Deserialize)]
#[serde(untagged)]
pub enum ModelNames {
    #[default]
    #[serde(skip)]
    Any,
    WithCommas(String),
    Listed(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Custom {
    pub api_format: Option<String>,
    pub auth: Option<Auth>,
    pub endpoints: BTreeMap<String, String>,
    pub query_params: BTreeMap<String, String>,
    pub extra_headers: BTreeMap<String, String>,
    pub features: BTreeMap<String, bool>,
    pub on_unsupported_feature: Option<String>,
}

#[derive(Deserialize)]
pub struct Auth {
    header: String,
    format: Option<String>,
}

/// An entry made ready for one agent.
pub struct Instance {
    pub id: String,
    pub adapter: AdapterKind,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub secrets: Vec<String>,
    /// The least time between two requests.
    pub interval: Duration,
    pub takes_tools: bool,
    pub takes_effort: bool,
}

impl ModelNames {
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Any => vec!["*"],
            Self::WithCommas(names) => names.split(',').map(str::trim).collect(),
            Self::Listed(names) => names.iter().map(|name| name.trim()).collect(),
        }
    }
}

impl Entry {
    pub fn serves(&self, model: &str) -> bool {
        self.models.names().iter().any(|name| [model, "*"].contains(name))
    }

    /// An error says what is wrong, and quotes nothing that could be a key.
    pub fn ready_for(&self, agent: &Agent) -> Result<Instance, String> {
        let plain = Custom::default();
        let custom = self.custom.as_ref().unwrap_or(&plain);
        let (provider, path) = self.route(custom)?;
        let key = self.key.as_deref().unwrap_or_default().trim();
        let filled =
            |(name, value): (&String, &String)| (name.clone(), value.replace("{key}", key));
        let query: Vec<_> = custom.query_params.iter().map(filled).collect();
        let extra: Vec<_> = custom.extra_headers.iter().map(filled).collect();

        let mut url = join(&self.url, &path.replace("{model}", &agent.model))?;
        for (name, value) in query.iter().cloned().chain(self.version(provider)) {
            url.query_pairs_mut().append_pair(&name, &value);
        }
        let in_query = url.query_pairs().map(|(name, value)| (name.into(), value.into()));
        let secrets = in_query.chain(extra.iter().cloned()).filter(|(name, _)| names_a_key(name));
        let secrets = secrets.filter_map(|(_, value)| Some(value.rsplit(' ').next()?.to_owned()));
        let secrets = secrets.chain([key.to_owned()]).filter(|it| !it.is_empty()).collect();
        Ok(Instance {
            id: self.id.clone(),
            adapter: provider.adapter,
            url,
            headers: self.headers(provider, custom, key, extra)?,
            secrets,
            interval: self.interval(&agent.model)?,
            takes_tools: self.has(custom, "function_calling", !agent.offered_tools().is_empty())?,
            takes_effort: self.has(custom, "reasoning", agent.reasoning_effort.is_some())?,
        })
    }

    fn route<'a>(&self, custom: &'a Custom) -> Result<(Provider, &'a str), String> {
        let provider = Provider::named(&self.provider).ok_or_else(|| {
            let names: Vec<_> = PROVIDERS.iter().map(|provider| provider.name).collect();
            format!("\"provider\" must be one of {}", names.join(", "))
        })?;
        if provider.name != "custom" {
            return Ok((provider, provider.path));
        }
        let wanted = custom.api_format.as_deref().unwrap_or(FORMATS[0].0).trim();
        let format = FORMATS.iter().find(|format| format.0.eq_ignore_ascii_case(wanted));
        let (speaker, endpoint) = format
            .and_then(|(_, speaker, endpoint)| Some((Provider::named(speaker)?, *endpoint)))
            .ok_or_else(|| {
                format!("\"apiFormat\" must be one of {}", FORMATS.map(|it| it.0).join(", "))
            })?;
        Ok((speaker, custom.endpoints.get(endpoint).map_or(speaker.path, String::as_str)))
    }

    /// Azure's v1 route refuses the dated versions that its other routes need.
    fn version(&self, provider: Provider) -> Option<(String, String)> {
        let given = self.api_version.as_deref();
        let version = match provider.path {
            AZURE_OPENAI => given.filter(|it| !it.starts_with(|c: char| c.is_ascii_digit()))?,
            AZURE_MODELS => given.unwrap_or(AZURE_MODELS_VERSION),
            _ => return None,
        };
        Some(("api-version".to_owned(), version.to_owned()))
    }

    fn headers(
        &self,
        provider: Provider,
        custom: &Custom,
        key: &str,
        extra: Vec<(String, String)>,
    ) -> Result<Vec<(String, String)>, String> {
        let (name, format) = match &custom.auth {
            Some(Auth { header, format }) => {
                (header.as_str(), format.as_deref().unwrap_or("{key}"))
            }
            None => provider.auth,
        };
        let auth = (!key.is_empty()).then(|| (name.to_owned(), format.replace("{key}", key)));
        let version = (provider.adapter == AdapterKind::Anthropic)
            .then(|| ("anthropic-version".to_owned(), "2023-06-01".to_owned()));
        let all = auth.into_iter().chain(version).chain(extra);
        let headers: BTreeMap<_, _> =
            all.map(|(name, value)| (name.to_lowercase(), value)).collect();
        let is_valid = |(name, value): (&String, &String)| {
            HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok()
        };
        if !headers.iter().all(is_valid) {
            return Err("its key or a header holds a character that HTTP does not allow".to_owned());
        }
        Ok(headers.into_iter().collect())
    }

    fn interval(&self, model: &str) -> Result<Duration, String> {
        let limits = self.rate_limits.as_ref();
        match limits.and_then(|limits| limits.get(model).or(limits.get("*"))) {
            None => Ok(Duration::ZERO),
            Some(rate) if *rate >= SLOWEST_RATE => Ok(Duration::from_secs_f64(rate.recip())),
            Some(_) => {
                Err(format!("a rate limit must be at least {SLOWEST_RATE} requests a second"))
            }
        }
    }

    /// A feature counts as present unless the entry denies it.
    fn has(&self, custom: &Custom, feature: &str, is_needed: bool) -> Result<bool, String> {
        let plain = |name: &str| name.to_lowercase().replace('_', "");
        let is_denied =
            custom.features.iter().any(|(name, has)| !has && plain(name) == plain(feature));
        let lack = format!("it lacks {feature}, which the agent needs");
        match custom.on_unsupported_feature.as_deref().map(plain).as_deref() {
            _ if !(is_denied && is_needed) => return Ok(true),
            Some("ignore") => {}
            Some("warn") => tracing::warn!("Instance {}: {lack}", self.id),
            _ => return Err(lack),
        }
        Ok(false)
    }
}

/// The path goes after the URL's own. What both have, such as `/v1`, is not doubled.
fn join(url: &str, path: &str) -> Result<Url, String> {
    let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
    let mut url = Url::parse(url.trim())
        .ok()
        .filter(is_web)
        .ok_or("its URL is not valid; one starts with https:// or http://")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("its URL holds a user or password; give that as its key".to_owned());
    }
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let [base, path] = [url.path(), path]
        .map(|path| path.split('/').filter(|it| !it.is_empty()).collect::<Vec<_>>());
    let shared = (0..=path.len()).rev().find(|count| base.ends_with(&path[..*count]));
    let whole = [&base[..], &path[shared.unwrap_or(0)..]].concat().join("/");
    url.set_path(&whole);
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(url::form_urlencoded::parse(query.as_bytes()));
    }
    Ok(url)
}

fn names_a_key(name: &str) -> bool {
    let name = name.to_lowercase();
    ["key", "token", "secret", "auth", "password"].iter().any(|word| name.contains(word))
}
