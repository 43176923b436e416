//! Local data as tools: SQLite, markdown, GTFS, GeoJSON and CSV.

pub mod addon;
mod answer;
mod delimited;
mod generated;
mod geo;
pub mod gtfs;
pub mod markdown;
pub mod sqlite;
mod worker;

pub use answer::Answer;
pub use worker::on_thread;
