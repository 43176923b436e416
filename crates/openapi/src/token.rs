//! OAuth's client credentials grant. Tokens are held in memory alone.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use flowmcp_sources::Client;
use flowmcp_sources::http::{Network, Request, decode, origin};
use flowmcp_tool::{Call, Code, Error, Result, as_text, digest};
use url::Url;
use url::form_urlencoded::{Serializer, byte_serialize};

use crate::run::{base64, exchange, with_derived};

/// In seconds: how long a token lasts if its server does not say, and at most.
const USUAL_LIFE: u64 = 300;
const LONGEST_LIFE: u64 = 86_400;
/// A token this close to its end might not survive the request.
const MARGIN: u64 = 30;

pub struct Grant<'a> {
    pub url: &'a str,
    pub id: &'a str,
    pub secret: &'a str,
    pub scope: &'a str,
}

impl Grant<'_> {
    fn digest(&self) -> String {
        digest([self.url, self.id, self.secret, self.scope])
    }

    /// RFC 6749 prefers Basic authentication, but some servers read only the body.
    fn request(&self, basic: Option<&str>) -> Request {
        let mut form = Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        form.extend_pairs(Some(("scope", self.scope)).filter(|_| !self.scope.is_empty()));
        let mut headers = vec![
            ("accept".to_owned(), "application/json".to_owned()),
            ("content-type".to_owned(), "application/x-www-form-urlencoded".to_owned()),
        ];
        if let Some(basic) = basic {
            headers.push(("authorization".to_owned(), format!("Basic {basic}")));
        } else {
            form.extend_pairs([("client_id", self.id), ("client_secret", self.secret)]);
        }
        let (url, body) = (self.url.to_owned(), Some(form.finish().into_bytes()));
        Request { method: "POST".to_owned(), url, headers, body, follow_redirects: false }
    }

    pub fn held(&self) -> Option<String> {
        let all = tokens();
        all.get(&self.digest()).filter(|(_, end)| Instant::now() < *end).map(|(it, _)| it.clone())
    }

    pub fn forget(&self) {
        tokens().remove(&self.digest());
    }

    pub async fn fetch(&self, client: &Client, call: &Call<'_>) -> Result<String> {
        let escaped = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
        let basic = base64(&format!("{}:{}", escaped(self.id), escaped(self.secret)));
        let secrets = with_derived(call.secrets, &basic);
        let exchange = exchange(client, self.url, &secrets, call.deadline);
        let mut response = exchange.fetch(self.request(Some(&basic))).await?;
        if matches!(response.status, 400 | 401) {
            response = exchange.fetch(self.request(None)).await?;
        }
        let refusal = |why: &str| {
            let server = Url::parse(self.url).map(|url| origin(&url)).unwrap_or_default();
            let names: Vec<_> = call.secrets.iter().map(|(name, _)| name).collect();
            Error::new(Code::OpenApiToken, format!("{server} gave no access token: {why}"))
                .fix(format!("Check {}.", names.join(" and ")))
        };
        // A successful answer that cannot be read may still hold a token, so it is not quoted.
        let answer = decode(&response, None, &secrets).map_err(|error| match error.code {
            Code::HttpStatus => refusal(&error.message),
            _ => refusal("its answer is not JSON"),
        })?;
        let token = answer["access_token"].as_str().filter(|token| !token.is_empty());
        let token = token.ok_or_else(|| refusal("its answer has no access_token"))?.to_owned();
        let life = as_text(&answer["expires_in"]).parse().unwrap_or(USUAL_LIFE).min(LONGEST_LIFE);
        let end = Instant::now() + Duration::from_secs(life.saturating_sub(MARGIN));
        tokens().insert(self.digest(), (token.clone(), end));
        Ok(token)
    }
}

/// Each token and its end, by its grant's digest. They outlive a server's reloading of its settings.
fn tokens() -> MutexGuard<'static, BTreeMap<String, (String, Instant)>> {
    static TOKENS: Mutex<BTreeMap<String, (String, Instant)>> = Mutex::new(BTreeMap::new());
    TOKENS.lock().expect("no holder panics")
}
