//! From a document's schemas to the JSON Schema 2020-12 of what a request may carry.
//! A keyword that is malformed is dropped, since one would keep the whole schema from being enforced.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::dialect::{modernize, nullable, rule};
use super::documents::{Documents, Node, Reason};
use crate::definitions::{ANNOTATIONS, needed, reference};
use crate::{identifier, unused_name};

/// Anything is allowed below this, which keeps what is stored within what JSON parsers nest.
const DEEPEST: usize = 24;
const MOST_PARTS: usize = 64;

pub struct Schemas<'a> {
    documents: &'a Documents,
    /// Before 3.1, a `$ref` hides the rules beside it.
    refs_stand_alone: bool,
    definitions: Value,
    /// The name of each target of a `$ref`, by its address.
    names: HashMap<*const Value, String>,
    /// Targets wait here, so that neither a cycle nor a long chain makes a deep recursion.
    pending: Vec<(String, Node<'a>)>,
    /// The references that lead nowhere, by the names that stand for them.
    broken: HashMap<String, Reason>,
    patterns: HashMap<&'a str, bool>,
}

impl<'a> Schemas<'a> {
    pub fn new(documents: &'a Documents, refs_stand_alone: bool) -> Self {
        let (names, pending, broken, patterns) = Default::default();
        Self {
            documents,
            refs_stand_alone,
            definitions: json!({}),
            names,
            pending,
            broken,
            patterns,
        }
    }

    /// The result is an object, and may refer to what `finish` returns.
    pub fn add(&mut self, node: Node<'a>) -> Result<Value, Reason> {
        let schema = self.translate(node, &[], 0);
        while let Some((name, target)) = self.pending.pop() {
            let definition = self.translate(target, &[], 0);
            self.definitions[name] = definition;
        }
        if !self.broken.is_empty() {
            let all = needed(&schema, &self.definitions, usize::MAX);
            if let Some(reason) = all.iter().find_map(|(name, _)| self.broken.get(*name)) {
                return Err(reason.clone());
            }
        }
        Ok(if schema.is_object() { schema } else { json!({}) })
    }

    pub fn finish(self) -> Value {
        Value::from_iter([("$defs", self.definitions)])
    }

    fn name(&mut self, from: Node<'a>, to: &str) -> String {
        let target = match self.documents.follow(from).and_then(|_| self.documents.target(from, to))
        {
            Ok(target) => target,
            Err(reason) => {
                let name = format!("?{}", self.broken.len());
                self.broken.insert(name.clone(), reason);
                return name;
            }
        };
        let named = self.names.entry(target.value).or_insert_with(|| {
            let wanted = identifier(to.rsplit('/').next().unwrap_or_default());
            let wanted = if wanted.is_empty() { "schema" } else { &wanted };
            let name = unused_name(wanted, |name| self.definitions.get(name).is_some());
            self.definitions[&name] = json!({});
            self.pending.push((name.clone(), target));
            name
        });
        named.clone()
    }

    /// `read_only` has the properties that a schema around this one keeps out of requests.
    fn translate(&mut self, node: Node<'a>, read_only: &[&'a str], depth: usize) -> Value {
        if !node.value.is_object() || depth > DEEPEST {
            return if node.value == false { false.into() } else { json!({}) };
        }
        let read_only = [read_only, &self.read_only_properties(node)].concat();
        let hides_rules = self.refs_stand_alone && node.text("$ref").is_some();
        let mut schema = Map::new();
        for (keyword, inner) in node.fields() {
            if hides_rules && keyword != "$ref" && !ANNOTATIONS.contains(&keyword) {
                continue;
            }
            let value = self.subschemas(keyword, inner, &read_only, depth + 1).or_else(|| {
                match (keyword, inner.value) {
                    ("$ref", Value::String(to)) => Some(reference(&self.name(node, to))),
                    ("pattern", Value::String(it)) => self.compiles(it).then(|| json!(it)),
                    ("required", Value::Array(names)) => {
                        let names: IndexSet<_> = names.iter().filter_map(Value::as_str).collect();
                        Some(names.into_iter().filter(|name| !read_only.contains(name)).collect())
                    }
                    (_, value) => rule(keyword, value),
                }
            });
            schema.extend(value.map(|value| (keyword.to_owned(), value)));
        }
        modernize(&mut schema, node);
        if node.is("nullable") || node.is("x-nullable") { nullable(schema) } else { schema.into() }
    }

    fn subschemas(
        &mut self,
        keyword: &str,
        node: Node<'a>,
        read_only: &[&'a str],
        depth: usize,
    ) -> Option<Value> {
        match keyword {
            "items" | "additionalProperties" | "propertyNames" | "contains" => {
                Some(self.translate(node, &[], depth))
            }
            "then" | "else" => Some(self.translate(node, read_only, depth)),
            // References may be cut and alternatives are widened, which here would refuse valid values.
            "not" | "if" => {
                let text = node.value.to_string();
                let is_exact = !text.contains("\"$ref\"") && !text.contains("\"oneOf\"");
                is_exact.then(|| self.translate(node, &[], depth))
            }
            "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
                let read_only = if keyword == "prefixItems" { &[] } else { read_only };
                let all =
                    Vec::from_iter(node.items().map(|it| self.translate(it, read_only, depth)));
                (!all.is_empty()).then(|| all.into())
            }
            "properties" => {
                let sent = node.fields().filter(|(name, _)| !read_only.contains(name));
                Some(sent.map(|(name, it)| (name, self.translate(it, &[], depth))).collect())
            }
            "patternProperties" => {
                let entry = |(pattern, it)| {
                    if self.compiles(pattern) {
                        (pattern, self.translate(it, &[], depth))
                    } else {
                        ("", json!({}))
                    }
                };
                Some(node.fields().map(entry).collect())
            }
            _ => None,
        }
    }

    /// Of a schema and of all that it extends.
    fn read_only_properties(&self, node: Node<'a>) -> Vec<&'a str> {
        let is_read_only = |it: Node<'a>| {
            let mut parts = [it].into_iter().chain(it.get("allOf").items());
            parts.any(|it| {
                it.is("readOnly") || self.documents.follow(it).is_ok_and(|it| it.is("readOnly"))
            })
        };
        if ["properties", "required", "allOf"].iter().all(|it| node.value.get(it).is_none()) {
            return Vec::new();
        }
        let (mut parts, mut names) = (vec![node], Vec::new());
        for at in 0..MOST_PARTS {
            let Some(&part) = parts.get(at) else { break };
            let properties = part.get("properties").fields();
            names.extend(properties.filter(|(_, it)| is_read_only(*it)).map(|(name, _)| name));
            parts.extend(part.text("$ref").and_then(|to| self.documents.target(part, to).ok()));
            parts.extend(part.get("allOf").items());
        }
        names
    }

    fn compiles(&mut self, pattern: &'a str) -> bool {
        let compiles = || flowmcp_input::schema_fault(&json!({ "pattern": pattern })).is_none();
        *self.patterns.entry(pattern).or_insert_with(compiles)
    }
}
