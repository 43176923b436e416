//! The driver and the journal, with programs written in the IR.

mod journal;
mod resuming;
mod saving;
mod support;
