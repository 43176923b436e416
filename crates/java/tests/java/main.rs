//! What is generated, and how it is written. `cargo xtask e2e java` compiles and runs it.

mod folder;
mod generation;
mod support;
