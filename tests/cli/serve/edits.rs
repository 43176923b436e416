//! What the user changes shows in the next request.

use std::fs;

use serde_json::json;

use super::peers::*;
use crate::support::{Mock, Reply, User, files_under, fixture, get, schema};

#[test]
fn an_edited_schema_is_served_and_announced() {
    let api = Mock::always(Reply::json("{}"));
    let with = |tools| schema(&api.url, json!({"tools": tools}));
    for revision in [OLDER, STATELESS] {
        let user = User::with_schema(&with(json!({"one": get("/a", &[])})));
        let mut session = Session::open(&user, revision, &["--tools", "all"]);
        session.listen(json!({"toolsListChanged": true}));
        assert_eq!(session.tool_names(), ["one_demo"]);

        let file = user.write(
            "catalog/providers/demo/api.mjs",
            with(json!({"one": get("/b", &[]), "two": get("/", &[])})),
        );
        text(&session.call("one_demo", json!({})));
        assert_eq!(api.last().target, "/b");
        session.hear("tools/list_changed");
        assert_eq!(session.tool_names(), ["one_demo", "two_demo"]);

        fs::remove_file(file).unwrap();
        assert_eq!(session.call("one_demo", json!({}))["error"]["data"]["code"], "CAL-002");
    }
}

#[test]
fn keys_and_settings_are_read_again_and_upstreams_stay() {
    let api = Mock::always(Reply::json("{}"));
    let main = json!({"requiredServerParams": ["KEY"], "headers": {"x-key": "{{KEY}}"}, "tools": {"one": get("/", &[])}});
    let user = user_with_fixture(OLDER);
    user.write("catalog/providers/demo/api.mjs", schema(&api.url, main));
    let mut session = Session::open(&user, OLDER, &["--tools", "all"]);
    let pid = text(&session.call("pid_fx", json!({})));

    user.ok(&["folder", "add", "~/catalog"]);
    assert_eq!(tool_error(&session.call("one_demo", json!({})))["code"], "ENV-001");
    assert!(!session.tool_names().contains(&"one_demo".to_owned()));
    for key in ["first-key", "other-key"] {
        user.write(".flowmcp/.env", format!("KEY={key}"));
        text(&session.call("one_demo", json!({})));
        assert_eq!(api.last().headers["x-key"], key);
    }
    assert!(session.tool_names().contains(&"one_demo".to_owned()));

    let settings = fs::read(user.path(".flowmcp/config.json")).unwrap();
    user.write(".flowmcp/config.json", "{");
    assert_eq!(session.ask("tools/list", json!({}))["error"]["data"]["code"], "CFG-001");
    user.write(".flowmcp/config.json", settings);
    assert_eq!(text(&session.call("pid_fx", json!({}))), pid);
}

#[test]
fn servers_come_and_go() {
    let user = User::new();
    let mut session = Session::open(&user, OLDER, &[]);
    let finds = |session: &mut Session| {
        text(&session.call("search_tools", json!({"query": "fixture pid"}))).contains("pid_fx")
    };
    assert!(!finds(&mut session));
    user.ok(&["server", "add", "fx", "--", fixture().to_str().unwrap()]);
    assert!(finds(&mut session));
    let pid = text(&session.call("pid_fx", json!({})));
    user.ok(&["server", "remove", "fx"]);
    assert!(!finds(&mut session));
    eventually("the removed server has stopped", || !is_running(&pid));
}

#[test]
fn a_relayed_server_is_restarted_with_its_new_key_which_stays_hidden() {
    let user = User::new();
    let server = json!({"command": fixture(), "env": {"SECRET": "${KEY}"}});
    user.write(".flowmcp/servers/fx.mcp", server.to_string());
    user.write(".flowmcp/.env", "KEY=first-key");
    let mut session = Session::open(&user, OLDER, &["--server", "fx"]);
    assert!(text(&session.call("environment", json!({}))).contains(r#""SECRET":"***""#));
    let pid = text(&session.call("pid", json!({})));
    user.write(".flowmcp/.env", "KEY=other-key");
    session.hear("tools/list_changed");
    eventually("the old process has stopped", || !is_running(&pid));
    assert_ne!(text(&session.call("pid", json!({}))), pid);
    assert_eq!(
        text(&session.call("echo", json!({"text": "first-key other-key"}))),
        "first-key ***"
    );
}

#[test]
fn a_server_outlives_damage_to_its_index() {
    let user = User::new();
    for damage in [&[][..], &[0xff; 5000]] {
        // With an index to find, a server maps it instead of building its own.
        user.ok(&["list"]);
        let mut session = Session::open(&user, OLDER, &[]);
        let mut search = || text(&session.call("search_tools", json!({"query": "convert units"})));
        let found = search();
        for file in files_under(&user.path(".flowmcp/cache/.index")) {
            fs::write(file, damage).unwrap();
        }
        assert_eq!(search(), found);
    }
}
