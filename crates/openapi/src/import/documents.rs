//! A document, the others that it refers to, and following a `$ref` among them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

const LONGEST_CHAIN: usize = 64;

/// Why an operation cannot be a tool.
pub type Reason = String;

pub struct Documents {
    pub root: Url,
    pub loaded: HashMap<Url, Result<Value, Reason>>,
    pub may_leave_root: bool,
    /// The documents that a `$ref` asked for, and that are yet to be read.
    pub wanted: RefCell<BTreeSet<Url>>,
}

/// A value, and the document that its references are relative to.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub value: &'a Value,
    url: &'a Url,
    document: &'a Value,
}

impl<'a> Node<'a> {
    /// Null if there is no such field.
    pub fn get(self, key: &str) -> Self {
        Self { value: &self.value[key], ..self }
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.value.get(key)?.as_str()
    }

    pub fn is(self, key: &str) -> bool {
        self.value[key] == true
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.value.as_array().into_iter().flatten().map(move |value| Self { value, ..self })
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        let fields = self.value.as_object().into_iter().flatten();
        fields.map(move |(key, value)| (key.as_str(), Self { value, ..self }))
    }
}

impl Documents {
    pub fn top(&self) -> Node<'_> {
        self.open(&self.root).expect("the root is loaded first")
    }

    /// The end of a chain of references.
    pub fn follow<'a>(&'a self, mut node: Node<'a>) -> Result<Node<'a>, Reason> {
        for _ in 0..LONGEST_CHAIN {
            let Some(reference) = node.text("$ref") else { return Ok(node) };
            node = self.target(node, reference)?;
        }
        Err(format!("$ref \"{}\" leads in a circle", node.text("$ref").unwrap_or_default()))
    }

    pub fn target<'a>(&'a self, from: Node<'a>, reference: &str) -> Result<Node<'a>, Reason> {
        let explain = |why: &str| format!("$ref \"{reference}\" {why}");
        let (file, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let top = if file.is_empty() {
            Node { value: from.document, ..from }
        } else {
            self.other(from.url, file).map_err(|why| explain(&why))?
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let value = if fragment.is_empty() || fragment.starts_with('/') {
            top.value.pointer(&fragment)
        } else {
            anchored(top.value, &fragment)
        };
        value.map(|value| Node { value, ..top }).ok_or_else(|| explain("leads nowhere"))
    }

    fn other(&self, from: &Url, file: &str) -> Result<Node<'_>, Reason> {
        let url = from.join(file).map_err(|cause| format!("is not a URL: {cause}"))?;
        if url != self.root && !self.may_leave_root {
            return Err("is in another document, which only --allow-refs follows".to_owned());
        }
        if url.scheme() == "file" && from.scheme() != "file" {
            return Err("names a local file, which a downloaded document may not".to_owned());
        }
        self.open(&url).map_err(|why| format!("cannot be followed: {why}"))
    }

    fn open(&self, url: &Url) -> Result<Node<'_>, Reason> {
        match self.loaded.get_key_value(url) {
            Some((url, Ok(value))) => Ok(Node { value, url, document: value }),
            Some((_, Err(why))) => Err(why.clone()),
            None => {
                self.wanted.borrow_mut().insert(url.clone());
                Err("it is past the limit on documents".to_owned())
            }
        }
    }
}

fn anchored<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    match value {
        Value::Object(_) if value["$anchor"] == name => Some(value),
        Value::Object(fields) => fields.values().find_map(|field| anchored(field, name)),
        Value::Array(items) => items.iter().find_map(|item| anchored(item, name)),
        _ => None,
    }
}
