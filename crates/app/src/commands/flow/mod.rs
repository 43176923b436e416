//! `flow`: checking, running and building flow files.

pub mod check;
pub mod java;
pub mod run;
