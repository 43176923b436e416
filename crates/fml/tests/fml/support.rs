use std::path::Path;

use flowmcp_flow::ir::{Action, Program};
use flowmcp_flow::{Compiled, Fault, Machine, Surroundings};
use flowmcp_fml::Script;
use flowmcp_tool::{Code, Error, Result, ToolSpec};
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Files by name. The first is the one to compile.
pub struct Files<'a>(pub &'a [(&'a str, &'a str)]);

impl Surroundings for Files<'_> {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        Ok(self.0.iter().find(|(name, _)| path == Path::new(name)).map(|it| it.1.to_owned()))
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let inside =
            self.0.iter().filter_map(|(name, _)| Path::new(name).strip_prefix(folder).ok());
        inside.filter_map(|rest| Some(rest.iter().next()?.display().to_string())).collect()
    }

    fn tool(&self, address: &str) -> Result<ToolSpec> {
        Err(Error::new(Code::ToolNotFound, format!("no tool {address}")))
    }
}

impl Files<'_> {
    pub fn compile(&self, action: Option<&str>) -> Result<Compiled> {
        Script::read(Path::new(self.0[0].0), self)?.compile(action)
    }
}

pub fn compile(text: &str) -> Compiled {
    Files(&[("test.fml", text)]).compile(None).unwrap()
}

#[track_caller]
pub fn program(text: &str) -> Program {
    compile(text).into_program().unwrap()
}

pub struct Ran {
    pub outcome: Result<Value, Fault>,
    pub logs: Vec<String>,
    /// The id and the input of each effect but the logs.
    pub effects: Vec<(String, Value)>,
}

/// Every effect gives `answer`. The machine is saved and restored at the first ones, which must change nothing.
pub fn drive(program: &Program, input: Value, answer: &Value) -> Ran {
    let mut machine = Machine::start(program, input.as_object().unwrap()).unwrap();
    let (mut logs, mut effects) = (Vec::new(), Vec::new());
    while let Some(effect) = machine.advance().pop() {
        if logs.len() + effects.len() < 20 {
            let saved = serde_json::to_string(&machine.save([&effect].into_iter())).unwrap();
            machine = Machine::restore(program, serde_json::from_str(&saved).unwrap()).unwrap().0;
        }
        let input = effect.input.to_json();
        match effect.action {
            Action::Log => logs.push(input["message"].as_str().unwrap().to_owned()),
            _ => effects.push((effect.id.clone(), input)),
        }
        machine.resolve(&effect.id, Ok(answer.clone()));
    }
    Ran { outcome: machine.outcome().unwrap().clone(), logs, effects }
}

#[track_caller]
pub fn run(text: &str) -> Ran {
    drive(&program(text), json!({}), &Value::Null)
}

#[track_caller]
pub fn result(text: &str) -> Value {
    run(text).outcome.unwrap()
}

pub fn seeded(cases: u32) -> ProptestConfig {
    let failure_persistence = None;
    ProptestConfig { rng_seed: RngSeed::Fixed(1), cases, failure_persistence, ..Default::default() }
}
