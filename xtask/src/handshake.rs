//! The revisions of MCP that our bare clients speak, and the messages that open a session.

use serde_json::json;

pub const WITH_SESSIONS: &str = "2025-11-25";
pub const STATELESS: &str = "2026-07-28";

pub fn initialize() -> String {
    let client = json!({"name": "bench", "version": "1"});
    let params =
        json!({"protocolVersion": WITH_SESSIONS, "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}).to_string()
}

pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
