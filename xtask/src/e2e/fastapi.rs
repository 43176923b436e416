//! A running FastAPI service, imported from its own document.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use super::Stage;
use super::upstreams::expect;
use crate::process::{Listening, output};

pub fn run(stage: &Stage) -> Result<String> {
    let (user, python) = (stage.user()?, stage.peers.python()?);
    let service = Listening::start(|port| {
        let mut command = user.command(&python);
        command.arg(stage.peers.folder.join("shop_service.py")).arg(port.to_string());
        command
    })?;
    let url = format!("http://127.0.0.1:{}/openapi.json", service.port);
    let added = user.run(&["openapi", "add", &url, "--namespace", "shop"])?;
    expect(&added["skipped"], json!([]))?;
    let key = added["keys"][0]["name"].as_str().unwrap_or_default();

    let call = |words: &[&str]| {
        let printed = user.flowmcp(&[&["call"], words].concat()).output()?.stdout;
        let answer: Value = serde_json::from_slice(&printed)?;
        anyhow::Ok(answer.get("content").unwrap_or(&answer).clone())
    };
    let store = ["store_item_shop", "id=1", "body_id=7", "name=Desk", "price=12.5"];
    expect(&call(&store)?["code"], "ENV-001")?;
    fs::write(user.home().join(".flowmcp/.env"), format!("{key}=staff-key-1234\n"))?;
    let desk = json!({"id": 7, "name": "Desk", "price": 12.5});
    expect(&call(&store)?, desk.clone())?;
    expect(&call(&["read_item_shop", "id=1"])?, desk)?;
    expect(&call(&["read_item_shop", "id=9"])?["code"], "NET-002")?;
    expect(&call(&["store_item_shop", "id=1", "name=Desk", "price=0"])?["code"], "CAL-003")?;

    let echo = ["echo_shop", "text=ü ?#%", "size=1,2", "x-trace=a b", "theme=dark"];
    expect(&call(&echo)?, json!(["ü ?#%", [1, 2], "a b", "dark"]))?;
    expect(&call(&["add_note_shop", "text=a&b=c+d", "stars=4,5"])?, json!(["a&b=c+d", [4, 5]]))?;
    let photo = json!({"data": "/wANCg==", "encoding": "base64", "filename": "a.png", "mimeType": "image/png"});
    let upload = json!({"photo": photo, "caption": "Grüße"}).to_string();
    expect(
        &call(&["add_photo_shop", &upload])?,
        json!(["a.png", "image/png", "ff000d0a", "Grüße"]),
    )?;

    output(
        user.command(&python).arg(stage.peers.folder.join("shop_client.py")).arg(&stage.flowmcp),
    )?;
    Ok(format!("{} tools, called by command line and over MCP", added["toolCount"]))
}
