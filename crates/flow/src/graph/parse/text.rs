//! JSON with comments, read a level at a time so that each part knows where it stands.

use std::ops::Range;

use flowmcp_tool::json::{self, Mistake};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::graph::rules::{self, Findings, Spot};

/// The text with spaces in place of its comments, so that positions stay the same.
pub struct Stripped<'w> {
    plain: String,
    written: &'w str,
}

#[derive(Clone, Copy)]
pub struct Part<'t> {
    whole: &'t str,
    raw: &'t str,
}

pub type Members<'t> = IndexMap<String, Part<'t>>;

impl<'w> Stripped<'w> {
    pub fn new(written: &'w str) -> Self {
        Self { plain: json::plain(written), written }
    }

    pub fn root(&self, findings: &mut Findings) -> Option<Part<'_>> {
        let Mistake { why, at, .. } = match json::read::<&RawValue>(&self.plain, self.written) {
            Ok(raw) => return Some(Part { whole: &self.plain, raw: raw.get() }),
            Err(mistake) => mistake,
        };
        let fix = "Look for a missing comma, quote or bracket here or just before.";
        let spot = Spot { span: at..at, node: None };
        findings.add(rules::SYNTAX, spot, format!("the file is not JSON: {why}"), fix);
        None
    }
}

impl<'t> Part<'t> {
    /// A long part is pointed at by its first character.
    pub fn span(self) -> Range<usize> {
        let start = self.raw.as_ptr().addr() - self.whole.as_ptr().addr();
        let is_long = self.raw.len() > 200 || self.raw.contains('\n');
        start..start + if is_long { 1 } else { self.raw.len() }
    }

    pub fn is_null(self) -> bool {
        self.raw == "null"
    }

    pub fn is_blank(self) -> bool {
        self.raw == "\"\""
    }

    pub fn read<T: Deserialize<'t>>(self) -> Option<T> {
        serde_json::from_str(self.raw).ok()
    }

    pub fn members(self) -> Option<Members<'t>> {
        let members = self.read::<IndexMap<String, &RawValue>>()?.into_iter();
        Some(members.map(|(name, raw)| (name, Self { raw: raw.get(), ..self })).collect())
    }

    pub fn items(self) -> Option<Vec<Self>> {
        let items = self.read::<Vec<&RawValue>>()?.into_iter();
        Some(items.map(|raw| Self { raw: raw.get(), ..self }).collect())
    }
}
