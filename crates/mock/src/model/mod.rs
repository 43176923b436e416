//! A language model that follows a script, in whichever wire format the path asks for.

mod heard;
mod say;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

pub use self::heard::{Heard, Wire};
pub use self::say::Say;
use crate::{Mock, Reply};

pub struct ScriptedModel {
    pub mock: Mock,
}

impl ScriptedModel {
    /// Like a provider, it refuses a conversation in which a tool call has no result.
    pub fn new(script: impl Fn(&Heard) -> Say + Send + Sync + 'static) -> Self {
        let mock = Mock::new(move |request| match Heard::of(request) {
            Ok(heard) => script(&heard).in_answer_to(&heard),
            Err(why) => {
                Reply::new(400, "application/json", json!({"error": {"message": why}}).to_string())
            }
        });
        Self { mock }
    }

    /// One line for each request, and the last for all that come after.
    pub fn saying(lines: impl Into<Vec<Say>>) -> Self {
        let (lines, next) = (lines.into(), AtomicUsize::new(0));
        Self::new(move |_| lines[next.fetch_add(1, Ordering::Relaxed).min(lines.len() - 1)].clone())
    }

    /// An item of `LLM_INSTANCES` that leads here.
    pub fn instance(&self, id: &str, provider: &str, key: &str, models: &str) -> Value {
        json!({"id": id, "provider": provider, "url": self.mock.url, "key": key, "models": models})
    }

    #[track_caller]
    pub fn heard(&self) -> Vec<Heard> {
        self.mock.requests().iter().map(|request| Heard::of(request).unwrap()).collect()
    }
}
