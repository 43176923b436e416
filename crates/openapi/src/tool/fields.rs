//! The properties of an object body, gathered through its references and alternatives.

use serde_json::{Map, Value, json};

use crate::definitions::{inlined, referred};

const DEEPEST: usize = 32;
const MOST_STEPS: usize = 2000;
/// What these say about an object cannot be said of its properties one by one.
const JOINT_RULES: [&str; 7] = [
    "not",
    "if",
    "dependentRequired",
    "minProperties",
    "maxProperties",
    "patternProperties",
    "propertyNames",
];

#[derive(Default)]
pub struct Fields {
    pub properties: Map<String, Value>,
    /// In every alternative.
    pub required: Vec<String>,
    /// What the author says of other properties.
    pub others: Option<Value>,
    /// Whether a body can fit each property and still be invalid.
    pub has_joint_rules: bool,
    /// Whether a list or a scalar is valid too.
    pub may_be_other: bool,
}

impl Fields {
    /// `None` if no object fits the schema.
    pub fn of(schema: &Value, definitions: &Value) -> Option<Self> {
        Walk { definitions, open: Vec::new(), steps: 0 }.gather(schema)
    }

    /// `join` gives the schema of a property that both have.
    fn absorb(&mut self, other: Self, join: fn(Value, Value) -> Value) {
        for (name, theirs) in other.properties {
            match self.properties.get_mut(&name) {
                Some(ours) if *ours == theirs || theirs == json!({}) => {}
                Some(ours) if *ours != json!({}) => *ours = join(ours.take(), theirs),
                _ => drop(self.properties.insert(name, theirs)),
            }
        }
        if self.others.as_ref().is_none_or(|ours| ours == false) && other.others.is_some() {
            self.others = other.others;
        }
        self.has_joint_rules |= other.has_joint_rules;
        self.may_be_other |= other.may_be_other;
    }

    fn and(&mut self, mut other: Self, join: fn(Value, Value) -> Value) {
        other.required.retain(|name| !self.required.contains(name));
        self.required.append(&mut other.required);
        self.absorb(other, join);
    }

    fn or(mut self, other: Self) -> Self {
        self.required.retain(|name| other.required.contains(name));
        self.has_joint_rules = true;
        self.absorb(other, |mut ours, theirs| match ours.get_mut("anyOf") {
            Some(Value::Array(all)) if all.contains(&theirs) => ours,
            _ => joined("anyOf", ours, theirs),
        });
        self
    }
}

fn joined(keyword: &str, mut ours: Value, theirs: Value) -> Value {
    let is_bare = ours.as_object().is_some_and(|it| it.len() == 1);
    match ours.get_mut(keyword) {
        Some(Value::Array(all)) if is_bare => all.push(theirs),
        _ => ours = Value::from_iter([(keyword, vec![ours, theirs])]),
    }
    ours
}

struct Walk<'a> {
    definitions: &'a Value,
    /// The schemas being gathered; a subtype refers back to the schema that lists it.
    open: Vec<&'a Value>,
    steps: usize,
}

impl<'a> Walk<'a> {
    fn gather(&mut self, schema: &'a Value) -> Option<Fields> {
        self.steps += 1;
        if self.open.iter().any(|open| std::ptr::eq(*open, schema)) {
            return Some(Fields::default());
        }
        if self.open.len() > DEEPEST || self.steps > MOST_STEPS {
            return Some(Fields { others: Some(true.into()), ..Fields::default() });
        }
        self.open.push(schema);
        let fields = self.own(schema).and_then(|own| self.with_parts(own, schema));
        self.open.pop();
        fields
    }

    fn own(&self, schema: &Value) -> Option<Fields> {
        let types = schema
            .get("type")
            .map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        let is_list = types.is_none() && schema.get("items").is_some();
        if is_list || types.is_some_and(|types| types.iter().all(|it| it != "object")) {
            return None;
        }
        let properties = schema["properties"].as_object().into_iter().flatten();
        let mut properties: Map<_, _> =
            properties.map(|(name, it)| (name.clone(), inlined(it, self.definitions))).collect();
        let required = schema["required"].as_array().into_iter().flatten();
        let required: Vec<_> = required.filter_map(Value::as_str).map(str::to_owned).collect();
        for name in &required {
            properties.entry(name).or_insert_with(|| json!({}));
        }
        let by_pattern = schema.get("patternProperties").map(|_| true.into());
        Some(Fields {
            properties,
            required,
            others: by_pattern.or_else(|| schema.get("additionalProperties").cloned()),
            has_joint_rules: JOINT_RULES.iter().any(|keyword| schema.get(keyword).is_some()),
            may_be_other: types.into_iter().flatten().any(|it| it != "object" && it != "null"),
        })
    }

    fn with_parts(&mut self, mut fields: Fields, schema: &'a Value) -> Option<Fields> {
        let list = |keyword| schema[keyword].as_array().into_iter().flatten();
        let target = referred(schema).map(|name| &self.definitions[name]);
        for part in target.into_iter().chain(list("allOf")) {
            fields.and(self.gather(part)?, |ours, theirs| joined("allOf", ours, theirs));
        }
        let choices = list("anyOf").chain(list("oneOf")).filter(|choice| choice["type"] != "null");
        let choices: Vec<_> = choices.map(|choice| self.gather(choice)).collect();
        if !choices.is_empty() {
            fields.may_be_other |= choices.iter().any(Option::is_none);
            // What an alternative adds to a common property is left to the check of the whole body.
            fields.and(choices.into_iter().flatten().reduce(Fields::or)?, |ours, _| ours);
        }
        for branch in ["then", "else"].into_iter().filter_map(|keyword| schema.get(keyword)) {
            fields.absorb(self.gather(branch).unwrap_or_default(), |ours, _| ours);
        }
        Some(fields)
    }
}
