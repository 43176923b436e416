use serde_json::json;

use super::{SHELL, calls, connect, kill_at, lines, start, user};

#[test]
fn a_killed_script_reconnects_and_does_not_repeat_its_call() {
    let user = user();
    let script = r#"
        String first = MCP::CallMCPTool(tool = "picture") in s;
        try { MCP::CallMCPTool(tool = "hang") in s; } catch (FMLError e) { throw e; }
        return first + (MCP::CallMCPTool(tool = "other") in s);"#;
    let id =
        kill_at(&user, start(&user, &format!("{SHELL} {script}"), &[]), "CallMCPTool@3\",\"input");
    user.write("project/test.fml", "A run does not need its file.");

    user.fails(&["runs", "resume", &id], "RUN-004");
    assert_eq!(user.ok(&["runs", "resume", &id, "--skip"])["content"], "Lookother");
    assert_eq!((calls(&user, "picture"), lines(&user, "starts").len()), (1, 2));
    user.ok(&["runs", "verify", &id]);
}

#[test]
fn a_resumed_script_is_subscribed_before_its_next_call() {
    let user = user();
    let script = r#"
        MCPSubscription watch = MCP::SubscribeMCP(uri = "test://a") in s;
        MCP::CallMCPTool(tool = "sleep", arguments = "{\"ms\": \"600000\"}") in s;
        MCP::CallMCPTool(tool = "touch", arguments = "{\"uri\": \"test://a\"}") in s;
        return (MCP::AwaitMCPNotification(timeout = 10) in watch).uri;"#;
    let id = kill_at(&user, start(&user, &(connect("") + script), &[]), "step.progress");
    assert_eq!(user.ok(&["runs", "resume", &id, "--skip"])["content"], "test://a");
}

#[test]
fn a_stream_that_may_have_written_is_not_started_again() {
    let user = user();
    let script = r#"
        MCPStream slow = MCP::StreamMCPTool(tool = "sleep", arguments = "{\"ms\": \"600000\"}") in s;
        try { return slow.result; } catch (MCPError e) { return [e.code]; }"#;
    let id = kill_at(&user, start(&user, &(connect("") + script), &[]), "mcp.result");
    assert_eq!(user.ok(&["runs", "resume", &id])["content"], json!(["MCP-004"]));
}

#[test]
fn a_disconnected_server_stays_so() {
    let user = user();
    let script = r#"MCPServer old = s;
        old.disconnect();
        s = MCP::ConnectMCPServer(command = "/bin/sh", args = "../server.sh");
        MCP::CallMCPTool(tool = "hang") in s;
        MCP::CallMCPTool(tool = "other") in old;"#;
    let id = kill_at(&user, start(&user, &format!("{SHELL} {script}"), &[]), "hang");
    user.fails(&["runs", "resume", &id, "--skip"], "MCP-004");
    assert_eq!(lines(&user, "starts").len(), 2);
}
