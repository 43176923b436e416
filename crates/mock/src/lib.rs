//! HTTP servers on loopback for tests: any API, and a language model that follows a script.

mod http;
mod model;

pub use http::{Mock, Reply, Request};
pub use model::{Heard, Say, ScriptedModel, Wire};
