//! What a JSON Schema says about one value, through its references and alternatives.

use flowmcp_tool::Kind;
use serde_json::Value;

use crate::plain;

/// Ends the search in a schema that refers to itself, or is built to be slow.
const MOST_PARTS: usize = 256;

/// The subschemas that may apply to a value. It serves to describe and to convert, never to judge.
pub struct Shape<'a> {
    root: &'a Value,
    /// Each with whether it always applies, rather than being one alternative.
    parts: Vec<(&'a Value, bool)>,
    /// How many of the parts were given; the others were reached from them.
    starts: usize,
}

impl<'a> Shape<'a> {
    pub fn of(root: &'a Value) -> Self {
        Self::gather(root, [root])
    }

    /// The shape of subschemas whose references point into `root`.
    pub fn gather(root: &'a Value, starts: impl IntoIterator<Item = &'a Value>) -> Self {
        Self::walk(root, starts, false)
    }

    /// Only the first of each set of alternatives that is more than null, as if it were the only one.
    pub(crate) fn first_alternative(&self) -> Self {
        Self::walk(self.root, self.starts(), true)
    }

    /// False says nothing; see `plain::is_valid`.
    pub(crate) fn plainly_allows(&self, value: &Value) -> bool {
        self.starts().all(|schema| plain::is_valid(self.root, schema, value))
    }

    fn starts(&self) -> impl Iterator<Item = &'a Value> {
        self.parts[..self.starts].iter().map(|(part, _)| *part)
    }

    fn walk(root: &'a Value, starts: impl IntoIterator<Item = &'a Value>, choose: bool) -> Self {
        let mut parts: Vec<_> = starts.into_iter().map(|start| (start, true)).collect();
        let (starts, mut next) = (parts.len(), 0);
        while let Some(&(part, is_certain)) = parts.get(next).filter(|_| parts.len() < MOST_PARTS) {
            let listed = |key| part.get(key).and_then(Value::as_array).into_iter().flatten();
            let target = part["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
            parts.extend(target.into_iter().chain(listed("allOf")).map(|it| (it, is_certain)));
            let branches = ["then", "else"].into_iter().filter_map(|key| part.get(key));
            let mut alternatives = listed("anyOf").chain(listed("oneOf"));
            if choose {
                parts.extend(alternatives.find(|it| it["type"] != "null").map(|it| (it, true)));
            } else {
                parts.extend(alternatives.chain(branches).map(|it| (it, false)));
            }
            next += 1;
        }
        Self { root, parts, starts }
    }

    pub(crate) fn all(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |(part, _)| part.get(key))
    }

    pub fn get(&self, key: &str) -> Option<&'a Value> {
        self.all(key).next()
    }

    pub fn property(&self, name: &str) -> Self {
        let schema = |(part, _): &(&'a Value, bool)| {
            part["properties"].get(name).or(part.get("additionalProperties"))
        };
        Self::gather(self.root, self.parts.iter().filter_map(schema))
    }

    pub fn item(&self, position: usize) -> Self {
        let schema = |(part, _): &(&'a Value, bool)| {
            part["prefixItems"].get(position).or(part["items"].get(position)).or(part.get("items"))
        };
        Self::gather(self.root, self.parts.iter().filter_map(schema))
    }

    pub fn property_names(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        for name in self.all("properties").filter_map(Value::as_object).flat_map(|it| it.keys()) {
            if !names.contains(&name.as_str()) {
                names.push(name.as_str());
            }
        }
        names
    }

    pub fn requires(&self, name: &str) -> bool {
        let certain = self.parts.iter().filter(|(_, is_certain)| *is_certain);
        certain.filter_map(|(part, _)| part["required"].as_array()).flatten().any(|it| it == name)
    }

    /// Whether names beyond `property_names` are meant to be given. Mere silence does not count as that.
    pub fn is_open(&self) -> bool {
        let mut rest = self.all("additionalProperties").chain(self.all("unevaluatedProperties"));
        let names = self.property_names();
        let mut required = self.all("required").filter_map(Value::as_array).flatten();
        match rest.next() {
            _ if self.get("patternProperties").or(self.get("dependentSchemas")).is_some() => true,
            Some(first) => first != false || rest.any(|other| other != false),
            None => names.is_empty() || required.any(|it| names.iter().all(|name| it != name)),
        }
    }

    /// The JSON types that the value may have; none if the schema does not say.
    pub fn types(&self) -> impl Iterator<Item = &'a str> {
        let named = self
            .all("type")
            .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        let choices =
            self.all("enum").filter_map(Value::as_array).flatten().chain(self.all("const"));
        named.filter_map(Value::as_str).chain(choices.map(|choice| -> &str { type_of(choice) }))
    }

    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.types().filter_map(|name| match name {
            "string" => Some(Kind::String),
            "number" | "integer" => Some(Kind::Number),
            "boolean" => Some(Kind::Boolean),
            "array" => Some(Kind::Array),
            "object" => Some(Kind::Object),
            _ => None,
        })
    }
}

pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
