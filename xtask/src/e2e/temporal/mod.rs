//! Flows on Temporal's development server. Each suite starts one of its own.

mod api;
pub mod commands;
pub mod crashes;
mod flows;
mod history;
pub mod limits;
pub mod long_runs;
mod member;
pub mod parity;
pub mod serving;
mod team;
pub mod tls;
mod web;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Checks the fields that `wanted` has, which are named by JSON Pointers without the first slash.
fn expect_fields(found: &Value, wanted: Value) -> Result<()> {
    for (field, value) in wanted.as_object().context("fields are in an object")? {
        let is_so = found.pointer(&format!("/{field}")) == Some(value);
        ensure!(is_so, "expected {field} to be {value} in {}", excerpt(found));
    }
    Ok(())
}

fn expect_mention(found: &Value, words: &str) -> Result<()> {
    ensure!(found.to_string().contains(words), "expected \"{words}\" in {}", excerpt(found));
    Ok(())
}

fn excerpt(value: &Value) -> String {
    value.to_string().chars().take(2000).collect()
}

fn id_of(run: &Value) -> Result<String> {
    let id = run["runId"].as_str().with_context(|| format!("no run: {}", excerpt(run)))?;
    Ok(id.to_owned())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    items(list).iter().map(|item| item[field].clone()).collect()
}
