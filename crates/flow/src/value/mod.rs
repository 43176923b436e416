//! The values of a running flow: JSON that is cheap to copy and knows its own size.

mod compare;
mod json;
mod measured;
pub(crate) mod pool;
mod text;

use std::borrow::Cow;
use std::sync::Arc;

use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub(crate) use self::compare::Number;
pub use self::measured::Measured;
pub(crate) use self::measured::check_size;
pub(crate) use self::text::Source;
pub use self::text::Text;
use crate::Type;

pub type Fields = IndexMap<String, Value>;

/// Equality is by value: 1 equals 1.0, and the order of an object's fields does not count.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(into = "Json", try_from = "Json")]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Int(i64),
    /// Always finite.
    Double(f64),
    /// A JSON number whose digits neither of the above would keep.
    Digits(Arc<serde_json::Number>),
    Text(Arc<Text>),
    List(Arc<Measured<Vec<Value>>>),
    Object(Arc<Measured<Fields>>),
    /// Refers to one of the machine's objects, which can change.
    Reference(usize),
}

impl Value {
    /// A reference under this name leads to an object's owner, and is left out when it is written.
    pub const OWNER: &str = "(owner)";

    pub fn zero(of: &Type) -> Self {
        match of {
            Type::Int => Self::Int(0),
            Type::Double => Self::Double(0.0),
            Type::Boolean => Self::Boolean(false),
            Type::String => Self::Text(Arc::default()),
            Type::Json => Self::Null,
            Type::List(_) => Self::List(Arc::default()),
        }
    }

    pub fn list(items: Vec<Self>) -> Result<Self> {
        Measured::list(items).map(|list| Self::List(Arc::new(list)))
    }

    pub fn object(fields: Fields) -> Result<Self> {
        Measured::object(fields).map(|object| Self::Object(Arc::new(object)))
    }

    /// This value as one of the type. Numbers convert where they stay the same; nothing else does.
    pub fn cast(self, to: &Type) -> Result<Self> {
        match (to, &self) {
            (Type::Json, _) | (Type::String, Self::Text(_)) => Ok(self),
            (Type::String, _) => Err(self.is_not("a String")),
            (Type::Boolean, _) => self.boolean().map(Self::Boolean),
            (Type::Int, _) => self.int().map(Self::Int),
            (Type::Double, _) => self.double().map(Self::Double),
            (Type::List(item), Self::List(_)) if **item == Type::Json => Ok(self),
            (Type::List(of), _) => {
                let items = self.items()?.iter().map(|item| item.clone().cast(of));
                Self::list(items.collect::<Result<_>>()?)
            }
        }
    }

    pub fn boolean(&self) -> Result<bool> {
        match self {
            Self::Boolean(flag) => Ok(*flag),
            _ => Err(self.is_not("a Boolean")),
        }
    }

    pub fn int(&self) -> Result<i64> {
        Number::of(self).and_then(Number::whole).ok_or_else(|| self.is_not("an Int"))
    }

    pub fn double(&self) -> Result<f64> {
        let number = Number::of(self).map(Number::double);
        number.filter(|double| double.is_finite()).ok_or_else(|| self.is_not("a Double"))
    }

    pub fn text(&self) -> Result<&str> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(self.is_not("a String")),
        }
    }

    pub fn items(&self) -> Result<&[Self]> {
        match self {
            Self::List(items) => Ok(items),
            _ => Err(self.is_not("a List")),
        }
    }

    /// Text as it is, and anything else as compact JSON.
    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            other => Cow::Owned(other.to_json().to_string()),
        }
    }

    pub(crate) fn is_not(&self, wanted: &str) -> Error {
        const LONGEST_QUOTE: usize = 60;
        let found = match self {
            Self::List(_) => "a list".to_owned(),
            Self::Object(_) | Self::Reference(_) => "an object".to_owned(),
            Self::Text(text) if text.len() > LONGEST_QUOTE => "a long text".to_owned(),
            short => short.to_json().to_string(),
        };
        Error::new(Code::FlowType, format!("expected {wanted}, not {found}"))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(Arc::new(text.into()))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}
