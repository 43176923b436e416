//! `runs`: the history of flow runs, and control over those that have not ended.

pub mod control;
pub mod history;

pub use flowmcp_runs::{
    Doubt, Drive, Event, Export, Filter, Observer, Retention, Standing, State, Step, StepState,
    Verified, kinds,
};
