//! Short hashes that equal those of a JavaScript implementation.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Area;

/// Compact JSON with sorted keys, as in RFC 8785.
pub fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => number
            .as_f64()
            .map_or("null".to_owned(), |number| ryu_js::Buffer::new().format(number).to_owned()),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(","))
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by(|(one, _), (other, _)| one.encode_utf16().cmp(other.encode_utf16()));
            let field = |(name, value): (&String, &Value)| {
                format!("{}:{}", Value::from(name.as_str()), canonical(value))
            };
            format!("{{{}}}", fields.into_iter().map(field).collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}

pub fn hash8(value: &Value) -> String {
    hex::encode(&Sha256::digest(canonical(value))[..4])
}

pub fn schema_hash(main: &Value) -> String {
    let mut main = main.clone();
    if let Some(fields) = main.as_object_mut() {
        fields.shift_remove("schemaHash");
    }
    hash8(&main)
}

pub fn task_id(slug: &str, areas: &[Area]) -> String {
    let mut names: Vec<_> = areas.iter().map(|area| area.name()).collect();
    names.sort_unstable();
    format!("{slug}--{}", hash8(&names.into()))
}
