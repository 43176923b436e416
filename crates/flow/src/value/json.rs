//! Values to and from JSON.

use std::sync::Arc;

use flowmcp_tool::{Error, Result};
use serde_json::{Number, Value as Json};

use super::measured::check_depth;
use super::{Value, check_size};

impl Value {
    /// A reference becomes null; `resolved` replaces references first.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null | Self::Reference(_) => Json::Null,
            Self::Boolean(flag) => (*flag).into(),
            Self::Int(int) => (*int).into(),
            Self::Double(double) => (*double).into(),
            Self::Digits(number) => Json::Number(Number::clone(number)),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Object(fields) => {
                fields.iter().map(|(name, value)| (name.as_str(), value.to_json())).collect()
            }
        }
    }

    /// Fails if the JSON is nested too deeply to become a value.
    pub fn check_depth_of(json: &Json) -> Result<()> {
        fn within(json: &Json, depth: usize) -> Result<()> {
            let inside = |part| within(part, depth + 1);
            match json {
                Json::Array(items) => check_depth(depth).and(items.iter().try_for_each(inside)),
                Json::Object(fields) => {
                    check_depth(depth).and(fields.values().try_for_each(inside))
                }
                _ => Ok(()),
            }
        }
        within(json, 1)
    }

    /// A copy in which each reference is replaced by what its object holds now.
    pub(crate) fn resolved(&self, objects: &[Self]) -> Result<Self> {
        if objects.is_empty() { Ok(self.clone()) } else { self.resolve(objects, 0) }
    }

    fn resolve(&self, objects: &[Self], depth: usize) -> Result<Self> {
        check_depth(depth)?;
        match self {
            Self::Reference(object) => objects[*object].resolve(objects, depth),
            Self::List(items) => {
                let mut list = super::Measured::<Vec<Self>>::default();
                items.iter().try_for_each(|item| list.push(item.resolve(objects, depth + 1)?))?;
                Ok(Self::List(Arc::new(list)))
            }
            Self::Object(fields) => {
                let mut object = super::Measured::<super::Fields>::default();
                for (name, value) in fields.iter() {
                    if name == Self::OWNER && matches!(value, Self::Reference(_)) {
                        continue;
                    }
                    object.insert(name.clone(), value.resolve(objects, depth + 1)?)?;
                }
                Ok(Self::Object(Arc::new(object)))
            }
            plain => Ok(plain.clone()),
        }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        value.to_json()
    }
}

/// Fails only on a value that is too large or too deep.
impl TryFrom<Json> for Value {
    type Error = Error;

    fn try_from(json: Json) -> Result<Self> {
        match json {
            Json::Null => Ok(Self::Null),
            Json::Bool(flag) => Ok(Self::Boolean(flag)),
            Json::Number(number) => Ok(from_number(number)),
            Json::String(text) => check_size(text.len()).map(|()| text.into()),
            Json::Array(items) => {
                Self::list(items.into_iter().map(Self::try_from).collect::<Result<_>>()?)
            }
            Json::Object(fields) => {
                let fields = fields.into_iter().map(|(name, value)| Ok((name, value.try_into()?)));
                Self::object(fields.collect::<Result<_>>()?)
            }
        }
    }
}

fn from_number(number: Number) -> Value {
    let is_exact = |double: &f64| Number::from_f64(*double).as_ref() == Some(&number);
    let int = number.as_i64().filter(|_| number.as_str() != "-0").map(Value::Int);
    int.or_else(|| number.as_f64().filter(is_exact).map(Value::Double))
        .unwrap_or_else(|| Value::Digits(Arc::new(number)))
}
