//! From a typed request to a command line of our own. A preview shows the very words that run.

use std::env;
use std::path::Path;
use std::time::Duration;

use flowmcp_tool::{
    Arguments, Code, Error, Kind, Parameter, Result, Supply, as_text, check_arguments, shell_word,
};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::commands::{COMMANDS, Command, Field};
use super::tools::optional;
use crate::command::{self, Limits};
use crate::json;
use crate::project::{Project, Root};
use crate::run::History;

const LIMITS: Limits = Limits { time: Duration::from_secs(300), bytes: 16 << 20 };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Request {
    request_id: Option<String>,
    command: Arguments,
}

pub struct Planned {
    request_id: Option<String>,
    command: &'static Command,
    words: Vec<String>,
    runs: Vec<String>,
    /// It may replace a draft that a person has edited.
    needs_confirmation: bool,
}

fn parameter(&(name, field): &(&str, Field)) -> Parameter {
    match field {
        Field::Switch(_) => optional(name, Kind::Boolean, ""),
        Field::Count(_) => Parameter { min: Some(1.into()), ..optional(name, Kind::Number, "") },
        Field::Setting(_) => optional(name, Kind::String, ""),
        Field::Run | Field::Text | Field::Path => {
            Parameter { supply: Supply::Required, ..optional(name, Kind::String, "") }
        }
    }
}

pub fn request_schema() -> Json {
    let usage = |command: &Command| {
        let fields: Vec<_> = command.fields.iter().map(|(name, _)| *name).collect();
        format!("{}({}): {}", command.name(), fields.join(", "), command.about)
    };
    let mut fields = json!({"command": {
        "type": "string",
        "enum": Vec::from_iter(COMMANDS.iter().map(Command::name)),
        "description": Vec::from_iter(COMMANDS.iter().map(usage)).join("\n"),
    }});
    for field in COMMANDS.iter().flat_map(|command| command.fields) {
        fields[field.0] = parameter(field).json_schema();
    }
    let command = json!({"type": "object", "properties": fields, "required": ["command"]});
    let properties = json!({"requestId": {"type": "string"}, "command": command});
    json!({"type": "object", "properties": properties, "required": ["command"]})
}

fn find(name: &str) -> Result<&'static Command> {
    COMMANDS.iter().find(|command| command.name() == name).ok_or_else(|| {
        let names = Vec::from_iter(COMMANDS.iter().map(Command::name)).join(", ");
        let message = format!("The gateway has no command \"{name}\"; it has {names}");
        Error::new(Code::Gateway, message).fix("Stages are run by execute_audited_flow.")
    })
}

impl Planned {
    pub fn new(request: &Json, root: &Root, project: Option<&Project>) -> Result<Self> {
        let Request { request_id, command: mut given } =
            json::take(request, Code::InvalidArguments).map_err(|error| error.within("request"))?;
        let command = find(&as_text(&given.shift_remove("command").unwrap_or_default()))?;
        for flag in ["allowWrites", "autoCommit"] {
            if given.shift_remove(flag).is_some_and(|value| value != false) {
                let message = format!("{flag} is refused: no command here writes to a workspace");
                return Err(Error::new(Code::Gateway, message));
            }
        }
        let given = check_arguments(&Vec::from_iter(command.fields.iter().map(parameter)), &given)?;
        let mut words: Vec<_> = command.words.split(' ').map(str::to_owned).collect();
        let mut runs = Vec::new();
        for (name, field) in command.fields {
            let Some(value) = given.get(*name) else { continue };
            let text = as_text(value);
            if text.starts_with('-') {
                let message = format!("\"{name}\" would read as a flag");
                return Err(Error::new(Code::InvalidArguments, message));
            }
            runs.extend(matches!(field, Field::Run).then(|| text.clone()));
            match *field {
                Field::Run | Field::Text => words.push(text),
                Field::Path => {
                    words.push(root.confine(name, Path::new(&text))?.display().to_string())
                }
                Field::Setting(flag) | Field::Count(flag) => words.extend([flag.to_owned(), text]),
                Field::Switch(flag) => words.extend((*value == true).then(|| flag.to_owned())),
            }
        }
        if command.is_about_a_project() {
            let id = project.and_then(|project| project.id.clone());
            words.extend(id.into_iter().flat_map(|id| ["--project".to_owned(), id]));
            words.extend(["--orchestrator-root".to_owned(), root.path.display().to_string()]);
        }
        let needs_confirmation = given.get("force").is_some_and(|force| *force == true);
        Ok(Self { request_id, command, words, runs, needs_confirmation })
    }

    fn answer(&self, fields: Json) -> Json {
        let mut answer = json!({"requestId": self.request_id, "command": self.command.name()});
        json::extend(&mut answer, fields);
        answer.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
        answer
    }

    pub fn preview(&self) -> Json {
        let line: Vec<_> = self.words.iter().map(|word| shell_word(word)).collect();
        let warning = "It may replace an edited pr-summary.md, so it needs confirm: true.";
        let lines =
            [self.command.about].into_iter().chain(self.needs_confirmation.then_some(warning));
        self.answer(json!({
            "equivalentCli": format!("flowmcp {}", line.join(" ")),
            "risk": if self.needs_confirmation { "medium" } else { "low" },
            "requiresConfirmation": self.needs_confirmation,
            "summaryLines": Vec::from_iter(lines),
            "effects": {
                "mayWriteWorkspace": false,
                "mayWriteArtifacts": self.command.name() == "report-run",
                "mayChangeGit": false,
            },
        }))
    }

    pub async fn execute(&self, history: &History, is_confirmed: bool) -> Result<Json> {
        if self.needs_confirmation && !is_confirmed {
            let message = format!("{} with force needs confirmation", self.command.name());
            return Err(
                Error::new(Code::Gateway, message).fix("Ask the user, then set confirm to true.")
            );
        }
        let mut printed = self.run(history).await.unwrap_or_else(|error| {
            json::take(json!(error), Code::Gateway).expect("an error is an object")
        });
        let [status, error, code, fix] = ["status", "error", "code", "fix"]
            .map(|name| printed.shift_remove(name).unwrap_or_default());
        let (ok, data) = (status == true, json!((!printed.is_empty()).then_some(printed)));
        let summaries =
            [&error, &data["summary"], &data["result"]["summary"], &data["report"]["summary"]];
        let summary = summaries.into_iter().find_map(Json::as_str);
        let lines = [summary.unwrap_or(if ok { "It succeeded" } else { "It failed" })];
        Ok(self.answer(json!({
            "ok": ok,
            "exitCode": u8::from(!ok),
            "summaryLines": Vec::from_iter(lines.into_iter().chain(fix.as_str())),
            "artifacts": data["artifacts"],
            "data": data,
            "error": error,
            "code": code,
        })))
    }

    /// In a process of its own, whose output cannot reach the protocol's.
    async fn run(&self, history: &History) -> Result<Arguments> {
        self.runs.iter().try_for_each(|id| history.find(id).map(drop))?;
        let fail = |why: String| Error::new(Code::Gateway, format!("flowmcp {why}"));
        let program = env::current_exe().map_err(|cause| fail(format!("is not found: {cause}")))?;
        let mut command = flowmcp_process::command(&program.to_string_lossy());
        let is_ours = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with("FLOWMCP_KEY_");
        command.args(&self.words).envs(env::vars_os().filter(|(name, _)| is_ours(name)));
        let ran = command::run(command, b"", LIMITS).await;
        let ran = ran.map_err(|cause| fail(format!("does not start: {cause}")))?;
        let printed = ran.stdout.bytes().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        printed.ok_or_else(|| fail(ran.failure().unwrap_or_else(|| "printed too much".to_owned())))
    }
}
