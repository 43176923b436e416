//! A tool's input as JSON Schema: its parameters, an example, and checking arguments.

mod checks;
mod plain;
mod shape;
mod summary;

pub use checks::{Checks, schema_fault};
pub use shape::Shape;
pub use summary::{example, parameters};
