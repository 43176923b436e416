//! What a model has been told and has said so far.

use flowmcp_flow::ir::AgentTool;
use genai::chat::{ChatMessage, ChatRequest, Tool, ToolResponse};
use serde::Deserialize;

use crate::{Call, Reply};

/// The input of `Action::Model`.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Conversation {
    pub instructions: String,
    pub message: String,
    pub turns: Vec<Turn>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Turn {
    pub reply: Reply,
    /// One for each of the reply's calls.
    pub outputs: Vec<String>,
}

impl Conversation {
    pub(crate) fn request(&self, tools: &[AgentTool]) -> ChatRequest {
        // Providers want a user's message, so instructions that come alone are sent as that.
        let mut opening = [&self.message, &self.instructions].into_iter();
        let mut next = || opening.find(|text| !text.trim().is_empty()).cloned();
        let mut request = ChatRequest::from_user(next().unwrap_or_else(|| "Begin.".to_owned()));
        request.system = next();
        for Turn { reply, outputs } in &self.turns {
            request.messages.extend(reply.message());
            request.messages.push(match reply.calls.as_slice() {
                [] => ChatMessage::user(reminder(tools)),
                calls => calls.iter().zip(outputs).map(response).collect::<Vec<_>>().into(),
            });
        }
        request.tools = (!tools.is_empty()).then(|| tools.iter().map(offer).collect());
        request
    }
}

fn offer(tool: &AgentTool) -> Tool {
    Tool::new(&tool.name).with_description(&tool.description).with_schema(tool.parameters.clone())
}

fn response((call, output): (&Call, &String)) -> ToolResponse {
    ToolResponse::new(&call.id, output).with_fn_name(&call.name)
}

/// What follows a plain reply from an agent that has to end with a tool.
fn reminder(tools: &[AgentTool]) -> String {
    let ending = tools.iter().filter(|tool| tool.ends_turn).map(|tool| tool.name.as_str());
    format!("Go on. When you are done, call {}.", ending.collect::<Vec<_>>().join(" or "))
}
