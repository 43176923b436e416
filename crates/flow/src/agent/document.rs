//! An agent file or a tool file: its fields, where they stand, and what is wrong with them.

use std::ops::Range;
use std::path::Path;

use flowmcp_tool::{Result, json, nearest};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::rules;
use crate::{Diagnostic, Severity, Surroundings};

pub struct Document {
    pub file: String,
    pub diagnostics: Vec<Diagnostic>,
    /// The file, with blanks in place of its comments.
    text: String,
    /// Where each field's value is, if the file is a JSON object.
    fields: Option<IndexMap<String, Range<usize>>>,
}

impl Document {
    /// `None` if the folder has no such file. A name is never taken for a path.
    pub fn open(
        folder: &Path,
        name: &str,
        surroundings: &dyn Surroundings,
    ) -> Result<Option<Self>> {
        if name.contains(['/', '\\', ':', '\0']) {
            return Ok(None);
        }
        let path = folder.join(format!("{name}.json"));
        Ok(surroundings.read(&path)?.map(|text| Self::parse(path.display().to_string(), text)))
    }

    fn parse(file: String, written: String) -> Self {
        let text = json::plain(&written);
        let span = |value: &RawValue| {
            let start = value.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + value.get().len()
        };
        let fields = json::read::<IndexMap<String, &RawValue>>(&text, &written)
            .map(|fields| fields.into_iter().map(|(name, value)| (name, span(value))).collect());
        let mut document = Self { file, diagnostics: Vec::new(), text, fields: None };
        match fields {
            Ok(fields) => document.fields = Some(fields),
            Err(json::Mistake { why, at, .. }) => {
                let message = format!("the file is not a JSON object: {why}");
                document.error(rules::SYNTAX, at..at, message, "Correct the JSON here.");
            }
        }
        document
    }

    pub fn is_object(&self) -> bool {
        self.fields.is_some()
    }

    /// A field that is null counts as absent.
    pub fn has(&self, field: &str) -> bool {
        !matches!(&self.text[self.span(field)], "" | "null")
    }

    /// That of the field's value, or the file's start if there is none.
    pub fn span(&self, field: &str) -> Range<usize> {
        self.fields.as_ref().and_then(|fields| fields.get(field)).cloned().unwrap_or_default()
    }

    /// That of some words in a field's value, or of the whole value if they are escaped there.
    pub fn span_within(&self, field: &str, words: &str) -> Range<usize> {
        let whole = self.span(field);
        let start = self.text[whole.clone()].find(words).map(|at| whole.start + at);
        start.map_or(whole, |start| start..start + words.len())
    }

    /// `wanted` says in words what `is_valid` accepts.
    pub fn optional<T: DeserializeOwned>(
        &mut self,
        field: &str,
        wanted: &str,
        is_valid: impl Fn(&T) -> bool,
    ) -> Option<T> {
        self.has(field).then(|| self.required(field, wanted, is_valid))?
    }

    pub fn required<T: DeserializeOwned>(
        &mut self,
        field: &str,
        wanted: &str,
        is_valid: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let span = self.span(field);
        let value = serde_json::from_str(&self.text[span.clone()]).ok().filter(is_valid);
        if value.is_none() {
            let fault = if self.has(field) { "is not valid" } else { "is missing" };
            let (message, fix) = (format!("\"{field}\" {fault}"), format!("Set it to {wanted}."));
            self.error(rules::FIELD, span, message, fix);
        }
        value
    }

    /// Checks `type`, and warns of each field that nothing reads.
    pub fn check_fields(&mut self, kind: &str, known: &[&str]) {
        self.optional("type", &format!("\"{kind}\""), |it: &String| it == kind);
        for (field, span) in self.fields.clone().into_iter().flatten() {
            if !known.contains(&field.as_str()) && !["type", "$schema"].contains(&field.as_str()) {
                let fix = nearest(&field, known.iter().copied())
                    .map_or("Remove it.".to_owned(), |near| format!("Did you mean \"{near}\"?"));
                self.warning(rules::IGNORED, span, format!("\"{field}\" has no effect"), fix);
            }
        }
    }

    pub fn error(
        &mut self,
        rule: &'static str,
        span: Range<usize>,
        message: String,
        fix: impl Into<String>,
    ) {
        let line = self.text[..span.start].matches('\n').count() as u32 + 1;
        let (severity, fix, file) = (Severity::Error, fix.into(), self.file.clone());
        let found = Diagnostic { rule, severity, message, fix, file, line, node: None, span };
        self.diagnostics.push(found);
    }

    pub fn warning(
        &mut self,
        rule: &'static str,
        span: Range<usize>,
        message: String,
        fix: impl Into<String>,
    ) {
        let from = self.diagnostics.len();
        self.error(rule, span, message, fix);
        self.excuse(from);
    }

    /// Makes warnings of the diagnostics from this position on.
    pub fn excuse(&mut self, from: usize) {
        self.diagnostics[from..].iter_mut().for_each(|found| found.severity = Severity::Warning);
    }
}
