//! `runs`: the history of flow runs, and control over those that have not ended.

pub mod control;
pub mod history;

pub use flowmcp_runs::{
    CancellationToken, Doubt, Drive, Event, Export, Filter, Retention, Standing, State, Step,
    StepState, Verified, kinds,
};
