//! The types of a flow's values.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Type {
    Int,
    Double,
    Boolean,
    String,
    /// Any value. It fits anywhere, and is checked when it is used.
    Json,
    List(Box<Type>),
}

const DEEPEST_LIST: usize = 16;

impl Type {
    pub fn list(item: Self) -> Self {
        Self::List(Box::new(item))
    }

    /// As `list`, for an item whose type was inferred, and so may be deeper than can be written.
    pub(crate) fn list_of(item: Self) -> Self {
        let lists = std::iter::successors(Some(&item), |of| match of {
            Self::List(item) => Some(&**item),
            _ => None,
        });
        Self::list(if lists.count() > DEEPEST_LIST { Self::Json } else { item })
    }

    /// Whether a value of this type can be given where `wanted` is, perhaps through a cast.
    pub fn fits(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Json, _) | (_, Self::Json) | (Self::Int, Self::Double) => true,
            (Self::List(item), Self::List(wanted)) => item.fits(wanted),
            _ => self == wanted,
        }
    }

    pub fn json_schema(&self) -> Json {
        match self {
            Self::Int => json!({ "type": "integer" }),
            Self::Double => json!({ "type": "number" }),
            Self::Boolean => json!({ "type": "boolean" }),
            Self::String => json!({ "type": "string" }),
            Self::Json => json!({}),
            Self::List(item) => json!({ "type": "array", "items": item.json_schema() }),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(item) => write!(f, "List<{item}>"),
            simple => write!(f, "{simple:?}"),
        }
    }
}

/// Letter case and spaces do not matter, and Java's names are understood.
impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.to_lowercase().replace(char::is_whitespace, "");
        let (mut inner, mut lists) = (plain.as_str(), 0);
        while lists < DEEPEST_LIST
            && let Some(item) = inner.strip_prefix("list<").and_then(|rest| rest.strip_suffix('>'))
        {
            (inner, lists) = (item, lists + 1);
        }
        let innermost = match inner {
            "int" | "integer" | "long" => Self::Int,
            "double" | "float" => Self::Double,
            "boolean" | "bool" => Self::Boolean,
            "string" => Self::String,
            "json" | "object" => Self::Json,
            "list" => Self::list(Self::Json),
            _ => return Err(format!("\"{text}\" is not a type")),
        };
        Ok((0..lists).fold(innermost, |item, _| Self::list(item)))
    }
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Type> for String {
    fn from(of: Type) -> Self {
        of.to_string()
    }
}
