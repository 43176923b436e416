//! `resource`: making a schema's writable databases, and moving old ones to where they now belong.

mod create;
mod migrate;

use flowmcp_schema::resource::Places;
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;

pub use self::create::{Creation, create};
pub use self::migrate::{Relocation, migrate};
use crate::Home;

/// Shown what is about to happen, line by line. An error stops the command before any change.
pub type Confirm<'a> = &'a dyn Fn(&[String]) -> Result<()>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Created,
    Migrated,
    DryRun,
    Skipped,
    Failed,
}

/// `basis` is what stands in the place of `flowmcp` in `.flowmcp`.
fn places(home: &Home, basis: &str) -> Result<Places> {
    if basis.is_empty() || !basis.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        return Err(Error::new(Code::ResourceSetup, format!("\"{basis}\" is not a folder's name"))
            .fix("Give --basis letters, digits and hyphens, without the dot."));
    }
    let folder = format!(".{basis}/resources");
    let (global, project) = (home.user.join(&folder), home.cwd.join(&folder));
    Ok(Places { global, project, ..home.places() })
}

fn failure<'a>(reasons: impl Iterator<Item = &'a String>) -> Option<Error> {
    let reasons: Vec<_> = reasons.cloned().collect();
    (!reasons.is_empty()).then(|| Error::several(Code::ResourceSetup, reasons))
}
