//! What can reach `envVars` is not in the program that a run pins.

use serde_json::{Value, json};

use crate::support::{Files, drive, program};

#[test]
fn a_literal_is_lifted_by_whatever_way_it_comes() {
    for (setup, env) in [
        ("", r#""KEY=hunter2""#),
        (r#"String k = "hunter2";"#, r#""KEY=" + k"#),
        (r#"String k = "KEY=" + "hunt"; k += "er2"; assert k != "my hunt";"#, "k"),
        (r#"String k = " HUNTER2 ";"#, r#"["KEY=" + k.trim().toLowerCase()]"#),
        (r#"M m = new M(); m.keep("hunter2");"#, "m.setting()"),
        ("", "new M().fallback()"),
        (r#"List<String> env = []; new M().fill(env);"#, "env"),
        (r#"String k; for (String it : ["hunter2"]) k = true ? it : "";"#, r#""KEY=" + k"#),
    ] {
        let program = program(&format!(
            r#"model M {{
                String held;
                void keep(String key) {{ held = key; }}
                String setting() {{ return "KEY=" + held; }}
                String fallback(String key = "hunter2") {{ return "KEY=" + key; }}
                void fill(List<String> into) {{ into.add("KEY=hunter2"); }}
            }}
            {setup} MCP::ConnectMCPServer(command = "plain", envVars = {env});"#
        ));
        let pinned = json!(program).to_string().to_lowercase();
        assert!(!pinned.contains("hunt") && pinned.contains("plain"), "{setup}: {pinned}");
        let given = &drive(&program, json!({}), &Value::Null).effects[0].1["envVars"];
        assert!(given.to_string().contains("KEY=hunter2"), "{setup}: {given}");
    }
}

#[test]
fn inputs_results_and_keys_are_named() {
    let script = r#"model M {
        action go(String token, String path) {
            String read = MCP::CallCatalogTool(toolName = "vault");
            String other = MCP::CallCatalogTool(toolName = "other");
            MCP::ConnectMCPServer(url = path + other, headers = ["A=" + token, "B=" + read, "C=" + key("C")]);
        }
        action unused() { log key("UNUSED"); }
    }"#;
    let compiled = Files(&[("a.fml", script)]).compile(Some("go")).unwrap();
    let withheld = compiled.into_program().unwrap().withheld;
    assert_eq!((withheld.key_names(), withheld.inputs), (vec!["C".into()], vec!["token".into()]));
    let results: Vec<_> = withheld.results.into_iter().map(|at| at.node).collect();
    assert_eq!(results, ["CallCatalogTool@3"]);
}
