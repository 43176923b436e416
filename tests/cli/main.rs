//! Tests through the built binary, linked into one executable.

mod agents;
mod arguments;
#[cfg(unix)]
mod audited;
mod cache;
mod check_companions;
mod check_rules;
mod command_line;
mod config;
mod crowds;
#[cfg(target_os = "linux")]
mod disk;
#[cfg(unix)]
mod docs;
mod doctor;
mod env;
mod flow_check;
mod flow_examples;
mod flow_nodes;
#[cfg(unix)]
mod fml;
mod grading;
mod groups;
mod gtfs;
mod hooks;
mod index;
mod java;
mod keys;
mod libraries;
mod listing;
mod lists;
mod lists_command;
mod migrate;
mod names;
mod network;
mod node_flags;
mod openapi;
mod placeholders;
mod private_call;
mod requests;
mod resources;
mod responses;
#[cfg(unix)]
mod runs;
mod sandbox;
mod saved_forms;
mod schema_check;
mod schema_new;
mod schemas;
mod search;
#[cfg(unix)]
mod security;
mod selections;
#[cfg(unix)]
mod serve;
#[cfg(unix)]
mod servers;
mod setup;
mod skills;
mod starter;
mod support;
mod terminal;
#[cfg(unix)]
mod ui;
mod validate_catalog;
