//! The `.rocketflow` front end, with the state machine behind it.

mod branching;
#[path = "../../../../tests/cli/support/graph.rs"]
mod builder;
mod damage;
mod fixtures;
mod reading;
mod rules;
mod sizes;
mod support;
