//! Where tools come from, and the HTTP client that runs them.

mod folder;
pub mod http;

pub use folder::{Files, Needs, SchemaFolder};
pub use http::{Client, failures};
