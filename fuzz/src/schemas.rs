//! Schemas of one tool.

use std::path::Path;

use flowmcp_schema::check::{self, Severity};
use flowmcp_schema::{Environment, ListStore, Schema, SchemaTool};
use flowmcp_tool::Watch;
use serde_json::{Value, json};

pub const KEY: &str = "API_KEY";

/// The tool, unless it has a defect. A tool with one must fail its check too.
pub fn tool(root: &str, path: &str, parameters: &[Value]) -> Option<SchemaTool> {
    let main = json!({
        "namespace": "demo", "name": "Demo", "description": "A demo", "version": "3.0.0",
        "root": root, "requiredServerParams": [KEY],
        "tools": {"get": {"method": "GET", "path": path, "description": "Gets", "parameters": parameters}},
    });
    let text = format!("export const main = {main}");
    let lists = ListStore::default();
    let environment = Environment { folder: None, lists: &lists, library_dir: Path::new("") };
    let schema = Schema::load("a.mjs", &text, &environment, &mut Watch::default());
    let tool =
        schema.expect("one tool cannot spoil a file").expect("it is a schema").tools.remove(0);
    let Some(defect) = &tool.spec.defect else { return Some(tool) };
    let findings = check::check("a.mjs", &text, &environment).findings;
    assert!(
        findings.iter().any(|it| it.severity == Severity::Error),
        "the check misses {defect:?}"
    );
    None
}

pub fn parameter(key: &str, location: &str, primitive: &str, options: &[&str]) -> Value {
    json!({
        "position": {"key": key, "value": "{{USER_PARAM}}", "location": location},
        "z": {"primitive": primitive, "options": options},
    })
}
