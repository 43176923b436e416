//! `flow`: checking, running and building flow files.

pub mod run;
