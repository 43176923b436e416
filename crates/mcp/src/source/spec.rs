//! From a server's listing to the catalog's tool specs.

use flowmcp_input::{Shape, example, parameters};
use flowmcp_tool::{
    Annotations, Code, Document, Error, Result, Tool, ToolSpec, as_text, shell_word,
};
use rmcp::model;
use serde_json::{Map, Value, json};

use super::Server;

/// The plan of a tool that wants some arguments repeated in HTTP headers. Most tools need no plan.
pub const MIRRORS_HEADERS: &str = "x-mcp-header";
/// The plan of a tool that is known only from the file's record.
pub const RECORDED: &str = "recorded";

pub fn document(server: &Server) -> Result<Document> {
    let listing = server.listing();
    let plan = listing.is_none().then_some(RECORDED);
    let (title, tools) = match listing {
        Some(listing) => (listing.server.map(|it| it.title.unwrap_or(it.name)), listing.tools),
        None => (None, recorded(server)?),
    };
    let keys = server.definition.key_names();
    Ok(Document {
        namespace: server.name.clone(),
        title: title.unwrap_or_else(|| server.name.clone()),
        description: server.definition.unknown.get("description").map(as_text).unwrap_or_default(),
        tools: tools.iter().map(|listed| tool(listed, &server.name, &keys, plan)).collect(),
        keys,
        digest: server.digest(),
        shared: server.digest(),
    })
}

/// The tools that the file itself records. They take any arguments, unless it says otherwise.
fn recorded(server: &Server) -> Result<Vec<model::Tool>> {
    let complete = |record: &Map<String, Value>| {
        let mut record = record.clone();
        record.entry("inputSchema").or_insert(json!({ "type": "object" }));
        serde_json::from_str(&Value::from(record).to_string()).ok()
    };
    let tools: Vec<_> = server.definition.tools.iter().flatten().filter_map(complete).collect();
    if tools.is_empty() {
        let command = format!("flowmcp server refresh {}", shell_word(&server.name));
        let message = format!("Its tools are not known yet; `{command}` asks for them");
        return Err(Error::new(Code::ServerUnlisted, message).fix(command));
    }
    Ok(tools)
}

fn tool(listed: &model::Tool, namespace: &str, keys: &[String], plan: Option<&str>) -> Tool {
    let schema = listed.schema_as_json_value();
    let hints = listed.annotations.clone().unwrap_or_default();
    let read_only = hints.read_only_hint.unwrap_or(false);
    let title = listed.title.clone().or(hints.title);
    let description = listed.description.as_deref().or(title.as_deref());
    let shape = Shape::of(&schema);
    let always_load = listed.meta.as_ref().and_then(|meta| meta.get("anthropic/alwaysLoad"));
    let spec = ToolSpec {
        namespace: namespace.to_owned(),
        route: listed.name.to_string(),
        description: description.unwrap_or_default().to_owned(),
        parameters: parameters(&shape),
        annotations: Annotations {
            read_only_hint: read_only,
            destructive_hint: !read_only && hints.destructive_hint.unwrap_or(true),
            idempotent_hint: hints.idempotent_hint.unwrap_or(read_only),
            open_world_hint: hints.open_world_hint,
        },
        keys: keys.to_vec(),
        example: example(&shape),
        title: title.clone(),
        raw_input_schema: Some(schema.clone()),
        output_schema: listed.output_schema.as_ref().map(|schema| json!(schema)),
        always_load: always_load.is_some_and(|flag| flag == true),
        is_mcp: true,
        ..ToolSpec::default()
    };
    let plan = plan.or(Some(MIRRORS_HEADERS).filter(|mark| schema.to_string().contains(mark)));
    Tool {
        spec,
        keywords: title.into_iter().collect(),
        uses: Vec::new(),
        plan: plan.unwrap_or_default().to_owned(),
    }
}
