//! What the tests share: an isolated user, a mock API, and schemas to call it with.

mod demo;
#[cfg(target_os = "linux")]
mod disk;
mod feed;
mod fixture;
mod graph;
mod inspect;
mod launch;
mod schema;
mod shop;
mod tls;
mod user;

pub use demo::{
    Demo, KEY, SCHEMA_FILE, answering, cached, hooks, keyed, only, request, valued, with,
};
pub use feed::write_feed;
pub use fixture::fixture;
pub use graph::Graph;
pub use inspect::{each, files_under, mentions, names};
pub use mock_servers::{Mock, Reply, Request};
pub use schema::{get, param, schema};
pub use shop::column;
pub use tls::Tls;
pub use user::{Ran, User};
