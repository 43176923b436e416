//! What must never pass in silence, or be taken for an answer.

use std::process::Command;

use serde_json::json;

use super::{SHELL, calls, connect, content, lines, run, user};
use crate::support::mentions;

#[test]
fn every_failure_can_be_caught_and_has_its_file_and_line() {
    let fixture = connect("");
    for (first, failing, code) in [
        (SHELL, r#"MCP::ConnectMCPServer(command = "no-such-program");"#, "MCP-003"),
        (SHELL, r#"MCP::ConnectMCPServer(name = "nobody");"#, "MCP-002"),
        (SHELL, r#"MCP::SelectMCPTool(toolName = "Mirror") in s;"#, "CAL-002"),
        (&fixture, r#"MCP::CallMCPTool(tool = "unknown") in s;"#, "MCP-005"),
        (SHELL, r#"MCP::CallMCPTool(tool = "hang", timeout = 0.05) in s;"#, "CAL-004"),
        (SHELL, r#"MCP::CallMCPTool(tool = "crash") in s;"#, "MCP-004"),
        (SHELL, r#"for (MCPProgress it : MCP::StreamMCPTool(tool = "fail") in s) { }"#, "MCP-006"),
        (SHELL, r#"s = null; MCP::ListMCPTools() in s;"#, "FLW-005"),
        (SHELL, r#"MCP::CallCatalogTool(toolName = "no_tool");"#, "CAL-002"),
    ] {
        let user = user();
        let handler = "catch (FMLError e) { return [e.code, e.file, e.line]; }";
        let caught = content(&user, &format!("{first}\ntry {{\n{failing}\n}} {handler}"));
        assert_eq!(caught, json!([code, "test.fml", 3]), "{failing}");
        mentions(&run(&user, &format!("{first}\n{failing}")).fails(code)["error"], &["test.fml:2"]);
    }
}

#[test]
fn an_error_result_is_an_error_with_its_text() {
    let call =
        r#"try { MCP::CallMCPTool(tool = "fail") in s; } catch (MCPError e) { return e.message; }"#;
    assert_eq!(content(&user(), &format!("{SHELL} {call}")), "No such walrus");
}

#[test]
fn invalid_arguments_send_nothing() {
    for arguments in [r#""{count: 1}""#, r#""[1]""#, r#""{\"a\": 1, \"a\": 2}""#] {
        let user = user();
        let call = format!(r#"MCP::CallMCPTool(tool = "mirror", arguments = {arguments}) in s;"#);
        run(&user, &format!("{SHELL} {call}")).fails("CAL-003");
        assert_eq!((lines(&user, "starts").len(), calls(&user, "mirror")), (1, 0));
    }
}

fn echo(arguments: &str) -> serde_json::Value {
    let call = format!(r#"return MCP::CallMCPTool(tool = "echo", arguments = {arguments}) in s;"#);
    content(&user(), &(connect("") + &call))
}

#[test]
fn literals_are_decoded_once() {
    assert_eq!(echo(r#""{\"text\": \"a \\\"b\\\" C:\\\\new\"}""#), r#"a "b" C:\new"#);
}

#[test]
fn empty_text_stays_empty_and_a_result_without_text_is_json() {
    assert_eq!(echo(r#""{\"text\": \"\"}""#), "");
    let call =
        r#"return parseJson(MCP::CallMCPTool(tool = "test_image_content") in s).content[0].type;"#;
    assert_eq!(content(&user(), &(connect("") + call)), "image");
}

#[test]
fn replies_are_matched_by_id_among_notifications() {
    let script = connect(r#", args = "2024-11-05""#)
        + r#"MCPStream slow = MCP::StreamMCPTool(tool = "sleep", arguments = "{\"ms\": \"100\"}") in s;
        return [MCP::CallMCPTool(tool = "test_tool_with_logging") in s, slow.result];"#;
    assert_eq!(content(&user(), &script), json!(["Logged.", "awake"]));
}

#[test]
fn every_page_of_tools_is_read() {
    let script =
        r#"return [(MCP::SelectMCPTool(toolName = "picture") in s).name, s.getToolNames().size];"#;
    assert_eq!(content(&user(), &format!("{SHELL} {script}")), json!(["picture", 6]));
}

#[test]
fn a_slow_start_is_awaited_and_servers_stop_with_the_run() {
    let user = user();
    let stubborn = format!("sleep 0.2\n{}\nexec sleep 600", include_str!("../servers/server.sh"));
    user.write("server.sh", stubborn);
    assert_eq!(content(&user, &format!("{SHELL} return s.name;")), "demo");
    run(&user, &format!("{SHELL} throw \"up\";")).fails("FLW-006");
    let is_alive =
        |pid: &String| Command::new("kill").args(["-0", pid]).output().unwrap().status.success();
    let started = lines(&user, "starts");
    assert!(started.len() == 2 && !started.iter().any(is_alive), "{started:?}");
}

#[test]
fn a_malformed_server_file_is_reported_and_payloads_are_not_logged() {
    let user = user();
    user.write(".flowmcp/servers/broken.mcp", r#"{"command": "sh", "args": "#);
    run(&user, r#"MCP::ConnectMCPServer(name = "broken");"#).fails("MCP-001");
    let call = r#"MCP::CallMCPTool(tool = "mirror", arguments = "{\"note\": \"payload\"}") in s;"#;
    run(&user, &format!("{SHELL} {call}")).hides("payload").ok();
}
