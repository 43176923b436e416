//! Flows on Temporal.
