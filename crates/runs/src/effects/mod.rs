//! The performers that every run has.

mod log;
mod script;
mod tool;

pub use log::Log;
pub use script::Scripts;
pub use tool::Tools;
