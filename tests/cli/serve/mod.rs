//! `serve`, spoken to in plain JSON-RPC.

mod catalog;
mod edits;
mod http;
pub mod peers;
mod prompts;
mod relay;
mod resources;
mod stdio;
mod translation;
pub mod web;
