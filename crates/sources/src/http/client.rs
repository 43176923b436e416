//! Connections. Nothing is set up until a request needs it: loading certificates alone takes milliseconds.

use std::error::Error as StdError;
use std::sync::{Arc, OnceLock};
use std::{fmt, iter};

use flowmcp_schema::is_loopback;
use flowmcp_tool::{Code, Error, Result};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use rustls::{ClientConfig, ConfigBuilder, NamedGroup, RootCertStore, WantsVerifier};
use rustls_platform_verifier::BuilderVerifierExt;
use url::Url;

use super::reach::{self, Addresses};

const USER_AGENT: &str = concat!("flowmcp/", env!("CARGO_PKG_VERSION"));

#[derive(Default)]
pub struct Client {
    tls: OnceLock<Result<ClientConfig>>,
    /// For plain HTTP to this machine: no proxy and no certificates.
    local: OnceLock<Result<reqwest::Client>>,
    /// For a schema's root, and for whatever the user's proxy handles.
    open: OnceLock<Result<reqwest::Client>>,
    /// Connects only to public addresses, whatever a name resolves to.
    guarded: OnceLock<Result<reqwest::Client>>,
}

impl Client {
    /// For an address in the user's own settings, which may be private. It follows no redirect.
    pub fn for_trusted(&self, url: &Url) -> Result<&reqwest::Client> {
        self.for_url(url, Addresses::Any)
    }

    pub(super) fn for_url(&self, url: &Url, addresses: Addresses) -> Result<&reqwest::Client> {
        let client = if is_local(url) {
            self.local.get_or_init(|| {
                let trusting_nobody = tls_builder()?
                    .with_root_certificates(RootCertStore::empty())
                    .with_no_client_auth();
                build(reqwest::Client::builder().no_proxy(), trusting_nobody)
            })
        } else if addresses == Addresses::Any || is_proxied(url) {
            self.open.get_or_init(|| build(reqwest::Client::builder(), self.tls()?))
        } else {
            self.guarded.get_or_init(|| {
                build(reqwest::Client::builder().no_proxy().dns_resolver(PublicOnly), self.tls()?)
            })
        };
        client.as_ref().map_err(Error::clone)
    }

    fn tls(&self) -> Result<ClientConfig> {
        let load = || {
            let mut config = tls_builder()?
                .with_platform_verifier()
                .map_err(setup_failed)?
                .with_no_client_auth();
            config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
            Ok(config)
        };
        self.tls.get_or_init(load).clone()
    }
}

fn is_local(url: &Url) -> bool {
    url.scheme() == "http" && is_loopback(url)
}

fn is_proxied(url: &Url) -> bool {
    !is_local(url)
        && url.as_str().parse().is_ok_and(|uri| Matcher::from_system().intercept(&uri).is_some())
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but starts at once and builds with a C compiler alone"
)]
fn tls_builder() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>> {
    let mut provider = rustls::crypto::ring::default_provider();
    // ring would offer P-384 first, which adds milliseconds to each handshake.
    provider.kx_groups.sort_by_key(|group| group.name() != NamedGroup::X25519);
    ClientConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .map_err(setup_failed)
}

fn build(builder: reqwest::ClientBuilder, tls: ClientConfig) -> Result<reqwest::Client> {
    let builder = builder.user_agent(USER_AGENT).redirect(reqwest::redirect::Policy::none());
    builder.tls_backend_preconfigured(tls).build().map_err(setup_failed)
}

fn setup_failed(cause: impl fmt::Display) -> Error {
    Error::new(Code::Transport, format!("Cannot set up HTTPS: {cause}"))
        .fix("Install the system's CA certificates, or point SSL_CERT_FILE at a PEM bundle.")
}

/// Names the host and the innermost cause, but not the URL, which may hold a key.
pub fn transport_error(url: &Url, error: reqwest::Error) -> Error {
    let action = if error.is_connect() { "Cannot connect to" } else { "No complete response from" };
    let route = if is_proxied(url) { " through the proxy" } else { "" };
    let error = error.without_url();
    let causes = iter::successors(Some(&error as &dyn StdError), |cause| (*cause).source());
    match causes.last() {
        Some(cause) if cause.is::<NotPublic>() => reach::private_address(url),
        cause => Error::new(
            Code::Transport,
            format!("{action} {}{route}: {}", reach::origin(url), cause.unwrap_or(&error)),
        ),
    }
}

struct PublicOnly;

#[derive(Debug)]
struct NotPublic;

impl fmt::Display for NotPublic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name has no public address")
    }
}

impl StdError for NotPublic {}

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let public: Vec<_> = found.filter(|address| reach::is_public(address.ip())).collect();
            if public.is_empty() {
                Err(NotPublic.into())
            } else {
                Ok(Box::new(public.into_iter()) as Addrs)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_for_a_private_address_does_not_resolve() {
        let refusal = PublicOnly.resolve("localhost".parse().unwrap()).await.err().unwrap();
        assert!(refusal.is::<NotPublic>());
    }

    #[test]
    fn the_quickest_key_exchange_is_offered_first_and_none_is_dropped() {
        let builder = tls_builder().unwrap();
        let groups = Vec::from_iter(builder.crypto_provider().kx_groups.iter().map(|it| it.name()));
        assert_eq!((groups[0], groups.len()), (NamedGroup::X25519, 3));
    }
}
