//! Finding a document's operations, and naming them.

use std::collections::HashSet;

use super::documents::{Documents, Node, Reason};
use crate::{identifier, unused_name};

pub const METHODS: [&str; 8] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// An operation as the document has it.
pub struct Entry<'a> {
    pub name: String,
    pub method: &'a str,
    pub path: &'a str,
    /// The operation, and the path item around it.
    pub nodes: Result<(Node<'a>, Node<'a>), Reason>,
}

impl<'a> Entry<'a> {
    pub fn id(&self) -> Option<&'a str> {
        self.nodes.as_ref().ok()?.0.text("operationId").filter(|id| !id.trim().is_empty())
    }

    pub fn tags(&self) -> impl Iterator<Item = &'a str> {
        let tags = self.nodes.iter().flat_map(|(operation, _)| operation.get("tags").items());
        tags.filter_map(|tag| tag.value.as_str())
    }
}

/// Names are given before filtering, so that a filter changes none.
pub fn entries(documents: &Documents) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let paths = documents.top().get("paths");
    let paths = documents.follow(paths).unwrap_or(paths);
    for (path, own) in paths.fields().filter(|(path, _)| !path.starts_with("x-")) {
        let mut add =
            |method, nodes| entries.push(Entry { name: String::new(), method, path, nodes });
        let referred = own.text("$ref").map(|_| documents.follow(own));
        for item in [Ok(own)].into_iter().chain(referred) {
            match item {
                Ok(item) => item
                    .fields()
                    .filter_map(|(key, it)| {
                        Some((*METHODS.iter().find(|it| it.eq_ignore_ascii_case(key))?, it))
                    })
                    .for_each(|(method, it)| {
                        add(method, documents.follow(it).map(|it| (it, item)))
                    }),
                Err(reason) => add("*", Err(reason)),
            }
        }
    }
    let ids: HashSet<_> = entries.iter().filter_map(Entry::id).collect();
    let mut taken = HashSet::new();
    for entry in &mut entries {
        // A tool's name keeps only ASCII, so nothing would be left of an ID in another script.
        let id = entry.id().filter(|id| !identifier(id).is_empty());
        let made_up = identifier(&format!("{} {}", entry.method, entry.path));
        let is_taken = |name: &str| taken.contains(name) || Some(name) != id && ids.contains(name);
        entry.name = unused_name(id.unwrap_or(&made_up), is_taken);
        taken.insert(entry.name.clone());
    }
    entries
}
