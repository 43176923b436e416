//! A script's text, and the problems found in it.

use std::cell::RefCell;
use std::ops::Range;

use flowmcp_flow::{Diagnostic, Severity};
use flowmcp_tool::nearest;

pub type Span = Range<usize>;

/// More would be of no use to a reader.
const MOST_FINDINGS: usize = 200;

pub struct Source {
    pub file: String,
    pub text: String,
    /// A driver's variables need no types.
    pub is_driver: bool,
    line_starts: Vec<usize>,
    findings: RefCell<Vec<Diagnostic>>,
}

/// `docs/fml.md` explains each.
#[derive(Clone, Copy)]
pub enum Rule {
    Syntax,
    Name,
    Duplicate,
    Type,
    Argument,
    Control,
    Load,
    Tool,
    Withheld,
}

impl Rule {
    fn id(self) -> &'static str {
        match self {
            Self::Syntax => "fml-syntax",
            Self::Name => "fml-name",
            Self::Duplicate => "fml-duplicate",
            Self::Type => "fml-type",
            Self::Argument => "fml-argument",
            Self::Control => "fml-control",
            Self::Load => "fml-load",
            Self::Tool => "fml-tool",
            Self::Withheld => "fml-withheld",
        }
    }
}

impl Source {
    pub fn new(file: String, text: String, is_driver: bool) -> Self {
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let line_starts = ends.filter(|at| !text[*at..].starts_with("\r\n")).map(|at| at + 1);
        let line_starts = line_starts.collect();
        Self { file, text, is_driver, line_starts, findings: RefCell::default() }
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32 + 1
    }

    pub fn line_span(&self, line: u32) -> Span {
        let start = (line as usize).checked_sub(2).map_or(0, |at| self.line_starts[at]);
        let text = self.text[start..].split(['\n', '\r']).next().unwrap_or_default();
        start + text.len() - text.trim_start().len()..start + text.len()
    }

    /// A message never quotes a string literal, which may hold a key.
    pub fn error(&self, rule: Rule, span: &Span, message: impl ToString, fix: impl ToString) {
        self.report(Severity::Error, rule, span, message.to_string(), fix.to_string());
    }

    pub fn warn(&self, rule: Rule, span: &Span, message: impl ToString, fix: impl ToString) {
        self.report(Severity::Warning, rule, span, message.to_string(), fix.to_string());
    }

    fn report(&self, severity: Severity, rule: Rule, span: &Span, message: String, fix: String) {
        let mut findings = self.findings.borrow_mut();
        let alike = || findings.iter().filter(|found| found.severity == severity);
        if alike().count() < MOST_FINDINGS
            && alike().all(|it| (it.rule, &it.span) != (rule.id(), span))
        {
            let (file, line, span) = (self.file.clone(), self.line(span.start), span.clone());
            let rule = rule.id();
            findings.push(Diagnostic {
                rule,
                severity,
                message,
                fix,
                file,
                line,
                node: None,
                span,
            });
        }
    }

    pub fn findings(&self) -> Vec<Diagnostic> {
        let mut findings = self.findings.borrow().clone();
        findings.sort_by_key(|found| found.span.start);
        findings
    }
}

/// A fix for an unknown name: the nearest one, or else all that there are.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, if_none: &str) -> String {
    const MOST_LISTED: usize = 30;
    let known: Vec<_> = known.into_iter().collect();
    match nearest(name, known.iter().copied()) {
        Some(near) => format!("Did you mean {near}?"),
        None if known.is_empty() => if_none.to_owned(),
        None => format!("Use one of: {}.", known[..known.len().min(MOST_LISTED)].join(", ")),
    }
}
