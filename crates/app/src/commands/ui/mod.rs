//! `ui`: the visual editor's pages, and the API through which they reach the other commands.

mod api;
mod check;
mod evidence;
mod folder;
mod java;
mod pages;
mod runs;
mod timeline;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use flowmcp_flow::limits::FILE_BYTES;
use flowmcp_mcp::server::Access;
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use tokio::net::TcpListener;

use self::folder::Folder;
pub use self::pages::Pages;
use super::serve::{Address, HttpOptions, Listener, Live, new_token};
use crate::Home;

/// Nothing loads from another origin, and no other page may frame this one.
const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    /// It holds a token that ends with this process.
    pub url: String,
    pub folder: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_file: Option<PathBuf>,
}

pub struct Editor {
    socket: Option<TcpListener>,
    shared: Arc<Shared>,
}

struct Shared {
    live: Live,
    folder: Folder,
    pages: Pages,
    /// With the user's lasting token.
    access: Access,
    /// With the link's token, so that the lasting one reaches no terminal and no browser history.
    link_access: Access,
}

impl Editor {
    /// `place` is a folder, or a file to open in its folder.
    pub async fn open(
        home: &Home,
        place: &Path,
        address: Address,
        pages: Pages,
    ) -> Result<(Self, Opened)> {
        let (folder, file) = Folder::around(&home.expand(place))?;
        let live = Live::new(home)?;
        let options = HttpOptions { address, no_auth: false, allowed_hosts: Vec::new() };
        let (Listener { socket, access }, listening) = Listener::bind(home, options).await?;
        let token = new_token()?;
        let mut fragment = url::form_urlencoded::Serializer::new(String::new());
        fragment.append_pair("token", &token).extend_pairs(file.map(|file| ("file", file)));
        let url = format!("{}#{}", listening.url.trim_end_matches("mcp"), fragment.finish());
        let opened = Opened { url, folder: folder.root.clone(), token_file: listening.token_file };
        let link_access = Access { token: Some(token), hosts: access.hosts.clone(), ..access };
        let shared = Arc::new(Shared { live, folder, pages, access, link_access });
        Ok((Self { socket: Some(socket), shared }, opened))
    }

    /// Serves until the future is dropped.
    pub async fn serve(&mut self) -> Result<()> {
        let socket = self.socket.take().expect("an editor is served once");
        let routes = Router::new()
            .route("/api/{request}", post(api::answer))
            .fallback(get(pages::page))
            // Escaping a file's text as JSON can double it.
            .layer(DefaultBodyLimit::max(3 * FILE_BYTES))
            .layer(middleware::from_fn_with_state(self.shared.clone(), admit))
            .with_state(self.shared.clone());
        let served = axum::serve(socket.tap_io(|it| drop(it.set_nodelay(true))), routes).await;
        served.map_err(|cause| Error::new(Code::Listen, format!("The server failed: {cause}")))
    }

    /// Sets its runs aside as interrupted, and stops the servers that it started.
    pub async fn close(&self) {
        let app = self.shared.live.last();
        app.stop_signal().cancel();
        app.close().await;
    }
}

async fn admit(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let (headers, needs_token) = (request.headers(), request.uri().path().starts_with("/api/"));
    let by_link = shared.link_access.check(headers, needs_token);
    let admitted = by_link.or_else(|_| shared.access.check(headers, needs_token));
    let mut response = match admitted {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}
