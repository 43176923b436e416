//! `serve`, spoken to in plain JSON-RPC.

mod catalog;
mod edits;
mod http;
pub mod peers;
mod prompts;
mod relay;
mod stdio;
mod translation;
mod web;
