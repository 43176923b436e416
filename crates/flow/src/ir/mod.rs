//! The one form that every flow language lowers to. A run pins it as JSON, so the serialized names
//! are a stored format: add to them freely, and raise `VERSION` to change one.

mod action;
mod agent;
mod expression;
mod listing;
mod mcp;
mod statement;
mod withheld;

use serde::{Deserialize, Serialize};

pub use self::action::Action;
pub use self::agent::{Agent, AgentTool, AgentToolBody, PromptPart};
pub use self::expression::{Expr, Formula, Place};
pub use self::mcp::Mcp;
pub use self::statement::{Block, Case, Catch, Kind, Statement};
pub use self::withheld::{Secret, SecretSource, Withheld};
use crate::Type;

pub const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    pub description: String,
    pub language: Language,
    pub trigger: Option<Trigger>,
    /// A run starts in the first.
    pub functions: Vec<Function>,
    pub agents: Vec<Agent>,
    #[serde(default, skip_serializing_if = "Withheld::is_empty")]
    pub withheld: Withheld,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Graph,
    Fml,
    Stages,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trigger {
    /// `route` starts with a slash and may hold `{input}` segments. `method` is in upper case.
    Controller {
        route: String,
        method: String,
    },
    /// Six fields, seconds first, as Spring has it.
    Cron(String),
    /// In milliseconds.
    FixedRate(u64),
    Event(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub role: Role,
    pub parameters: Vec<Parameter>,
    /// What each `Return` gives, in order.
    pub results: Vec<Named>,
    /// Each starts a call as its type's `Value::zero`. Names are for people, and may repeat.
    pub variables: Vec<Named>,
    /// A formula uses only those before it.
    pub formulas: Vec<Formula>,
    pub body: Block,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Has at most one result, which is a run's content.
    #[default]
    Main,
    /// When a run starts here, its content is an object of the results.
    Sub,
    /// The loop of the agent at this position in `Program::agents`. Its parameters are the message,
    /// then the prompt's variables.
    Agent(usize),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Gives the parameter's name and type.
    pub variable: Var,
    pub description: String,
    /// Used when a run's input leaves the parameter out.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub default: Option<crate::Value>,
}

/// Tells a default of null from no default.
fn present<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<crate::Value>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    #[serde(rename = "type")]
    pub of: Type,
}

/// A position in `Function::variables`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Var(pub usize);

/// A place in a function's file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Part of the ids of effects, so it differs between a function's loops, calls and effects.
    pub node: String,
    pub line: u32,
}

impl Program {
    pub fn entry(&self) -> &Function {
        &self.functions[0]
    }

    /// Every effect that the program may ask for.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let statements = self.functions.iter().flat_map(Function::statements);
        statements.filter_map(|statement| match &statement.kind {
            Kind::Perform { action, .. } => Some(action),
            _ => None,
        })
    }
}

impl Function {
    pub fn declare(&mut self, name: impl Into<String>, of: Type) -> Var {
        self.variables.push(Named { name: name.into(), of });
        Var(self.variables.len() - 1)
    }

    pub fn variable(&self, var: Var) -> &Named {
        &self.variables[var.0]
    }

    /// Every statement, outer ones first.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        let mut ahead: Vec<_> = self.body.iter().rev().collect();
        std::iter::from_fn(move || {
            let statement = ahead.pop()?;
            ahead.extend(statement.kind.blocks().into_iter().flatten().rev());
            Some(statement)
        })
    }
}
