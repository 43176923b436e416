//! Small programs, and the front end for those in the repository.

use std::path::Path;

use flowmcp_flow::graph::{self, Options};
use flowmcp_flow::ir::{Function, Kind, Origin, Program, Statement, Trigger};
use flowmcp_flow::{Surroundings, Target};
use flowmcp_java::{Package, Project, generate};
use flowmcp_tool::{Result, ToolSpec, files};

struct Disk;

impl Surroundings for Disk {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        files::read_optional(path)
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn tool(&self, _: &str) -> Result<ToolSpec> {
        Ok(ToolSpec::default())
    }
}

/// `path` is from the repository's root.
pub fn compiled(path: &str) -> Program {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    let options = Options { target: Target::Java, ..Options::default() };
    graph::compile(&file, &options, &Disk).into_program().unwrap()
}

pub fn route(route: &str) -> Option<Trigger> {
    Some(Trigger::Controller { route: route.to_owned(), method: "POST".to_owned() })
}

pub fn program(name: &str, trigger: Option<Trigger>, steps: Vec<Kind>) -> Program {
    let at = Origin { node: "step".to_owned(), line: 7 };
    let body = steps.into_iter().map(|kind| Statement { at: at.clone(), kind }).collect();
    let functions =
        vec![Function { file: "main.rocketflow".to_owned(), body, ..Function::default() }];
    Program { name: name.to_owned(), trigger, functions, ..Program::default() }
}

pub fn project(program: &Program) -> Project {
    generate(program, &Package::default())
}

#[track_caller]
pub fn text<'p>(project: &'p Project, name: &str) -> &'p str {
    let file = project.files.iter().find(|file| file.path.ends_with(name));
    &file.unwrap_or_else(|| panic!("no {name}: {:?}", project.diagnostics)).text
}
