//! Reading what is to be graded from the schema folders.

use std::path::{Path, PathBuf};

use flowmcp_catalog::Index;
use flowmcp_grading::{Area, Definition, Flow, Job, Origin, Skill, Subject};
use flowmcp_schema::main_of;
use flowmcp_tool::{Code, Error, Result, digest, nearest};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Grading;
use super::target::{Target, wrong};
use crate::prompts::{PromptKind, of_selection};
use crate::roots::{modules, read_export, stem};
use crate::schema_files::SchemaFile;
use crate::selections::{self, Selection, unknown_tools};

impl Grading {
    /// A namespace's files by stem. One in its folder that does not load must not go unnoticed.
    pub(super) fn files_of(&self, namespace: &str) -> Result<IndexMap<String, (PathBuf, Origin)>> {
        let roots = self.app.roots();
        self.app.catalog.read(|index| {
            let mut broken = index.problems()?;
            broken.retain(|problem| !problem.error.message.contains("does not export main"));
            let mut found = IndexMap::new();
            for document in index.documents() {
                let (file, reference) = (Path::new(document.file()), document.reference());
                let is_broken = file.starts_with(namespace)
                    && broken.iter().any(|problem| problem.place() == reference);
                let root = roots.iter().find(|root| root.name == document.source());
                let is_own = is_broken || document.namespace() == Some(namespace);
                let Some(root) = root.filter(|_| is_own) else { continue };
                let of_resources = document.tools().filter_map(|tool| {
                    Some((tool.resource()?.to_owned(), tool.route().to_owned()))
                });
                let mut writing_routes = Vec::new();
                // A tool with a defect sends nothing, and its call names the defect.
                for tool in document.tools().filter(|tool| !tool.has_defect()) {
                    if !tool.summary()?.annotations.read_only_hint {
                        writing_routes.push(tool.route().to_owned());
                    }
                }
                let origin = Origin {
                    reference,
                    writing_routes,
                    digest: if is_broken { String::new() } else { digest([document.shared()?]) },
                    keys: document.keys().map(str::to_owned).collect(),
                    resource_routes: of_resources.collect(),
                };
                // As among tools, the first folder wins.
                found.entry(stem(file)).or_insert((root.providers.join(file), origin));
            }
            found.sort_keys();
            Ok(found)
        })
    }

    pub(super) fn job(&self, target: &Target) -> Result<Job> {
        let folder = self.island.folder(target.folder.flow, &target.folder.name);
        let mut job =
            Job { folder, schemas: Vec::new(), only: None, definition: None, skills: Vec::new() };
        if target.folder.flow == Flow::Selection {
            return self.load_selection(target, &mut job).map(|()| job);
        }
        let namespace = &target.folder.name;
        self.check_namespace(namespace)?;
        let files: Vec<_> = self.files_of(namespace)?.into_values().collect();
        job.schemas =
            files.into_par_iter().map(|(path, it)| subject(namespace, path, it)).collect();
        let folders: IndexSet<_> =
            job.schemas.iter().map(|it| it.path.with_file_name("skills")).collect();
        let skill = |path: PathBuf| Skill { name: stem(&path), path, area: Area::NamespaceSkills };
        job.skills = folders.iter().flat_map(|folder| modules(folder)).map(skill).collect();

        let unknown = |noun: &str, name: &str, known: Vec<&str>| {
            let near = nearest(name, known.iter().copied()).map(|it| format!("Did you mean {it}?"));
            wrong(format!("{namespace} has no {noun} \"{name}\""))
                .fix(near.unwrap_or_else(|| format!("It has: {}.", known.join(", "))))
        };
        let schemas = || job.schemas.iter();
        if let Some(name) = target.schema {
            let known = || unknown("schema", name, schemas().map(|it| it.name.as_str()).collect());
            job.only = Some(schemas().position(|schema| schema.name == name).ok_or_else(known)?);
        } else if let Some(name) = target.tool {
            let tools = || schemas().flat_map(Subject::tools).map(|(name, _)| name.as_str());
            let known = || unknown("tool", name, tools().collect());
            job.only =
                Some(schemas().position(|it| it.test_count(name).is_some()).ok_or_else(known)?);
        }
        Ok(job)
    }

    /// A selection in a schema folder comes before one that only the island has.
    fn load_selection(&self, target: &Target, job: &mut Job) -> Result<()> {
        let definition = match selections::load(&self.app).find(target.address) {
            Ok(selection) => {
                let members = self.app.catalog.read(|index| member_ids(index, selection))?;
                let mut written = selection.definition.clone();
                written["selectionId"] = job.folder.name.as_str().into();
                written["copiedFrom"] = selection.id().into();
                written["members"] = members.iter().map(|id| json!({ "schemaId": id })).collect();
                let skills = of_selection(selection).prompts.into_iter();
                for skill in skills.filter(|it| it.kind == PromptKind::Skill) {
                    let inline = selection.members("skills");
                    let inline = inline.iter().find(|(name, _)| *name == skill.name);
                    job.skills.push(leveled(skill.name, skill.file, inline.map(|(_, it)| *it)));
                }
                Definition { written, path: selection.file.clone() }
            }
            Err(unknown) => {
                // A copy of a module that no longer loads is not what its author means.
                let stored = Definition::stored(&job.folder)?;
                let stored =
                    stored.filter(|it| it.written["copiedFrom"].is_null()).ok_or(unknown)?;
                for (_, entry) in selections::members(&stored.written["skills"]) {
                    let Some(file) = entry["file"].as_str() else { continue };
                    let path = job.folder.path.join(file);
                    let name = stem(&path).split("--").next().unwrap_or_default().to_owned();
                    job.skills.push(leveled(name, path, Some(entry)));
                }
                stored
            }
        };
        let members = definition.members()?.into_iter();
        job.schemas =
            members.map(|(namespace, name)| self.member(namespace, name)).collect::<Result<_>>()?;
        job.definition = Some(definition);
        Ok(())
    }

    fn member(&self, namespace: &str, name: &str) -> Result<Subject> {
        let source = self.options.member_source.as_ref().map(|folder| self.app.home.expand(folder));
        let given = source.map(|folder| folder.join(namespace).join(format!("{name}.mjs")));
        let found = match given.filter(|path| path.is_file()) {
            Some(path) => Some((path, Origin::default())),
            None => self.files_of(namespace)?.swap_remove(name),
        };
        found.map(|(path, origin)| subject(namespace, path, origin)).ok_or_else(|| {
            Error::new(
                Code::MemberUnknown,
                format!("No schema folder has the member {namespace}.{name}"),
            )
            .fix("Correct it, add its folder with `flowmcp folder add`, or pass --member-source.")
        })
    }
}

fn subject(namespace: &str, path: PathBuf, origin: Origin) -> Subject {
    let file = SchemaFile::new(path);
    let text = file.read().unwrap_or_default();
    let origin = Origin { digest: digest([&origin.digest, &text]), ..origin };
    Subject::new(namespace, file.path, main_of(&file.name, &text).unwrap_or_default(), origin)
}

/// A skill that states no level is of the first.
fn leveled(name: String, path: PathBuf, entry: Option<&Value>) -> Skill {
    let export = read_export(&path, &["skill"]).unwrap_or_default();
    let level = entry.map(|it| &it["level"]).filter(|it| !it.is_null()).unwrap_or(&export["level"]);
    let area = match level.to_string().chars().find(char::is_ascii_digit) {
        Some('2') => Area::SkillsL2,
        Some('3') => Area::SkillsL3,
        _ => Area::SkillsL1,
    };
    Skill { name, path, area }
}

/// The schemas that a selection's tools and resources are in, and those that it names itself.
fn member_ids(index: &Index, selection: &Selection) -> Result<IndexSet<String>> {
    let named = selection.definition["members"].as_array().into_iter().flatten();
    let mut members: IndexSet<_> =
        named.filter_map(|member| member["schemaId"].as_str().map(str::to_owned)).collect();
    for id in ["tools", "resources"].iter().flat_map(|field| selection.member_names(field)) {
        if !id.contains('/') {
            continue;
        }
        let tool = super::primitives::find_member(index, &id).ok_or_else(|| {
            Error::several(Code::MemberUnknown, unknown_tools(index, std::slice::from_ref(&id)))
                .within(selection.id())
                .fix("Correct the ID, or add its folder with `flowmcp folder add`.")
        })?;
        members.insert(format!("{}.{}", tool.namespace(), stem(Path::new(tool.document().file()))));
    }
    Ok(members)
}
