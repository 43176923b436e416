//! What a model said, in a form that does not depend on its provider. The journal stores it.

use flowmcp_tool::Secrets;
use genai::chat::{ChatMessage, ChatResponse, ContentPart, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// As the provider names it, which often adds a version.
    pub model: String,
    pub instance: String,
    /// The provider's word for why the reply ended.
    pub stop: String,
    pub usage: Usage,
    /// The reply in order, if it holds reasoning that the provider wants to see again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// Always an object.
    pub arguments: Json,
    /// Why the call is not to be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signatures: Option<Vec<String>>,
}

/// In tokens.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub input: Option<i64>,
    pub output: Option<i64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Part {
    Text(String),
    /// The next of the calls.
    Call,
    Signature(String),
    Reasoning(String),
    Other(Json),
}

impl Reply {
    pub(crate) fn of(response: ChatResponse, body: &Json) -> Self {
        let mut reply = Self::begun(body);
        reply.stop = response.stop_reason.map(|it| it.to_string()).unwrap_or_default();
        reply.usage = Usage {
            input: response.usage.prompt_tokens.map(i64::from),
            output: response.usage.completion_tokens.map(i64::from),
        };
        for part in response.content {
            reply.parts.push(match part {
                ContentPart::Text(text) if !text.is_empty() => {
                    reply.text.push_str(&text);
                    Part::Text(text)
                }
                ContentPart::ToolCall(call) => {
                    let read = Call::read(call.call_id, call.fn_name, call.fn_arguments);
                    reply.calls.push(Call { signatures: call.thought_signatures, ..read });
                    Part::Call
                }
                ContentPart::ThoughtSignature(signature) => Part::Signature(signature),
                ContentPart::ReasoningContent(reasoning) => Part::Reasoning(reasoning),
                ContentPart::Custom(custom) => Part::Other(custom.data),
                _ => continue,
            });
        }
        if reply.parts.iter().all(|part| matches!(part, Part::Text(_) | Part::Call)) {
            reply.parts.clear();
        }
        reply
    }

    /// genai gives up on a whole response in either OpenAI format if one call's arguments are not JSON.
    pub(crate) fn with_malformed_calls(body: &Json) -> Option<Self> {
        let items = |list: &Json| list.as_array().cloned().unwrap_or_default();
        let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
        let read = |id: &Json, function: &Json| {
            Call::read(text(id), text(&function["name"]), function["arguments"].clone())
        };
        let (mut reply, message) = (Self::begun(body), &body["choices"][0]["message"]);
        reply.text = text(&message["content"]);
        reply.calls.extend(
            items(&message["tool_calls"]).iter().map(|it| read(&it["id"], &it["function"])),
        );
        for item in items(&body["output"]) {
            match item["type"].as_str() {
                Some("function_call") => reply.calls.push(read(&item["call_id"], &item)),
                Some("message") => {
                    reply.text.extend(items(&item["content"]).iter().map(|it| text(&it["text"])))
                }
                _ => {}
            }
        }
        if !reply.parts.is_empty() {
            reply.parts.extend(reply.plain_parts());
        }
        let count = |names: [&str; 2]| names.iter().find_map(|name| body["usage"][name].as_i64());
        reply.usage = Usage {
            input: count(["prompt_tokens", "input_tokens"]),
            output: count(["completion_tokens", "output_tokens"]),
        };
        (!reply.calls.is_empty()).then_some(reply)
    }

    fn begun(body: &Json) -> Self {
        let model = body["model"].as_str().or(body["modelVersion"].as_str()).unwrap_or_default();
        // Only a server that sends this field is sent it back: others refuse it.
        let reasoning = body["choices"][0]["message"]["reasoning_content"].as_str();
        let parts = reasoning.map(|text| Part::Reasoning(text.to_owned())).into_iter().collect();
        Self { model: model.to_owned(), parts, ..Self::default() }
    }

    /// Gives each call without an id one that is unique in the conversation.
    pub(crate) fn number_calls(&mut self, turn: usize) {
        for (at, call) in self.calls.iter_mut().enumerate().filter(|(_, it)| it.id.is_empty()) {
            call.id = format!("call_{turn}_{at}");
        }
    }

    pub(crate) fn redacted(self, secrets: &Secrets) -> Self {
        let Self { mut text, mut calls, mut model, mut stop, mut parts, .. } = self.clone();
        let clean = |text: &mut String| *text = secrets.redact(text).into_owned();
        [&mut text, &mut model, &mut stop].into_iter().for_each(clean);
        for Call { id, name, arguments, error, signatures } in &mut calls {
            [id, name]
                .into_iter()
                .chain(error)
                .chain(signatures.iter_mut().flatten())
                .for_each(clean);
            secrets.redact_value(arguments);
        }
        for part in &mut parts {
            match part {
                Part::Text(text) | Part::Signature(text) | Part::Reasoning(text) => clean(text),
                Part::Other(json) => secrets.redact_value(json),
                Part::Call => {}
            }
        }
        Self { text, calls, model, stop, parts, ..self }
    }

    /// `None` for an empty reply, which providers refuse to be shown.
    pub(crate) fn message(&self) -> Option<ChatMessage> {
        let parts = if self.parts.is_empty() { self.plain_parts() } else { self.parts.clone() };
        let mut calls = self.calls.iter().cloned();
        let content = parts.into_iter().filter_map(|part| match part {
            Part::Text(text) => (!text.trim().is_empty()).then(|| text.into()),
            Part::Call => calls.next().map(|call| ContentPart::ToolCall(call.into())),
            Part::Signature(signature) => Some(ContentPart::ThoughtSignature(signature)),
            Part::Reasoning(reasoning) => Some(ContentPart::ReasoningContent(reasoning)),
            Part::Other(json) => Some(ContentPart::from_custom(json, None)),
        });
        (!self.is_empty()).then(|| ChatMessage::assistant(content.collect::<Vec<_>>()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.calls.is_empty()
    }

    fn plain_parts(&self) -> Vec<Part> {
        let calls = self.calls.iter().map(|_| Part::Call);
        [Part::Text(self.text.clone())].into_iter().chain(calls).collect()
    }
}

impl Call {
    /// Arguments may come as an object, as the text of one, or as nothing.
    fn read(id: String, name: String, given: Json) -> Self {
        let parsed = match &given {
            Json::Null => Ok(json!({})),
            Json::String(text) if text.trim().is_empty() => Ok(json!({})),
            Json::String(text) => serde_json::from_str(text)
                .map_err(|cause| format!("the arguments are not JSON ({cause}): {text}")),
            other => Ok(other.clone()),
        };
        let (arguments, error) = match parsed {
            Ok(object @ Json::Object(_)) => (object, None),
            Ok(other) => (json!({}), Some(format!("the arguments must be a JSON object: {other}"))),
            Err(error) => (json!({}), Some(error)),
        };
        Self { id, name, arguments, error, signatures: None }
    }
}

impl From<Call> for ToolCall {
    fn from(call: Call) -> Self {
        let Call { id, name, arguments, signatures, .. } = call;
        Self { call_id: id, fn_name: name, fn_arguments: arguments, thought_signatures: signatures }
    }
}
