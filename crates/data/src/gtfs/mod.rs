//! GTFS Schedule feeds: conversion to a sealed SQLite database, and the tools on one.

mod capabilities;
mod convert;
mod fold;
mod spec;
mod time;
mod tools;

pub use convert::{Conversion, Finding, Options, Progress, Report, convert};
pub(crate) use tools::Gtfs;

/// The `qualitySeal` of a database whose feed had no errors.
const SEAL: &str = "sqlite-gtfs";
const SPEC_REVISION: &str = "2026-04-27";
