//! What holds for a flow in any language.

use std::path::Path;

use flowmcp_flow::ir::Program;
use flowmcp_flow::{Compiled, Machine, Surroundings};
use flowmcp_tool::{Code, Error, Result, ToolSpec};
use serde_json::json;

/// A run may go on for ever, so only its start is tried.
const MOST_TURNS: usize = 20;

/// A folder with one file, and a catalog in which every tool takes nothing.
pub struct OneFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl Surroundings for OneFile<'_> {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        Ok((path == self.path).then(|| self.text.to_owned()))
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn tool(&self, address: &str) -> Result<ToolSpec> {
        match address {
            "" => Err(Error::new(Code::ToolNotFound, "no such tool").fix("Name one.")),
            _ => Ok(ToolSpec::default()),
        }
    }
}

pub fn check(name: &str, text: &str, compile: impl Fn(&OneFile) -> Compiled) {
    let path = Path::new(name);
    let compiled = compile(&OneFile { path, text });
    assert_eq!(compiled.program.is_none(), compiled.errors().next().is_some());
    for found in compiled.diagnostics.iter().filter(|found| found.file == name) {
        assert!(text.get(found.span.clone()).is_some(), "no caret can point at {found:?}");
        assert!(found.line > 0 && !found.message.is_empty() && !found.fix.is_empty(), "{found:?}");
    }
    let Some(program) = compiled.program else { return };

    let pinned = serde_json::to_string(&program).expect("a program can be pinned");
    let mut reader = serde_json::Deserializer::from_str(&pinned);
    reader.disable_recursion_limit();
    let read: Program = reader.into_iter().next().unwrap().expect("a pinned program can be read");
    assert_eq!(read.functions, program.functions, "a resumed run has another program");
    assert_eq!(serde_json::to_string(&read).unwrap(), pinned);

    if !text.contains('\r') {
        let windows = compile(&OneFile { path, text: &text.replace('\n', "\r\n") });
        assert!(windows.program.is_some(), "CRLF breaks it: {:?}", windows.diagnostics);
    }
    // An endless loop takes seconds to meet its limit.
    if !pinned.contains("\"while\"") {
        assert_eq!(trace(&program), trace(&read), "a replay goes another way");
    }
}

/// The effects that a run asks for and its end, if every third effect fails.
fn trace(program: &Program) -> Vec<String> {
    let Ok(mut machine) = Machine::start(program, &Default::default()) else { return Vec::new() };
    let mut trace = Vec::new();
    for _ in 0..MOST_TURNS {
        let effects = machine.advance();
        if let Some(outcome) = machine.outcome() {
            trace.push(format!("{outcome:?}"));
            break;
        }
        assert!(!effects.is_empty(), "the run has not ended, and waits for nothing");
        for effect in effects {
            assert!(!trace.contains(&effect.id), "two effects are {}", effect.id);
            let result = match trace.len() % 3 {
                0 => Ok(json!({"a": [1, "b"]})),
                1 => Ok(json!("text")),
                _ => Err(Error::new(Code::File, "failed")),
            };
            machine.resolve(&effect.id, result);
            trace.push(effect.id);
        }
    }
    trace
}
