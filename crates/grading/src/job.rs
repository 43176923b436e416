//! What is being graded, which of its areas are ready, and where their entries go.

use std::path::PathBuf;

use flowmcp_tool::Result;
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::entry::{Entry, GRADINGS};
use crate::island::{names_in, segment};
use crate::pretest::is_green;
use crate::sheet::Slot;
use crate::{Answered, Area, Definition, Flow, Folder, Grader, Island, Rollup, Subject, hash8};

pub struct Job {
    pub folder: Folder,
    /// All of a provider's schemas, or a selection's members.
    pub schemas: Vec<Subject>,
    /// The position of the one schema that is meant, if it is only one.
    pub only: Option<usize>,
    pub definition: Option<Definition>,
    pub skills: Vec<Skill>,
}

pub struct Skill {
    pub name: String,
    pub path: PathBuf,
    pub area: Area,
}

#[derive(Default)]
pub struct Areas {
    pub ready: Vec<Area>,
    pub skipped: Vec<Value>,
    pub gated: Vec<Value>,
}

impl Job {
    pub fn scope(&self) -> &[Subject] {
        self.only.map_or(&self.schemas, |only| &self.schemas[only..=only])
    }

    pub fn scope_name(&self) -> Option<&str> {
        self.only.map(|only| self.schemas[only].name.as_str())
    }

    /// What its task ids start with.
    pub fn slug(&self) -> String {
        let name = &self.folder.name;
        self.scope_name().map_or(name.clone(), |schema| format!("{name}/{schema}"))
    }

    /// As a command line names it.
    pub fn target(&self) -> String {
        if self.only.is_some() { self.slug() } else { self.folder.target() }
    }

    pub fn handoff_file(&self, name: &str) -> PathBuf {
        self.folder.handoff(self.scope_name()).join(name)
    }

    /// The hash of each thing that the scores are about.
    pub(crate) fn hashes(&self) -> IndexMap<String, String> {
        let own = self.definition.iter().map(|it| (self.folder.name.clone(), hash8(&it.written)));
        own.chain(self.scope().iter().map(|schema| (schema.id(), schema.hash.clone()))).collect()
    }

    pub(crate) fn hash(&self) -> String {
        hash8(&json!(self.hashes()))
    }

    /// The `resources/about` folders beside its files, and in the island.
    fn about_folders(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> = match &self.definition {
            Some(it) => vec![it.path.with_file_name(""), self.folder.path.clone()],
            None => (self.schemas.iter())
                .flat_map(|it| [it.path.with_file_name(""), self.folder.schema(&it.name)])
                .collect(),
        };
        folders.sort();
        folders.dedup();
        folders.iter().map(|it| it.join("resources/about")).filter(|it| it.is_dir()).collect()
    }

    pub fn about_pages(&self) -> Vec<PathBuf> {
        let pages = |about: PathBuf| {
            let names = names_in(&about).into_iter().filter(|name| name != GRADINGS);
            names.map(move |name| about.join(name))
        };
        self.about_folders().into_iter().flat_map(pages).collect()
    }

    pub(crate) fn skills_of(&self, area: Area) -> impl Iterator<Item = &Skill> {
        self.skills.iter().filter(move |skill| skill.area == area)
    }

    /// A provider without skills is still asked for the area, but needs no answer.
    pub(crate) fn is_deferred(&self, area: Area) -> bool {
        area.is_of_skills() && self.skills_of(area).next().is_none()
    }

    pub fn possible_areas(&self) -> impl Iterator<Item = Area> {
        Area::all()
            .filter(|area| area.flow() == self.folder.flow)
            .filter(|area| self.only.is_none() || area.is_of_schema())
    }

    /// `failing` names the schemas or members that hold the whole back. An empty `wanted` is all areas.
    pub fn areas(&self, wanted: &[Area], failing: &[&str]) -> Areas {
        let mut areas = Areas::default();
        let (of_selection, failing) = (self.folder.flow == Flow::Selection, failing.join(", "));
        for area in Area::all() {
            let is_possible = self.possible_areas().any(|possible| possible == area);
            if if wanted.is_empty() { !is_possible } else { !wanted.contains(&area) } {
                continue;
            }
            let is_gated =
                !failing.is_empty() && !area.is_of_schema() && area != Area::AboutNamespace;
            let is_absent = area == Area::AboutNamespace && self.about_folders().is_empty()
                || of_selection && self.is_deferred(area);
            let skipped = |reason: &str| json!({ "area": area, "naReason": reason });
            if is_possible && is_absent {
                areas.skipped.push(skipped("out-of-scope-resource"));
            } else if is_possible && !is_gated {
                areas.ready.push(area);
            } else {
                let lack = if of_selection { "not stable" } else { "the pretest fails" };
                let gated = json!({ "area": area, "reason": format!("{lack}: {failing}") });
                areas.gated.extend(is_possible.then_some(gated));
                areas
                    .skipped
                    .extend((!wanted.is_empty()).then(|| skipped("blocked-by-precondition")));
            }
        }
        areas
    }

    /// Everything that gets an entry of its own in an area.
    pub(crate) fn slots(&self, area: Area) -> Vec<Slot<'_>> {
        let schemas = self.scope().iter();
        match area {
            Area::Tool => schemas
                .flat_map(|schema| {
                    let slot = move |tool| Slot { area, schema: Some(schema), tool: Some(tool) };
                    schema.tools().map(move |(name, _)| slot(name.as_str()))
                })
                .collect(),
            Area::Schema => schemas.map(|it| Slot { area, schema: Some(it), tool: None }).collect(),
            _ => vec![Slot::of(area)],
        }
    }

    /// The folder whose `_gradings` holds a slot's entries.
    pub(crate) fn owner(&self, slot: &Slot) -> PathBuf {
        let folder = &self.folder;
        let home = match (folder.flow, self.schemas.first()) {
            (Flow::Provider, Some(first)) => folder.schema(&first.name),
            _ => folder.path.clone(),
        };
        match (slot.schema, slot.tool, slot.area) {
            (Some(schema), Some(tool), _) => folder.tool(&schema.name, tool),
            (Some(schema), None, _) => folder.schema(&schema.name),
            (.., Area::AboutNamespace | Area::AboutSelection) => home.join("resources/about"),
            (.., area) if area.is_of_skills() => {
                let name = self.skills_of(area).next().map_or("default", |skill| &skill.name);
                // All of a provider's skills share an entry, so a renamed one must not start a second.
                let used = (area == Area::NamespaceSkills).then(|| self.skill_folders());
                let used = used.and_then(|folders| folders.into_values().next());
                used.unwrap_or_else(|| home.join("skills").join(segment(name)))
            }
            _ => folder.path.clone(),
        }
    }

    /// Adds an entry for each. The caller holds the lock.
    pub fn record(&self, answered: &[Answered], grader: &Grader) -> Result<()> {
        let own_hash = self.hash();
        answered.iter().try_for_each(|Answered { slot, answers, hints }| {
            let entry = Entry {
                area: slot.area,
                schema_id: slot.schema.map_or(&self.folder.name, |schema| &schema.name),
                hash: slot.schema.map_or(&own_hash, |schema| &schema.hash),
                grader,
                answers,
                hints,
                may_be_stable: slot.schema.is_none_or(|schema| is_green(&self.folder, schema)),
            };
            entry.write(&self.owner(slot))
        })
    }

    /// Writes the index from the entries, and a provider's `grade.json`. The caller holds the lock.
    pub fn rebuild(&self, island: &Island) -> Result<Rollup> {
        match self.folder.flow {
            Flow::Provider => self.rebuild_provider(&self.schema_nodes(), Some(island)),
            Flow::Selection => self.rebuild_selection(island, false),
        }
    }
}
