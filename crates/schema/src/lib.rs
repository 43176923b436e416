//! The FlowMCP schema format, versions 2 to 4, read as its authors meant it.

pub mod check;
mod endpoint;
mod example;
mod list_file;
mod list_text;
mod lists;
mod migrate;
mod model;
mod module;
mod origins;
mod outline;
pub mod placeholders;
pub mod resource;
mod rules;
mod schema;
mod syntax;
mod template;

pub use endpoint::{Endpoint, Field};
pub use flowmcp_sandbox::is_package_name;
pub use list_file::ListFile;
pub use lists::{ListStore, SharedLists, kebab_case, list_folder};
pub use migrate::{Migration, migrate};
pub use model::tools_field;
pub use module::{Hooks, check_library, export_of, main_of};
pub use origins::{OriginPattern, is_loopback};
pub use schema::{Environment, Schema, SchemaTool, check_root};
pub use template::{Piece, Template};
