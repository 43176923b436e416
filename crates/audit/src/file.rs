//! A `.stages.json` file, and where in it a mistake is.

use std::ops::Range;
use std::path::Path;

use flowmcp_flow::{Compiled, Diagnostic, Severity};
use flowmcp_tool::{Arguments, Code, Error, Result, files};
use serde_json::json;

use crate::Compile;
use crate::contract::Request;
use crate::plan::Plan;
use crate::project::Root;

pub const FILE_ENDING: &str = ".stages.json";

/// `overrides` take the place of the file's own fields.
pub fn compile(file: &Path, cwd: &Path, overrides: &Arguments, flows: Compile) -> Result<Compiled> {
    let (text, name) = (files::read(file)?, file.display().to_string());
    let fields = flowmcp_tool::json::parse::<Arguments>(&text);
    let syntax_error = fields.as_ref().err().map(|mistake| mistake.at..mistake.at);
    // A word in a comment is not the place of a stage or a mistake.
    let text = flowmcp_tool::json::plain(&text);
    let lowered =
        fields.map_err(|mistake| Error::new(Code::Contract, mistake.why)).and_then(|mut fields| {
            fields.extend(overrides.clone());
            let own_root = fields.get("orchestratorRoot").and_then(|root| root.as_str());
            let root =
                own_root.map_or_else(|| Root::around(cwd, file), |it| Root::open(&cwd.join(it)))?;
            Plan::new(&root, &Request::read(&fields)?, flows)?.lower(&name, &text)
        });
    let Error { message, messages, fix, .. } = match lowered {
        Ok(program) => return Ok(Compiled { program: Some(program), diagnostics: Vec::new() }),
        Err(error) => error,
    };
    let diagnostic = |message: String| {
        let quoted = message.split(['"', '`']).nth(1).unwrap_or_default();
        let span = syntax_error.clone().unwrap_or_else(|| find_string(&text, quoted, 0));
        Diagnostic {
            rule: "stage-list",
            severity: Severity::Error,
            fix: fix.clone().unwrap_or_else(|| "Correct the stage list.".to_owned()),
            file: name.clone(),
            line: line_of(&text, span.start),
            node: None,
            span,
            message,
        }
    };
    let messages = if messages.is_empty() { vec![message] } else { messages };
    Ok(Compiled { program: None, diagnostics: messages.into_iter().map(diagnostic).collect() })
}

/// The bytes of the first JSON string after `from` that is `word`, or else the text's start.
pub fn find_string(text: &str, word: &str, from: usize) -> Range<usize> {
    let quoted = json!(word).to_string();
    text[from..].find(&quoted).map(|at| from + at..from + at + quoted.len()).unwrap_or_default()
}

pub fn line_of(text: &str, byte: usize) -> u32 {
    text[..byte].matches('\n').count() as u32 + 1
}
