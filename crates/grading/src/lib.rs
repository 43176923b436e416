//! Grades for providers and selections: the live pretest, the questions, scoring, and the island
//! of files in which all of it is kept.

mod area;
mod baton;
mod entry;
mod handoff;
mod hash;
mod island;
mod job;
mod node;
pub mod pretest;
mod prompt;
mod provider;
mod score;
mod selection;
mod sheet;
mod subject;

pub use area::Area;
pub use baton::Baton;
pub use entry::Grader;
pub use handoff::{Conflict, Emitted, Handoff, Pretested, Task};
pub use hash::{canonical, hash8, schema_hash, task_id};
pub use island::{Flow, Folder, Island, read_json};
pub use job::{Areas, Job, Skill};
pub use node::{Rollup, Status};
pub use prompt::Commands;
pub use provider::Plan;
pub use score::{Grade, mean};
pub use selection::Definition;
pub use sheet::{Answered, Scores, Sheet};
pub use subject::{Origin, Subject};
