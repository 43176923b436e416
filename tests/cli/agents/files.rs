use mock_servers::Say;
use serde_json::{Value, json};

use super::Desk;
use crate::support::{each, mentions};

fn desk() -> Desk {
    Desk::new("custom", [Say::text("Hi")])
}

fn check(desk: &Desk, target: &str) -> Value {
    desk.user.run(&["flow", "check", "ask.rocketflow", "--target", target]).json()
}

#[track_caller]
fn assert_finds(desk: &Desk, target: &str, rules: &[&str], passes: bool) {
    let report = check(desk, target);
    assert_eq!(each(&report["diagnostics"], "rule"), rules, "{report:#}");
    assert_eq!(report["status"], passes, "{report:#}");
}

#[test]
fn each_fault_of_an_agent_has_its_rule() {
    let desk = desk();
    for (changes, rules, passes) in [
        (json!({"type": "agent", "id": "helper", "instances": "any"}), &[][..], true),
        (json!({"model": null, "temperature": "0", "maxIterations": 0}), &["AGN002"; 3], false),
        (json!({"instructions": null}), &["AGN002"], false),
        (json!({"maxIteration": 5}), &["AGN003"], true),
        (json!({"instruction_code": "Use {{name}}"}), &["AGN004"], true),
        (json!({"instruction_code": "Use <<<var::two words>>>"}), &["AGN004"], false),
        (json!({"instruction_code": "<<<globalvar::TONE>>>"}), &["AGN005"], false),
        (json!({"functions": ["shuot", "../agents/helper"]}), &["AGN006"; 2], false),
        (json!({"functions": ["shout", "shout"]}), &["AGN007"], false),
        (json!({"autonomous": false}), &["AGN010"], true),
    ] {
        desk.agent(changes);
        assert_finds(&desk, "native", rules, passes);
    }
    desk.agent(json!({"functions": ["shuot"]}));
    let found = &check(&desk, "native")["diagnostics"][0];
    mentions(found, &["helper.json", "Did you mean \\\"shout\\\"?"]);
    assert_eq!(found["line"], 6);
}

#[test]
fn a_tool_needs_a_body_for_its_target() {
    let desk = desk();
    assert_finds(&desk, "java", &["AGN008"], false);
    desk.tool("shout", json!({"javaImplBody": "return call.getArgument(\"text\");"}));
    assert_finds(&desk, "java", &["AGN009"], false);
    assert_finds(&desk, "native", &["AGN009"], true);
    desk.tool("shout", json!({"javaImplBody": "return call.getArguments();", "jsImplBody": " "}));
    assert_finds(&desk, "java", &[], true);
    assert_finds(&desk, "native", &["AGN008"], false);
    desk.tool("shout", json!({"name": "yell", "parameters": []}));
    assert_finds(&desk, "native", &["AGN007", "AGN002"], false);
}

#[test]
fn a_tools_code_and_schema_are_checked() {
    let desk = desk();
    let taking =
        |text: Value| json!({"parameters": {"type": "object", "properties": {"text": text}}});
    for (changes, part) in [
        (json!({"jsImplBody": "return args.text +"}), "not valid JavaScript"),
        (taking(json!({"type": "text"})), "/properties/text/type"),
        (taking(json!({"$ref": "#/$defs/none"})), "not a valid JSON Schema"),
    ] {
        desk.tool("shout", changes);
        assert_finds(&desk, "native", &["AGN002"], false);
        mentions(desk.run().fails("FLW-001"), &["shout.json", part]);
    }
    assert!(desk.model.heard().is_empty());
}

#[test]
fn an_agent_file_may_be_saved_as_editors_do() {
    let desk = desk();
    let file = "project/prompts/agents/helper.json";
    let text = "\u{feff}// Café\r\n{\r\n \"model\": \"m\", /* é */\r\n \"instructions\": \"Say {{ message }} // {}\",\r\n}\r\n";
    desk.user.write(file, text);
    desk.run().ok();
    assert_eq!(desk.model.heard()[0].system, "Say Hello // {}");

    for broken in ["", "[]", "{\"model\": é}", "{/* é", "{\n\"model\": \"é"] {
        desk.user.write(file, broken);
        assert_finds(&desk, "native", &["AGN001"], false);
    }
}
