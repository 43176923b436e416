//! Who may use the HTTP server.

use std::net::IpAddr;

use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use flowmcp_tool::Code;
use serde_json::json;
use subtle::ConstantTimeEq;

pub struct Access {
    /// The bearer token that every route but health needs.
    pub token: Option<String>,
    /// Host names, besides the loopback ones, under which the server may be reached.
    pub hosts: Vec<String>,
    /// Whether it listens beyond loopback, and may therefore be reached by any IP address.
    pub is_exposed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    Host,
    Origin,
    Token,
}

impl Access {
    pub fn check(&self, headers: &HeaderMap, needs_token: bool) -> Result<(), Refusal> {
        let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        // A page that rebinds its own name to this machine sends that name, never an address.
        let is_ours =
            |host: &Authority| self.knows(host) || (self.is_exposed && address(host).is_some());
        let host = host.filter(is_ours).ok_or(Refusal::Host)?;
        for origin in headers.get_all(ORIGIN) {
            let origin = Uri::try_from(origin.as_bytes()).ok().filter(|uri| uri.scheme().is_some());
            let origin = origin.as_ref().and_then(Uri::authority);
            origin
                .filter(|origin| self.knows(origin) || **origin == host)
                .ok_or(Refusal::Origin)?;
        }
        match self.token.as_ref().filter(|_| needs_token) {
            Some(token) if !bool::from(bearer(headers).as_bytes().ct_eq(token.as_bytes())) => {
                Err(Refusal::Token)
            }
            _ => Ok(()),
        }
    }

    fn knows(&self, authority: &Authority) -> bool {
        let mut names = self.hosts.iter().map(String::as_str).chain(["localhost"]);
        names.any(|name| name.eq_ignore_ascii_case(authority.host()))
            || address(authority).is_some_and(|address| address.is_loopback())
    }
}

fn address(authority: &Authority) -> Option<IpAddr> {
    authority.host().trim_matches(['[', ']']).parse().ok()
}

fn bearer(headers: &HeaderMap) -> &str {
    let credentials =
        headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, token)| token.trim())
}

impl Refusal {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Origin => "origin",
            Self::Token => "token",
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        const ALLOW: &str = "Name it with: flowmcp serve --allow-host NAME";
        let (status, error, fix) = match self {
            Self::Host => (StatusCode::FORBIDDEN, "The Host header names another server", ALLOW),
            Self::Origin => (StatusCode::FORBIDDEN, "The Origin header names another site", ALLOW),
            Self::Token => (
                StatusCode::UNAUTHORIZED,
                "The bearer token is missing or wrong",
                "Send `Authorization: Bearer TOKEN`, with the server's FLOWMCP_TOKEN or ~/.flowmcp/token.",
            ),
        };
        let body = json!({"status": false, "error": error, "code": Code::Refused, "fix": fix});
        let mut response =
            (status, [(CONTENT_TYPE, "application/json")], body.to_string()).into_response();
        if self == Self::Token {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(is_exposed: bool, host: &str, origin: Option<&str>) -> Result<(), Refusal> {
        let headers = [(HOST, Some(host)), (ORIGIN, origin)];
        let headers =
            headers.into_iter().filter_map(|(name, value)| Some((name, value?.parse().unwrap())));
        Access { token: None, hosts: vec!["mcp.example".into()], is_exposed }
            .check(&headers.collect(), true)
    }

    #[test]
    fn only_our_own_names_are_hosts() {
        for host in ["localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:9", "MCP.example:443"] {
            assert_eq!(check(false, host, None), Ok(()), "{host}");
        }
        for host in
            ["other.example", "localhost.other.example", "127.0.0.1.example", "192.0.2.1", ""]
        {
            assert_eq!(check(false, host, None), Err(Refusal::Host), "{host}");
        }
        assert_eq!(check(true, "192.0.2.1:9", None), Ok(()));
        assert_eq!(check(true, "other.example", None), Err(Refusal::Host));
    }

    #[test]
    fn only_our_own_pages_are_origins() {
        for origin in ["http://localhost:3000", "https://mcp.example", "http://192.0.2.1:9"] {
            assert_eq!(check(true, "192.0.2.1:9", Some(origin)), Ok(()), "{origin}");
        }
        for origin in ["null", "localhost", "http://192.0.2.2:9", "http://localhost@other.example"]
        {
            assert_eq!(check(true, "192.0.2.1:9", Some(origin)), Err(Refusal::Origin), "{origin}");
        }
    }
}
