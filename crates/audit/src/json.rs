//! JSON that people write, with errors that name the field.

use std::path::Path;

use flowmcp_tool::{Code, Error, Result, files, json};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserializer, Serialize};
use serde_json::Value as Json;

pub fn take<'de, T: DeserializeOwned>(from: impl Deserializer<'de>, code: Code) -> Result<T> {
    serde_path_to_error::deserialize(from).map_err(|cause| Error::new(code, cause.to_string()))
}

pub fn parse<T: DeserializeOwned>(text: &str, code: Code) -> Result<T> {
    json::parse_strict::<IgnoredAny>(text).map_err(|cause| Error::new(code, cause.to_string()))?;
    take(&mut serde_json::Deserializer::from_str(text), code)
}

/// One of the orchestrator root's files, or `None` if it is not there.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parsed = files::read_optional(path)?.map(|text| parse(&text, Code::Project));
    parsed.transpose().map_err(|error| {
        error.within(path.display()).fix("Correct the file; flowmcp has left it as it is.")
    })
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("it is JSON") + "\n"
}

/// Adds the fields of one object to another.
pub fn extend(object: &mut Json, more: Json) {
    if let (Json::Object(fields), Json::Object(more)) = (object, more) {
        fields.extend(more);
    }
}
