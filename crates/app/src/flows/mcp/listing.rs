//! The actions that only read: tools, resources and prompts. Every field that a script can name is there.

use std::time::Duration;

use flowmcp_flow::ir::Mcp;
use flowmcp_mcp::model::GetPromptRequestParams;
use flowmcp_tool::{Code, Error, Result, as_text, nearest};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::connection::Connection;
use super::input::Input;

const RESOURCE: [&str; 4] = ["uri", "name", "description", "mimeType"];

pub async fn ask(
    server: &Connection,
    action: Mcp,
    input: Input<'_>,
    limit: Duration,
) -> Result<Json> {
    Ok(match action {
        Mcp::ListTools => tools(server, input, limit).await?,
        Mcp::SelectTool => select(&tools(server, input, limit).await?, input.text("toolName")?)?,
        Mcp::ListResources => {
            let all = server.ask(limit, |client| async move { client.list_resources().await });
            records(&all.await?, &RESOURCE, |_| {})
        }
        Mcp::ListResourceTemplates => {
            let all = server.ask(limit, |it| async move { it.list_resource_templates().await });
            records(&all.await?, &RESOURCE, |it| it["uri"] = it["uriTemplate"].clone())
        }
        Mcp::ListPrompts => {
            let all = server.ask(limit, |client| async move { client.list_prompts().await });
            records(&all.await?, &["name", "description"], |prompt| {
                prompt["arguments"] =
                    prompt["arguments"].as_array().cloned().unwrap_or_default().into();
            })
        }
        Mcp::ReadResource => {
            let uri = input.text("uri")?;
            let read = server.ask(limit, |client| async move { client.read_resource(uri).await });
            let text = |part: &Json| as_text(part.get("text").unwrap_or(&part["blob"]));
            lines(&read.await?.contents, text)
        }
        Mcp::GetPrompt => {
            // A prompt's arguments are all text.
            let arguments =
                input.arguments().into_iter().map(|(name, it)| (name, as_text(&it).into()));
            let prompt = GetPromptRequestParams::new(input.text("name")?)
                .with_arguments(arguments.collect());
            let filled = server.ask(limit, |client| async move { client.get_prompt(prompt).await });
            lines(&filled.await?.messages, |message| {
                let content = &message["content"];
                as_text(content.get("text").or(content["resource"].get("text")).unwrap_or(content))
            })
        }
        other => unreachable!("{other:?} is no listing"),
    })
}

pub async fn tools(server: &Connection, input: Input<'_>, limit: Duration) -> Result<Json> {
    let all = server.ask(limit, |client| async move { client.list_tools().await }).await?;
    let handle = input.get("server").to_json();
    let tools = records(&all, &["name", "description"], |tool| tool["server"] = handle.clone());
    server.learn(&tools);
    Ok(tools)
}

fn select(tools: &Json, name: &str) -> Result<Json> {
    let tools = || tools.as_array().into_iter().flatten();
    tools().find(|tool| tool["name"] == name).cloned().ok_or_else(|| {
        let names: Vec<_> = tools().filter_map(|tool| tool["name"].as_str()).collect();
        let fix = match nearest(name, names.iter().copied()) {
            Some(near) => format!("Did you mean {near}?"),
            None if names.is_empty() => "The server has no tools.".to_owned(),
            None => format!("Its tools are: {}.", names.join(", ")),
        };
        Error::new(Code::ToolNotFound, format!("The server has no tool \"{name}\"")).fix(fix)
    })
}

fn records(items: &[impl Serialize], texts: &[&str], complete: impl Fn(&mut Json)) -> Json {
    let record = |item| {
        let mut record = json!(item);
        complete(&mut record);
        for name in texts {
            record[name] = record[name].as_str().unwrap_or_default().into();
        }
        record
    };
    items.iter().map(record).collect()
}

fn lines(items: &[impl Serialize], text: impl Fn(&Json) -> String) -> Json {
    items.iter().map(|item| text(&json!(item))).collect::<Vec<_>>().join("\n").into()
}
