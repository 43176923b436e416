//! What `search_tools` and `describe_tool` answer: the commands' results, for a reader who has no shell.

use flowmcp_catalog::ToolRef;
use flowmcp_tool::{Result, Supply, ToolSpec};
use serde_json::{Value, json};

use crate::App;
use crate::commands::describe::describe;
use crate::commands::search::parameter_hint;

const PROBLEMS_SHOWN: usize = 3;

pub fn search(app: &App, query: &str, limit: usize, read_only: bool) -> Result<Value> {
    app.catalog.read(|index| {
        let ranked = if read_only { usize::MAX } else { limit };
        let ranking = index.search(query, ranked, |tool| app.is_disabled(tool))?;
        let (mut tools, mut match_count) = (Vec::new(), ranking.match_count);
        for hit in ranking.best {
            let spec = hit.tool.summary()?;
            if read_only && !spec.annotations.read_only_hint {
                match_count -= 1;
            } else if tools.len() < limit {
                tools.push(found(app, hit.tool, spec));
            }
        }
        let mut results = json!({"matchCount": match_count, "tools": tools});
        let problems = index.problems()?;
        if match_count == 0 && !problems.is_empty() {
            results["notLoaded"] = json!(problems[..problems.len().min(PROBLEMS_SHOWN)]);
        }
        Ok(results)
    })
}

fn found(app: &App, tool: ToolRef, spec: ToolSpec) -> Value {
    let required = spec.inputs().filter(|input| input.supply == Supply::Required);
    let mut found = json!({
        "name": tool.name(),
        "description": spec.description,
        "readOnly": spec.annotations.read_only_hint,
        "requiredParams": Vec::from_iter(required.map(parameter_hint)),
        "exampleArguments": spec.example,
    });
    if let Some(reason) = app.disabled_reason(&spec) {
        found["disabledReason"] = reason.into();
    }
    found
}

pub fn description(app: &App, name: &str, spec: ToolSpec) -> Result<Value> {
    let mut description = json!(describe(app, name)?);
    description.as_object_mut().map(|fields| fields.shift_remove("example"));
    description["exampleArguments"] = spec.example.into();
    if let Some(schema) = spec.output_schema {
        description["outputSchema"] = schema;
    }
    Ok(description)
}
