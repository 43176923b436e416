//! One module for each command. A command returns data, and never prints.

pub mod allowlist;
pub mod cache;
pub mod call;
pub mod catalog;
pub mod describe;
pub mod doctor;
pub mod env;
pub mod env_backup;
pub mod flow;
pub mod folder;
pub mod grading;
pub mod gtfs;
pub mod import_agent;
pub mod init;
pub mod list;
pub mod lists;
pub mod migrate;
pub mod migrate_config;
pub mod openapi;
pub mod private_call;
pub mod project;
pub mod prompt;
pub mod prompt_groups;
pub mod resource;
pub mod runs;
pub mod schema_check;
pub mod schema_new;
pub mod schemas;
pub mod search;
pub mod selection;
pub mod serve;
pub mod server;
pub mod skill;
pub mod status;
pub mod ui;
pub mod validate_catalog;
pub mod worker;

use flowmcp_tool::{Arguments, shell_word};
use serde::Serialize;

/// The one JSON document that a command, or a flow's route, answers with.
#[derive(Serialize)]
pub struct WithStatus<'a, R> {
    pub status: bool,
    #[serde(flatten)]
    pub report: &'a R,
}

/// The `disabled` and `disabledReason` of a tool that cannot be called now.
#[derive(Debug, Serialize)]
pub struct Disabled {
    disabled: bool,
    #[serde(rename = "disabledReason")]
    pub reason: String,
}

impl From<String> for Disabled {
    fn from(reason: String) -> Self {
        Self { disabled: true, reason }
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A command that can be pasted into a shell.
pub(crate) fn example_command(tool: &str, arguments: &Arguments) -> String {
    let json = serde_json::to_string(arguments).expect("a JSON object");
    if arguments.is_empty() {
        format!("flowmcp call {tool}")
    } else {
        format!("flowmcp call {tool} {}", shell_word(&json))
    }
}
