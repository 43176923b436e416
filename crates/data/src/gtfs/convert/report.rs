//! The validation report.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::json;

/// A rule that a feed can break. Those numbered below 100 are errors; the rest are notices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    MissingFile = 1,
    MissingField = 2,
    DanglingReference = 3,
    WrongType = 4,
    NoHeader = 5,
    Unreadable = 6,
    NoFiles = 8,
    OddValue = 102,
    RepeatedKey = 103,
    NotUtf8 = 104,
    EmptyFile = 105,
    RaggedRow = 207,
    SkippedFile = 208,
    LineBreak = 209,
}

impl Rule {
    fn is_error(self) -> bool {
        (self as u16) < 100
    }
}

/// All the places where one column of one file breaks one rule.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub code: String,
    pub file: String,
    /// The first of the lines, which the message is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    pub message: String,
    pub severity: &'static str,
    pub count: u64,
    #[serde(skip)]
    subject: (Rule, &'static str),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.file)?;
        self.line.iter().try_for_each(|line| write!(f, ", line {line}"))?;
        write!(f, ": {}", self.message)?;
        if self.count > 1 { write!(f, " (and {} more like it)", self.count - 1) } else { Ok(()) }
    }
}

/// The findings of one file.
pub struct Findings {
    file: String,
    all: Vec<Finding>,
}

impl Findings {
    pub fn new(file: &str) -> Self {
        Self { file: file.to_owned(), all: Vec::new() }
    }

    /// A finding on the file as a whole.
    pub fn only(file: &str, rule: Rule, message: &str) -> Self {
        let mut findings = Self::new(file);
        findings.add(rule, "", None, || message.to_owned());
        findings
    }

    #[cold]
    pub fn add(
        &mut self,
        rule: Rule,
        column: &'static str,
        line: Option<u64>,
        message: impl FnOnce() -> String,
    ) {
        match self.all.iter_mut().find(|finding| finding.subject == (rule, column)) {
            Some(finding) => finding.count += 1,
            None => self.all.push(Finding {
                code: format!("GTFS-{:03}", rule as u16),
                file: self.file.clone(),
                line,
                message: message(),
                severity: if rule.is_error() { "ERROR" } else { "INFO" },
                count: 1,
                subject: (rule, column),
            }),
        }
    }

    pub fn first_error(&self) -> Option<&Finding> {
        self.all.iter().find(|finding| finding.subject.0.is_error())
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub errors: Vec<Finding>,
    pub info: Vec<Finding>,
}

impl Report {
    pub(super) fn add(&mut self, findings: Findings) {
        for finding in findings.all {
            let is_error = finding.subject.0.is_error();
            if is_error { &mut self.errors } else { &mut self.info }.push(finding);
        }
    }
}

/// The format has warnings too. One would cost a feed its seal, so what is tolerated is a notice.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (errors, notices) = (self.errors.len(), self.info.len());
        let summary = json!({ "errorCount": errors, "warningCount": 0, "infoCount": notices });
        let mut report = serializer.serialize_struct("Report", 5)?;
        report.serialize_field("status", &self.errors.is_empty())?;
        report.serialize_field("errors", &self.errors)?;
        report.serialize_field("warnings", &json!([]))?;
        report.serialize_field("info", &self.info)?;
        report.serialize_field("summary", &summary)?;
        report.end()
    }
}
