//! The ways in which messages travel.

mod child;
mod http;
mod output;
mod sse;

pub use child::Child;
pub use http::{Http, install_crypto, parse_url};
pub use sse::SseTransport;
