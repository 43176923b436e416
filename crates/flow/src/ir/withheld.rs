//! What a run uses and must not record.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Origin;
use crate::Value;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Withheld {
    /// The file and the action to compile again, for the literals.
    pub file: PathBuf,
    pub action: Option<String>,
    pub secrets: Vec<Secret>,
    /// Names of the run's inputs.
    pub inputs: Vec<String>,
    /// The effects whose results are withheld. A run cannot be resumed after one of them.
    pub results: Vec<Origin>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Secret {
    pub source: SecretSource,
    /// Never pinned, so whoever starts or resumes a run supplies it.
    #[serde(skip)]
    pub value: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SecretSource {
    /// A literal, known by its function and by the `NAME=` that it sets.
    Literal { function: String, names: Vec<String> },
    /// A literal that is lifted only because it holds the value of another.
    Repeat { function: String },
    /// One of the user's keys.
    Key(String),
}

impl Withheld {
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty() && self.inputs.is_empty() && self.results.is_empty()
    }

    pub fn key_names(&self) -> Vec<String> {
        let name = |secret: &Secret| match &secret.source {
            SecretSource::Key(name) => Some(name.clone()),
            _ => None,
        };
        self.secrets.iter().filter_map(name).collect()
    }

    /// What is worth hiding in a text that is, or will be part of, a list of `NAME=value`.
    pub fn values_in(text: &str) -> impl Iterator<Item = &str> {
        let values = text.split([',', '\n']).flat_map(|piece| match setting(piece) {
            Some((_, value)) => [value, ""],
            None => [piece, piece.split_once('=').map_or("", |(_, value)| value)],
        });
        // A value may have commas of its own, between pieces that are too short to hide.
        let whole = Some(text).filter(|text| !text.contains('='));
        values.chain(whole).map(str::trim).filter(|value| Self::is_worth_hiding(value))
    }

    pub fn is_worth_hiding(value: &str) -> bool {
        value.len() >= 4 && !["true", "false"].contains(&value)
    }

    pub fn names_in(text: &str) -> Vec<String> {
        text.split(',').filter_map(setting).map(|(name, _)| name.to_owned()).collect()
    }
}

/// Base64 has `=` too, so only a name in the usual style counts as one.
fn setting(piece: &str) -> Option<(&str, &str)> {
    let (name, value) = piece.split_once('=').map(|(name, value)| (name.trim(), value))?;
    let is_name = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    (is_name && !value.starts_with('=') && (name.len() < 12 || name.contains('_')))
        .then_some((name, value))
}
