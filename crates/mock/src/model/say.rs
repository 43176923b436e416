//! One line of a model's script, written in any wire format.

use serde_json::{Value, json};

use super::{Heard, Wire};
use crate::Reply;

#[derive(Clone, Default)]
pub struct Say {
    text: String,
    /// Each tool's name, and its arguments as the model writes them.
    calls: Vec<(String, String)>,
    instead: Option<Reply>,
}

impl Say {
    pub fn text(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    /// The arguments need not be JSON.
    pub fn call(tool: &str, arguments: impl ToString) -> Self {
        Self::default().and_call(tool, arguments)
    }

    #[must_use]
    pub fn and_call(mut self, tool: &str, arguments: impl ToString) -> Self {
        self.calls.push((tool.to_owned(), arguments.to_string()));
        self
    }

    /// An HTTP response of the test's own making.
    pub fn raw(reply: Reply) -> Self {
        Self { instead: Some(reply), ..Self::default() }
    }

    pub fn busy(status: u16, retry_after: &str) -> Self {
        let body = json!({"error": {"type": "rate_limit_error", "message": "Too many requests"}});
        let reply = Reply::new(status, "application/json", body.to_string());
        Self::raw(reply.header("retry-after", retry_after))
    }

    pub(super) fn in_answer_to(self, heard: &Heard) -> Reply {
        let Self { text, calls, instead } = self;
        let has_calls = !calls.is_empty();
        let calls = calls.into_iter().zip(heard.calls.len()..);
        let calls = calls.map(|((name, arguments), at)| call(heard.wire, at, &name, &arguments));
        let said = |part: Value| (!text.is_empty()).then_some(part).into_iter();
        let model = &heard.body["model"];
        instead.unwrap_or_else(|| Reply::json(match heard.wire {
            Wire::ChatCompletions => json!({
                "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model,
                "choices": [{
                    "index": 0,
                    "message": {
                        "role": "assistant",
                        "content": said(json!(text)).next(),
                        "tool_calls": has_calls.then(|| calls.collect::<Value>()),
                    },
                    "finish_reason": if has_calls { "tool_calls" } else { "stop" },
                }],
                "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
            }),
            Wire::Responses => json!({
                "id": "resp_1", "object": "response", "created_at": 1, "model": model,
                "status": "completed", "error": null,
                "output": said(json!({
                    "type": "message", "id": "msg_1", "status": "completed", "role": "assistant",
                    "content": [{"type": "output_text", "text": text, "annotations": []}],
                })).chain(calls).collect::<Value>(),
                "usage": {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18},
            }),
            Wire::Anthropic => json!({
                "id": "msg_1", "type": "message", "role": "assistant", "model": model,
                "content": said(json!({"type": "text", "text": text})).chain(calls).collect::<Value>(),
                "stop_reason": if has_calls { "tool_use" } else { "end_turn" },
                "usage": {"input_tokens": 11, "output_tokens": 7},
            }),
            Wire::Gemini => json!({
                "candidates": [{
                    "content": {
                        "role": "model",
                        "parts": said(json!({"text": text})).chain(calls).collect::<Value>(),
                    },
                    "finishReason": "STOP",
                }],
                "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18},
            }),
        }))
    }
}

fn call(wire: Wire, number: usize, name: &str, arguments: &str) -> Value {
    let id = format!("call_{number}");
    let parsed = serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments));
    match wire {
        Wire::ChatCompletions => {
            json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
        }
        Wire::Responses => json!({
            "type": "function_call", "id": format!("fc_{number}"), "status": "completed",
            "call_id": id, "name": name, "arguments": arguments,
        }),
        Wire::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": parsed}),
        Wire::Gemini => json!({"functionCall": {"name": name, "args": parsed}}),
    }
}
