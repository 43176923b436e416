//! Where skills and prompts are: with a provider, a selection, an imported agent or a project's group.

use std::fs;
use std::path::{Path, PathBuf};

use flowmcp_catalog::Problem;
use flowmcp_schema::placeholders::references;
use flowmcp_tool::{Code, Error, Result, files};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Argument, Prefill, Prompt, PromptKind, Prompts};
use crate::App;
use crate::facts::{SchemaFacts, mains};
use crate::project::Project;
use crate::roots::{Root, is_in, modules, read_export, stem};
use crate::selections::{self, Selection, members};

const KINDS: [(PromptKind, &str); 2] =
    [(PromptKind::Skill, "skills"), (PromptKind::Prompt, "prompts")];

/// What a skill or prompt belongs to.
struct Owner<'a> {
    name: &'a str,
    source: &'a str,
    tools: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Definition {
    name: Option<String>,
    title: Option<String>,
    description: String,
    when_to_use: Option<String>,
    input: Vec<Argument>,
    prefill: Vec<Prefill>,
    references: Vec<String>,
    content: String,
}

/// Every skill and prompt. A file that cannot be read is a problem, and spares the others.
pub fn load(app: &App) -> Result<Prompts> {
    let mut all = Prompts::default();
    if let Err(error) = add_groups(app, &mut all) {
        all.problems.push(Problem { source: "project".to_owned(), file: None, error });
    }
    let schemas = app.schema_facts()?;
    for root in app.roots() {
        add_providers(&root, &schemas, &mut all);
    }
    for selection in selections::load(app).selections {
        let Prompts { prompts, problems } = of_selection(&selection);
        all.prompts.extend(prompts);
        all.problems.extend(problems);
    }
    Ok(all)
}

fn add_groups(app: &App, all: &mut Prompts) -> Result<()> {
    for (group_name, group) in Project::read(&app.home)?.groups {
        let owner = Owner { name: &group_name, source: "project", tools: group.tools() };
        for (name, entry) in group.prompts {
            let content = read_markdown(&app.home.expand(&entry.file));
            let definition = Definition {
                title: Some(entry.title),
                description: entry.description,
                content: content.clone().unwrap_or_default(),
                ..Definition::default()
            };
            let prompt = owner.own(PromptKind::Prompt, &name, Path::new(&entry.file), definition);
            all.prompts.push(Prompt { content, ..prompt });
        }
    }
    Ok(())
}

/// A project's config may come with a clone, so it cannot point a prompt at a file of keys.
pub(crate) fn read_markdown(path: &Path) -> Result<String> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if !files::has_extension(&target, &["md"]) {
        let message = format!("{} is not a Markdown file", path.display());
        return Err(Error::new(Code::PromptInvalid, message));
    }
    Ok(files::read(path)?.replace("\r\n", "\n").replace('\r', "\n"))
}

fn add_providers(root: &Root, schemas: &[SchemaFacts], all: &mut Prompts) {
    let schemas: Vec<_> = schemas.iter().filter(|schema| schema.source == root.name).collect();
    for (schema, main) in mains(schemas.iter().copied(), |text| text.contains("contentFile")) {
        let Some(path) = &schema.path else { continue };
        let neighbours = schemas.iter().filter(|other| other.namespace == schema.namespace);
        let tools = neighbours.flat_map(|schema| schema.tool_ids.clone()).collect();
        let owner = Owner { name: &schema.namespace, source: &root.name, tools };
        for (name, entry) in members(&main["prompts"]) {
            all.add(&owner, path, owner.registered(PromptKind::Prompt, &name, entry, path));
        }
    }

    for file in modules(&root.providers) {
        let kind = KINDS.into_iter().find(|(_, folder)| is_in(&file, folder));
        let (Some((kind, _)), Some(provider)) = (kind, file.ancestors().nth(2)) else { continue };
        let is_inside = |path: &PathBuf| path.starts_with(provider);
        let inside: Vec<_> =
            schemas.iter().filter(|schema| schema.path.as_ref().is_some_and(is_inside)).collect();
        let folder = provider.file_name().unwrap_or_default().to_string_lossy();
        let named = inside.iter().find(|schema| schema.namespace == folder).or(inside.first());
        let owner = Owner {
            name: named.map_or(&folder, |schema| &schema.namespace),
            source: &root.name,
            tools: inside.iter().flat_map(|schema| schema.tool_ids.clone()).collect(),
        };
        match read_export(&file, &[kind.word()]) {
            // Only the content of a prompt that its schema defines.
            Ok(Value::Null) if kind == PromptKind::Prompt => {}
            export => {
                let prompt =
                    export.and_then(|export| owner.read(kind, &stem(&file), &file, export));
                all.add(&owner, &file, prompt);
            }
        }
    }
}

/// The skills and prompts that a selection or agent brings along, without those that it only refers to.
pub(crate) fn of_selection(selection: &Selection) -> Prompts {
    let mut all = Prompts::default();
    let tools = selection.member_names("tools");
    let owner = Owner { name: &selection.namespace, source: &selection.source, tools };
    for (kind, field) in KINDS {
        for (name, entry) in selection.members(field) {
            let beside = format!("{field}/{name}.mjs");
            let entry = match entry {
                Value::Null if selection.file.with_file_name(&beside).is_file() => {
                    &json!({ "file": beside })
                }
                Value::Null => continue,
                entry => entry,
            };
            all.add(&owner, &selection.file, owner.registered(kind, &name, entry, &selection.file));
        }
    }
    all
}

impl Prompts {
    fn add(&mut self, owner: &Owner, file: &Path, prompt: Result<Prompt>) {
        match prompt {
            Ok(prompt) => self.prompts.push(prompt),
            Err(error) => {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                let file = Some(format!("{}/{name}", owner.name));
                self.problems.push(Problem { source: owner.source.to_owned(), file, error });
            }
        }
    }
}

impl Owner<'_> {
    /// An entry of a manifest: the definition itself, or one that points at a file for some or all of it.
    fn registered(
        &self,
        kind: PromptKind,
        name: &str,
        entry: &Value,
        manifest: &Path,
    ) -> Result<Prompt> {
        let read = || {
            let Some(file) = entry["file"].as_str().or(entry["contentFile"].as_str()) else {
                return self.read(kind, name, manifest, entry.clone());
            };
            let file: PathBuf = manifest.with_file_name(file).components().collect();
            let mut definition = read_export(&file, &[kind.word(), "content"])?;
            if definition.is_string() {
                let content = std::mem::replace(&mut definition, entry.clone());
                definition["content"] = content;
            }
            self.read(kind, name, &file, definition)
        };
        read().map_err(|error| error.within(format_args!("{} {name}", kind.word())))
    }

    fn read(&self, kind: PromptKind, name: &str, file: &Path, export: Value) -> Result<Prompt> {
        let invalid = |why: String| Error::new(Code::PromptInvalid, why);
        if export.is_null() {
            return Err(invalid(format!("it does not export a {}", kind.word())));
        }
        let definition: Definition =
            serde_path_to_error::deserialize(export).map_err(|cause| invalid(cause.to_string()))?;
        if definition.content.trim().is_empty() {
            return Err(invalid("it has no content".to_owned()));
        }
        Ok(self.own(kind, name, file, definition))
    }

    fn own(&self, kind: PromptKind, name: &str, file: &Path, definition: Definition) -> Prompt {
        let name = definition.name.unwrap_or_else(|| name.to_owned());
        let mut arguments = definition.input;
        // A prompt declares no inputs: its placeholders are its arguments.
        let params: Vec<_> =
            definition.prefill.iter().map(|call| json!(call.params).to_string()).collect();
        let texts = [&definition.content].into_iter().chain(&params);
        for name in texts.flat_map(|text| references(text, "input")) {
            if arguments.iter().all(|argument| argument.name != name) {
                let name = name.to_owned();
                arguments.push(Argument { name, required: true, ..Argument::default() });
            }
        }
        Prompt {
            id: format!("{}/{}/{name}", self.name, kind.word()),
            kind,
            group: self.name.to_owned(),
            title: definition.title.unwrap_or_else(|| name.clone()),
            name,
            description: definition.description,
            when_to_use: definition.when_to_use,
            arguments,
            source: self.source.to_owned(),
            file: file.to_owned(),
            tools: self.tools.clone(),
            content: Ok(definition.content),
            prefill: definition.prefill,
            references: definition.references,
        }
    }
}
