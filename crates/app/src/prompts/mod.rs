//! Skills and prompts: instructions for an agent, with placeholders that are filled on request.

mod discover;
mod render;
pub(crate) mod tool_text;

use std::path::PathBuf;

use flowmcp_catalog::Problem;
use flowmcp_tool::{Arguments, Code, Kind, Parameter, Result, Supply};
use serde::{Deserialize, Serialize};

pub use self::discover::load;
pub(crate) use self::discover::{of_selection, read_markdown};
pub(crate) use self::render::unresolved;
pub use self::render::{Referenced, Rendered, render};
use crate::lookup::{Entry, advise, find};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PromptKind {
    Skill,
    Prompt,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    /// `<group>/skill/<name>` or `<group>/prompt/<name>`.
    pub id: String,
    #[serde(rename = "type")]
    pub kind: PromptKind,
    /// The namespace, selection, agent or project group that it belongs to.
    pub group: String,
    pub name: String,
    pub title: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when_to_use: Option<String>,
    pub arguments: Vec<Argument>,
    pub source: String,
    pub file: PathBuf,
    /// The IDs of the group's tools, which a placeholder may name without their namespace.
    #[serde(skip)]
    pub(crate) tools: Vec<String>,
    /// A group keeps listing a prompt whose file has gone.
    #[serde(skip)]
    pub(crate) content: Result<String>,
    #[serde(skip)]
    prefill: Vec<Prefill>,
    #[serde(skip)]
    references: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Argument {
    #[serde(alias = "key")]
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub description: String,
    pub required: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

/// A call that is made before the text is delivered.
#[derive(Clone, Deserialize)]
struct Prefill {
    tool: String,
    #[serde(default)]
    params: Arguments,
}

#[derive(Default)]
pub struct Prompts {
    pub prompts: Vec<Prompt>,
    pub problems: Vec<Problem>,
}

impl Prompts {
    /// By its name, `<group>/<name>` or its ID, each with an optional `<source>:` in front.
    pub fn find(&self, address: &str) -> Result<&Prompt> {
        let entries = self.prompts.iter().map(|prompt| Entry {
            id: prompt.id.clone(),
            source: &prompt.source,
            item: prompt,
        });
        find(entries, address, "Prompt or skill", &self.problems, Code::PromptNotFound)
            .map_err(|error| advise(error, "flowmcp prompt list, flowmcp skill list"))
    }
}

impl PromptKind {
    fn word(self) -> &'static str {
        if self == Self::Skill { "skill" } else { "prompt" }
    }
}

impl From<&Argument> for Parameter {
    fn from(argument: &Argument) -> Self {
        Self {
            name: argument.name.clone(),
            kind: argument.kind,
            supply: if argument.required { Supply::Required } else { Supply::Optional },
            values: argument.values.clone(),
            ..Self::default()
        }
    }
}
