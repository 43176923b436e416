//! Configuration, wiring, and each command as a function from typed input to data.

mod agents;
mod app;
pub mod commands;
mod config;
mod dotenv;
mod facts;
pub mod flows;
mod home;
mod keys;
mod lookup;
mod project;
pub mod prompts;
mod roots;
mod schema_files;
pub mod selections;
mod shared_lists;
mod starter;

pub use app::App;
pub use flowmcp_catalog::Problem;
pub use home::Home;
