//! Text that may remember how a script built it.

use std::ops::{Deref, Range};

use flowmcp_tool::Result;
use serde::{Deserialize, Serialize};

use super::check_size;

/// It reads as a plain string. Only `Op::Splice` gives it parts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Text {
    whole: String,
    /// In order, each `Joined` before the parts inside it. None is empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Part {
    /// `VALUE_BYTES` fits 32 bits.
    start: u32,
    end: u32,
    source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Source {
    /// A literal of the script.
    Written,
    /// An input, a result, or a value that is not text.
    Foreign,
    /// Made from literals by an operator such as `Replace`, which mixes them with the rest.
    Reworked,
    /// An operand that has parts of its own.
    Joined,
}

impl Text {
    pub(crate) fn into_string(self) -> String {
        self.whole
    }

    /// Text without parts is one foreign part.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Range<usize>, Source)> {
        let plain = self.parts.is_empty().then_some((0..self.len(), Source::Foreign));
        let range = |part: &Part| part.start as usize..part.end as usize;
        self.parts.iter().map(move |part| (range(part), part.source)).chain(plain)
    }

    pub(crate) fn holds_literals(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.source, Source::Written | Source::Reworked))
    }

    pub(crate) fn push(&mut self, text: &str, source: Source) -> Result<()> {
        check_size(self.len() + text.len() + self.parts.len() * size_of::<Part>())?;
        if self.parts.is_empty() {
            self.mark(0..self.len(), Source::Foreign);
        }
        self.mark(self.len()..self.len() + text.len(), source);
        self.whole.push_str(text);
        Ok(())
    }

    pub(crate) fn push_operand(&mut self, operand: &Self) -> Result<()> {
        if operand.parts.is_empty() {
            return self.push(operand, Source::Foreign);
        }
        let offset = self.len();
        self.push(operand, Source::Joined)?;
        for (range, source) in operand.parts() {
            self.mark(offset + range.start..offset + range.end, source);
        }
        Ok(())
    }

    fn mark(&mut self, range: Range<usize>, source: Source) {
        if !range.is_empty() {
            self.parts.push(Part { start: range.start as u32, end: range.end as u32, source });
        }
    }
}

impl From<String> for Text {
    fn from(whole: String) -> Self {
        Self { whole, parts: Vec::new() }
    }
}

impl Deref for Text {
    type Target = String;

    fn deref(&self) -> &String {
        &self.whole
    }
}
