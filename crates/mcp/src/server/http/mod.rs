//! Serving over Streamable HTTP, with routes for health and metrics.

mod access;
mod sessions;

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

pub use self::access::Access;
use self::sessions::Sessions;
use super::front::Front;
use super::{LARGEST_MESSAGE, Server};

const HEALTH: &str = "/health";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

impl Server {
    /// Serves until `stop` is called. The other routes are guarded as `/mcp` is.
    pub async fn serve_http(
        &self,
        listener: TcpListener,
        access: Access,
        others: Router,
    ) -> io::Result<()> {
        // `Access` checks the host, on every route.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_json_response(true)
            .with_sse_retry(None)
            .with_max_request_body_bytes(LARGEST_MESSAGE);
        let _cancel_what_is_left = config.cancellation_token.clone().drop_guard();
        let (server, sessions) = (self.clone(), Arc::new(Sessions::new(self.clone())));
        let mcp =
            StreamableHttpService::new(move || Ok(Front::new(server.clone())), sessions, config);
        let routes = Router::new()
            .route_service("/mcp", mcp)
            .route(HEALTH, get(([(CONTENT_TYPE, "application/json")], r#"{"status":true}"#)))
            .route("/metrics", get(metrics))
            .with_state(self.clone())
            .merge(others)
            .layer(middleware::from_fn_with_state((self.clone(), Arc::new(access)), admit));

        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let closing = self.0.closing.clone().cancelled_owned();
        tokio::select! {
            served = axum::serve(listener, routes).with_graceful_shutdown(closing) => served,
            () = self.out_of_grace() => Ok(()),
        }
    }
}

async fn metrics(State(server): State<Server>) -> impl IntoResponse {
    ([(CONTENT_TYPE, OPEN_METRICS)], server.0.metrics.render())
}

async fn admit(
    State((server, access)): State<(Server, Arc<Access>)>,
    request: Request,
    next: Next,
) -> Response {
    match access.check(request.headers(), request.uri().path() != HEALTH) {
        Ok(()) => next.run(request).await,
        Err(refusal) => {
            tracing::warn!(reason = refusal.reason(), "refused");
            server.0.metrics.refusals.get_or_create(&[("reason", refusal.reason())]).inc();
            refusal.into_response()
        }
    }
}
