//! What `--only` shows of each kind of primitive, and the checks of those that have no calls.

use std::str::FromStr;

use flowmcp_catalog::{Index, ToolRef};
use flowmcp_grading::Subject;
use flowmcp_grading::pretest::Pretest;
use flowmcp_tool::Result;
use serde_json::{Value, json};

use super::Grading;
use crate::prompts::{self, PromptKind, Prompts, of_selection, unresolved};
use crate::selections::{self, MEMBER_FIELDS, Selection, SelectionKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Primitive {
    Tools,
    Resources,
    Skills,
    Prompts,
    Selections,
}

const PRIMITIVES: [(Primitive, &str); 5] = [
    (Primitive::Tools, "tools"),
    (Primitive::Resources, "resources"),
    (Primitive::Skills, "skills"),
    (Primitive::Prompts, "prompts"),
    (Primitive::Selections, "selections"),
];

impl FromStr for Primitive {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = PRIMITIVES.into_iter().find(|(_, known)| *known == name.trim());
        let all = || format!("the primitives are {}", PRIMITIVES.map(|(_, name)| name).join(", "));
        found.map(|(primitive, _)| primitive).ok_or_else(all)
    }
}

/// For each thing that was checked, what is wrong with it.
type Checks = Vec<Option<String>>;

/// The tool behind a selection's `<namespace>/tool/<name>` or `<namespace>/resource/<name>`.
pub(super) fn find_member<'a>(index: &'a Index, id: &str) -> Option<ToolRef<'a>> {
    index.find(id).or_else(|| {
        let (namespace, name) = id.split_once("/resource/")?;
        index.tools().find(|tool| tool.namespace() == namespace && tool.resource() == Some(name))
    })
}

impl Grading {
    /// What is wrong with the skills and prompts in a schema's own `main`.
    pub(super) fn faults(&self, schema: &Subject) -> Result<Vec<String>> {
        let mut checks = self.declared(schema, "skills")?;
        checks.extend(self.declared(schema, "prompts")?);
        Ok(checks.into_iter().flatten().collect())
    }

    /// They are listed as a selection lists its own, and so are read in the same way.
    fn declared(&self, schema: &Subject, field: &str) -> Result<Checks> {
        if selections::members(&schema.main[field]).is_empty() {
            return Ok(Checks::new());
        }
        let listing = json!({ "namespace": schema.namespace, field: schema.main[field] });
        let own =
            of_selection(&Selection::new(SelectionKind::Selection, &schema.path, "", listing));
        let mut all = prompts::load(&self.app)?;
        all.prompts.extend(own.prompts.iter().cloned());
        self.check_prompts(&all, &own)
    }

    /// Those in the `skills` or `prompts` folder beside a schema.
    fn beside(&self, schema: &Subject, field: &str, kind: PromptKind) -> Result<Checks> {
        let (all, folder) = (prompts::load(&self.app)?, schema.path.with_file_name(field));
        let declared = selections::members(&schema.main[field]);
        let mut own = Prompts::default();
        let prompts =
            all.prompts.iter().filter(|it| it.kind == kind && it.file.starts_with(&folder));
        own.prompts.extend(
            prompts.filter(|it| declared.iter().all(|(name, _)| *name != it.name)).cloned(),
        );
        let is_here = |file: &String| {
            let name = file.strip_prefix(&format!("{}/", schema.namespace));
            name.is_some_and(|name| folder.join(name).is_file())
        };
        let mut checks = self.check_prompts(&all, &own)?;
        let problems = all.problems.iter().filter(|it| it.file.as_ref().is_some_and(is_here));
        checks.extend(problems.map(|it| Some(format!("{}: {}", it.place(), it.error))));
        Ok(checks)
    }

    fn check_prompts(&self, all: &Prompts, own: &Prompts) -> Result<Checks> {
        let mut checks: Checks =
            own.problems.iter().map(|it| Some(it.error.message.clone())).collect();
        for prompt in &own.prompts {
            let faults = unresolved(&self.app, all, prompt)?;
            checks.push(
                (!faults.is_empty()).then(|| format!("{}: {}", prompt.id, faults.join("; "))),
            );
        }
        Ok(checks)
    }

    /// Each member of each selection that draws on the schema. Its own tools must have passed.
    fn selection_members(&self, schema: &Subject, pretest: &Pretest) -> Result<Checks> {
        let (all, known) = (selections::load(&self.app), prompts::load(&self.app)?);
        let mut checks = Checks::new();
        for selection in &all.selections {
            let own = of_selection(selection);
            let members = self.app.catalog.read(|index| {
                let (mut checks, mut draws_on_it) = (Checks::new(), false);
                for (field, id) in MEMBER_FIELDS.iter().flat_map(|field| {
                    let names = selection.member_names(field).into_iter();
                    names.filter(|id| id.contains('/')).map(move |id| (*field, id))
                }) {
                    let tool = find_member(index, &id);
                    let ours =
                        tool.filter(|it| it.document().reference() == schema.origin.reference);
                    draws_on_it |= ours.is_some();
                    let fault = match ours.and_then(|tool| pretest.per_tool.get(tool.route())) {
                        Some(verdict) => (!verdict.passes()).then_some("fails its pretest"),
                        None if tool.is_some() => None,
                        None if ["skills", "prompts"].contains(&field)
                            && known.find(&id).is_ok() =>
                        {
                            None
                        }
                        None => Some("is not found"),
                    };
                    checks.push(fault.map(|fault| format!("{}: {id} {fault}", selection.id())));
                }
                Ok(draws_on_it.then_some(checks))
            })?;
            if let Some(members) = members {
                checks.extend(members.into_iter().chain(self.check_prompts(&known, &own)?));
            }
        }
        Ok(checks)
    }

    pub(super) fn primitives(
        &self,
        schema: &Subject,
        pretest: &Pretest,
        wanted: &[Primitive],
    ) -> Result<Value> {
        let tested = |kind: &str| -> Checks {
            let results = pretest.results.iter().filter(|result| result.primitive == kind);
            results
                .map(|it| it.error.as_ref().map(|error| format!("{}: {error}", it.name)))
                .collect()
        };
        let written = |field, kind| -> Result<Checks> {
            Ok([self.declared(schema, field)?, self.beside(schema, field, kind)?].concat())
        };
        let view = |(primitive, name): (Primitive, &'static str)| {
            let mut checks = match primitive {
                Primitive::Tools => tested("tool"),
                Primitive::Resources => tested("resource"),
                Primitive::Skills => written(name, PromptKind::Skill)?,
                Primitive::Prompts => written(name, PromptKind::Prompt)?,
                Primitive::Selections => self.selection_members(schema, pretest)?,
            };
            let is_declared =
                !checks.is_empty() || !selections::members(&schema.main[name]).is_empty();
            let is_filtered = !wanted.contains(&primitive);
            checks.retain(|_| !is_filtered);
            let errors: Vec<_> = checks.iter().flatten().collect();
            let view = json!({
                "passed": checks.len() - errors.len(),
                "total": checks.len(),
                "declared": is_declared,
                "filtered": is_filtered,
                "errors": errors,
            });
            Ok((name, view))
        };
        PRIMITIVES.into_iter().map(view).collect()
    }
}
