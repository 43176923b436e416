//! Serving MCP, in every revision, over stdio or HTTP.
//!
//! A [`Server`] is a transport in front of a backend: the whole catalog, or one relayed upstream.

#![expect(deprecated, reason = "older clients still use logging, sampling and roots")]

mod caller;
mod catalog;
mod front;
mod http;
mod metrics;
mod relay;
mod stdio;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use flowmcp_tool::{Code, Error};
use rmcp::model::{
    CallToolRequestParams, ClientCapabilities, ClientJsonRpcMessage, ClientNotification,
    ClientRequest, JsonRpcMessage, LoggingLevel, RequestId, ServerConfig, ServerNotification,
    ServerResult,
};
use rmcp::{ErrorData, Peer, RoleServer};
use tokio::sync::broadcast::{self, error::RecvError};
use tokio_util::sync::CancellationToken;

use self::caller::Caller;
pub use self::catalog::{Job, JobState, Offer, Reply, Toolbox};
pub use self::http::Access;
use self::metrics::Metrics;
pub use self::relay::{Locate, RelayOptions};

/// How long requests may still run once the server has been told to stop.
const GRACE: Duration = Duration::from_secs(10);
const LARGEST_MESSAGE: usize = 16 << 20;
/// How often the user's files are checked for edits that clients should hear of.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

type Answer<T = ServerResult> = Result<T, ErrorData>;

/// Keeps a resource's updates coming until it is dropped.
type Subscription = Box<dyn Send + Sync>;

/// What answers requests, whatever their revision and transport.
#[async_trait]
trait Backend: Send + Sync {
    /// Runs before a client is told `info`.
    async fn greet(&self, _client: &ClientCapabilities) -> Answer<()> {
        Ok(())
    }

    /// An older client has finished its handshake.
    fn joined(&self, _client: Peer<RoleServer>) {}

    fn info(&self) -> ServerConfig;

    /// Dropping the future cancels the request.
    async fn answer(&self, request: ClientRequest, caller: &Caller) -> Answer;

    /// The notifications that belong to no request.
    fn changes(&self) -> broadcast::Receiver<ServerNotification>;

    async fn subscribe(&self, _uri: &str) -> Answer<Subscription> {
        Err(no_method("resources/subscribe"))
    }

    /// An older client has chosen a log level.
    async fn start_logging(&self) {}

    async fn roots_changed(&self) {}

    async fn close(&self);

    /// The tool that a call runs in the end, for logs and metrics.
    fn tool_of<'a>(&self, call: &'a CallToolRequestParams) -> &'a str {
        &call.name
    }
}

#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    backend: Arc<dyn Backend>,
    metrics: Metrics,
    closing: CancellationToken,
}

impl Server {
    fn new(backend: Arc<dyn Backend>) -> Self {
        Self(Arc::new(Shared {
            backend,
            metrics: Metrics::new(),
            closing: CancellationToken::new(),
        }))
    }

    /// Takes no more requests. `serve_stdio` and `serve_http` return once the open ones are answered.
    pub fn stop(&self) {
        self.0.closing.cancel();
    }

    /// Stops the upstreams.
    pub async fn close(&self) {
        self.0.backend.close().await;
    }

    async fn out_of_grace(&self) {
        self.0.closing.cancelled().await;
        tokio::time::sleep(GRACE).await;
        tracing::warn!("Stopping with requests unanswered after {} s", GRACE.as_secs());
    }
}

/// The refusal that `--read-only` gives.
pub fn may_write(name: &str) -> Error {
    let message = format!("This server is read-only, and \"{name}\" is not known to only read");
    Error::new(Code::NotServed, message)
}

/// A receiver that fell behind has missed some changes, and hears the later ones.
async fn next_change<T: Clone>(changes: &mut broadcast::Receiver<T>) -> Option<T> {
    loop {
        match changes.recv().await {
            Err(RecvError::Lagged(_)) => {}
            change => return change.ok(),
        }
    }
}

fn is_wanted(level: LoggingLevel, least: Option<LoggingLevel>) -> bool {
    least.is_some_and(|least| level as u8 >= least as u8)
}

/// The request that a message answers, if it is an answer.
fn answered<Q, R, N>(message: &JsonRpcMessage<Q, R, N>) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
    }
}

/// The request that a message cancels, if it is a cancellation.
fn cancelled(message: &ClientJsonRpcMessage) -> Option<&RequestId> {
    let JsonRpcMessage::Notification(message) = message else { return None };
    let ClientNotification::CancelledNotification(notice) = &message.notification else {
        return None;
    };
    notice.params.request_id.as_ref()
}

fn no_method(method: &str) -> ErrorData {
    let code = rmcp::model::ErrorCode::METHOD_NOT_FOUND;
    ErrorData::new(code, format!("This server has no method {method}"), None)
}

/// Our error as JSON-RPC's, with its code and fix as the data.
fn protocol_error(error: Error) -> ErrorData {
    let (message, data) = (error.message.clone(), serde_json::to_value(&error).ok());
    match error.code {
        Code::ToolNotFound
        | Code::RunNotFound
        | Code::PromptNotFound
        | Code::InvalidArguments
        | Code::NotServed => ErrorData::invalid_params(message, data),
        Code::NoSuchPassage | Code::Query | Code::QueryRefused => {
            ErrorData::invalid_params(message, data)
        }
        _ => ErrorData::internal_error(message, data),
    }
}
