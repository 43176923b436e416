//! `selection list`, `selection show` and `selection validate`.

use std::path::{Path, PathBuf};

use flowmcp_catalog::Problem;
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

use crate::commands::count;
use crate::selections::{self, MEMBER_FIELDS, Selection, SelectionKind, unknown_tools};
use crate::{App, prompts};

const WHEN_TO_USE_SHOWN: usize = 80;

#[derive(Serialize)]
pub struct Listing {
    pub count: usize,
    pub selections: Vec<Listed>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub id: String,
    pub r#type: SelectionKind,
    pub namespace: String,
    pub name: String,
    pub file: PathBuf,
    pub source: String,
    /// Counts members of every type.
    pub tool_count: usize,
    pub when_to_use: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    pub id: String,
    pub file: PathBuf,
    pub source: String,
    pub selection: Value,
    /// The names to call its tools by.
    pub tool_names: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Verdict {
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
pub struct Finding {
    pub code: &'static str,
    pub message: String,
}

pub fn list(app: &App) -> Listing {
    let all = selections::load(app);
    let listed = |it: Selection| {
        let when = it.definition["whenToUse"].as_str().or(it.definition["description"].as_str());
        Listed {
            id: it.id(),
            r#type: it.kind,
            tool_count: MEMBER_FIELDS.iter().map(|field| it.members(field).len()).sum(),
            when_to_use: when.unwrap_or_default().chars().take(WHEN_TO_USE_SHOWN).collect(),
            namespace: it.namespace,
            name: it.name,
            file: it.file,
            source: it.source,
        }
    };
    let selections: Vec<_> = all.selections.into_iter().map(listed).collect();
    Listing { count: selections.len(), selections, problems: all.problems }
}

pub fn show(app: &App, address: &str) -> Result<Shown> {
    let all = selections::load(app);
    let selection = all.find(address)?;
    let ids = all.tool_ids(selection)?;
    app.catalog.read(|index| {
        let tools = ids.iter().filter_map(|id| index.find(id));
        Ok(Shown {
            id: selection.id(),
            file: selection.file.clone(),
            source: selection.source.clone(),
            selection: selection.definition.clone(),
            tool_names: tools.map(|tool| tool.name().to_owned()).collect(),
            warnings: unknown_tools(index, &ids),
        })
    })
}

pub fn validate(app: &App, file: &Path) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    match Selection::read(&app.home.expand(file), "file") {
        Ok(selection) => {
            verdict.check_form(&selection);
            verdict.check_members(app, &selection)?;
        }
        Err(error) => verdict.error("SEL000", format!("Cannot load the file: {error}")),
    }
    verdict.failure = verdict.errors.first().map(|_| {
        let message = format!("{} has {}", file.display(), count(verdict.errors.len(), "error"));
        Error::new(Code::SelectionInvalid, message)
    });
    Ok(verdict)
}

impl Verdict {
    fn error(&mut self, code: &'static str, message: String) {
        self.errors.push(Finding { code, message });
    }

    fn check_form(&mut self, selection: &Selection) {
        let text = |field: &str| selection.definition[field].as_str().unwrap_or_default().trim();
        for field in ["namespace", "name", "version", "description", "whenToUse"] {
            if text(field).is_empty() {
                let code = if field == "whenToUse" { "SEL001" } else { "STRUCT" };
                self.error(code, format!("\"{field}\" must be a text that is not empty"));
            }
        }
        if MEMBER_FIELDS.iter().all(|field| selection.members(field).is_empty()) {
            self.error("SEL002", format!("One of {} needs a member", MEMBER_FIELDS.join(", ")));
        }
        for field in ["namespace", "name"].into_iter().filter(|field| text(field).contains('/')) {
            self.error("VAL110", format!("\"{field}\" must not contain a slash"));
        }
        for field in MEMBER_FIELDS {
            for (name, definition) in selection.members(field) {
                match (name.contains('/'), definition.is_null()) {
                    (false, true) if field != "skills" => {
                        self.error("VAL110", format!("{field}: \"{name}\" is not a full ID"));
                    }
                    (true, false) => {
                        self.error(
                            "VAL110",
                            format!("{field}: \"{name}\" is an ID, so it takes no definition"),
                        );
                    }
                    _ => {}
                }
            }
        }
    }

    fn check_members(&mut self, app: &App, selection: &Selection) -> Result<()> {
        let (own, known) = (prompts::of_selection(selection), prompts::load(app)?);
        for problem in own.problems {
            self.error("SEL004", problem.error.message);
        }
        let mut unresolved = Vec::new();
        for id in selection.member_names("tools").into_iter().filter(|id| id.contains('/')) {
            let complaints =
                app.catalog.read(|index| Ok(unknown_tools(index, std::slice::from_ref(&id))))?;
            unresolved.extend(complaints.into_iter().map(|message| (id.clone(), message)));
        }
        for (id, definition) in
            ["skills", "prompts"].iter().flat_map(|field| selection.members(field))
        {
            let is_own = !definition.is_null() || own.prompts.iter().any(|it| it.name == id);
            if !is_own && known.find(&id).is_err() {
                unresolved.push((id.clone(), format!("Skill or prompt \"{id}\" not found")));
            }
        }

        // The file may be meant for a catalog that is not configured here.
        let schemas = app.schema_facts()?;
        for (id, message) in unresolved {
            let namespace = id.split('/').next().unwrap_or_default();
            if schemas.iter().any(|schema| schema.namespace == namespace) {
                self.error("SEL003", message);
            } else {
                let message = format!("{message}; no configured folder has \"{namespace}\"");
                self.warnings.push(Finding { code: "SEL003", message });
            }
        }
        Ok(())
    }
}
