//! Fetching a resource's data, and keeping a copy of a remote database.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use flowmcp_data::addon::Download;
use flowmcp_sandbox::{Network, Request};
use flowmcp_schema::{OriginPattern, check_root};
use flowmcp_tool::{CacheMode, Code, Error, Result, Secrets, files};

use crate::Client;
use crate::http::{Exchange, Reach, decode};

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";

/// The declared URL counts as the schema's root, and is sent no keys.
pub struct Downloader<'a> {
    pub client: &'a Client,
    pub deadline: Instant,
}

#[async_trait]
impl Download for Downloader<'_> {
    async fn get(&self, url: &str) -> Result<Vec<u8>> {
        check_root(url)?;
        let secrets = &Secrets::default();
        let exchange = Exchange {
            client: self.client,
            reach: Reach { root: OriginPattern::parse(url), literals: &[], has_keys: false },
            secrets,
            deadline: self.deadline,
            may_repeat: true,
        };
        let request = Request {
            method: "GET".to_owned(),
            url: url.to_owned(),
            headers: Vec::new(),
            body: None,
            follow_redirects: true,
        };
        let response = exchange.fetch(request).await?;
        if !(200..300).contains(&response.status) {
            decode(&response, None, secrets)?;
        }
        Ok(response.body)
    }
}

impl Downloader<'_> {
    /// Replaces `copy` once it is `ttl` seconds old. If that fails, an old copy still serves.
    pub async fn refresh(&self, url: &str, copy: &Path, ttl: u64, cache: CacheMode) -> Result<()> {
        let age = fs::metadata(copy).ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        if cache == CacheMode::Use && age.is_some_and(|age| age < Duration::from_secs(ttl)) {
            return Ok(());
        }
        let fetched = self.get(url).await.and_then(|body| {
            if !body.starts_with(SQLITE_HEADER) {
                return Err(Error::new(
                    Code::ResourceUnreadable,
                    "RES033: it is no SQLite database",
                ));
            }
            files::write_private(copy, &body)
        });
        match fetched.map_err(|error| error.within("The download failed")) {
            Err(error) if copy.exists() => {
                tracing::warn!("{}: an older copy is used. {error}", error.code);
                Ok(())
            }
            outcome => outcome,
        }
    }
}
