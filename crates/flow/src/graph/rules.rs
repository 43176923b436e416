//! The rules of the check, and the diagnostics of one file as they are collected.

use std::ops::Range;

use flowmcp_tool::nearest;

use crate::{Diagnostic, Severity};

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
}

macro_rules! rules {
    ($($name:ident = $id:literal $severity:ident,)*) => {
        $(pub const $name: Rule = Rule { id: $id, severity: Severity::$severity };)*
        /// Each is explained in `docs/flow-rules.md`.
        pub const ALL: &[Rule] = &[$($name,)*];
    };
}

rules! {
    SYNTAX = "GRF001" Error,
    LIMIT = "GRF002" Error,
    FIELD = "GRF003" Error,
    IGNORED_FIELD = "GRF004" Warning,
    NODE_TYPE = "GRF005" Error,
    DUPLICATE = "GRF006" Error,
    BOUNDARY = "GRF007" Error,
    TRIGGER = "GRF008" Error,
    OPERATOR = "GRF009" Error,

    EDGE_NODE = "GRF101" Error,
    HANDLE_PREFIX = "GRF102" Error,
    HANDLE = "GRF103" Error,
    EDGE_KIND = "GRF104" Error,
    SEVERAL_SOURCES = "GRF105" Error,
    UNWIRED = "GRF106" Error,
    STALE = "GRF107" Warning,

    TYPE = "GRF201" Error,
    DATA_CYCLE = "GRF202" Error,
    NOT_RUN = "GRF203" Error,
    VARIABLE_TYPE = "GRF204" Error,
    NEVER_WRITTEN = "GRF205" Warning,
    NEVER_EQUAL = "GRF206" Warning,

    CYCLE = "GRF301" Error,
    UNREACHED = "GRF302" Warning,
    ORPHAN_END = "GRF303" Error,
    NO_RESULT = "GRF304" Error,
    LEAVES_BODY = "GRF305" Error,
    COLLECTOR = "GRF306" Error,
    JOIN = "GRF307" Error,
    IMPLIED_JOIN = "GRF308" Warning,
    PARALLEL_WRITE = "GRF309" Error,
    PARALLEL_READ = "GRF310" Warning,

    SUBFLOW = "GRF401" Error,
    GLOBAL = "GRF402" Error,
    AGENT = "GRF403" Error,
    TOOL = "GRF404" Error,
    ARGUMENT = "GRF405" Error,
    TARGET = "GRF406" Error,
}

/// What a diagnostic points at.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spot {
    pub span: Range<usize>,
    pub node: Option<String>,
}

pub(crate) struct Findings {
    pub file: String,
    line_starts: Vec<usize>,
    pub found: Vec<Diagnostic>,
}

impl Findings {
    pub fn new(file: String, text: &str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { file, line_starts: [0].into_iter().chain(breaks).collect(), found: Vec::new() }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    pub fn add(&mut self, rule: Rule, at: Spot, message: impl ToString, fix: impl ToString) {
        self.found.push(Diagnostic {
            rule: rule.id,
            severity: rule.severity,
            message: message.to_string(),
            fix: fix.to_string(),
            file: self.file.clone(),
            line: self.line(at.span.start),
            node: at.node,
            span: at.span,
        });
    }

    /// By position. Faults of order come last, since a broken edge is often their cause.
    pub fn sort(&mut self) {
        self.found.sort_by_key(|found| (found.rule.starts_with("GRF3"), found.span.start));
    }

    /// A fix that offers the name that was probably meant.
    pub fn guess<'a>(
        &self,
        given: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<String> {
        self.nearest(given, names).map(|near| format!("Did you mean \"{near}\"?"))
    }

    /// Each search reads every name, which a file with thousands of faults cannot afford.
    pub fn nearest<'a>(
        &self,
        given: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        const SEARCHES: usize = 30;
        (self.found.len() < SEARCHES).then(|| nearest(given, names))?
    }

    /// A guess, or else a list of the names.
    pub fn choices<'a>(&self, given: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
        self.guess(given, names.clone()).unwrap_or_else(|| one_of(names))
    }
}

pub(crate) fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 30;
    match &names.take(SHOWN + 1).collect::<Vec<_>>()[..] {
        [] => "There is none to choose from, so remove it.".to_owned(),
        many if many.len() > SHOWN => format!("Use one of: {}, …", many[..SHOWN].join(", ")),
        all => format!("Use one of: {}.", all.join(", ")),
    }
}
