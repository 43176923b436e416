//! `selection` and `import-agent`.

use flowmcp_app::selections::tool_names;
use flowmcp_app::{App, Home};
use serde_json::{Value, json};

use crate::support::{User, column};

const FILE: &str = "catalog/selections/retail/browse.mjs";

fn user_with(changes: Value) -> User {
    let user = User::with_shop("https://shop.example");
    let mut selection = json!({
        "namespace": "retail", "name": "browse", "version": "flowmcp/4.0.0", "description": "Browsing",
        "whenToUse": "x".repeat(90), "tools": ["demo/tool/getItem"],
    });
    selection.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    user.write_module(FILE, "selection", selection);
    user
}

fn tools(user: &User, name: &str) -> Result<Vec<String>, String> {
    let app = App::load(&Home::new(user.path(""), user.path("project"))).unwrap();
    tool_names(&app, name).map_err(|error| error.message)
}

#[test]
fn selections_are_listed_and_shown_with_their_skills() {
    let inline = json!({"name": "inline", "content": "{{tool:getItem:description}}"});
    let user = user_with(json!({"skills": ["beside", inline]}));
    user.write_module(
        "catalog/selections/retail/skills/beside.mjs",
        "skill",
        json!({"content": "Look."}),
    );
    user.write("catalog/selections/broken.mjs", "export const selection = {");

    let listing = user.ok(&["selection", "list"]);
    let listed = &listing["selections"][0];
    assert_eq!((&listed["toolCount"], &listed["whenToUse"]), (&json!(3), &json!("x".repeat(80))));
    assert_eq!(column(&listing["problems"], "file"), json!(["selections/broken.mjs"]));
    for name in ["browse", "retail/browse", "retail/selection/browse", "main:browse"] {
        assert_eq!(user.ok(&["selection", "show", name])["toolNames"], json!(["get_item_demo"]));
    }
    assert_eq!(tools(&user, "browse"), Ok(vec!["get_item_demo".to_owned()]));
    assert_eq!(
        column(&user.ok(&["skill", "list"])["skills"], "id"),
        json!(["retail/skill/beside", "retail/skill/inline"])
    );
    assert_eq!(user.ok(&["skill", "render", "inline"])["content"], "Gets a thing");

    let unknown = user.fails(&["selection", "show", "brwose"], "SEL-001");
    assert!(unknown["fix"].as_str().unwrap().starts_with("Did you mean browse?"));
    user.write_module(
        "catalog/selections/other.mjs",
        "selection",
        json!({"namespace": "b2b", "name": "browse"}),
    );
    assert!(
        user.fails(&["selection", "show", "browse"], "SEL-001")["error"]
            .to_string()
            .contains("ambiguous")
    );
}

#[test]
fn validate_reports_each_rule() {
    let validate = ["selection", "validate", "~/catalog/selections/retail/browse.mjs"];
    assert_eq!(
        user_with(json!({})).ok(&validate),
        json!({"status": true, "errors": [], "warnings": []})
    );
    let elsewhere = user_with(json!({"tools": ["elsewhere/tool/x"]}));
    assert_eq!(column(&elsewhere.ok(&validate)["warnings"], "code"), json!(["SEL003"]));
    assert!(tools(&elsewhere, "browse").unwrap_err().contains("\"elsewhere/tool/x\" not found"));

    for (changes, code) in [
        (json!({"description": null}), "STRUCT"),
        (json!({"whenToUse": " "}), "SEL001"),
        (json!({"tools": []}), "SEL002"),
        (json!({"tools": ["demo/tool/getIten"]}), "SEL003"),
        (json!({"skills": ["demo/skill/gone"]}), "SEL003"),
        (json!({"skills": {"gone": {"file": "./skills/gone.mjs"}}}), "SEL004"),
        (json!({"tools": ["getItem"]}), "VAL110"),
        (json!({"name": "a/b"}), "VAL110"),
    ] {
        let verdict = user_with(changes).fails(&validate, "SEL-002");
        assert_eq!(column(&verdict["errors"], "code"), json!([code]), "{verdict}");
    }
    assert_eq!(User::new().fails(&validate, "SEL-002")["errors"][0]["code"], "SEL000");
}

#[test]
fn an_imported_agent_is_a_selection() {
    let user = user_with(json!({}));
    let agent = json!({
        "name": "clerk", "model": "a/b", "tools": {"demo/tool/deleteItem": null},
        "selections": ["retail/selection/browse"], "prompts": {"about": {"file": "./about.mjs"}},
    });
    user.write_module("catalog/agents/clerk/agent.mjs", "agent", agent);
    user.write_module(
        "catalog/agents/clerk/about.mjs",
        "content",
        json!("{{tool:deleteItem:description}}"),
    );
    user.fails(&["selection", "show", "clerk"], "SEL-001");

    let imported = user.ok(&["import-agent", "clerk"]);
    assert_eq!((&imported["model"], &imported["toolCount"]), (&json!("a/b"), &json!(2)));
    assert_eq!(json!(tools(&user, "clerk").unwrap()), json!(["delete_item_demo", "get_item_demo"]));
    assert_eq!(user.ok(&["prompt", "render", "clerk/about"])["content"], "Deletes");
    user.write(".flowmcp/agents/._clerk.json", b"\0\x05\x16\x07");
    assert_eq!(user.ok(&["selection", "list"])["problems"], json!([]));

    user.write(
        ".flowmcp/agents/clerk.json",
        r#"{"formatVersion": 2, "source": "", "manifest": "", "agent": {}}"#,
    );
    assert!(user.ok(&["selection", "list"])["problems"].to_string().contains("newer flowmcp"));
}

#[test]
fn import_reads_the_registry_and_saves_nothing_that_is_wrong() {
    let user = User::with_shop("https://shop.example");
    user.write(
        "catalog/registry.json",
        r#"{"agents": [{"name": "clerk", "manifest": "clerk.json"}]}"#,
    );
    user.fails(&["import-agent", "clerk"], "AGT-001");
    assert_eq!(user.fails(&["import-agent", "clerck"], "AGT-001")["fix"], "Did you mean clerk?");
    for (name, tools) in [
        ("clerk", json!(["demo/tool/gone"])),
        ("clerk", json!([])),
        ("../config", json!(["demo/tool/getItem"])),
    ] {
        user.write("catalog/clerk.json", json!({"name": name, "tools": tools}).to_string());
        user.fails(&["import-agent", "clerk"], "AGT-002");
    }
    assert!(!user.path(".flowmcp/agents").exists());

    user.write(
        "catalog/clerk.json",
        r#"{"agent": {"name": "clerk", "tools": ["demo/tool/getItem"]}}"#,
    );
    for address in ["clerk", "~/catalog/clerk.json"] {
        let imported = user.ok(&["import-agent", address]);
        assert_eq!(
            imported["tools"],
            json!([{"toolId": "demo/tool/getItem", "toolName": "get_item_demo"}])
        );
        assert_eq!(imported["model"], "not specified");
    }
}

#[test]
fn a_manifest_that_does_not_parse_is_the_agent_s_fault() {
    let user = User::new();
    for file in ["manifest.json", "agent.mjs"] {
        user.write(&format!("project/{file}"), "{");
        let failure = user.fails(&["import-agent", file], "AGT-002");
        assert!(failure["error"].as_str().unwrap().contains(file), "{failure}");
    }
}
