//! One call of a server's tool.

use std::sync::Arc;
use std::time::Duration;

use flowmcp_flow::Value;
use flowmcp_mcp::model::{CallToolRequestParams, CallToolResult};
use flowmcp_tool::{Code, Error, Progress, Result};
use serde_json::{Value as Json, json};

use super::connection::Connection;
use super::input::Input;
use super::listing;

#[derive(Clone)]
pub struct ToolCall {
    pub server: Arc<Connection>,
    params: CallToolRequestParams,
    limit: Duration,
    must_only_read: bool,
}

impl ToolCall {
    pub fn new(
        server: Arc<Connection>,
        input: Input,
        limit: Duration,
        must_only_read: bool,
    ) -> Result<Self> {
        let params = CallToolRequestParams::new(input.tool_name()?.to_owned());
        Ok(Self { server, params: params.with_arguments(input.arguments()), limit, must_only_read })
    }

    pub fn tool(&self) -> &str {
        &self.params.name
    }

    /// Gives the result's text.
    pub async fn send(self, on_progress: impl Fn(Progress) + Send + Sync) -> Result<Json> {
        if self.must_only_read {
            self.check_only_reads().await?;
        }
        let Self { server, params, limit, .. } = self;
        let call = |client: flowmcp_mcp::client::Client| async move {
            client.call_tool_with_progress(params, on_progress).await
        };
        text(&server.ask(limit, call).await?).map(Json::from)
    }

    async fn check_only_reads(&self) -> Result<()> {
        if self.server.hints(self.tool()).is_none() {
            listing::tools(&self.server, Input(&Value::Null), self.limit).await?;
        }
        if self.server.hints(self.tool()).is_some_and(|hints| hints.read_only) {
            return Ok(());
        }
        let message = format!("{} may change something, and this run is read-only", self.tool());
        Err(Error::new(Code::NotServed, message))
    }
}

pub fn event(Progress { done, total, message }: Progress) -> Json {
    json!({ "progress": done, "total": total.unwrap_or_default(), "message": message.unwrap_or_default() })
}

/// The text items, or the whole result as JSON if there are none.
fn text(result: &CallToolResult) -> Result<String> {
    let texts: Vec<_> =
        result.content.iter().filter_map(|item| Some(&*item.as_text()?.text)).collect();
    let text = if texts.is_empty() { json!(result).to_string() } else { texts.join("\n") };
    match result.is_error {
        Some(true) if text.trim().is_empty() => {
            Err(Error::new(Code::ToolFailed, "The tool failed, and gave no reason"))
        }
        Some(true) => Err(Error::new(Code::ToolFailed, text)),
        _ => Ok(text),
    }
}
