//! A request to a model, read from any wire format.

use serde_json::Value;

use crate::Request;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
}

#[derive(Debug, Clone)]
pub struct Heard {
    pub wire: Wire,
    pub request: Request,
    pub body: Value,
    pub system: String,
    /// What the user has said.
    pub messages: Vec<String>,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    /// The results of all tool calls so far.
    pub outputs: Vec<String>,
    /// The ids of those calls.
    pub(super) calls: Vec<String>,
    answered: Vec<String>,
}

impl Heard {
    pub(super) fn of(request: &Request) -> Result<Self, String> {
        let wire = match request.target.split('?').next().unwrap_or_default() {
            path if path.ends_with("/completions") => Wire::ChatCompletions,
            path if path.ends_with("/responses") => Wire::Responses,
            path if path.ends_with("/messages") => Wire::Anthropic,
            path if path.ends_with(":generateContent") => Wire::Gemini,
            path => return Err(format!("no model is at {path}")),
        };
        let body: Value = serde_json::from_str(&request.body).map_err(|cause| cause.to_string())?;
        let systems = [&body["instructions"], &body["system"], &body["systemInstruction"]["parts"]];
        let declared = items(&body["tools"]).iter().flat_map(|tool| {
            let named = [tool, &tool["function"]].into_iter();
            named.chain(items(&tool["functionDeclarations"]))
        });
        let mut heard = Self {
            wire,
            request: request.clone(),
            body: body.clone(),
            system: systems.map(text).concat(),
            messages: body["input"].as_str().map(str::to_owned).into_iter().collect(),
            tools: declared.filter_map(|tool| tool["name"].as_str().map(Into::into)).collect(),
            outputs: Vec::new(),
            calls: Vec::new(),
            answered: Vec::new(),
        };
        for list in ["messages", "input", "contents"] {
            items(&body[list]).iter().for_each(|message| heard.take_in(message));
        }
        match heard {
            Self { messages, .. } if messages.is_empty() => Err("the user says nothing".to_owned()),
            Self { calls, answered, .. } if calls != answered => {
                Err(format!("the calls {calls:?} have the results {answered:?}"))
            }
            sound => Ok(sound),
        }
    }

    fn take_in(&mut self, message: &Value) {
        let content = message.get("content").unwrap_or(&message["parts"]);
        match (message["role"].as_str(), text(content)) {
            (Some("system" | "developer"), said) => self.system += &said,
            (Some("user"), said) if !said.is_empty() => self.messages.push(said),
            (Some("tool"), output) => self.answer(&message["tool_call_id"], output),
            _ => {}
        }
        for part in [message].into_iter().chain(items(content)).chain(items(&message["tool_calls"]))
        {
            let (call, result) = (&part["functionCall"], &part["functionResponse"]);
            match part["type"].as_str() {
                Some("function" | "tool_use") => self.calls.push(text(&part["id"])),
                Some("function_call") => self.calls.push(text(&part["call_id"])),
                Some("function_call_output") => {
                    self.answer(&part["call_id"], text(&part["output"]))
                }
                Some("tool_result") => self.answer(&part["tool_use_id"], text(&part["content"])),
                _ if call.is_object() => self.calls.push(text(&call["name"])),
                _ if result.is_object() => {
                    self.answer(&result["name"], text(&result["response"]["content"]));
                }
                _ => {}
            }
        }
    }

    fn answer(&mut self, call: &Value, output: String) {
        self.answered.push(text(call));
        self.outputs.push(output);
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the texts in a list of parts.
fn text(content: &Value) -> String {
    let parts = items(content).iter().filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(parts).collect()
}
