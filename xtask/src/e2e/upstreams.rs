//! The reference servers as sources of tools.

use std::fs;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Stage;
use crate::isolated;
use crate::process::{Listening, output};
use crate::user::User;

pub fn filesystem(stage: &Stage) -> Result<String> {
    let user = stage.user()?;
    let docs = user.home().canonicalize()?.join("docs");
    fs::create_dir(&docs)?;
    let added = user.run(&["server", "add", "files", "--", "mcp-server-filesystem", "docs"])?;

    let found = user.run(&["search", "create", "a", "directory"])?;
    expect(&found["tools"][0]["name"], "create_directory_files")?;

    let (file, text) = (docs.join("note.txt"), "\"Grüße\" \\ ${HOME}\n世界\n");
    let path = format!("path={}", file.display());
    user.run(&["call", "write_file_files", &path, &format!("content={text}")])?;
    expect(&json!(fs::read_to_string(&file)?), text)?;
    expect(&user.run(&["call", "read_text_file_files", &path])?["content"]["content"], text)?;
    let head = user.run(&["call", "read_text_file_files", &path, "head=1"])?;
    expect(&head["content"]["content"], "\"Grüße\" \\ ${HOME}")?;

    let outside = format!("path={}", user.home().join("outside.txt").display());
    let refused = user.flowmcp(&["call", "write_file_files", &outside, "content=x"]).output()?;
    expect(&serde_json::from_slice::<Value>(&refused.stdout)?["code"], "MCP-006")?;
    Ok(format!("{} tools; searched, wrote and read", added["toolCount"]))
}

pub fn everything(stage: &Stage) -> Result<String> {
    isolated::run("everything-server", || {
        let user = stage.user()?;
        let folder = stage.peers.folder.to_string_lossy();
        let npx = ["npx", "--offline", "--prefix", &folder, "mcp-server-everything"];
        user.run(&[["server", "add", "stdio", "--"].as_slice(), &npx].concat())?;
        exercise(&user, "stdio")?;

        for (name, mode, path) in [("http", "streamableHttp", "mcp"), ("sse", "sse", "sse")] {
            let server = Listening::start(|port| {
                let mut command = user.command("mcp-server-everything");
                command.arg(mode).env("PORT", port.to_string()).stderr(Stdio::null());
                command
            })?;
            let url = format!("http://127.0.0.1:{}/{path}", server.port);
            expect(&user.run(&["server", "add", name, "--url", &url])?["transport"], name)?;
            exercise(&user, name)?;
        }

        let mut example = user.command(stage.built.executable("client")?);
        example.args(["mcp-server-everything", "trigger-long-running-operation"]);
        let printed = output(example.arg(r#"{"duration": 0.2, "steps": 2}"#))?;
        ensure!(
            printed.contains("progress 1\nprogress 2\nresult "),
            "the example printed {printed}"
        );
        Ok("tools, resources and prompts over stdio, Streamable HTTP and HTTP+SSE".to_owned())
    })
}

fn exercise(user: &User, name: &str) -> Result<()> {
    let call = |tool: &str, arguments: &[&str]| {
        let called = user.run(&[&["call", &format!("{tool}_{name}")], arguments].concat())?;
        anyhow::Ok(called["content"].clone())
    };
    expect(&call("get_sum", &["a=1.5", "b=2"])?, "The sum of 1.5 and 2 is 3.5.")?;
    expect(&call("get_tiny_image", &[])?[1]["type"], "image")?;
    // Its items have fractional priorities.
    let annotated = call("get_annotated_message", &["messageType=success", "includeImage=true"])?;
    expect(&annotated[0]["annotations"]["priority"], json!(0.7))?;
    let weather = call("get_structured_content", &["location=Chicago"])?;
    ensure!(weather["temperature"].is_number(), "not structured: {weather}");

    let resources = user.run(&["server", "resources", name])?;
    let uri = &resources["resources"][0]["uri"];
    let read = user.run(&["server", "resources", name, uri.as_str().unwrap_or_default()])?;
    expect(&read["contents"][0]["uri"], uri.clone())?;
    let prompt = user.run(&["server", "prompts", name, "args-prompt", "city=Bonn"])?;
    expect(&prompt["messages"][0]["content"]["text"], "What's weather in Bonn?")
}

pub fn expect(found: &Value, wanted: impl Into<Value>) -> Result<()> {
    let wanted = wanted.into();
    ensure!(*found == wanted, "expected {wanted}, found {found}");
    Ok(())
}
