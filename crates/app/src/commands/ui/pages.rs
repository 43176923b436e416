//! The web app's own files.

use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use super::Shared;

const INDEX: &str = "index.html";

pub enum Pages {
    Embedded(fn(&str) -> Option<&'static [u8]>),
    /// Read afresh for each request.
    Disk(PathBuf),
}

impl Pages {
    pub fn exist(&self) -> bool {
        self.file(INDEX).is_some()
    }

    fn file(&self, name: &str) -> Option<Cow<'static, [u8]>> {
        match self {
            Self::Embedded(file) => file(name).map(Cow::from),
            Self::Disk(folder) => fs::read(folder.join(name)).ok().map(Cow::from),
        }
    }
}

pub(super) async fn page(State(shared): State<Arc<Shared>>, uri: Uri) -> Response {
    let name = uri.path().strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or(INDEX);
    let is_plain = |stem: &str| stem.chars().all(|c| c.is_ascii_alphanumeric());
    let media_type = match name.split_once('.').filter(|(stem, _)| is_plain(stem)) {
        Some((_, "html")) => "text/html; charset=utf-8",
        Some((_, "js")) => "text/javascript; charset=utf-8",
        Some((_, "css")) => "text/css; charset=utf-8",
        Some((_, "md")) => "text/plain; charset=utf-8",
        Some((_, "svg")) => "image/svg+xml",
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let page = shared.pages.file(name).map(|bytes| ([(CONTENT_TYPE, media_type)], bytes));
    page.ok_or(StatusCode::NOT_FOUND).into_response()
}
