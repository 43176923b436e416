//! Compiles graphs from memory, and runs those that have no effects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flowmcp_flow::graph::{self, Options};
use flowmcp_flow::ir::Program;
use flowmcp_flow::{Compiled, Machine, Surroundings, Target};
use flowmcp_tool::{Code, Error, Kind, Parameter, Result, Supply, ToolSpec};
use serde_json::Value;

pub const MAIN: &str = "main.rocketflow";

/// Some files, and the one tool `weather`.
#[derive(Default)]
pub struct Folder(pub BTreeMap<PathBuf, String>);

impl Folder {
    pub fn of(main: impl ToString) -> Self {
        Self::default().and(MAIN, main)
    }

    pub fn and(mut self, path: &str, text: impl ToString) -> Self {
        self.0.insert(path.into(), text.to_string());
        self
    }

    pub fn compile(&self) -> Compiled {
        self.compile_for(Target::Native)
    }

    pub fn compile_for(&self, target: Target) -> Compiled {
        graph::compile(Path::new(MAIN), &Options { target, ..Options::default() }, self)
    }

    #[track_caller]
    pub fn program(&self) -> Program {
        self.compile().into_program().unwrap()
    }
}

impl Surroundings for Folder {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        Ok(self.0.get(path).cloned())
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let inside = self.0.keys().filter(|path| path.parent() == Some(folder));
        inside.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect()
    }

    fn tool(&self, address: &str) -> Result<ToolSpec> {
        let parameter = |name: &str, kind, supply| Parameter {
            name: name.into(),
            kind,
            supply,
            ..Parameter::default()
        };
        let parameters = vec![
            Parameter {
                alias: Some("CITY".into()),
                ..parameter("city", Kind::String, Supply::Required)
            },
            Parameter { max: Some(7.into()), ..parameter("days", Kind::Number, Supply::Optional) },
        ];
        match address {
            "weather" => Ok(ToolSpec { parameters, ..ToolSpec::default() }),
            _ => Err(Error::new(Code::ToolNotFound, "no such tool").fix("Did you mean weather?")),
        }
    }
}

#[track_caller]
pub fn run(program: &Program, input: &Value) -> Result<Value> {
    let mut machine = Machine::start(program, input.as_object().unwrap())?;
    assert!(machine.advance().is_empty());
    machine.outcome().expect("the run has ended").clone().map_err(Error::from)
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
