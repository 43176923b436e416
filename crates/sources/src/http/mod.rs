//! The one path by which requests leave: built from an endpoint, admitted, sent and decoded.

mod body;
mod client;
mod decode;
mod draft;
mod exchange;
mod fill;
mod reach;
mod style;

pub use body::{Body, Media, Part};
pub use client::Client;
pub use decode::decode;
pub use draft::Draft;
pub use exchange::Exchange;
pub use fill::{Filler, Layout};
pub use flowmcp_sandbox::{Network, Request, Response};
pub use reach::{Reach, origin};
pub use style::{Encoding, Style};

/// For those who send through `Client::for_trusted`.
pub mod failures {
    pub use super::client::transport_error;
    pub use super::decode::excerpt;
    pub use super::exchange::asked_wait;
}

/// The first header of that name, in any case.
fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers
        .iter()
        .find(|(other, _)| other.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.as_str())
}
