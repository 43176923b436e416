//! A tool of the catalog, and its results, as MCP has them.

use std::sync::Arc;

use flowmcp_tool::{Arguments, Code, Error, Result, ToolSpec};
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::portable;

pub struct Offer {
    pub name: String,
    pub spec: ToolSpec,
}

pub struct Reply {
    pub content: Value,
    /// Says that the content was cut off, and how to get the rest.
    pub cut: Option<String>,
}

impl Reply {
    /// In a usual result, the text `5` may be a number or a string.
    pub(super) fn into_json_text(self) -> CallToolResult {
        CallToolResult::success(vec![ContentBlock::text(self.content.to_string())])
    }
}

impl Offer {
    pub(super) fn into_tool(self) -> Tool {
        let Self { name, spec } = self;
        let input_schema = portable::input_schema(spec.input_schema());
        let mut hints = ToolAnnotations::new()
            .read_only(spec.annotations.read_only_hint)
            .destructive(spec.annotations.destructive_hint)
            .idempotent(spec.annotations.idempotent_hint);
        hints.open_world_hint = spec.annotations.open_world_hint;
        let mut tool = Tool::new(name, spec.description, input_schema).annotate(hints);
        tool.title = spec.title;
        if let Some(Value::Object(schema)) = spec.output_schema {
            tool.output_schema = Some(Arc::new(schema));
        }
        tool
    }

    /// Undoes the aliases of the published schema. The real names work too.
    pub(super) fn with_real_names(&self, mut arguments: Arguments) -> Result<Arguments> {
        for (real, alias) in portable::aliases_in(self.spec.input_schema()) {
            if let Some(value) = arguments.shift_remove(&alias)
                && arguments.insert(real.clone(), value).is_some()
            {
                let message =
                    format!("\"{real}\" and \"{alias}\" are the same parameter; give one of them");
                return Err(Error::new(Code::InvalidArguments, message));
            }
        }
        Ok(arguments)
    }

    pub(super) fn result(&self, Reply { content, cut }: Reply) -> Result<CallToolResult> {
        if !self.spec.is_mcp {
            let mut result = success(content, self.spec.output_schema.is_some());
            if let Some(cut) = cut {
                // Some clients show a model the structured content alone.
                if let Some(Value::Object(fields)) = &mut result.structured_content {
                    fields.insert("truncated".to_owned(), true.into());
                }
                result.content.push(ContentBlock::text(cut));
            }
            return Ok(result);
        }
        serde_json::from_value(content).map_err(|cause| {
            Error::new(
                Code::ServerRefused,
                format!("The result of {} is malformed: {cause}", self.name),
            )
        })
    }
}

/// Structured content is an object, so where a schema promises some, any other value goes under `result`.
pub fn success(content: Value, is_promised: bool) -> CallToolResult {
    if let Some(item) = as_media(&content) {
        let mut result = CallToolResult::success(vec![item]);
        result.structured_content = is_promised.then(|| json!({"mimeType": content["mimeType"]}));
        return result;
    }
    // `Display` would pass every piece through a formatter.
    let as_json = || serde_json::to_string(&content).expect("it is JSON");
    let text = content.as_str().map_or_else(as_json, str::to_owned);
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = if content.is_object() {
        Some(content)
    } else {
        is_promised.then(|| json!({"result": content}))
    };
    result
}

/// A model can look at an image, but not at its Base64.
fn as_media(content: &Value) -> Option<ContentBlock> {
    let data = content["data"].as_str().filter(|_| content["encoding"] == "base64")?;
    let media_type = content["mimeType"].as_str()?;
    match media_type.split_once('/')? {
        ("image", "png" | "jpeg" | "gif" | "webp") => Some(ContentBlock::image(data, media_type)),
        ("audio", _) => Some(ContentBlock::audio(data, media_type)),
        _ => None,
    }
}

/// The error as JSON in a text item: structured content would be held to the tool's output schema.
/// A fix that is a command line becomes one that a model can follow.
pub fn failure(error: Error, can_describe: bool) -> CallToolResult {
    let fix = match error.code {
        Code::InvalidArguments if can_describe => {
            Some("describe_tool gives a tool's arguments.".to_owned())
        }
        Code::InvalidArguments => None,
        Code::ToolNotFound => error.fix.map(|fix| match fix.split_once("To look for it:") {
            Some((nearest, _)) => format!("{nearest}search_tools finds tools by what they do."),
            None => fix,
        }),
        _ => error.fix,
    };
    let report = Error { fix, messages: Vec::new(), ..error };
    CallToolResult::error(vec![ContentBlock::text(json!(report).to_string())])
}
