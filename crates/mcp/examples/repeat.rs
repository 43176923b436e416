//! Calls one tool again and again: `repeat COMMAND TOOL COUNT`. `cargo xtask bench fml` compares a script with this.

#![expect(clippy::print_stdout, reason = "it is a program")]

use std::error::Error;

use flowmcp_mcp::client::{Client, Endpoint, Options, Program};
use flowmcp_mcp::model::{CallToolRequestParams, object};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [command, tool, count] = &args[..] else {
        return Err("usage: repeat COMMAND TOOL COUNT".into());
    };
    let endpoint = Endpoint::Stdio(Program::new(command, [""; 0]));
    let client = Client::connect(&endpoint, Options::default()).await?;
    let tools = client.list_tools().await?;
    let tool = tools.iter().find(|known| known.name == *tool).ok_or("no such tool")?;
    let mut last = String::new();
    for turn in 0..count.parse::<u32>()? {
        let arguments = object(json!({ "text": format!("call {turn}") }));
        let result = client
            .call_tool(CallToolRequestParams::new(tool.name.clone()).with_arguments(arguments))
            .await?;
        last =
            result.content.iter().filter_map(|item| Some(item.as_text()?.text.as_str())).collect();
    }
    client.close().await;
    println!("{}", json!({ "content": last }));
    Ok(())
}
