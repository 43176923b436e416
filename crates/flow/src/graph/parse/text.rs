//! JSON with comments, read a level at a time so that each part knows where it stands.

use std::ops::Range;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::graph::rules::{self, Findings, Spot};

/// The text with spaces in place of its comments, so that positions stay the same.
pub struct Stripped(String);

#[derive(Clone, Copy)]
pub struct Part<'t> {
    whole: &'t str,
    raw: &'t str,
}

pub type Members<'t> = IndexMap<String, Part<'t>>;

impl Stripped {
    pub fn new(text: &str) -> Self {
        let mut text = text.replace('\r', "\n");
        if text.starts_with('\u{feff}') {
            text.replace_range(..3, "   ");
        }
        // It stops at a slash that starts no comment, and blanks it. Put back, it is a syntax error.
        let original = text.clone();
        if json_strip_comments::strip(&mut text).is_err() {
            let differs = |at: &usize| text.as_bytes()[*at] != original.as_bytes()[*at];
            let slash = (0..text.len()).rfind(differs).unwrap_or(0);
            text.truncate(text.floor_char_boundary(slash));
            text.push('/');
        }
        Self(text)
    }

    pub fn root(&self, findings: &mut Findings) -> Option<Part<'_>> {
        let whole = self.0.as_str();
        let cause = match serde_json::from_str::<&RawValue>(whole) {
            Ok(raw) => return Some(Part { whole, raw: raw.get() }),
            Err(cause) => cause,
        };
        let lines = whole.split_inclusive('\n').take(cause.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
        let at = whole.floor_char_boundary(at);
        let message = cause.to_string();
        let reason = message.split(" at line ").next().unwrap_or_default();
        let fix = "Look for a missing comma, quote or bracket here or just before.";
        let spot = Spot { span: at..at, node: None };
        findings.add(rules::SYNTAX, spot, format!("the file is not JSON: {reason}"), fix);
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
