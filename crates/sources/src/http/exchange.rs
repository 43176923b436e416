//! Sending one request: its redirects, its retries and the cap on its response.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use flowmcp_sandbox::{Network, Request, Response};
use flowmcp_tool::{Code, Error, Result, Secrets};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde_json::{Value, json};
use url::Url;

use super::client::transport_error;
use super::reach::{self, Addresses};
use super::{Client, Reach, header};

const MAX_RESPONSE_BYTES: usize = 50_000_000;
const MAX_REDIRECTS: usize = 10;
const MAX_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);
/// A caller can make better use of a longer wait than we can.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// The only headers that follow a redirect to another origin: any other may be a key, or derived from one.
const HARMLESS_HEADERS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];
/// These belong to the connection; a forged `Host` could steer keys to a neighbour on the same server.
const CONNECTION_HEADERS: [&str; 5] =
    ["host", "content-length", "transfer-encoding", "connection", "upgrade"];

/// The network as one call sees it.
pub struct Exchange<'a> {
    pub client: &'a Client,
    pub reach: Reach<'a>,
    pub secrets: &'a Secrets,
    pub deadline: Instant,
    /// False for a tool that changes something even though it uses GET.
    pub may_repeat: bool,
}

#[async_trait]
impl Network for Exchange<'_> {
    async fn fetch(&self, mut request: Request) -> Result<Response> {
        let (mut url, mut addresses) = self.admit(&request)?;
        for redirects in 0..=MAX_REDIRECTS {
            let mut response = self.send_with_retries(&request, &url, addresses).await?;
            let is_redirect =
                request.follow_redirects && matches!(response.status, 301..=303 | 307 | 308);
            let Some(location) = header(&response.headers, "location").filter(|_| is_redirect)
            else {
                response.redirected = redirects > 0;
                return Ok(response);
            };
            let next = url.join(location).map_err(|cause| {
                Error::new(
                    Code::Transport,
                    format!("{} redirected to an invalid URL: {cause}", reach::origin(&url)),
                )
            })?;
            addresses = self.reach.admit_redirect(&next)?;
            if response.status == 303 && request.method != "HEAD"
                || response.status < 303 && request.method == "POST"
            {
                (request.method, request.body) = ("GET".to_owned(), None);
                request.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
            }
            if next.origin() != url.origin() {
                self.leave_keys_behind(&mut request, &next)?;
            }
            url = next;
        }
        let message = format!(
            "{} redirected more than {MAX_REDIRECTS} times, probably in a loop",
            reach::origin(&url)
        );
        Err(Error::new(Code::Transport, message))
    }
}

impl Exchange<'_> {
    /// Everything that can be checked without sending.
    pub fn admit(&self, request: &Request) -> Result<(Url, Addresses)> {
        let url = Url::parse(&request.url).map_err(|cause| {
            Error::new(Code::RequestInvalid, format!("The URL {} is invalid: {cause}", request.url))
        })?;
        header_map(&request.headers)?;
        self.reach.admit(&url).map(|addresses| (url, addresses))
    }

    /// What a dry run shows of a request that would be admitted.
    pub fn preview(&self, request: &Request) -> Result<Value> {
        let (url, _) = self.admit(request)?;
        let is_json =
            header(&request.headers, "content-type").is_some_and(|it| it.contains("json"));
        let body = request.body.as_deref().map(|body| {
            let json = serde_json::from_slice(body).ok().filter(|_| is_json);
            json.unwrap_or_else(|| Value::from(String::from_utf8_lossy(body)))
        });
        let headers = Value::from_iter(request.headers.iter().cloned());
        Ok(
            json!({ "method": request.method, "url": url.as_str(), "headers": headers, "body": body }),
        )
    }

    fn leave_keys_behind(&self, request: &mut Request, next: &Url) -> Result<()> {
        let in_body = request.body.as_ref().is_some_and(|body| self.secrets.appear_in(body));
        if in_body || self.secrets.appear_in(next.as_str().as_bytes()) {
            return Err(reach::refused(next, "the redirect would carry a key to another origin"));
        }
        request.headers.retain(|(name, value)| {
            HARMLESS_HEADERS.contains(&name.to_lowercase().as_str())
                && !self.secrets.appear_in(value.as_bytes())
        });
        Ok(())
    }

    async fn send_with_retries(
        &self,
        request: &Request,
        url: &Url,
        addresses: Addresses,
    ) -> Result<Response> {
        let is_safe = self.may_repeat && matches!(request.method.as_str(), "GET" | "HEAD");
        let mut retries = 0;
        loop {
            let response = self.send(request, url, addresses).await?;
            let wait = retry_after(&response).unwrap_or(FIRST_BACKOFF * 2_u32.pow(retries));
            let has_time = retries < MAX_RETRIES
                && wait <= LONGEST_WAIT
                && Instant::now() + wait * 2 < self.deadline;
            if !(is_safe && has_time && matches!(response.status, 429 | 502..=504)) {
                return Ok(response);
            }
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    async fn send(&self, request: &Request, url: &Url, addresses: Addresses) -> Result<Response> {
        let method = Method::from_bytes(request.method.as_bytes()).map_err(|_| {
            Error::new(Code::RequestInvalid, format!("{} is not an HTTP method", request.method))
        })?;
        let mut outgoing = reqwest::Request::new(method, url.clone());
        *outgoing.body_mut() = request.body.clone().map(Into::into);
        let client = self.client.for_url(url, addresses)?.clone();
        let mut headers = header_map(&request.headers)?;
        // Servers answer 411 to these without a length, which the client omits when there is no body.
        if matches!(request.method.as_str(), "POST" | "PUT" | "PATCH")
            && request.body.as_ref().is_none_or(Vec::is_empty)
        {
            headers.insert(http::header::CONTENT_LENGTH, 0.into());
        }
        let outgoing = reqwest::RequestBuilder::from_parts(client, outgoing).headers(headers);
        let mut incoming = outgoing.send().await.map_err(|error| transport_error(url, error))?;

        let mut body = Vec::with_capacity(
            incoming.content_length().map_or(0, |size| size as usize).min(MAX_RESPONSE_BYTES),
        );
        while let Some(chunk) =
            incoming.chunk().await.map_err(|error| transport_error(url, error))?
        {
            if body.len() + chunk.len() > MAX_RESPONSE_BYTES {
                let megabytes = MAX_RESPONSE_BYTES / 1_000_000;
                let message = format!(
                    "The response from {} is too large: the limit is {megabytes} MB, unpacked",
                    reach::origin(url)
                );
                return Err(Error::new(Code::ResponseTooLarge, message)
                    .fix("Ask for less, with a filter or a smaller page."));
            }
            body.extend_from_slice(&chunk);
        }
        let as_pair = |(name, value): (&HeaderName, &HeaderValue)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        Ok(Response {
            status: incoming.status().as_u16(),
            status_text: incoming.status().canonical_reason().unwrap_or_default().to_owned(),
            url: url.to_string(),
            redirected: false,
            headers: incoming.headers().iter().map(as_pair).collect(),
            body,
        })
    }
}

fn header_map(headers: &[(String, String)]) -> Result<HeaderMap> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let invalid =
            |what: &str| Error::new(Code::RequestInvalid, format!("The header {name} has {what}"));
        let name =
            HeaderName::from_bytes(name.as_bytes()).map_err(|_| invalid("an invalid name"))?;
        let value = HeaderValue::from_str(value).map_err(|_| {
            invalid("a line break, a control character or a letter outside ASCII in its value")
        })?;
        if !CONNECTION_HEADERS.contains(&name.as_str()) {
            map.try_append(name, value).map_err(|_| invalid("too many neighbours"))?;
        }
    }
    Ok(map)
}

pub(super) fn retry_after(response: &Response) -> Option<Duration> {
    asked_wait(header(&response.headers, "retry-after")?)
}

/// `Retry-After` is either seconds or a date.
pub fn asked_wait(retry_after: &str) -> Option<Duration> {
    let value = retry_after.trim();
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(then.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    })
}
