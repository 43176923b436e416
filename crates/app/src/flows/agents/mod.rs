//! Agents: what performs their requests, and running one by itself.

mod requests;

use std::path::Path;
use std::sync::Arc;

use flowmcp_flow::agent::{self, Folders, Loaded};
use flowmcp_flow::ir::Program;
use flowmcp_flow::{Compiled, Target};
use flowmcp_runs::{Drive, NewRun, Terms};
use flowmcp_tool::{Arguments, Code, Error, Result, as_text, files};

pub(super) use self::requests::Requests;
use crate::App;

#[derive(Debug, Clone)]
pub struct Answer {
    pub text: String,
    /// As the agent's file names it.
    pub model: String,
    pub run_id: String,
}

/// Runs one agent on a message, as a run in the journal. The agent is found as it would be for a
/// flow in `folder`. Its prompt's variables are empty, but for one called `message`.
pub async fn ask(
    app: &Arc<App>,
    name: &str,
    folder: &Path,
    message: &str,
    drive: Drive,
) -> Result<Answer> {
    let Loaded { agent, diagnostics } =
        agent::load(name, &Folders::within(folder), &globals(folder)?, &**app, Target::Native)?;
    let program = agent.map(|agent| Program {
        name: agent.name.clone(),
        functions: vec![agent::function(&agent, 0)],
        agents: vec![agent],
        ..Program::default()
    });
    let program = Arc::new(Compiled { program, diagnostics }.into_program()?);
    let model = program.agents[0].model.clone();
    let input = Arguments::from_iter([("message".to_owned(), message.into())]);
    let terms = Terms { cwd: app.home.cwd.clone(), ..Terms::default() };
    let run = app.journal()?.create(NewRun { program, input, terms, ..NewRun::default() })?;
    let standing = super::drive(app, run, drive).await?;
    match standing.error() {
        Some(error) => Err(error),
        None => {
            Ok(Answer { text: as_text(&standing.ending.content), model, run_id: standing.run_id })
        }
    }
}

fn globals(folder: &Path) -> Result<Arguments> {
    let file = folder.join("globals.json");
    let Some(text) = files::read_optional(&file)? else { return Ok(Arguments::new()) };
    flowmcp_tool::json::parse(&text)
        .map_err(|cause| Error::new(Code::FlowInvalid, cause.to_string()).within(file.display()))
}

#[cfg(test)]
mod tests {
    use mock_servers::{Say, ScriptedModel};
    use serde_json::json;

    use super::*;
    use crate::Home;

    #[tokio::test]
    async fn an_agent_runs_by_itself_in_the_journal() {
        let (folder, model) =
            (tempfile::tempdir().unwrap(), ScriptedModel::saying([Say::text("4")]));
        let folder = folder.path();
        let write =
            |name, text: &str| files::write_private(&folder.join(name), text.as_bytes()).unwrap();
        write(
            ".flowmcp/.env",
            &format!("LLM_INSTANCES={}", json!([model.instance("a", "openai", "", "m")])),
        );
        write(
            "prompts/agents/judge.json",
            r#"{"model": "m", "instructions": "Up to <<<globalvar::TOP>>>."}"#,
        );
        write("globals.json", r#"{"TOP": 5} // The best score"#);
        let app = Arc::new(App::load(&Home::new(folder.into(), folder.into())).unwrap());

        let answer = ask(&app, "judge", folder, "Score this", Drive::default()).await.unwrap();
        assert_eq!((&*answer.text, &*answer.model), ("4", "m"));
        let heard = &model.heard()[0];
        assert_eq!((&*heard.system, &*heard.messages[0]), ("Up to 5.", "Score this"));
        assert_eq!(app.journal().unwrap().standing(&answer.run_id).unwrap().ending.content, "4");

        let error = ask(&app, "jugde", folder, "", Drive::default()).await.unwrap_err();
        assert_eq!(error.fix.unwrap(), "Did you mean \"judge\"?");
    }
}
