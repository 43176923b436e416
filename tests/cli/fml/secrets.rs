//! The values of `envVars` reach the server, and nothing else.

use std::fs;

use serde_json::json;

use super::{connect, content, kill_at, run, start, user};
use crate::support::{User, files_under, mentions};

const VALUE: &str = "swordfish-4711";

#[track_caller]
fn assert_not_recorded(user: &User, value: &str) {
    for file in files_under(&user.path(".flowmcp")).iter().filter(|file| !file.ends_with(".env")) {
        let text = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        assert!(!text.contains(value), "{} holds {value}", file.display());
    }
}

/// A server that notes `$TOKEN` in `~/seen`, and prints it.
fn telltale() -> User {
    let user = user();
    let server = include_str!("../servers/server.sh");
    user.write("server.sh", format!("echo \"$TOKEN$PLAIN\" | tee \"$HOME/seen\"\n{server}"));
    user
}

fn seen(user: &User) -> String {
    fs::read_to_string(user.path("seen")).unwrap().trim().to_owned()
}

fn action(value: &str, name: &str, rest: &str) -> String {
    format!(
        r#"model M {{ action go(String given = "") {{
            String value = {value}; log "before " + value;
            MCPServer s = MCP::ConnectMCPServer(command = "sh", args = "../server.sh", envVars = "{name}=" + value);
            {rest}
        }} }}"#
    )
}

#[test]
fn no_value_is_recorded_or_shown_wherever_it_comes_from() {
    let leaks = r#"String env = MCP::CallMCPTool(tool = "env") in s; log env;
        MCP::CallMCPTool(tool = "mirror", arguments = "{\"" + value + "\": \"" + value + "\"}") in s;
        try { MCP::CallMCPTool(tool = "crash") in s; } catch (FMLError e) { log e; }
        if (given == "") throw value;
        return [env, value];"#;
    let echoed = r#"MCP::CallMCPTool(tool = "x") in MCP::ConnectMCPServer(command = "sh", args = "../vault.sh")"#;
    for value in
        [&format!("\"{VALUE}\""), r#""swordfish" + "-4711""#, "given", "key(\"MINE\")", echoed]
    {
        for name in ["TOKEN", "PLAIN"] {
            let user = telltale();
            user.write(
                "vault.sh",
                include_str!("../servers/server.sh").replace("say other", &format!("say {VALUE}")),
            );
            user.write(".flowmcp/.env", format!("MINE={VALUE}"));
            user.write("project/test.fml", action(value, name, leaks));
            let input = if value == "given" { format!("given={VALUE}") } else { "{}".to_owned() };
            user.run(&["flow", "run", "test.fml", &input, "--dry-run"]).hides("swordfish");
            let ran = user.run(&["flow", "run", "test.fml", &input]);
            mentions(&ran.hides("swordfish").stderr, &["before ***", &format!("{name}=***")]);
            assert_eq!(seen(&user), VALUE);
            assert_not_recorded(&user, "swordfish");
        }
    }
}

#[test]
fn a_setting_does_not_garble_the_data_that_a_script_carries() {
    let user = user();
    let script = connect(r#", envVars = "MODE=production,DEBUG=true""#)
        + r#"String said = MCP::CallMCPTool(tool = "echo", arguments = "{\"text\": \"production is true\"}") in s;
        return [said.length(), said, "in production now"];"#;
    assert_eq!(content(&user, &script), json!([18, "*** is true", "in *** now"]));
    assert_not_recorded(&user, "production");
}

#[test]
fn another_spelling_of_a_setting_is_plain_data() {
    let script = connect(r#", envVars = "TABLE=customer_orders""#)
        + r#"String said = MCP::CallMCPTool(tool = "echo", arguments = "{\"text\": \"CUSTOMER_\" }") in s;
        said = MCP::CallMCPTool(tool = "echo", arguments = "{\"text\": \"" + said + "ORDERS\"}") in s;
        return said.length();"#;
    assert_eq!(content(&user(), &script), 15);
}

#[test]
fn a_value_that_comes_back_escaped_is_neither_recorded_nor_garbled() {
    for value in [r#""pa\"ss-4711""#, r#""C:\\projects\\app-4711""#] {
        let user = user();
        let script = format!("String value = {value};")
            + &connect(r#", envVars = "PLAIN=" + value"#)
            + r#"String said = MCP::CallMCPTool(tool = "echo", arguments = "{\"text\": \"" + json(value) + "\"}") in s;
            return said == json(value);"#;
        assert_eq!(content(&user, &script), true, "{value}");
        assert_not_recorded(&user, "-4711");
    }
}

const HANGS: &str = r#"String env = MCP::CallMCPTool(tool = "env") in s;
    MCP::CallMCPTool(tool = "hang") in s;
    MCP::CallMCPTool(tool = "other") in s;
    return env.contains("PLAIN=" + value);"#;

#[test]
fn a_resumed_run_reads_its_literals_from_the_file() {
    let user = telltale();
    let script = action(&format!("\"{VALUE}\""), "PLAIN", HANGS);
    let id = kill_at(&user, start(&user, &script, &[]), "hang");

    user.write("project/test.fml", script.replace("\"PLAIN=", "\"OTHER="));
    mentions(
        user.fails(&["runs", "resume", &id, "--skip"], "RUN-003"),
        &["test.fml no longer sets"],
    );
    user.write(
        "project/test.fml",
        format!("// Rotated.\n{}", script.replace(VALUE, "marlin-0815")),
    );
    assert_eq!(user.ok(&["runs", "resume", &id, "--skip"])["content"], true);
    assert_eq!(seen(&user), "marlin-0815");
    ["swordfish", "marlin"].iter().for_each(|value| assert_not_recorded(&user, value));
}

#[test]
fn a_resumed_run_takes_a_withheld_input_from_the_keys() {
    let user = telltale();
    let run = start(&user, &action("given", "PLAIN", HANGS), &[&format!("given={VALUE}")]);
    let resume = ["runs", "resume", &kill_at(&user, run, "hang"), "--skip"];
    mentions(user.fails(&resume, "ENV-001"), &["given", "FLOWMCP_KEY_"]);
    assert_eq!(user.run_with_env(&resume, &[("FLOWMCP_KEY_given", VALUE)]).ok()["content"], true);
    assert_not_recorded(&user, VALUE);
}

#[test]
fn a_run_that_cannot_be_resumed_can_be_cancelled() {
    let result = r#"MCP::CallMCPTool(tool = "x") in MCP::ConnectMCPServer(command = "sh", args = "../server.sh")"#;
    for (value, code) in [("\"literal\"", "CLI-002"), (result, "FLW-009")] {
        let user = telltale();
        let id = kill_at(&user, start(&user, &action(value, "PLAIN", HANGS), &[]), "hang");
        if code == "CLI-002" {
            fs::remove_file(user.path("project/test.fml")).unwrap();
        }
        user.fails(&["runs", "resume", &id, "--skip"], code);
        assert_eq!(user.ok(&["runs", "cancel", &id])["state"], "cancelled");
    }
}

#[test]
fn a_missing_key_stops_the_run_before_it_starts() {
    let user = user();
    mentions(
        run(&user, r#"log "started"; log key("ABSENT");"#).hides("started").fails("ENV-001"),
        &["ABSENT"],
    );
}

#[test]
fn a_withheld_value_cannot_be_given_to_a_flow() {
    let user = telltale();
    user.write(".flowmcp/.env", format!("MINE={VALUE}"));
    user.write(
        ".flowmcp/flows/inner.fml",
        "model Inner { action size(String text) { return text.length(); } }",
    );
    let give = |tool: &str, text: &str| {
        let arguments = format!(r#""{{\"text\": \"" + {text} + "\"}}""#);
        let call = format!(
            r#"return MCP::CallCatalogTool(toolName = "{tool}", arguments = {arguments});"#
        );
        run(&user, &action(&format!("\"{VALUE}\""), "TOKEN", &call))
    };
    for text in ["value", "value.trim()", "key(\"MINE\")"] {
        mentions(give("inner_size_flows", text).fails("FLW-001"), &["test.fml:4", "fml-withheld"]);
        give("hash_text_local", text).ok();
    }
    assert_eq!(give("inner_size_flows", "given").ok()["content"], 0);
    assert_not_recorded(&user, VALUE);
}

#[test]
fn a_key_with_commas_is_passed_and_hidden_whole() {
    let user = telltale();
    user.write(".flowmcp/.env", "MINE=q1,q2,q3");
    run(&user, &action("key(\"MINE\")", "TOKEN", "")).hides("q1,q2").ok();
    assert_eq!(seen(&user), "q1,q2,q3");
    assert_not_recorded(&user, "q1,q2");
}
