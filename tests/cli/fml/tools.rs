//! The public actions of a script in `flows/`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;

use flowmcp_app::flows::{self, CompileOptions};
use flowmcp_app::{App, Home};
use flowmcp_runs::{Drive, NewRun, Terms};
use serde_json::{Value, json};

use super::{SHELL, content, lines, user};
use crate::support::{fixture, mentions, names};

#[test]
fn each_is_a_tool_that_cannot_start_a_command() {
    let user = user();
    user.ok(&["server", "add", "fixture", "--", fixture().to_str().unwrap()]);
    let script = format!(
        r#"model Desk {{ concept Parrot {{
            /** Repeats a phrase through a server. */
            public String repeat(String phrase, int times = 2) {{
                MCPServer s = MCP::ConnectMCPServer(name = "fixture");
                return helper(MCP::CallMCPTool(tool = "echo", arguments = "{{\"text\": \"" + phrase + "\"}}") in s) + times;
            }}
            action spawn() {{ {SHELL} }}
            public void needs(MCPServer server) {{ }}
            String helper(String text) {{ return text + "!"; }}
            private action hidden() {{ }}
        }} }}"#
    );
    user.write(".flowmcp/flows/desk.fml", script);

    assert_eq!(
        names(&user.ok(&["list", "--namespace", "flows"])),
        ["parrot_repeat_flows", "parrot_spawn_flows"]
    );
    assert_eq!(names(&user.ok(&["search", "phrase"]))[0], "parrot_repeat_flows");
    assert_eq!(
        user.ok(&["describe", "parrot_repeat_flows"])["inputSchema"]["required"],
        json!(["phrase"])
    );
    assert_eq!(user.ok(&["call", "parrot_repeat_flows", "phrase=\"hi\\"])["content"], "\"hi\\!2");

    mentions(user.fails(&["call", "parrot_spawn_flows"], "FLW-009"), &["server add"]);
    // Nor through a script that may.
    let nested = r#"try { MCP::CallCatalogTool(toolName = "parrot_spawn_flows"); } catch (FMLError e) { return e.code; }"#;
    assert_eq!(content(&user, nested), "FLW-009");
    assert!(lines(&user, "starts").is_empty());
}

#[test]
fn a_script_connects_by_url_with_a_header() {
    let user = user();
    user.ok(&["server", "add", "fixture", "--", fixture().to_str().unwrap()]);
    let mut command = user.command(&["serve", "--http", "127.0.0.1:0", "--server", "fixture"]);
    command.env("FLOWMCP_TOKEN", "a-token-of-some-length");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let ready = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = serde_json::from_str::<Value>(&ready).unwrap()["url"].take();
    let connect = |headers| {
        format!(
            r#"return MCP::CallMCPTool(tool = "test_simple_text") in MCP::ConnectMCPServer(url = {url}{headers});"#
        )
    };
    let ran = [r#", headers = "Authorization=Bearer a-token-of-some-length""#, ""]
        .map(|it| super::run(&user, &connect(it)));
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(ran[0].ok()["content"], "Plain text.");
    ran[1].fails("MCP-007");
}

/// Through the library, since a read-only server does not even offer such a script.
#[tokio::test]
async fn a_read_only_run_calls_only_tools_that_say_they_read() {
    let user = user();
    user.ok(&["server", "add", "fixture", "--", fixture().to_str().unwrap()]);
    let script = r#"MCPServer s = MCP::ConnectMCPServer(name = "fixture");
        String said = MCP::CallMCPTool(tool = "echo", arguments = "{\"text\": \"read \"}") in s;
        try { MCP::CallMCPTool(tool = "touch") in s; } catch (FMLError e) { return said + e.code; }"#;
    let (file, home) = (user.write("a.fml", script), Home::new(user.path(""), user.path("")));
    let app = Arc::new(App::load(&home).unwrap());
    let program = flows::compile(&app, &file, &CompileOptions::default()).unwrap().program.unwrap();
    let terms = Terms { cwd: home.cwd.clone(), read_only: true, ..Terms::default() };
    let new = NewRun { program: program.into(), terms, ..NewRun::default() };
    let run = flows::journal(&home).unwrap().create(new).unwrap();
    let standing = flows::drive(&app, run, Drive::default()).await.unwrap();
    assert_eq!(standing.ending.content, "read SRV-003");
}
