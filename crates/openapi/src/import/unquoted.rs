//! Text that YAML takes for a number or a boolean, since its author left out the quotes.
//! Only the schema around `01234` or `1.10` shows that it is text, so a second reading fetches its spelling.

use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// The keywords that hold values of their schema's type.
const VALUES: [&str; 5] = ["enum", "const", "default", "example", "examples"];
/// What the first reading makes of a number such as `12e345`.
const NOT_FINITE: [&str; 3] = [".inf", "-.inf", ".nan"];

/// The parts of a document that lead to such text. Deserializing the document into them restores it.
pub enum Unquoted<'a> {
    Scalar(&'a mut Value),
    Items(Vec<Option<Unquoted<'a>>>),
    Fields(HashMap<&'a str, Unquoted<'a>>),
}

impl<'a> Unquoted<'a> {
    pub fn find(value: &'a mut Value, is_text: bool) -> Option<Self> {
        let is_of_text = is_string(&value["type"]) || is_string(&value["items"]["type"]);
        let is_server = value["url"].is_string();
        match value {
            Value::Object(fields) => {
                let mut found = HashMap::new();
                for (key, field) in fields {
                    let key = key.as_str();
                    let is_text = is_text
                        || is_of_text && VALUES.contains(&key)
                        || is_server && key == "variables";
                    found.extend(Self::find(field, is_text).map(|inner| (key, inner)));
                }
                (!found.is_empty()).then_some(Self::Fields(found))
            }
            Value::Array(items) => {
                let found: Vec<_> = items.iter_mut().map(|it| Self::find(it, is_text)).collect();
                found.iter().any(Option::is_some).then_some(Self::Items(found))
            }
            scalar => {
                let is_altered =
                    scalar.as_str().map_or(!scalar.is_null(), |it| NOT_FINITE.contains(&it));
                (is_text && is_altered).then_some(Self::Scalar(scalar))
            }
        }
    }
}

/// Whether a `type` allows text, and at most null besides.
fn is_string(kind: &Value) -> bool {
    let names = kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice);
    names.iter().filter_map(Value::as_str).filter(|name| *name != "null").eq(["string"])
}

impl<'de> DeserializeSeed<'de> for &mut Unquoted<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if let Unquoted::Scalar(value) = &mut *self {
            **value = Value::String(<String as Deserialize>::deserialize(deserializer)?);
            return Ok(());
        }
        deserializer.deserialize_any(self)
    }
}

/// The earlier of two equal keys is visited too, and may have another shape.
impl<'de> Visitor<'de> for &mut Unquoted<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list or a mapping")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if let Unquoted::Items(items) = self {
            for item in items {
                let read = match item {
                    Some(inner) => list.next_element_seed(inner)?,
                    None => list.next_element::<IgnoredAny>()?.map(|_| ()),
                };
                if read.is_none() {
                    return Ok(());
                }
            }
        }
        IgnoredAny.visit_seq(list).map(|_| ())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Unquoted::Fields(fields) = self else { return IgnoredAny.visit_map(map).map(|_| ()) };
        while let Some(key) = map.next_key::<String>()? {
            if let Some(inner) = fields.get_mut(key.as_str()) {
                map.next_value_seed(inner)?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
