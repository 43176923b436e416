//! Runs on Temporal. A workflow drives the same state machine as the local engine does, its effects
//! are activities, and its history carries the run's events, from which a client copies the record.

mod client;
mod payload;
mod wire;
mod worker;

pub use client::Client;
