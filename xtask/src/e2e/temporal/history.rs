//! What Temporal has stored.

use std::io::Read;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::DeflateDecoder;
use serde_json::Value;

use super::items;
use crate::temporal::Server;

/// The executions of a run: more than one if it continued as new.
pub fn executions(server: &Server, id: &str) -> Result<Vec<Value>> {
    let query = format!("WorkflowId = '{id}' AND WorkflowType = 'flowmcp'");
    Ok(items(&server.ask(&["workflow", "list", "--query", &query])?).to_vec())
}

/// The history of a run's last execution as text, and then each payload in it, decoded.
pub fn as_text(server: &Server, id: &str) -> Result<String> {
    let history = server.ask(&["workflow", "show", "--workflow-id", id])?;
    let mut text = history.to_string();
    add_payloads(&history, &mut text)?;
    Ok(text)
}

fn add_payloads(value: &Value, text: &mut String) -> Result<()> {
    if let (Some(encoding), Some(data)) =
        (value["metadata"]["encoding"].as_str(), value["data"].as_str())
    {
        let encoding = String::from_utf8(BASE64_STANDARD.decode(encoding)?)?;
        let data = &BASE64_STANDARD.decode(data)?[..];
        let mut reader: Box<dyn Read> = match &*encoding {
            "json/deflate" => Box::new(DeflateDecoder::new(data)),
            _ => Box::new(data),
        };
        reader
            .read_to_string(text)
            .with_context(|| format!("cannot read a payload in {encoding}"))?;
    }
    let fields = value.as_object().into_iter().flat_map(|object| object.values());
    fields.chain(items(value)).try_for_each(|inner| add_payloads(inner, text))
}
