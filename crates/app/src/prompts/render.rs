//! Filling a skill or prompt. It is always delivered: what fails shows as `[ERROR: …]` in its place.

use std::collections::HashMap;

use flowmcp_catalog::{Index, ToolRef};
use flowmcp_schema::placeholders::{Part, fill, parts, references};
use flowmcp_tool::{
    Arguments, CallContext, Code, Error, Parameter, Result, Supply, as_text, check_arguments,
};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::{Prefill, Prompt, Prompts, load, tool_text};
use crate::project::tools_of;
use crate::{App, shared_lists};

#[derive(Serialize)]
pub struct Rendered {
    pub id: String,
    pub description: String,
    pub content: String,
    /// The skills and prompts that it refers to, one level deep, to be delivered with it.
    pub references: Vec<Referenced>,
    /// Each error that stands in the text.
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Referenced {
    pub id: String,
    pub content: String,
}

/// Checks the arguments, makes the prefill calls in order under `context`, and fills the placeholders.
pub async fn render(
    app: &App,
    address: &str,
    arguments: &Arguments,
    context: &CallContext,
) -> Result<Rendered> {
    let all = load(app)?;
    let prompt = all.find(address)?;
    let mut warnings = Vec::new();
    let referenced = referenced(&all, prompt, &mut warnings)?;

    let mut parameters: Vec<_> = prompt.arguments.iter().map(Parameter::from).collect();
    for argument in referenced.iter().flat_map(|other| &other.arguments) {
        if parameters.iter().all(|known| known.name != argument.name) {
            parameters.push(Parameter { supply: Supply::Optional, ..argument.into() });
        }
    }
    let arguments = &check_arguments(&parameters, arguments).map_err(|error| {
        error.fix(format!("See its arguments with: flowmcp prompt show {}", prompt.id))
    })?;

    let filler = |prompt| Filler { app, all: &all, prompt, arguments };
    let content = filler(prompt).run(context, &mut warnings).await?;
    let mut references = Vec::new();
    for other in referenced {
        let content = filler(other).run(context, &mut warnings).await;
        let content = content.unwrap_or_else(|error| in_place(&error, &mut warnings));
        references.push(Referenced { id: other.id.clone(), content });
    }
    let (id, description) = (prompt.id.clone(), prompt.description.clone());
    Ok(Rendered { id, description, content, references, warnings })
}

/// What would stand as an error in the text even if every prefill call succeeded. It calls nothing.
pub(crate) fn unresolved(app: &App, all: &Prompts, prompt: &Prompt) -> Result<Vec<String>> {
    let filler = Filler { app, all, prompt, arguments: &Arguments::new() };
    app.catalog.read(|index| {
        let (mut found, mut prefilled) = (Vec::new(), Prefilled::new());
        referenced(all, prompt, &mut found)?;
        for call in &prompt.prefill {
            match filler.tool(index, &call.tool) {
                Ok(tool) => drop(prefilled.insert(tool.name().to_owned(), Ok(Value::Null))),
                Err(error) => drop(in_place(&error, &mut found)),
            }
        }
        fill(prompt.content.as_deref().unwrap_or_default(), |kind, reference| {
            let error = filler.text(index, &prefilled, kind, reference).err()?;
            Some(in_place(&error, &mut found))
        });
        Ok(found)
    })
}

fn referenced<'a>(
    all: &'a Prompts,
    prompt: &Prompt,
    warnings: &mut Vec<String>,
) -> Result<Vec<&'a Prompt>> {
    let content = prompt.content.as_ref().map_err(Error::clone)?;
    let mut found = IndexMap::new();
    for kind in ["skill", "prompt"] {
        let named = references(content, kind).flat_map(|name| sibling(all, prompt, kind, name));
        found.extend(named.map(|other| (&other.id, other)));
    }
    for name in &prompt.references {
        match sibling(all, prompt, "prompt", name) {
            Ok(other) => drop(found.insert(&other.id, other)),
            Err(error) => warnings.push(error.message),
        }
    }
    Ok(found.into_values().filter(|other| other.id != prompt.id).collect())
}

fn sibling<'a>(all: &'a Prompts, from: &Prompt, kind: &str, name: &str) -> Result<&'a Prompt> {
    let id = full_id(from, kind, name);
    all.find(&format!("{}:{id}", from.source))
        .or_else(|_| all.find(&id))
        .map_err(|_| broken(format!("The {kind} '{name}' was not found")))
}

/// A bare name is in the prompt's own group, and the type may be left out.
fn full_id(from: &Prompt, kind: &str, name: &str) -> String {
    match name.split('/').collect::<Vec<_>>()[..] {
        [name] => format!("{}/{kind}/{name}", from.group),
        [owner, name] => format!("{owner}/{kind}/{name}"),
        _ => name.to_owned(),
    }
}

fn broken(message: String) -> Error {
    Error::new(Code::PromptInvalid, message)
}

fn in_place(error: &Error, warnings: &mut Vec<String>) -> String {
    if !warnings.contains(&error.message) {
        warnings.push(error.message.clone());
    }
    format!("[ERROR: {error}]")
}

struct Filler<'a> {
    app: &'a App,
    all: &'a Prompts,
    prompt: &'a Prompt,
    arguments: &'a Arguments,
}

/// The results of the prefill calls, by tool name.
type Prefilled = HashMap<String, Result<Value>>;

impl Filler<'_> {
    async fn run(&self, context: &CallContext, warnings: &mut Vec<String>) -> Result<String> {
        let content = self.prompt.content.as_ref().map_err(Error::clone)?;
        let mut prefilled = Prefilled::new();
        for Prefill { tool, params } in &self.prompt.prefill {
            let target = self.app.catalog.read(|index| {
                let tool = self.tool(index, tool)?;
                Ok((tool.name().to_owned(), tool.spec()?.annotations.read_only_hint))
            });
            // An unknown tool is reported where its placeholder stands.
            let Ok((name, is_read_only)) = target else { continue };
            let result = if is_read_only {
                let params = self.with_inputs(params);
                self.app.catalog.call(&name, &params, &self.app.keys, context).await.content
            } else {
                Err(broken(format!("{name} is not read-only, so only an explicit call runs it")))
            };
            prefilled.insert(name, result);
        }

        let (text, found) = self.app.catalog.read(|index| {
            let mut found = warnings.clone();
            let text = fill(content, |kind, reference| {
                let text = self.text(index, &prefilled, kind, reference);
                Some(text.unwrap_or_else(|error| in_place(&error, &mut found)))
            });
            Ok((text, found))
        })?;
        *warnings = found;
        Ok(text.trim().to_owned())
    }

    fn text(
        &self,
        index: &Index,
        prefilled: &Prefilled,
        kind: &str,
        reference: &str,
    ) -> Result<String> {
        match kind {
            "input" => Ok(self.arguments.get(reference).map_or("(not given)".to_owned(), as_text)),
            "tool" => {
                let (name, field) = reference
                    .rsplit_once(':')
                    .filter(|(_, field)| tool_text::FIELDS.contains(field))
                    .map_or((reference, None), |(name, field)| (name, Some(field)));
                let tool = self.tool(index, name)?;
                Ok(tool_text::field(tool.name(), &tool.spec()?, field))
            }
            "prefill" => match prefilled.get(self.tool(index, reference)?.name()) {
                Some(Ok(Value::String(text))) => Ok(text.clone()),
                Some(Ok(data)) => Ok(data.to_string()),
                Some(Err(error)) => Err(broken(format!("Prefill execution failed: {error}"))),
                None => Err(broken(format!("'{reference}' is not in the prefill list"))),
            },
            "skill" | "prompt" => {
                Ok(format!("`{}`", sibling(self.all, self.prompt, kind, reference)?.id))
            }
            "resource" => Ok(format!("`{}`", full_id(self.prompt, kind, reference))),
            list => shared_lists::find(self.app, list)?.read()?.text(reference),
        }
    }

    fn tool<'a>(&self, index: &'a Index, name: &str) -> Result<ToolRef<'a>> {
        let mut own = self.prompt.tools.iter().flat_map(|id| tools_of(index, id));
        let id = full_id(self.prompt, "tool", name);
        own.find(|tool| tool.route() == name || tool.plain_id() == id)
            .or_else(|| index.find(&id))
            .or_else(|| index.find(name))
            .ok_or_else(|| broken(format!("Tool '{name}' not found")))
    }

    fn with_inputs(&self, params: &Arguments) -> Arguments {
        let filled = |(name, value): (&String, _)| Some((name.clone(), self.with_input(value)?));
        params.iter().filter_map(filled).collect()
    }

    /// A value that is one placeholder keeps the argument's type, and is left out if that was not given.
    fn with_input(&self, value: &Value) -> Option<Value> {
        match value {
            Value::String(text) => match parts(text)[..] {
                [Part::Placeholder { kind: "input", reference }] => {
                    self.arguments.get(reference).cloned()
                }
                _ => Some(Value::from(fill(text, |kind, name| {
                    (kind == "input")
                        .then(|| self.arguments.get(name).map(as_text).unwrap_or_default())
                }))),
            },
            Value::Array(items) => {
                Some(items.iter().filter_map(|item| self.with_input(item)).collect())
            }
            Value::Object(fields) => Some(self.with_inputs(fields).into()),
            other => Some(other.clone()),
        }
    }
}
