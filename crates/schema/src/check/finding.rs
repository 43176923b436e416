//! What the check reports, and where in the file it points.

use std::fmt;

use flowmcp_tool::nearest;
use serde::Serialize;

use crate::syntax::{Node, Outline, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// The rule, as `docs/check-rules.md` lists it.
    pub code: &'static str,
    pub severity: Severity,
    pub place: Place,
    pub message: String,
    pub fix: String,
    pub line: usize,
    pub column: usize,
    #[serde(skip)]
    pub span: Span,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(super) fn fix(&mut self, fix: impl Into<String>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    /// Offers the known name that `name` is likely a slip for, in place of the fix.
    pub(super) fn suggest<'a>(&mut self, name: &str, known: impl IntoIterator<Item = &'a str>) {
        if let Some(near) = nearest(name, known) {
            self.fix = format!("Did you mean {near}?");
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.place.0.is_empty() {
            write!(f, "{} line {}: {}", self.code, self.line, self.message)
        } else {
            write!(f, "{} {}: {}", self.code, self.place, self.message)
        }
    }
}

/// A path from an export, such as `main.tools.getItem.parameters[0]`. It is empty for plain code.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(into = "String")]
pub struct Place(Vec<String>);

impl Place {
    pub(super) fn export(name: &str) -> Self {
        Self(vec![name.to_owned()])
    }

    pub(super) fn at(&self, step: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([step.to_string()]).collect())
    }

    /// The tool or query whose declaration or handler this is part of.
    pub fn tool(&self) -> Option<&str> {
        match &self.0[..] {
            [_, field, _, inner, query, ..] if field == "resources" && inner == "queries" => {
                Some(query)
            }
            [_, field, tool, ..] if self.0[0] == "main" => {
                (field == "tools" || field == "routes").then_some(tool)
            }
            [export, tool, ..] if export == "handlers" => Some(tool),
            _ => None,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step.parse::<usize>() {
            Ok(position) => write!(f, "[{position}]"),
            Err(_) if depth == 0 => f.write_str(step),
            Err(_) => write!(f, ".{step}"),
        })
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

/// The findings of one file, as they are collected.
pub(super) struct Findings<'a> {
    pub text: &'a str,
    pub outline: &'a Outline,
    found: Vec<Finding>,
}

impl<'a> Findings<'a> {
    pub fn new(text: &'a str, outline: &'a Outline) -> Self {
        Self { text, outline, found: Vec::new() }
    }

    pub fn error(&mut self, code: &'static str, at: &Place, text: impl ToString) -> &mut Finding {
        self.add(Severity::Error, code, at, text)
    }

    pub fn warning(&mut self, code: &'static str, at: &Place, text: impl ToString) -> &mut Finding {
        self.add(Severity::Warning, code, at, text)
    }

    /// Points at a short value whole, and at the name of any other.
    pub fn add(
        &mut self,
        severity: Severity,
        code: &'static str,
        at: &Place,
        text: impl ToString,
    ) -> &mut Finding {
        let wrapped = || self.outline.find(&[&["schema".to_owned()], &at.0[..]].concat());
        let span =
            self.outline.find(&at.0).or_else(wrapped).map_or(
                0..0,
                |(member, is_exact)| match member.node {
                    Node::Other if is_exact => member.key.start..member.value.end,
                    _ => member.key.clone(),
                },
            );
        let finding = self.in_code(severity, code, span, text);
        finding.place = at.clone();
        finding
    }

    pub fn in_code(
        &mut self,
        severity: Severity,
        code: &'static str,
        span: Span,
        text: impl ToString,
    ) -> &mut Finding {
        let (place, message, fix) = (Place::default(), text.to_string(), String::new());
        self.found.push_mut(Finding {
            code,
            severity,
            place,
            message,
            fix,
            line: 0,
            column: 0,
            span,
        })
    }

    pub fn error_count(&self) -> usize {
        self.found.iter().filter(|finding| finding.is_error()).count()
    }

    /// In the order of the file, with their lines and columns.
    pub fn finish(mut self) -> Vec<Finding> {
        self.found.sort_by_key(|finding| finding.span.start);
        let (mut offset, mut line, mut column) = (0, 1, 1);
        for finding in &mut self.found {
            for letter in self.text[offset..finding.span.start].chars() {
                (line, column) = if letter == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            (offset, finding.line, finding.column) = (finding.span.start, line, column);
        }
        self.found
    }
}
