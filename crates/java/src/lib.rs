//! The flow IR as a Spring Boot project.
//!
//! [`generate`] gives a project's files, or the diagnostics that say why there is none. It does no
//! I/O, and gives the same bytes on every run. [`write`] puts the files in a folder and keeps the
//! user's edits there, and [`maven::compile`] compiles them.
//!
//! ```
//! use flowmcp_flow::ir::{Function, Program, Trigger};
//!
//! // A front end, such as `flowmcp_flow::graph::compile` with `Target::Java`, gives the program.
//! let program = Program {
//!     name: "heartbeat".to_owned(),
//!     trigger: Some(Trigger::FixedRate(60_000)),
//!     functions: vec![Function::default()],
//!     ..Program::default()
//! };
//! let project = flowmcp_java::generate(&program, &"com.example".parse()?);
//! assert!(project.diagnostics.is_empty());
//! let paths: Vec<_> = project.files.iter().map(|file| file.path.as_str()).collect();
//! assert!(paths.contains(&"src/main/java/com/example/flow/HeartbeatRoutine.java"));
//! # Ok::<(), flowmcp_tool::Error>(())
//! ```

mod agents;
mod expression;
mod folder;
mod imports;
pub mod maven;
mod names;
mod project;
mod service;
mod shape;
mod source;
mod syntax;
mod template;
mod trigger;

pub use self::folder::{MANIFEST, Written, files_of, package_of, write};
pub use self::names::Package;
pub use self::project::{File, Project, generate};
use self::project::{Place, Workshop, rules};
