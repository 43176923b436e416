//! HTTP requests to a server, with its headers and its OAuth token.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_tool::{Code, Error};
use futures_util::stream::BoxStream;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::{Attempt, Policy};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::streamable_http_client::{
    AuthRequiredError, StreamableHttpClient, StreamableHttpClientTransportConfig,
    StreamableHttpError, StreamableHttpPostResponse,
};
use url::{Host, Url};

use crate::client::failure::innermost;
use crate::client::oauth::Tokens;
use crate::client::redactor::Redactor;
use crate::client::{Failure, Remote};

const MOST_REDIRECTS: usize = 5;
const CONCURRENT_REQUESTS: usize = 256;

pub type HttpError = StreamableHttpError<reqwest::Error>;
pub type Events = BoxStream<'static, Result<sse_stream::Sse, sse_stream::Error>>;
type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub struct Http {
    pub url: Url,
    client: reqwest::Client,
    tokens: Option<Arc<Tokens>>,
}

impl Http {
    pub fn new(remote: &Remote, redactor: &Redactor) -> Result<Self, Failure> {
        let (url, headers) = (parse_url(&remote.url)?, parse_headers(&remote.headers)?);
        let tokens = Tokens::of(remote, redactor).filter(|_| !headers.contains_key(AUTHORIZATION));
        install_crypto();
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("flowmcp/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .redirect(Policy::custom(within_origin));
        if url.scheme() == "http" {
            // Loading certificates takes longer than a whole call.
            builder = builder.tls_certs_only([]);
        }
        if is_local(&url) {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|cause| {
            Error::new(Code::Transport, format!("Cannot set up HTTPS: {}", innermost(&cause)))
        })?;
        Ok(Self { url, client, tokens: tokens.map(Arc::new) })
    }

    pub fn streamable(self) -> StreamableHttpClientTransport<Self> {
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .max_concurrent_requests(CONCURRENT_REQUESTS);
        // Left to itself, rmcp tries for ever to resume the answer of a server that has died.
        let mut retries = ExponentialBackoff::default();
        (retries.max_times, retries.base_duration) = (Some(3), Duration::from_millis(250));
        config.retry_config = Arc::new(retries);
        StreamableHttpClientTransport::with_client(self, config)
    }

    /// Sends with the current token, and once more if that is rejected and a new one can be had.
    async fn authorized<T, F: Future<Output = Result<T, HttpError>>>(
        &self,
        send: impl Fn(Option<String>) -> F,
    ) -> Result<T, HttpError> {
        let token = async |rejected: Option<&str>| match &self.tokens {
            Some(tokens) => tokens.access(rejected).await.map_err(io::Error::other),
            None => Ok(None),
        };
        let first = token(None).await?;
        let refusal = match send(first.clone()).await.map_err(recognize_401) {
            Err(refusal @ HttpError::AuthRequired(_)) if first.is_some() => refusal,
            result => return result,
        };
        match token(first.as_deref()).await? {
            second if second == first => Err(refusal),
            second => send(second).await.map_err(recognize_401),
        }
    }
}

impl StreamableHttpClient for Http {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, HttpError> {
        let send = |token| {
            let (uri, message) = (uri.clone(), message.clone());
            self.client.post_message(uri, message, session.clone(), token, headers.clone())
        };
        match self.authorized(send).await? {
            // After a restart, servers modelled on the TypeScript examples answer 400 instead of 404.
            StreamableHttpPostResponse::Json(JsonRpcMessage::Error(refusal), _)
                if session.is_some()
                    && refusal.error.message.starts_with("Bad Request: No valid session") =>
            {
                Err(HttpError::SessionExpired)
            }
            response => Ok(response),
        }
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), HttpError> {
        let send = |token| {
            self.client.delete_session(uri.clone(), session.clone(), token, headers.clone())
        };
        self.authorized(send).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Events, HttpError> {
        let send = |token| {
            let (uri, session) = (uri.clone(), session.clone());
            self.client.get_stream(uri, session, last_event.clone(), token, headers.clone())
        };
        self.authorized(send).await
    }
}

/// rmcp knows a 401 only by its `WWW-Authenticate` header, which many servers leave out.
fn recognize_401(error: HttpError) -> HttpError {
    let is_401 = match &error {
        HttpError::UnexpectedServerResponse(text) => text.starts_with("HTTP 401"),
        HttpError::Client(error) => error.status() == Some(http::StatusCode::UNAUTHORIZED),
        _ => false,
    };
    if is_401 { HttpError::AuthRequired(AuthRequiredError::new(String::new())) } else { error }
}

/// Headers hold keys, and must not follow a redirect elsewhere.
fn within_origin(attempt: Attempt) -> reqwest::redirect::Action {
    let earlier = attempt.previous();
    if earlier.iter().any(|url| url.origin() != attempt.url().origin()) {
        let origin = attempt.url().origin().ascii_serialization();
        attempt.error(format!("it redirects to another origin, {origin}"))
    } else if earlier.len() > MOST_REDIRECTS {
        attempt.error("it redirects too often")
    } else {
        attempt.follow()
    }
}

/// rmcp builds its own clients for OAuth, and those use the process's provider.
#[expect(deprecated, reason = "ring is the one provider in this build")]
pub fn install_crypto() {
    let mut provider = rustls::crypto::ring::default_provider();
    // ring would offer P-384 first, which adds milliseconds to each handshake.
    provider.kx_groups.sort_by_key(|group| group.name() != rustls::NamedGroup::X25519);
    drop(provider.install_default());
}

pub fn parse_url(text: &str) -> Result<Url, Error> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        Error::new(Code::ServerFile, "The URL is not a valid http:// or https:// address")
    })
}

fn parse_headers(headers: &[(String, String)]) -> Result<HeaderMap, Error> {
    let parse = |(name, value): &(String, String)| {
        let mut value = HeaderValue::from_str(value.trim()).ok()?;
        value.set_sensitive(true);
        Some((name.parse::<HeaderName>().ok()?, value))
    };
    let invalid = |name: &str| {
        Error::new(
            Code::ServerFile,
            format!("The header {name:?} has a character that HTTP forbids"),
        )
    };
    headers.iter().map(|header| parse(header).ok_or_else(|| invalid(&header.0))).collect()
}

fn is_local(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
        Host::Domain(name) => name == "localhost",
    })
}
