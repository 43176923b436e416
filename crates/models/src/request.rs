//! One request to one instance.

use std::time::Duration;

use flowmcp_flow::ir::Agent;
use flowmcp_sources::Client;
use flowmcp_tool::Secrets;
use genai::chat::{ChatOptions, ReasoningEffort, StopReason};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde_json::{Value as Json, json};

use crate::failure::Failure;
use crate::instance::Instance;
use crate::{Conversation, Reply};

/// Far more than any model's most tokens. genai reads a body whole, so this spares the journal and
/// the next request, not memory.
const LARGEST_RESPONSE: usize = 8 << 20;

pub async fn send(
    client: &Client,
    instance: &Instance,
    agent: &Agent,
    conversation: &Conversation,
    secrets: &Secrets,
) -> Result<Reply, Failure> {
    let failed = |error| Failure::of(error, instance, secrets);
    let connections = client.for_trusted(&instance.url)?.clone();
    let genai = genai::Client::builder().with_reqwest(connections).build().map_err(failed)?;
    let tools = if instance.takes_tools { agent.offered_tools() } else { &[] };
    let (target, options) = aim(instance, agent);
    let exchange = genai.exec_chat(target, conversation.request(tools), Some(&options));
    let outcome = tokio::time::timeout(Duration::from_millis(agent.response_timeout), exchange);
    let (mut reply, body) = match outcome.await.map_err(|_| Failure::timeout(agent))? {
        Ok(mut response) => {
            let body = response.captured_raw_body.take().unwrap_or_default();
            (Reply::of(response, &body), body)
        }
        Err(genai::Error::ChatResponseGeneration { response_body, .. }) => {
            (Reply::with_malformed_calls(&response_body).unwrap_or_default(), *response_body)
        }
        Err(error) => return Err(failed(error)),
    };
    if body.to_string().len() > LARGEST_RESPONSE {
        return Err(Failure::too_large(LARGEST_RESPONSE));
    }
    if let Some(reason) = refusal(&body) {
        return Err(Failure::declined(reason, secrets));
    }
    match StopReason::from(reply.stop.clone()) {
        StopReason::MaxTokens(_) if reply.is_empty() => return Err(Failure::out_of_tokens()),
        StopReason::MaxTokens(_) => {
            tracing::warn!("The reply to {} was cut short; raise its maxTokens", agent.name);
            // What is left of its arguments may still be valid.
            if let Some(call) = reply.calls.last_mut() {
                call.error = Some("the call was cut short by the token limit".to_owned());
            }
        }
        StopReason::Completed(_) => {}
        _ if reply.is_empty() => return Err(Failure::no_reply(&body.to_string(), secrets)),
        StopReason::ContentFilter(reason) => return Err(Failure::declined(&reason, secrets)),
        _ => {}
    }
    reply.instance.clone_from(&instance.id);
    reply.number_calls(conversation.turns.len());
    Ok(reply)
}

/// Both OpenAI formats give a refusal beside the text, in a reply that ends as usual.
fn refusal(body: &Json) -> Option<&str> {
    let items = body["output"].as_array().into_iter().flatten();
    let parts = items.filter_map(|item| item["content"].as_array()).flatten();
    let mut parts = parts.chain([&body["choices"][0]["message"]]);
    parts.find_map(|part| part["refusal"].as_str().filter(|reason| !reason.is_empty()))
}

/// The URL and headers are ours, so that genai reads no key from the environment.
fn aim(instance: &Instance, agent: &Agent) -> (ServiceTarget, ChatOptions) {
    // genai takes what is before `::` for a namespace, and the end of `mistral-medium` or `qwen-max`
    // for a reasoning effort. The name that it gets has neither, and the request has the real one.
    let looks_like_effort = ReasoningEffort::from_model_name(&agent.model).0.is_some();
    let name = format!("model::{}{}", agent.model, if looks_like_effort { "-" } else { "" });
    let is_in_url = instance.adapter == genai::adapter::AdapterKind::Gemini;
    let effort = agent.reasoning_effort.as_deref().filter(|_| instance.takes_effort);
    let options = ChatOptions {
        temperature: agent.temperature,
        max_tokens: agent.max_tokens,
        reasoning_effort: effort.and_then(ReasoningEffort::from_keyword),
        capture_raw_body: Some(true),
        extra_body: (!is_in_url).then(|| json!({ "model": agent.model })),
        ..ChatOptions::default()
    };
    let (url, headers) = (instance.url.to_string(), instance.headers.clone().into());
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(instance.url.as_str()),
        auth: AuthData::RequestOverride { url, headers },
        model: ModelIden::new(instance.adapter, name),
    };
    (target, options)
}
