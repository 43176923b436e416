//! Calling one operation: its keys go into its endpoint, and the shared HTTP path does the rest.

use std::time::Instant;

use base64::Engine;
use flowmcp_schema::{Endpoint, OriginPattern, Piece};
use flowmcp_sources::Client;
use flowmcp_sources::http::{Exchange, Filler, Layout, Network, Reach, decode};
use flowmcp_tool::{Call, Code, Error, Result, Secrets, from_index};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Apis;
use crate::model::{Credential, Location};
use crate::token::Grant;
use crate::tool::{field, place};

/// All that one tool needs in order to run.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub server: String,
    pub endpoint: Endpoint,
    pub layout: Layout,
    pub security: Vec<Vec<Credential>>,
    pub body_rule: Option<Value>,
}

/// The network for requests to `root`, under the rules of every other tool.
pub fn exchange<'a>(
    client: &'a Client,
    root: &str,
    secrets: &'a Secrets,
    deadline: Instant,
) -> Exchange<'a> {
    let reach =
        Reach { root: OriginPattern::parse(root), literals: &[], has_keys: !secrets.is_empty() };
    Exchange { client, reach, secrets, deadline, may_repeat: true }
}

pub fn base64(text: &str) -> String {
    base64::engine::general_purpose::STANDARD.encode(text)
}

/// The keys, and a secret that is derived from them.
pub fn with_derived(secrets: &Secrets, derived: &str) -> Secrets {
    let all = secrets.iter().chain([("", derived)]);
    Secrets::new(all.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

pub async fn run(apis: &Apis, call: &Call<'_>) -> Result<Value> {
    let (outcome, was_token_stale) = attempt(apis, call).await?;
    if was_token_stale { attempt(apis, call).await?.0 } else { outcome }
}

/// Also says whether the API refused a token from an earlier call, which is then forgotten.
async fn attempt(apis: &Apis, call: &Call<'_>) -> Result<(Result<Value>, bool)> {
    let Plan { server, mut endpoint, mut layout, security, body_rule } =
        from_index(call.plan.as_bytes())?;
    if let (Some(body), Some(rule)) = (&layout.body, body_rule)
        && let Some(value) = body.value(call.arguments)?
        && let problems @ [_, ..] = &apis.checks.violations(&rule, &value)[..]
    {
        return Err(Error::several(Code::InvalidArguments, problems.to_vec()));
    }

    let key = |name: &String| call.secrets.get(name).unwrap_or_default();
    let is_set =
        |it: &Credential| it.keys().iter().all(|(name, _)| call.secrets.get(name).is_some());
    let (mut secrets, mut reused) = (call.secrets.clone(), Vec::new());
    for credential in security.iter().find(|way| way.iter().all(is_set)).into_iter().flatten() {
        let (scheme, value) = match credential {
            Credential::ApiKey { key, location, name } => {
                place(field(name, Piece::Key(key.clone())), *location, &mut endpoint, &mut layout);
                continue;
            }
            Credential::Bearer { key: name } => ("Bearer", key(name).to_owned()),
            Credential::Basic { username, password } => {
                let password = password.as_ref().map(key).unwrap_or_default();
                ("Basic", base64(&format!("{}:{password}", key(username))))
            }
            Credential::Client { .. } if call.context.dry_run => ("Bearer", "***".to_owned()),
            Credential::Client { id, secret, token_url, scope } => {
                let grant = Grant { url: token_url, id: key(id), secret: key(secret), scope };
                let held = grant.held();
                let token = match held.clone() {
                    Some(token) => token,
                    None => grant.fetch(&apis.client, call).await?,
                };
                reused.extend(held.map(|_| grant));
                ("Bearer", token)
            }
        };
        secrets = with_derived(&secrets, &value);
        let header = field("Authorization", Piece::Text(format!("{scheme} {value}")));
        place(header, Location::Header, &mut endpoint, &mut layout);
    }

    let request =
        Filler { arguments: call.arguments, secrets: &secrets }.request(&endpoint, &layout)?;
    let exchange = exchange(&apis.client, &server, &secrets, call.deadline);
    let mut is_stale = false;
    let mut outcome = if call.context.dry_run {
        exchange.preview(&request)
    } else {
        exchange.fetch(request).await.and_then(|response| {
            is_stale = response.status == 401 && !reused.is_empty();
            decode(&response, endpoint.expects.as_deref(), &secrets)
        })
    };
    if is_stale {
        reused.iter().for_each(Grant::forget);
    }
    // The pipeline masks the keys, but does not know what was derived from them.
    if secrets.get("").is_some() {
        outcome.iter_mut().for_each(|content| secrets.redact_value(content));
        outcome = outcome.map_err(|error| secrets.redact_error(error));
    }
    Ok((outcome, is_stale))
}
