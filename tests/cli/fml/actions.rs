use std::fs;

use serde_json::{Value, json};

use super::{connect, content, run, user};
use crate::support::{User, fixture, mentions};

const NOTING: &str = r#"printf '[%s]' "$@" "$A" "$B" >"$HOME/given"; . "$HOME/server.sh""#;
const REVISIONS: [&str; 2] = [r#", args = "2026-07-28""#, r#", args = "2024-11-05""#];

#[test]
fn the_examples_of_the_reference_run() {
    let user = User::new();
    user.ok(&["server", "add", "fixture", "--", fixture().to_str().unwrap()]);
    let blocks = include_str!("../../../docs/fml.md").split("```").skip(1).step_by(2);
    let blocks = blocks.filter_map(|block| block.split_once('\n'));
    let examples: Vec<_> = blocks.filter(|(language, _)| language.starts_with("fml")).collect();
    assert_eq!(examples.len(), 5);
    user.write("project/shop.fml", examples[1].1);
    // The first needs the filesystem server, so `cargo xtask e2e fml-review` runs it.
    for (at, (extension, text)) in examples.iter().enumerate() {
        let file = format!("example.{extension}");
        user.write(&format!("project/{file}"), text);
        match at {
            0 => user.ok(&["flow", "run", &file, "from=a", "to=b", "--dry-run"]),
            _ => user.ok(&["flow", "run", &file]),
        };
    }
}

#[test]
fn resources_and_prompts() {
    let script = r#"
        List<String> uris = [];
        for (MCPResource it : MCP::ListMCPResources() in s) uris.add(it.uri + it.mimeType);
        MCPPrompt prompt = (MCP::ListMCPPrompts() in s).get(1);
        return [
            uris, (MCP::ListMCPResourceTemplates() in s)[0].uri,
            MCP::ReadMCPResource(uri = "test://template/7/data") in s,
            (MCP::ReadMCPResource(uri = "test://static-binary") in s).startsWith("iVBOR"),
            prompt.arguments[0].name,
            MCP::GetMCPPrompt(name = prompt.getName(), arguments = "{\"arg1\": 1, \"arg2\": \"b\"}") in s];"#;
    let uris = ["test://static-text", "test://static-binary", "test://watched-resource"];
    let filled = r#"{"arg1":"1","arg2":"b"}"#;
    let wanted = json!([uris, "test://template/{id}/data", r#"{"id":"7"}"#, true, "arg1", filled]);
    for revision in REVISIONS {
        assert_eq!(content(&user(), &(connect(revision) + script)), wanted);
    }
}

#[test]
fn a_subscription_hears_only_what_it_asked_for() {
    let script = r#"
        MCPSubscription tools = MCP::SubscribeMCP(to = "tools") in s;
        MCPSubscription file = MCP::SubscribeMCP(uri = "test://a") in s;
        for (String uri : ["test://b", "test://a"]) MCP::CallMCPTool(tool = "touch", arguments = "{\"uri\": \"" + uri + "\"}") in s;
        MCP::CallMCPTool(tool = "test_trigger_tool_change") in s;
        List<String> heard = [(MCP::AwaitMCPNotification() in file).uri, (MCP::AwaitMCPNotification() in tools).method];
        try { MCP::AwaitMCPNotification(timeout = 0.05) in file; } catch (MCPError e) { heard.add(e.code); }
        MCP::UnsubscribeMCP() in file;
        try { MCP::AwaitMCPNotification() in file; } catch (MCPError e) { heard.add(e.code); }
        return heard;"#;
    let wanted = json!(["test://a", "notifications/tools/list_changed", "CAL-004", "MCP-004"]);
    for revision in REVISIONS {
        assert_eq!(content(&user(), &(connect(revision) + script)), wanted);
    }
    let log = r#"MCPSubscription lines = MCP::SubscribeMCP(to = "log") in s;
        MCP::CallMCPTool(tool = "test_tool_with_logging") in s;
        return (MCP::AwaitMCPNotification() in lines).params.data;"#;
    assert_eq!(content(&user(), &(connect(REVISIONS[1]) + log)), "one");
}

#[test]
fn progress_arrives_while_the_call_goes_on_and_is_recorded() {
    let user = user();
    let script = r#"
        MCP::CallMCPTool(tool = "test_tool_with_progress") in s;
        for (MCPProgress first : MCP::StreamMCPTool(tool = "sleep", arguments = "{\"ms\": \"600000\"}") in s) {
            return first.total;
        }"#;
    let ran = run(&user, &(connect("") + script)).ok();
    assert_eq!(ran["content"], 100.0);
    let record = user.run(&["runs", "export", ran["runId"].as_str().unwrap()]).stdout;
    assert_eq!(record.matches("step.progress").count(), 3);
}

#[test]
fn arguments_and_settings_are_split_and_nothing_is_expanded() {
    let user = user();
    user.write("noting.sh", NOTING);
    for (args, env, given) in [
        (
            r#""../noting.sh, a b ,,${HOME},,""#,
            r#"" A = 1=2, more,-D=3 ,,B=$A,""#,
            "[a b][][${HOME}][1=2, more,-D=3][$A]",
        ),
        (r#"["../noting.sh", " a,b "]"#, r#"["A=x,y"]"#, "[ a,b ][x,y][]"),
    ] {
        run(
            &user,
            &format!(r#"MCP::ConnectMCPServer(command = "sh", args = {args}, envVars = {env});"#),
        )
        .ok();
        assert_eq!(fs::read_to_string(user.path("given")).unwrap(), given);
    }
}

#[test]
fn a_comma_in_a_value_adds_no_argument_or_setting() {
    let user = user();
    user.write("noting.sh", NOTING);
    let script = r#"model M { action go(String data, String all) {
        MCP::ConnectMCPServer(command = "sh", args = "../noting.sh," + data, envVars = ENV);
    } }"#;
    for (env, given) in [
        (r#""B=kept,A=" + data"#, "[x,B=y][x,B=y][kept]"),
        (r#"all + ",C=3""#, "[x,B=y][1,2][4]"),
        ("all", "[x,B=y][1,2][4]"),
    ] {
        user.write("project/test.fml", script.replace("ENV", env));
        user.ok(&["flow", "run", "test.fml", "data=x,B=y", "all=A=1,2,B=4"]);
        assert_eq!(fs::read_to_string(user.path("given")).unwrap(), given);
    }
}

#[test]
fn a_setting_without_a_name_is_refused() {
    for settings in [r#""Token: swordfish""#, r#"["A=1", "swordfish"]"#] {
        let ran = run(&user(), &connect(&format!(", envVars = {settings}")));
        mentions(ran.hides("swordfish").fails("CAL-003"), &["of envVars is not NAME=value"]);
    }
}

#[test]
fn a_server_cannot_be_used_after_disconnect() {
    let script = r#"s.disconnect(); s.disconnect(); MCP::CallMCPTool(tool = "pid") in s;"#;
    mentions(run(&user(), &(connect("") + script)).fails("MCP-004"), &["after its disconnect()"]);
}

#[test]
fn the_command_line_chooses_an_action() {
    let user = user();
    let text = "model M { concept C { action a(int n) { log n; return n + 1; } action b() { } } }";
    user.write("project/m.fml", format!("\u{feff}{text}\r\n"));
    let ran = user.run(&["flow", "run", "m.fml", "--action", "C.a", r#"{"n": 41}"#]);
    assert_eq!((ran.ok()["content"].take(), ran.stderr.trim()), (json!(42), "41"));
    assert_eq!(user.ok(&["flow", "run", "m.fml", "--action", "b"])["content"], Value::Null);
    mentions(user.fails(&["flow", "run", "m.fml"], "FLW-002"), &["--action: C.a, C.b"]);
    mentions(user.fails(&["flow", "run", "m.fml", "--action", "C.a"], "FLW-002"), &["n (Int)"]);
    assert_eq!(user.ok(&["runs", "list"])["runs"].as_array().unwrap().len(), 2);
}
