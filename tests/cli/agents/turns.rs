use mock_servers::Say;
use serde_json::json;

use super::{Desk, PROVIDERS, shout};
use crate::support::{each, mentions};

#[test]
fn an_agent_calls_tools_until_it_answers() {
    for provider in PROVIDERS {
        let both = shout("b").and_call("shout", json!({"text": "c"}));
        let desk = Desk::new(provider, [shout("a"), Say::busy(429, "0"), both, Say::text("Done")]);
        assert_eq!(desk.run().ok()["content"], "Done", "{provider}");
        let last = desk.model.heard().pop().unwrap();
        assert_eq!((&*last.system, &*last.messages.concat()), ("Help.", "Hello"));
        assert_eq!(last.tools, ["shout"]);
        assert_eq!(last.outputs, ["A", "B", "C"]);
    }
}

#[test]
fn whatever_is_wrong_with_a_call_goes_back_to_the_model() {
    for provider in PROVIDERS {
        let calls = Say::call("whisper", "{}")
            .and_call("shout", r#"{"text": "cut"#)
            .and_call("shout", "{}")
            .and_call("shout", r#"{"text": ""}"#)
            .and_call("convert_units_local", r#"{"value": "much"}"#)
            .and_call("shout", r#"{"text": "fine"}"#);
        let desk = Desk::new(provider, [calls, Say::text("Sorry")]);
        desk.agent(json!({"functions": ["shout", "convert_units_local"]}));
        assert_eq!(desk.run().ok()["content"], "Sorry", "{provider}");
        let outputs = desk.outputs();
        let causes = [
            "there is no tool \"whisper\"; the tools are: shout, convert_units_local",
            "the arguments are not JSON",
            "Missing required parameter(s): text",
            "nothing to say",
            "\"value\"",
        ];
        for (output, cause) in outputs.iter().zip(causes) {
            assert!(output.starts_with("Error: ") && output.contains(cause), "{output}");
        }
        assert_eq!(outputs[causes.len()..], ["FINE"]);
    }
}

#[test]
fn max_iterations_ends_the_loop_once() {
    let desk = Desk::new("openai", [shout("again")]);
    desk.agent(json!({"maxIterations": 3}));
    mentions(desk.run().fails("LLM-003"), &["helper", "3 iterations", "maxIterations"]);
    assert_eq!(desk.model.mock.count(), 3);
}

#[test]
fn only_a_tool_that_ends_the_turn_and_succeeds_ends_such_an_agent() {
    let finish = |say: Say, text: &str| say.and_call("finish", json!({"text": text}));
    for (provider, words, answer) in [("anthropic", "", "BYE"), ("custom", "All done", "All done")]
    {
        let last = finish(Say::text(words), "bye").and_call("shout", json!({"text": "too"}));
        let lines = [Say::text("Thinking"), Say::text(""), finish(Say::default(), ""), last];
        let desk = Desk::new(provider, lines);
        desk.tool("finish", json!({"endsTurn": true}));
        desk.agent(json!({"functions": ["shout", "finish"]}));
        let run = desk.run().ok();
        assert_eq!(run["content"], answer);
        let heard = desk.model.heard();
        assert_eq!(heard.len(), 4);
        assert_eq!(heard[1].messages, ["Hello", "Go on. When you are done, call finish."]);
        let shown = desk.user.ok(&["runs", "show", run["runId"].as_str().unwrap()]);
        assert_eq!(each(&shown["steps"], "step").pop(), Some("ask/turn[3]/call[1]/shout"));
    }
}

#[test]
fn an_agent_that_is_not_autonomous_asks_once_with_its_settings() {
    let desk = Desk::new("custom", [Say::text("Hi")]);
    desk.agent(json!({"autonomous": false, "temperature": 0.25, "maxTokens": 50}));
    assert_eq!(desk.run().ok()["content"], "Hi");
    let [heard] = &desk.model.heard()[..] else { panic!("more than one request") };
    assert!(heard.tools.is_empty());
    assert_eq!((&heard.body["temperature"], &heard.body["max_tokens"]), (&json!(0.25), &json!(50)));
}

#[test]
fn variables_are_filled_in_once_and_stay_text() {
    let desk = Desk::new("anthropic", [Say::text("Hi")]);
    let prompt = "<<<globalvar::TONE>>>|<<<var::a>>>|<<<var::b>>>|<<<var::c>>>|<<<var::a>>>";
    desk.user.write("project/globals.json", r#"{"TONE": "<<<var::b>>>"}"#);
    desk.agent(json!({"instruction_code": prompt}));
    desk.flow(&["a", "b", "c"]);
    let input = json!({"a": "{{b}}<<<globalvar::TONE>>>", "b": [1, "\""], "c": null});
    desk.user.ok(&["flow", "run", "ask.rocketflow", &input.to_string()]);
    let heard = &desk.model.heard()[0];
    // Without a message, the instructions take its place.
    let expected =
        r#"<<<var::b>>>|{{b}}<<<globalvar::TONE>>>|[1,"\""]||{{b}}<<<globalvar::TONE>>>"#;
    assert_eq!((&*heard.system, &*heard.messages.concat()), ("", expected));
}

#[test]
fn the_recipe_example_converts_and_scales() {
    let convert = Say::call("convert_units_local", json!({"value": 8, "from": "oz", "to": "g"}));
    let scale = Say::call("scale", json!({"amount": 226.8, "from": 4, "to": 6}));
    let desk = Desk::new("openai", [convert, scale, Say::text("340 g of flour")]);
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/flows/recipe.rocketflow");
    let run = desk.user.ok(&["flow", "run", example, "people=6", "recipe=Serves 4: 8 oz of flour"]);
    assert_eq!(run["content"], "340 g of flour");
    mentions(&desk.model.heard()[0].system, &["for 6 people"]);
    mentions(&desk.outputs()[0], &["226.79"]);
    assert_eq!(desk.outputs()[1], "340");
}

#[test]
fn a_message_that_is_no_text_is_sent_as_json() {
    let desk = Desk::new("custom", [Say::text("Done")]);
    desk.user.ok(&["flow", "run", "ask.rocketflow", r#"{"message": {"rain": [1.5]}}"#]);
    assert_eq!(desk.model.heard()[0].messages, [r#"{"rain":[1.5]}"#]);
}
