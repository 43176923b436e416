//! Every source's tools in one place: the index, search, and the call pipeline.

mod cache;
mod catalog;
mod index;
mod names;
mod pipeline;
mod resolve;
mod search;

pub use cache::{CacheEntry, CacheNote, ResponseCache};
pub use catalog::Catalog;
pub use index::{DocumentRef, Index, Problem, ToolRef};
pub use names::{resource_name, wire_name};
pub use pipeline::{Outcome, missing_keys};
pub use search::{Hit, Ranking};
