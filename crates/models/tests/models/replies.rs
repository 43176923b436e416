use flowmcp_models::{Conversation, Reply, Turn};
use flowmcp_tool::Code;
use mock_servers::{Heard, Say, ScriptedModel};
use serde_json::{Value, json};

use crate::{KEY, Keys, WIRES, agent, conversation};

/// The first reply, and the request that carries it back after a trip through JSON.
async fn two_turns(provider: &str, first: Say) -> (Reply, Heard) {
    let model = ScriptedModel::saying([first, Say::text("Done")]);
    let keys = Keys::of(&model, provider);
    let reply = keys.ask(&agent("m")).await.unwrap();
    let outputs = reply.calls.iter().map(|call| format!("ran {}", call.name)).collect();
    let turns = vec![Turn { reply: serde_json::from_value(json!(reply)).unwrap(), outputs }];
    keys.go_on(&agent("m"), &Conversation { turns, ..conversation() }).await.unwrap();
    (reply, model.heard().pop().unwrap())
}

fn body(json: Value) -> Say {
    Say::raw(mock_servers::Reply::json(json))
}

#[tokio::test]
async fn a_malformed_call_spoils_no_other() {
    for provider in WIRES {
        let calls =
            Say::text("Let me see").and_call("a", r#"{"n": 1"#).and_call("b", r#"{"n": 2}"#);
        let (reply, heard) =
            two_turns(provider, calls.and_call("c", "[3]").and_call("d", "")).await;
        assert_eq!((&*reply.text, reply.usage.output), ("Let me see", Some(7)), "{provider}");
        let [a, b, c, d] = &reply.calls[..] else { panic!("{reply:?}") };
        assert!(a.error.as_ref().unwrap().contains("not JSON"));
        assert!(c.error.as_ref().unwrap().contains("must be a JSON object"));
        assert_eq!((&b.error, &b.arguments), (&None, &json!({"n": 2})));
        assert_eq!((&d.error, &d.arguments), (&None, &json!({})));
        assert_eq!(heard.outputs, ["ran a", "ran b", "ran c", "ran d"]);
    }
}

#[tokio::test]
async fn reasoning_goes_back_as_it_came() {
    let content = json!([
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "b3BhcXVl"},
        {"type": "tool_use", "id": "t1", "name": "a", "input": {}},
    ]);
    let (_, heard) =
        two_turns("anthropic", body(json!({"content": content, "stop_reason": "tool_use"}))).await;
    assert_eq!(heard.body["messages"][1]["content"], content);

    let parts = json!([{"functionCall": {"name": "a", "args": {}}, "thoughtSignature": "c2ln"}]);
    let (_, heard) =
        two_turns("gemini", body(json!({"candidates": [{"content": {"parts": parts}}]}))).await;
    assert_eq!(heard.body["contents"][1]["parts"], parts);

    let call = json!({"id": "", "type": "function", "function": {"name": "a", "arguments": "{}"}});
    let message = json!({"reasoning_content": "Hm.", "tool_calls": [call]});
    let (_, heard) = two_turns("deepseek", body(json!({"choices": [{"message": message}]}))).await;
    assert_eq!(heard.body["messages"][2]["reasoning_content"], "Hm.");
    assert_eq!(heard.body["messages"][3]["tool_call_id"], "call_0_0");
}

#[tokio::test]
async fn a_response_without_a_reply_is_an_error() {
    let page = Say::raw(mock_servers::Reply::new(200, "text/html", "<h1>Sign in</h1>"));
    for (line, cause) in [(page, "Sign in"), (body(json!({"error": "no credit"})), "no credit")] {
        let model = ScriptedModel::saying([line]);
        for provider in WIRES {
            let error = Keys::of(&model, provider).ask(&agent("m")).await.unwrap_err();
            assert!(error.code == Code::ModelFailed && error.message.contains(cause), "{error}");
        }
    }
    let spent = json!({"choices": [{"message": {"content": ""}, "finish_reason": "length"}]});
    let model = ScriptedModel::saying([body(spent)]);
    let error = Keys::of(&model, "custom").ask(&agent("m")).await.unwrap_err();
    assert!(error.fix.unwrap().contains("maxTokens"));
}

#[tokio::test]
async fn a_refusal_or_a_filtered_reply_is_an_error() {
    let chat = |message: Value, stop: &str| json!({"choices": [{"message": message, "finish_reason": stop}]});
    let item = json!({"type": "message", "content": [{"type": "refusal", "refusal": "I cannot"}]});
    let response = json!({"id": "r", "model": "m", "status": "completed", "output": [item]});
    for (provider, said, cause) in [
        ("custom", chat(json!({"content": null, "refusal": "I cannot"}), "stop"), "I cannot"),
        ("custom", chat(json!({"content": "Half of"}), "content_filter"), "content_filter"),
        ("openai", response, "I cannot"),
    ] {
        let model = ScriptedModel::saying([body(said)]);
        let error = Keys::of(&model, provider).ask(&agent("m")).await.unwrap_err();
        assert!(error.code == Code::ModelFailed && error.message.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_call_that_was_cut_short_is_not_run() {
    let call = |id: &str| json!({"type": "tool_use", "id": id, "name": "a", "input": {}});
    let cut = json!({"content": [call("t1"), call("t2")], "stop_reason": "max_tokens"});
    let (reply, _) = two_turns("anthropic", body(cut)).await;
    assert_eq!(reply.calls[0].error, None);
    assert!(reply.calls[1].error.as_ref().unwrap().contains("cut short"));
}

#[tokio::test]
async fn a_key_that_comes_back_is_masked() {
    let refusal = mock_servers::Reply::new(401, "text/plain", format!("Bad key {KEY}"));
    let echo = Say::text(KEY).and_call(KEY, json!({KEY: KEY})).and_call("a", KEY);
    for line in [Say::raw(refusal), echo, body(json!({"error": KEY}))] {
        let model = ScriptedModel::saying([line]);
        for provider in WIRES {
            let outcome = format!("{:?}", Keys::of(&model, provider).ask(&agent("m")).await);
            assert!(outcome.contains("***") && !outcome.contains(KEY), "{outcome}");
        }
    }
}

#[tokio::test]
async fn a_huge_reply_is_refused() {
    let model = ScriptedModel::saying([Say::text(&"a".repeat(8 << 20))]);
    let error = Keys::of(&model, "custom").ask(&agent("m")).await.unwrap_err();
    assert_eq!(error.message, "m on main: the response is larger than 8 MiB");
}
