//! Audited runs on a real git repository, with a script in place of the coding agent.

mod confinement;
mod executors;
mod gateway;
mod guards;
mod lab;
mod projects;
mod stages;
mod story;
mod tools;
