use std::sync::Mutex;
use std::time::{Duration, Instant};

use flowmcp_flow::ir::Agent;
use flowmcp_models::Models;
use flowmcp_tool::Code;
use mock_servers::{Reply, Say, ScriptedModel};
use serde_json::json;

use crate::{KEY, Keys, WIRES, agent, conversation, with};

#[tokio::test]
async fn a_busy_provider_is_asked_again_after_the_wait_that_it_names() {
    let past = "Wed, 21 Oct 2015 07:28:00 GMT";
    let model = ScriptedModel::saying([Say::busy(429, "1"), Say::busy(529, past), Say::text("Hi")]);
    let (keys, retries, started) =
        (Keys::of(&model, "anthropic"), Mutex::new(vec![]), Instant::now());
    let note = |retry| retries.lock().unwrap().push(retry);
    let reply = Models::default().ask(&agent("m"), &conversation(), &keys, note).await.unwrap();
    assert_eq!(reply.text, "Hi");
    assert!(started.elapsed() >= Duration::from_secs(1));
    let retries = retries.into_inner().unwrap();
    assert_eq!(retries.len(), 2);
    assert!(retries[0].error.message.starts_with("m on main: HTTP 429"), "{retries:?}");
}

#[tokio::test]
async fn retries_end() {
    for (line, requests) in
        [(Say::busy(503, "0"), 6), (Say::busy(429, "3600"), 1), (Say::busy(400, "0"), 1)]
    {
        let model = ScriptedModel::saying([line]);
        let error = Keys::of(&model, "openai").ask(&agent("m")).await.unwrap_err();
        assert_eq!((error.code, model.heard().len()), (Code::ModelFailed, requests));
    }
}

#[tokio::test]
async fn another_instance_takes_over_from_a_busy_one() {
    let busy = ScriptedModel::saying([Say::busy(429, "50")]);
    let idle = ScriptedModel::saying([Say::text("Hi")]);
    let keys = Keys::listing([
        busy.instance("a", "openai", KEY, "m"),
        idle.instance("b", "custom", KEY, "m"),
    ]);
    for _ in 0..3 {
        assert_eq!(keys.ask(&agent("m")).await.unwrap().instance, "b");
    }
    assert_eq!(busy.heard().len(), 1);
}

#[tokio::test]
async fn a_rate_limit_spaces_requests_that_are_made_at_once() {
    let model = ScriptedModel::saying([Say::text("Hi")]);
    let limits = json!({"*": 1000, "m": 5});
    let keys = Keys::listing([with(model.instance("a", "custom", KEY, "m"), "rateLimits", limits)]);
    let (agent, started) = (agent("m"), Instant::now());
    tokio::try_join!(keys.ask(&agent), keys.ask(&agent), keys.ask(&agent)).unwrap();
    assert!(started.elapsed() >= Duration::from_millis(400));
}

#[tokio::test]
async fn a_silent_model_meets_the_response_timeout() {
    let model = ScriptedModel::new(|_| {
        std::thread::sleep(Duration::from_secs(30));
        Say::text("Too late")
    });
    let hasty = Agent { response_timeout: 100, ..agent("m") };
    let error = Keys::of(&model, "custom").ask(&hasty).await.unwrap_err();
    assert_eq!(error.message, "m on main: no reply came in 100 ms");
}

#[tokio::test]
async fn no_key_follows_a_redirect() {
    let elsewhere = ScriptedModel::saying([Say::text("Hi")]);
    let location = format!("{}/v1/messages", elsewhere.mock.url);
    let moved = Reply::redirect(307, &location);
    let model = ScriptedModel::saying([Say::raw(moved)]);
    for provider in WIRES {
        let error = Keys::of(&model, provider).ask(&agent("m")).await.unwrap_err();
        assert!(error.fix.unwrap().contains("redirect"));
    }
    assert!(elsewhere.mock.requests().is_empty());
}
