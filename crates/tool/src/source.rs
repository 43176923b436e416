//! The contract between the catalog and whatever provides tools.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Arguments, Code, Error, KeyStore, Result, Secrets, ToolSpec, Watch, check_arguments};

/// A provider of tools, such as a schema folder. Its tools come in documents, which load and fail one by one.
/// The catalog remembers what `documents` and `load` return until a path in their `Watch` changes.
#[async_trait]
pub trait Source: Send + Sync {
    fn name(&self) -> &str;

    /// Every setting that affects what this source loads.
    fn identity(&self) -> String;

    fn documents(&self, watch: &mut Watch) -> Result<Vec<String>>;

    /// `None` is a document that turns out to be no source of tools.
    fn load(&self, document: &str, watch: &mut Watch) -> Result<Option<Document>>;

    /// Asked for a tool that is called but not in the index. True if `load` may now give more than before.
    async fn look_for(&self, _address: &str, _keys: &dyn KeyStore) -> Result<bool> {
        Ok(false)
    }

    /// The arguments as the tool should get them, or all that is wrong with them.
    fn check(&self, spec: &ToolSpec, given: &Arguments) -> Result<Arguments> {
        check_arguments(&spec.parameters, given)
    }

    /// Runs a tool. In a dry run it sends nothing, and returns the request that it would send.
    async fn execute(&self, call: Call<'_>) -> Result<Value>;

    /// Stops whatever calls have started.
    async fn close(&self) {}
}

/// The catalog, as seen by what runs inside it: flows call tools and are tools.
#[async_trait]
pub trait ToolCaller: Send + Sync {
    fn describe(&self, address: &str) -> Result<ToolSpec>;

    async fn call(
        &self,
        address: &str,
        arguments: &Arguments,
        context: &CallContext,
    ) -> Result<Value>;
}

pub struct Document {
    pub namespace: String,
    pub title: String,
    pub description: String,
    pub keys: Vec<String>,
    /// Changes whenever a tool's result might; see `digest`.
    pub digest: String,
    /// Private to the source: what all of the document's tools need in order to run.
    pub shared: String,
    pub tools: Vec<Tool>,
}

pub struct Tool {
    pub spec: ToolSpec,
    /// Other words and names by which the tool should be found.
    pub keywords: Vec<String>,
    /// What people do with the tool, in its author's words: the titles and values of its tests.
    pub uses: Vec<String>,
    /// Private to the source: how to run the tool.
    pub plan: String,
}

/// One call, after the pipeline has checked it.
pub struct Call<'a> {
    pub document: &'a str,
    pub shared: &'a str,
    pub plan: &'a str,
    pub spec: &'a ToolSpec,
    pub arguments: &'a Arguments,
    pub secrets: &'a Secrets,
    pub deadline: Instant,
    pub context: &'a CallContext,
    /// Where a source says that its result was cut off, and how to get the rest.
    pub cut: &'a OnceLock<String>,
}

/// The terms under which a call runs. Dropping the call's future cancels it.
#[derive(Debug, Clone)]
pub struct CallContext {
    pub timeout: Duration,
    pub cache: CacheMode,
    pub dry_run: bool,
    /// An MCP tool returns its `CallToolResult` as it is, even one with `isError`.
    pub whole_result: bool,
    pub progress: Option<ProgressSink>,
    /// The caller's W3C trace context, which MCP servers are given.
    pub traceparent: Option<String>,
    /// How many flows and events lie between the user and this call.
    pub depth: u32,
    /// Whether this call, and all that it calls, must not change anything.
    pub read_only: bool,
    /// Names the flow step that makes this call, and is the same if that step is done again.
    pub occasion: Option<String>,
}

/// How far a call has come.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

/// Gets a call's progress in order, before its result. It must not block.
#[derive(Clone)]
pub struct ProgressSink(pub Arc<dyn Fn(Progress) + Send + Sync>);

impl fmt::Debug for ProgressSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ProgressSink")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CacheMode {
    Use,
    Refresh,
    Bypass,
}

impl Default for CallContext {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            cache: CacheMode::Use,
            dry_run: false,
            whole_result: false,
            progress: None,
            traceparent: None,
            depth: 0,
            read_only: false,
            occasion: None,
        }
    }
}

/// A SHA-256 in hex over several parts, in which the borders between parts count.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(hash.finalize())
}

/// Reads JSON that the catalog's index kept. The catalog answers this error by rebuilding the index.
pub fn from_index<'a, T: serde::Deserialize<'a>>(json: &'a [u8]) -> Result<T> {
    serde_json::from_slice(json)
        .map_err(|cause| Error::new(Code::IndexDamaged, format!("The index is damaged: {cause}")))
}
