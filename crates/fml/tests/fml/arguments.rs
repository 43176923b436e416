//! JSON that is built with `+`.

use flowmcp_tool::Code;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{drive, program, seeded};

/// What is sent when `build` has set `arguments`, with `x` from outside.
fn sent(build: &str, x: &str) -> Result<Value, String> {
    let script = format!(
        r#"model M {{
            String same(String text) {{ return text; }}
            private action batch(String x) {{ return ["{{\"a\": \"" + x + "\"}}"]; }}
            action go(String x) {{
                String arguments; {build}
                MCP::CallCatalogTool(toolName = "t", arguments = arguments);
            }}
        }}"#
    );
    let mut ran = drive(&program(&script), json!({ "x": x }), &Value::Null);
    ran.outcome.map(|_| ran.effects.remove(0).1).map_err(|fault| {
        assert_eq!((fault.code, ran.effects.len()), (Code::InvalidArguments, 0));
        fault.message
    })
}

const WAYS: [&str; 10] = [
    r#"arguments = "{\"a\": \"" + x + "\"}";"#,
    r#"arguments = "{\"a\": " + json(x) + "}";"#,
    r#"arguments = "{"; arguments += "\"a\": \""; arguments += x + "\""; arguments += "}";"#,
    r#"String field = "\"a\": \"" + x + "\""; arguments = "{" + same(field) + "}";"#,
    r#"String open = "{\"a\": \""; arguments = open + same(x) + "\"}";"#,
    r#"arguments = "{\"a\":" + (" \"" + ("" + same(x)) + same("") + "\"") + "}";"#,
    r#"String inner = "" + x; arguments = "{\"a\": \"" + inner + "\"}";"#,
    r#"List<String> all = ["{\"a\": \"" + x + "\"}"]; arguments = true ? all.get(0) : "";"#,
    r#"Json all = [["{\"a\": \"" + x + "\"}"]]; arguments = all[0][0];"#,
    r#"for (String one : batch(x)) arguments = one;"#,
];

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_text_arrives_intact_as_one_argument(x in r#"(["\\\n\r\t\x00{}:, aé😀]|", "b": "|\\u00|\\n){0,12}"#) {
        for build in WAYS {
            prop_assert_eq!(sent(build, &x), Ok(json!({ "a": x })), "{}", build);
        }
    }
}

#[test]
fn literals_are_syntax_and_variables_are_text() {
    let build = r#"String v = "\\n\""; arguments = "{\"a\": \"\\n|\n|" + v + 1 + "\", \"b\": " + 2.5 + "}";"#;
    assert_eq!(sent(build, ""), Ok(json!({"a": "\n|\n|\\n\"1", "b": 2.5})));
}

#[test]
fn blank_arguments_are_an_empty_object() {
    for build in ["", r#"arguments = " ";"#, "arguments = x;"] {
        assert_eq!(sent(build, ""), Ok(json!({})));
    }
    assert_eq!(sent("arguments = x;", r#"{"a": 1}"#), Ok(json!({"a": 1})));
}

#[test]
fn what_could_change_the_structure_is_refused() {
    let hostile = r#"", "b": ""#;
    for (build, x, why) in [
        (r#"arguments = "{\"a\": " + x + "}";"#, r#"1, "b": 2"#, "exactly one JSON value"),
        (r#"arguments = "{\"a\": \"C:\\" + x + "\"}";"#, hostile, "lone backslash"),
        (r#"arguments = "{\"a\": \"X\"}".replace("X", x);"#, hostile, "mixed its syntax"),
        (r#"arguments = ("{\"a\": \"" + x + "\"} ").trim();"#, hostile, "mixed its syntax"),
        (r#"arguments = String.join("", ["{\"a\": \"", x, "\"}"]);"#, hostile, "mixed its syntax"),
        (r#"arguments = "{\"a\": 1, \"" + x + "\": 2}";"#, "a", "appears twice"),
        ("arguments = x;", "[1]", "must be a JSON object"),
        ("arguments = x;", "{a: 1}", "not JSON"),
    ] {
        let message = sent(build, x).unwrap_err();
        assert!(message.contains(why), "{build}: {message}");
    }
}
