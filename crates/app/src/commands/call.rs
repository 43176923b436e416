//! `call`: one tool, through the pipeline.

use flowmcp_catalog::{CacheNote, Outcome};
use flowmcp_tool::{Arguments, CallContext, Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

use crate::App;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Called {
    pub tool_name: String,
    #[serde(flatten)]
    pub answer: Answer,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Answer {
    Content {
        content: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache: Option<CacheNote>,
        #[serde(flatten)]
        cut: Option<Cut>,
    },
    /// The request is null for a tool that sends none.
    Preview {
        dry_run: bool,
        request: Value,
    },
    Failure(Error),
}

/// The `truncated` and `hint` of a result that was cut off.
#[derive(Serialize)]
pub struct Cut {
    truncated: bool,
    pub hint: String,
}

pub async fn call(
    app: &App,
    address: &str,
    arguments: &Arguments,
    context: &CallContext,
) -> Called {
    called(app.catalog.call(address, arguments, &app.keys, context).await, context)
}

pub(super) fn called(outcome: Outcome, context: &CallContext) -> Called {
    let answer = match outcome.content {
        Ok(request) if context.dry_run => Answer::Preview { dry_run: true, request },
        Ok(content) => {
            let cut = outcome.cut.map(|hint| Cut { truncated: true, hint });
            Answer::Content { content, cache: outcome.cache, cut }
        }
        Err(error) if error.messages.is_empty() => {
            Answer::Failure(Error { messages: vec![error.message.clone()], ..error })
        }
        Err(error) => Answer::Failure(error),
    };
    Called { tool_name: outcome.name, answer }
}

/// Joins a JSON object and `key=value` pairs. A pair overrides the JSON, and a repeated key makes a list.
pub fn parse_arguments(json: Option<&str>, pairs: &[String]) -> Result<Arguments> {
    let syntax = |message: String| {
        Error::new(Code::ArgumentSyntax, message)
            .fix(r#"Write '{"name": "value"}', or name=value."#)
    };
    let json =
        json.map(|text| text.trim_start_matches('\u{feff}').trim()).filter(|text| !text.is_empty());
    let mut arguments = match flowmcp_tool::json::parse_strict(json.unwrap_or("{}")) {
        Ok(Value::Object(arguments)) => arguments,
        Ok(_) => return Err(syntax("The arguments must be a JSON object".to_owned())),
        Err(cause) => return Err(syntax(format!("Invalid JSON arguments: {cause}"))),
    };
    let split = pairs.iter().map(|pair| {
        pair.split_once('=').ok_or_else(|| syntax(format!("\"{pair}\" is not a key=value pair")))
    });
    arguments.extend(collect_pairs(split.collect::<Result<Vec<_>>>()?));
    Ok(arguments)
}

pub(crate) fn collect_pairs<T: Into<String>>(pairs: impl IntoIterator<Item = (T, T)>) -> Arguments {
    let mut arguments = Arguments::new();
    for (name, value) in pairs {
        let (name, value) = (name.into(), Value::String(value.into()));
        match arguments.get_mut(&name) {
            Some(Value::Array(values)) => values.push(value),
            Some(first) => *first = vec![first.take(), value].into(),
            None => drop(arguments.insert(name, value)),
        }
    }
    arguments
}
