//! An LLM persona with its tools, as a run pins it.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub name: String,
    pub file: String,
    pub model: String,
    /// The ids of the instances that may serve it. Empty means any.
    pub instances: Vec<String>,
    /// Global variables are already filled in.
    pub instructions: Vec<PromptPart>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub reasoning_effort: Option<String>,
    /// In milliseconds.
    pub response_timeout: u64,
    pub autonomous: bool,
    pub max_iterations: u32,
    pub tools: Vec<AgentTool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PromptPart {
    Text(String),
    Variable(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentTool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Json,
    pub ends_turn: bool,
    pub body: AgentToolBody,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum AgentToolBody {
    /// The address of a tool in the catalog.
    Catalog(String),
    /// A tool file's `jsImplBody` and `javaImplBody`.
    File { file: String, js: Option<String>, java: Option<String> },
}

impl Agent {
    /// The tools that the model is told of.
    pub fn offered_tools(&self) -> &[AgentTool] {
        if self.autonomous { &self.tools } else { &[] }
    }

    /// The prompt's variables, each once, in order of appearance.
    pub fn variables(&self) -> Vec<&str> {
        let names = self.instructions.iter().filter_map(|part| match part {
            PromptPart::Variable(name) => Some(name.as_str()),
            PromptPart::Text(_) => None,
        });
        names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}
