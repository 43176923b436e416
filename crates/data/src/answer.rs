//! What a resource answers.

use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub content: Value,
    /// Says that there is more than `content` holds, and how to get it.
    pub cut: Option<String>,
}

impl From<Value> for Answer {
    fn from(content: Value) -> Self {
        Self { content, cut: None }
    }
}
