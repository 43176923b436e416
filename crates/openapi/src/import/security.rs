//! From security schemes to named keys.

use std::collections::HashMap;
use std::str::FromStr;

use flowmcp_schema::is_loopback;
use flowmcp_sources::http::origin;
use flowmcp_tool::as_text;
use serde::Deserialize;
use url::Url;

use super::documents::{Documents, Node, Reason};
use super::{Options, servers};
use crate::model::{Credential, Location};
use crate::{identifier, unused_name};

/// The user's choice, in place of whatever a document says.
#[derive(Debug, Clone)]
pub enum Auth {
    None,
    Bearer,
    Basic,
    /// Basic, with a key as the user name and an empty password.
    BasicKey,
    ApiKey(Location, String),
}

impl FromStr for Auth {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, name) = text.split_once(':').unwrap_or((text, ""));
        let is_name = |c: char| c.is_ascii_alphanumeric() || "-_.$[]".contains(c);
        let location = match (kind.to_lowercase().as_str(), name) {
            ("none", "") => return Ok(Self::None),
            ("bearer", "") => return Ok(Self::Bearer),
            ("basic", "") => return Ok(Self::Basic),
            ("basic-key", "") => return Ok(Self::BasicKey),
            ("header", _) => Some(Location::Header),
            ("query", _) => Some(Location::Query),
            ("cookie", _) => Some(Location::Cookie),
            _ => None,
        };
        let location = location.filter(|_| !name.is_empty() && name.chars().all(is_name));
        location.map(|location| Self::ApiKey(location, name.to_owned())).ok_or(
            "expected bearer, basic, basic-key, header:NAME, query:NAME, cookie:NAME or none",
        )
    }
}

const AUTHORIZATION: &str = "Authorization";

pub struct Security<'a> {
    documents: &'a Documents,
    options: &'a Options,
    /// Each scheme, and the start of its keys' names.
    schemes: HashMap<&'a str, (Node<'a>, String)>,
}

impl<'a> Security<'a> {
    /// Every key's name starts with the namespace, so a document cannot ask for just any key.
    pub fn new(documents: &'a Documents, options: &'a Options) -> Self {
        let mut schemes = HashMap::<_, (_, String)>::new();
        let declared = documents.top().get("components").get("securitySchemes");
        for (name, scheme) in documents.follow(declared).unwrap_or(declared).fields() {
            let wanted = key_name(&options.namespace, name);
            let key = unused_name(&wanted, |key| schemes.values().any(|(_, taken)| taken == key));
            schemes.insert(name, (scheme, key));
        }
        Self { documents, options, schemes }
    }

    /// The supported ways among an operation's `security`, those with keys first.
    pub fn ways(&self, security: Node<'a>, server: &Url) -> Result<Vec<Vec<Credential>>, Reason> {
        let way = |way: Node<'a>| -> Result<Vec<_>, Reason> {
            way.fields().map(|(name, scopes)| self.credential(name, scopes, server)).collect()
        };
        let mut all: Vec<_> = match &self.options.auth {
            Some(auth) => vec![Ok(self.chosen(auth).into_iter().collect())],
            None => security.items().map(way).collect(),
        };
        for way in all.iter_mut().filter(|way| way.as_ref().is_ok_and(|it| !it.is_empty())) {
            if let Err(reason) = may_get_keys(server, "--base-url") {
                *way = Err(reason);
            }
        }
        let mut ways: Vec<Vec<Credential>> = all.iter().flatten().cloned().collect();
        ways.sort_by_key(Vec::is_empty);
        if ways.is_empty() {
            ways.push(all.into_iter().next().unwrap_or(Ok(Vec::new()))?);
        }
        Ok(ways)
    }

    /// Makes a required `Authorization` parameter a key, unless a scheme or `--auth` stands for it.
    pub fn require_authorization(
        &self,
        ways: &mut [Vec<Credential>],
        server: &Url,
    ) -> Result<(), Reason> {
        let fills_it = |credential: &Credential| match credential {
            Credential::ApiKey { location, name, .. } => is_authorization(*location, name),
            _ => true,
        };
        if self.options.auth.is_some() || ways.iter().flatten().any(fills_it) {
            return Ok(());
        }
        may_get_keys(server, "--base-url")?;
        let wanted = key_name(&self.options.namespace, AUTHORIZATION);
        let key = unused_name(&wanted, |key| self.schemes.values().any(|(_, taken)| taken == key));
        let name = AUTHORIZATION.to_owned();
        let credential = Credential::ApiKey { key, location: Location::Header, name };
        for way in ways {
            way.push(credential.clone());
        }
        Ok(())
    }

    fn chosen(&self, auth: &Auth) -> Option<Credential> {
        let key = |name| key_name(&self.options.namespace, name);
        match auth.clone() {
            Auth::None => None,
            Auth::Bearer => Some(Credential::Bearer { key: key("token") }),
            Auth::Basic => Some(Credential::Basic {
                username: key("username"),
                password: Some(key("password")),
            }),
            Auth::BasicKey => Some(Credential::Basic { username: key("api key"), password: None }),
            Auth::ApiKey(location, name) => {
                Some(Credential::ApiKey { key: key("api key"), location, name })
            }
        }
    }

    fn credential(&self, name: &str, scopes: Node, server: &Url) -> Result<Credential, Reason> {
        let unusable = |why: &str| format!("security scheme {name} {why}; --auth replaces it");
        let (scheme, key) = self.schemes.get(name).ok_or_else(|| unusable("is not defined"))?;
        let (scheme, key) = (self.documents.follow(*scheme)?, key.clone());
        let lowered = |field| scheme.text(field).unwrap_or_default().to_lowercase();
        let token_url = scheme.get("flows").get("clientCredentials").text("tokenUrl");
        Ok(match (lowered("type").as_str(), lowered("scheme").as_str(), token_url) {
            ("apikey", ..) => {
                match (Location::deserialize(&scheme.value["in"]), scheme.text("name")) {
                    (Ok(location), Some(name))
                        if location != Location::Path && !name.is_empty() =>
                    {
                        Credential::ApiKey { key, location, name: name.to_owned() }
                    }
                    _ => return Err(unusable("names no header, query value or cookie")),
                }
            }
            ("http", "basic", _) => Credential::Basic {
                username: format!("{key}_USERNAME"),
                password: Some(format!("{key}_PASSWORD")),
            },
            ("oauth2", _, Some(token_url)) => {
                let url = self.options.token_url.clone().or_else(|| server.join(token_url).ok());
                let url = url.filter(|url| servers::check(url).is_ok());
                let url = url.ok_or_else(|| {
                    format!("scheme {name} has no usable token URL; give --token-url")
                })?;
                may_get_keys(&url, "--token-url")?;
                Credential::Client {
                    id: format!("{key}_CLIENT_ID"),
                    secret: format!("{key}_CLIENT_SECRET"),
                    token_url: url.into(),
                    scope: Vec::from_iter(scopes.items().map(|it| as_text(it.value))).join(" "),
                }
            }
            // The other flows need a browser, so the user brings a token.
            ("http", "bearer", _) | ("oauth2" | "openidconnect", ..) => Credential::Bearer { key },
            ("http", kind, _) | (kind, ..) => {
                return Err(unusable(&format!("is of the unsupported kind \"{kind}\"")));
            }
        })
    }
}

pub fn is_authorization(location: Location, name: &str) -> bool {
    location == Location::Header && name.eq_ignore_ascii_case(AUTHORIZATION)
}

fn may_get_keys(url: &Url, flag: &str) -> Result<(), Reason> {
    if url.scheme() == "http" && !is_loopback(url) {
        return Err(format!(
            "its keys would go to {} unencrypted; give an https {flag}",
            origin(url)
        ));
    }
    Ok(())
}

/// `my-shop` and `apiKey` give `MY_SHOP_API_KEY`.
fn key_name(namespace: &str, scheme: &str) -> String {
    let mut spaced = format!("{namespace} ");
    for letter in scheme.chars() {
        if letter.is_ascii_uppercase() && spaced.ends_with(|c: char| c.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    identifier(&spaced).to_uppercase()
}
