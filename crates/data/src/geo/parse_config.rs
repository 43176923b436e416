//! The `parseConfig` of a `geo-csv` resource, in either of its two spellings.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CellType {
    Integer,
    Number,
    String,
    Boolean,
}

pub struct ParseConfig {
    pub separator: u8,
    pub has_decimal_comma: bool,
    pub has_header: bool,
    pub lat_column: String,
    pub lon_column: String,
    /// In the order written, which is that of the cells if there is no header.
    pub types: Vec<(String, CellType)>,
}

impl ParseConfig {
    pub fn read(config: &Value) -> Result<Self, String> {
        let config = config.as_object().ok_or("it must be an object")?;
        let text = |key: &str| config.get(key).and_then(Value::as_str);
        let column = |key| text(key).map(str::to_owned).ok_or(format!("{key} must name a column"));
        let separator = match text("separator").or(text("delimiter")).map(str::as_bytes) {
            Some(b"comma") => b',',
            Some(b"semicolon") => b';',
            Some(b"tab") => b'\t',
            Some(&[byte]) if !b"\"\r\n".contains(&byte) => byte,
            _ => return Err("separator must be comma, semicolon or tab".to_owned()),
        };
        // The spelling with `delimiter` has no `decimal`, and may leave out the types.
        let is_lenient = !config.contains_key("separator");
        let has_decimal_comma = match text("decimal") {
            Some("point") => false,
            Some("comma") => true,
            None if is_lenient => false,
            _ => return Err("decimal must be point or comma".to_owned()),
        };
        let types = match config.get("typeCoercion").or(config.get("columns")) {
            Some(Value::Object(types)) => read_types(types)?,
            None if is_lenient => Vec::new(),
            _ => return Err("typeCoercion must be an object, which may be empty".to_owned()),
        };
        Ok(Self {
            separator,
            has_decimal_comma,
            has_header: config.get("header") != Some(&Value::Bool(false)),
            lat_column: column("latColumn")?,
            lon_column: column("lonColumn")?,
            types,
        })
    }
}

fn read_types(types: &Map<String, Value>) -> Result<Vec<(String, CellType)>, String> {
    let read = |(column, kind): (&String, &Value)| match CellType::deserialize(kind) {
        Ok(kind) => Ok((column.clone(), kind)),
        Err(_) => Err(format!("the type of {column} must be integer, number, string or boolean")),
    };
    types.iter().map(read).collect()
}
