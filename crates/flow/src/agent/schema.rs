//! An agent file's settings, described for an editor's form.

use serde_json::{Value as Json, json};

use super::{EFFORTS, ITERATIONS, MOST_ITERATIONS, RESPONSE_TIMEOUT};

pub fn json_schema() -> Json {
    let field = |title: &str, description: &str, mut schema: Json| {
        (schema["title"], schema["description"]) = (title.into(), description.into());
        schema
    };
    let prompt = json!({ "type": "string", "format": "textarea" });
    let names = json!({ "type": "array", "items": { "type": "string" } });
    let iterations = json!({ "type": "integer", "minimum": 1, "maximum": MOST_ITERATIONS, "default": ITERATIONS });
    json!({
        "type": "object",
        "required": ["model"],
        "properties": {
            "model": field("Model", "Its name, such as gpt-4o-mini.", json!({ "type": "string" })),
            "instruction_code": field("Prompt", "<<<var::NAME>>> is an input of the node, and <<<globalvar::NAME>>> a value in globals.json.", prompt.clone()),
            "instructions": field("Plain instructions", "Used if there is no prompt. Here {{NAME}} is a variable too.", prompt),
            "functions": field("Tools", "Tool files by name, or tools of the catalog.", names),
            "autonomous": field("Autonomous", "Whether the model is offered its tools.", json!({ "type": "boolean", "default": false })),
            "maxIterations": field("Most requests", "In one run of the node.", iterations),
            "temperature": field("Temperature", "From 0 to 2.", json!({ "type": "number" })),
            "maxTokens": field("Most tokens", "In one reply.", json!({ "type": "integer" })),
            "reasoningEffort": field("Reasoning effort", "For models that reason.", json!({ "type": "string", "enum": EFFORTS })),
            "responseTimeout": field("Timeout", "Milliseconds for one response.", json!({ "type": "integer", "default": RESPONSE_TIMEOUT })),
            "instances": field("Instances", "A list of the ids in LLM_INSTANCES that may serve it.", json!({ "default": "any" })),
        },
    })
}

#[test]
fn each_setting_is_described() {
    let schema = json_schema();
    let mut described: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    let is_label = |field: &&&str| ["id", "name", "description"].contains(field);
    let mut settings: Vec<_> = super::FIELDS.iter().filter(|it| !is_label(it)).collect();
    described.sort();
    settings.sort();
    assert_eq!(described, settings);
}
