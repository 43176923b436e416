use flowmcp_flow::ir::Agent;
use flowmcp_models::preview;
use flowmcp_tool::Code;
use mock_servers::{Say, ScriptedModel};
use serde_json::json;

use crate::{KEY, Keys, agent, with};

fn greeter() -> ScriptedModel {
    ScriptedModel::saying([Say::text("Hi")])
}

#[tokio::test]
async fn each_provider_gets_its_path_and_its_key_in_one_header() {
    let chat = "/v1/chat/completions";
    let azure_chat = "/models/chat/completions?api-version=2024-10-21";
    for (provider, target, header, prefix) in [
        ("openai", "/v1/responses", "authorization", "Bearer "),
        ("anthropic", "/v1/messages", "x-api-key", ""),
        ("gemini", "/v1beta/models/m:generateContent", "x-goog-api-key", ""),
        ("grok", chat, "authorization", "Bearer "),
        ("deepseek", chat, "authorization", "Bearer "),
        ("mistral", chat, "authorization", "Bearer "),
        ("azure", "/openai/v1/responses", "api-key", ""),
        ("AZURE_OPENAI", "/openai/v1/responses", "api-key", ""),
        ("azure-anthropic", "/anthropic/v1/messages", "x-api-key", ""),
        ("azure-grok", azure_chat, "api-key", ""),
        ("azure-mistral", azure_chat, "api-key", ""),
        ("custom", chat, "authorization", "Bearer "),
    ] {
        let model = greeter();
        let instance =
            with(model.instance("a", provider, KEY, "l, m"), "apiVersion", json!("2024-10-21"));
        let reply = Keys::listing([instance]).ask(&agent("m")).await.unwrap();
        assert_eq!(
            (&*reply.text, reply.usage.input, reply.usage.output),
            ("Hi", Some(11), Some(7))
        );

        let heard = &model.heard()[0];
        assert_eq!((&*heard.system, &*heard.messages[0]), ("Be brief.", "Hello"), "{provider}");
        let headers = &heard.request.headers;
        assert_eq!(heard.request.target, target);
        assert_eq!(headers[header], format!("{prefix}{KEY}"));
        assert_eq!(headers.values().filter(|value| value.contains(KEY)).count(), 1);
        assert_eq!(headers.contains_key("anthropic-version"), provider.ends_with("anthropic"));
    }
}

#[test]
fn a_usual_key_is_enough_for_its_providers_models() {
    let gemini =
        "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro:generateContent";
    for (key, model, url) in [
        ("OPENAI_API_KEY", "gpt-4o-mini", "https://api.openai.com/v1/responses"),
        ("ANTHROPIC_API_KEY", "claude-haiku-4-5", "https://api.anthropic.com/v1/messages"),
        ("GOOGLE_API_KEY", "gemini-2.5-pro", gemini),
        ("XAI_API_KEY", "grok-4", "https://api.x.ai/v1/chat/completions"),
        ("DEEPSEEK_API_KEY", "deepseek-chat", "https://api.deepseek.com/v1/chat/completions"),
        ("MISTRAL_API_KEY", "mistral-large-latest", "https://api.mistral.ai/v1/chat/completions"),
    ] {
        let keys = Keys(vec![(key, KEY.to_owned())]);
        assert_eq!(preview(&agent(model), &keys).unwrap()["url"], url);
        assert_eq!(preview(&agent("llama3"), &keys).unwrap_err().code, Code::ModelSettings);
    }
    let unset = preview(&agent("claude-haiku-4-5"), &Keys(Vec::new())).unwrap_err();
    assert!(unset.fix.unwrap().contains("ANTHROPIC_API_KEY"));
}

#[tokio::test]
async fn a_base_url_moves_the_requests() {
    for (setting, path, key, name, target) in [
        ("OPENAI_BASE_URL", "", "OPENAI_API_KEY", "gpt-4o", "/v1/chat/completions"),
        ("OPENAI_BASE_URL", "/api/v4/", "OPENAI_API_KEY", "claude-x", "/api/v4/chat/completions"),
        ("ANTHROPIC_BASE_URL", "/v1", "ANTHROPIC_API_KEY", "claude-x", "/v1/messages"),
        ("AZURE_OPENAI_ENDPOINT", "/", "AZURE_OPENAI_API_KEY", "mine", "/openai/v1/responses"),
    ] {
        let model = greeter();
        let keys = Keys(vec![(setting, format!("{}{path}", model.mock.url)), (key, KEY.into())]);
        keys.ask(&agent(name)).await.unwrap();
        let request = model.mock.last();
        assert_eq!(request.target, target);
        assert!(request.headers.values().any(|value| value.ends_with(KEY)));
    }
}

#[tokio::test]
async fn a_custom_instance_chooses_its_format_path_and_headers() {
    let model = greeter();
    let custom = json!({
        "apiFormat": "anthropic-messages",
        "auth": {"header": "X-Gate", "format": "Token {key}"},
        "endpoints": {"messages": "/gate/messages"},
        "queryParams": {"team": "a&b", "token": "in-the-query-1234"},
        "extraHeaders": {"X-Team": "blue"},
    });
    let instance = with(model.instance("a", "custom", "${GATE}", "m"), "custom", custom);
    let mut keys = Keys::listing([instance]);
    assert!(keys.ask(&agent("m")).await.unwrap_err().message.contains("GATE is not set"));

    keys.0.push(("GATE", KEY.to_owned()));
    keys.ask(&agent("m")).await.unwrap();
    let request = model.mock.last();
    assert_eq!(request.target, "/gate/messages?team=a%26b&token=in-the-query-1234");
    assert_eq!(request.headers["x-gate"], format!("Token {KEY}"));
    assert_eq!(request.headers["x-team"], "blue");
    assert!(preview(&agent("m"), &keys).unwrap()["url"].as_str().unwrap().ends_with("token=***"));
}

#[tokio::test]
async fn a_local_server_needs_no_key_and_gets_the_models_name_as_written() {
    let model = greeter();
    let url = format!("{}/v1", model.mock.url);
    let keys =
        Keys::listing([json!({"id": "a", "provider": "custom", "url": url, "models": ["*"]})]);
    for name in ["qwen-max", "mistral-medium", "ft:gpt-4o:acme::9x"] {
        keys.ask(&agent(name)).await.unwrap();
        let heard = model.heard().pop().unwrap();
        assert_eq!(heard.body["model"], name);
        assert_eq!(heard.body.get("reasoning_effort"), None);
        assert_eq!(heard.request.target, "/v1/chat/completions");
        assert!(!heard.request.headers.contains_key("authorization"));
    }
}

#[tokio::test]
async fn a_feature_that_an_instance_denies_is_an_error_or_left_out() {
    let model = greeter();
    let thinker = Agent { reasoning_effort: Some("low".into()), ..agent("m") };
    let keys =
        |custom| Keys::listing([with(model.instance("a", "custom", KEY, "m"), "custom", custom)]);
    let denied = keys(json!({"features": {"reasoning": false}})).ask(&thinker).await.unwrap_err();
    assert!(denied.message.contains("lacks reasoning"), "{denied}");

    let lenient = json!({"features": {"reasoning": false}, "onUnsupportedFeature": "ignore"});
    for custom in [lenient, json!({})] {
        keys(custom).ask(&thinker).await.unwrap();
    }
    let efforts: Vec<_> =
        model.heard().iter().map(|it| it.body["reasoning_effort"].clone()).collect();
    assert_eq!(efforts, [json!(null), json!("low")]);
}

#[tokio::test]
async fn requests_rotate_over_the_instances_that_may_serve_the_agent() {
    let model = greeter();
    let instance = |id, models| model.instance(id, "custom", KEY, models);
    let off = with(instance("off", "m"), "enabled", json!(false));
    let keys =
        Keys::listing([instance("a", "m"), off, instance("other", "n"), instance("b", "n,m")]);
    let narrowed = |id: &str| Agent { instances: vec![id.to_owned()], ..agent("m") };
    let mut served = Vec::new();
    for agent in [agent("m"), agent("m"), agent("m"), narrowed("b"), narrowed("b")] {
        served.push(keys.ask(&agent).await.unwrap().instance);
    }
    assert_eq!(served, ["a", "b", "a", "b", "b"]);

    let error = keys.ask(&narrowed("off")).await.unwrap_err();
    assert_eq!(error.message, "no instance among off serves the model m");
    assert!(error.fix.unwrap().contains("off is disabled; other has n"));
}

#[test]
fn a_faulty_list_is_explained_without_its_keys() {
    let sound = json!({"id": "a", "provider": "openai", "url": "http://127.0.0.1", "key": KEY, "models": "m"});
    let changed = |field, value| json!([with(sound.clone(), field, value)]).to_string();
    for (text, cause) in [
        (format!("[{{key: {KEY}}}]"), "is not JSON"),
        (json!(KEY).to_string(), "LLM_INSTANCES has the wrong type"),
        (json!([{"key": KEY}]).to_string(), "LLM_INSTANCES[0]: missing field `id`"),
        (json!([sound, sound]).to_string(), "the id a twice"),
        (changed("enabled", json!(KEY)), "LLM_INSTANCES[0].enabled has the wrong type"),
        (changed("provider", json!("bedrock")), "must be one of openai, anthropic"),
        (changed("url", json!(KEY)), "its URL is not valid"),
        (changed("url", json!(format!("http://me:{KEY}@127.0.0.1"))), "user or password"),
        (changed("key", json!(format!("{KEY}\nX: y"))), "HTTP does not allow"),
        (changed("rateLimits", json!({"*": 0})), "rate limit"),
    ] {
        let error = preview(&agent("m"), &Keys(vec![("LLM_INSTANCES", text)])).unwrap_err();
        assert!(error.code == Code::ModelSettings && error.message.contains(cause), "{error}");
        assert!(!format!("{error:?}").contains(KEY));
    }
}
