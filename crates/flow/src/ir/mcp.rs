//! What a flow can ask of an MCP server. `server`, `subscription` and `stream` in an input are
//! handles: the results of the actions that opened them.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mcp {
    /// `{command, args, envVars}`, `{url, headers}` or `{name}` gives a server.
    Connect,
    Disconnect,
    ListTools,
    /// `{server, toolName}` gives a tool.
    SelectTool,
    /// `{server, tool, arguments, timeout}` gives the result's text.
    CallTool,
    /// As `CallTool`, but it gives a stream at once.
    StreamTool,
    /// `{stream}` gives the next progress event, or null after the last.
    NextProgress,
    /// `{stream}` gives the result's text.
    StreamResult,
    ListResources,
    ListResourceTemplates,
    /// `{server, uri}` gives text.
    ReadResource,
    ListPrompts,
    /// `{server, name, arguments}` gives the text of the messages.
    GetPrompt,
    /// `{server, uri}` or `{server, to}` gives a subscription.
    Subscribe,
    /// `{subscription, timeout}` gives a notification.
    AwaitNotification,
    Unsubscribe,
}

impl Mcp {
    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Connect => "mcp.connect",
            Self::Disconnect => "mcp.disconnect",
            Self::ListTools => "mcp.tools",
            Self::SelectTool => "mcp.select",
            Self::CallTool => "mcp.call",
            Self::StreamTool => "mcp.stream",
            Self::NextProgress => "mcp.progress",
            Self::StreamResult => "mcp.result",
            Self::ListResources => "mcp.resources",
            Self::ListResourceTemplates => "mcp.templates",
            Self::ReadResource => "mcp.read",
            Self::ListPrompts => "mcp.prompts",
            Self::GetPrompt => "mcp.prompt",
            Self::Subscribe => "mcp.subscribe",
            Self::AwaitNotification => "mcp.notification",
            Self::Unsubscribe => "mcp.unsubscribe",
        }
    }
}
