//! The front end, with the state machine and no servers.

mod arguments;
mod diagnostics;
mod language;
mod robustness;
mod support;
mod withholding;
