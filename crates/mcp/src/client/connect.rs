//! Opening a connection: finding the transport and the revision that a server speaks.

use std::sync::Mutex;
use std::time::Duration;

use flowmcp_tool::{Code, Secrets};
use rmcp::RoleClient;
use rmcp::model::{ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, serve_client_with_lifecycle};
use rmcp::transport::Transport;
use tokio_util::task::TaskTracker;

use super::connection::Connection;
use super::questions::Answerer;
use super::redactor::Redactor;
use super::routes::{Routed, Routes};
use super::transport::{Child, Http, SseTransport};
use super::{Client, Endpoint, Failure, Options};

/// Long enough for `npx` to download a server.
const LONGEST_START: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq)]
enum Greeting {
    /// `server/discover`, then `initialize` if that is refused or ignored.
    Probe,
    Initialize,
    /// `initialize` over HTTP+SSE.
    Sse,
}

/// A failed attempt, and whether another greeting might do better.
enum Miss {
    Final(Failure),
    Misunderstood(Failure),
}

impl Client {
    /// Starts or reaches the server, and agrees on the newest revision that both sides know.
    pub async fn connect(endpoint: &Endpoint, options: Options) -> Result<Self, Failure> {
        let opener = Opener { redactor: Redactor::new(options.secrets.clone()), options };
        let opened = tokio::time::timeout(LONGEST_START, Box::pin(opener.open(endpoint))).await;
        let silent = || {
            let seconds = LONGEST_START.as_secs();
            Failure::new(Code::Timeout, format!("The server did not answer within {seconds} s"))
        };
        opened.unwrap_or_else(|_| Err(silent())).map_err(|failure| opener.redactor.failure(failure))
    }
}

struct Opener {
    options: Options,
    redactor: Redactor,
}

impl Opener {
    async fn open(&self, endpoint: &Endpoint) -> Result<Client, Failure> {
        use Greeting::{Initialize, Probe, Sse};
        let known = self.options.dialect.as_ref();
        let is_old = known.is_some_and(|dialect| dialect.revision.has_initialize());
        // Some old servers crash at an unknown method, so a failed probe is not the last word.
        let greetings: &[Greeting] = match endpoint {
            Endpoint::Sse(_) => &[Sse],
            Endpoint::Stdio(_) if is_old => &[Initialize, Probe],
            Endpoint::Stdio(_) => &[Probe, Initialize],
            Endpoint::Http(_) if known.is_some_and(|dialect| dialect.sse) => &[Sse, Probe],
            Endpoint::Http(_) if is_old => &[Initialize, Probe, Sse],
            Endpoint::Http(_) => &[Probe, Initialize, Sse],
        };
        let mut first = None;
        for greeting in greetings {
            match self.attempt(endpoint, *greeting).await {
                Ok(client) => return Ok(client),
                Err(Miss::Final(failure)) => return Err(failure),
                Err(Miss::Misunderstood(failure)) => first = first.or(Some(failure)),
            }
        }
        Err(first.expect("every endpoint has a greeting"))
    }

    async fn attempt(&self, endpoint: &Endpoint, greeting: Greeting) -> Result<Client, Miss> {
        match endpoint {
            Endpoint::Stdio(program) => {
                let keys = self.redactor.secrets();
                let keys = keys.iter().map(|(name, value)| (name.into(), value.into()));
                let env = program.env.iter().filter(|_| self.options.hides_env).cloned();
                let secrets = Secrets::new(keys.chain(env).collect());
                let (child, transport) = Child::spawn(program, secrets).map_err(Miss::Final)?;
                self.greet(transport, greeting, Some(child)).await
            }
            Endpoint::Http(remote) | Endpoint::Sse(remote) => {
                let http = Http::new(remote, &self.redactor).map_err(Miss::Final)?;
                if greeting == Greeting::Sse {
                    self.greet(SseTransport::open(http).await?, greeting, None).await
                } else {
                    self.greet(http.streamable(), greeting, None).await
                }
            }
        }
    }

    async fn greet(
        &self,
        transport: impl Transport<RoleClient> + 'static,
        greeting: Greeting,
        child: Option<Child>,
    ) -> Result<Client, Miss> {
        let Options { capabilities, handler, .. } = &self.options;
        let us = Implementation::new("flowmcp", env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(capabilities.clone(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let lifecycle = match greeting {
            Greeting::Probe => ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::LATEST],
                legacy_version: None,
            },
            Greeting::Initialize | Greeting::Sse => ClientLifecycleMode::Initialize,
        };
        let routes = Routes::new();
        let answerer = Answerer { config, handler: handler.clone(), routes: routes.clone() };
        let routed = Routed { transport, routes: routes.clone(), redactor: self.redactor.clone() };
        let service = match serve_client_with_lifecycle(answerer, routed, lifecycle).await {
            Ok(service) => service,
            Err(error) => return Err(explain(error, child).await.into()),
        };
        Ok(Client(std::sync::Arc::new(Connection {
            peer: service.peer().clone(),
            info: service.peer_info().expect("the handshake is complete"),
            service: Mutex::new(Some(service)),
            sse: greeting == Greeting::Sse,
            handler: handler.clone(),
            routes,
            redactor: self.redactor.clone(),
            child,
            subscribed: Mutex::default(),
            farewells: TaskTracker::new(),
        })))
    }
}

impl From<Failure> for Miss {
    fn from(failure: Failure) -> Self {
        match &failure {
            Failure::Unauthorized { .. } => Self::Final(failure),
            Failure::Broken(error) if error.code == Code::LoginFailed => Self::Final(failure),
            _ => Self::Misunderstood(failure),
        }
    }
}

async fn explain(error: ClientInitializeError, child: Option<Child>) -> Failure {
    use ClientInitializeError as Start;
    let error = match error {
        Start::LegacyFallbackFailed { fallback, .. } => *fallback,
        other => other,
    };
    let report = match &child {
        Some(child) => Some(child.post_mortem().await),
        None => None,
    };
    match (error, report) {
        (Start::JsonRpcError(error), _) => Failure::Refused(error),
        (Start::ConnectionClosed(_) | Start::TransportError { .. }, Some(report)) => {
            Failure::unreachable(format!("The server ended as it started{report}"))
        }
        (Start::TransportError { error, .. }, None) => Failure::from_transport(&error),
        (Start::NoCompatibleProtocolVersion { server_supported, .. }, _) => {
            let revisions: Vec<_> = server_supported.iter().map(ProtocolVersion::as_str).collect();
            Failure::unreachable(format!(
                "The server speaks no revision of MCP that we know, only: {}",
                revisions.join(", ")
            ))
        }
        (other, _) => Failure::unreachable(format!("The server does not speak MCP: {other}")),
    }
}
