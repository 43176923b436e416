//! What the files of one provider define, for the skills and prompts that name it.

use std::path::Path;

use flowmcp_tool::files;
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use walkdir::WalkDir;

use super::finding::{Findings, Place, Severity};
use super::shape::{entries, items};
use crate::model::tools_field;
use crate::placeholders::references;
use crate::resource::declared;
use crate::{export_of, main_of};

#[derive(Default)]
pub struct Provider {
    namespaces: IndexSet<String>,
    tools: IndexSet<String>,
    resources: IndexSet<String>,
    /// By name, whether it names others of its kind.
    skills: IndexMap<String, bool>,
    prompts: IndexMap<String, bool>,
}

impl Provider {
    /// The provider that a folder is part of. A file that does not load adds nothing.
    pub fn around(folder: &Path) -> Option<Self> {
        let is_provider = |it: &&Path| it.parent().is_some_and(|all| all.ends_with("providers"));
        let mut provider = Self::default();
        let walk = WalkDir::new(folder.ancestors().find(is_provider)?).follow_links(true);
        let walk = walk.min_depth(1).into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with(['_', '.']) && name != "node_modules"
        });
        for entry in walk.flatten().filter(|entry| entry.file_type().is_file()) {
            let name = entry.file_name().to_string_lossy();
            if [".mjs", ".js"].iter().any(|end| name.to_lowercase().ends_with(end))
                && let Ok(text) = files::read(entry.path())
            {
                provider.add(entry.path(), &name, &text);
            }
        }
        Some(provider)
    }

    fn add(&mut self, path: &Path, file: &str, text: &str) {
        let is_in = |folder| path.parent().is_some_and(|parent| parent.ends_with(folder));
        let export = |name| export_of(file, text, &[name]).unwrap_or_default();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name =
            |it: &Value, otherwise: &str| it["name"].as_str().unwrap_or(otherwise).to_owned();
        let refers = |prompt: &Value| !items(&prompt["references"]).is_empty();
        if is_in("skills") {
            let skill = export("skill");
            let content = skill["content"].as_str().unwrap_or_default();
            self.skills.insert(name(&skill, &stem), references(content, "skill").next().is_some());
        } else if is_in("prompts") {
            let prompt = Some(export("prompt")).filter(Value::is_object);
            self.prompts.extend(prompt.map(|it| (name(&it, &stem), refers(&it))));
        } else if let Ok(main) = main_of(file, text) {
            self.namespaces.extend(main["namespace"].as_str().map(str::to_owned));
            self.tools.extend(entries(&main[tools_field(&main)]).map(|(name, _)| name.to_owned()));
            for (resource, written) in declared(&main["resources"]) {
                self.tools.extend(entries(&written["queries"]).map(|(name, _)| name.to_owned()));
                self.resources.insert(resource);
            }
            let prompts = entries(&main["prompts"]).map(|(key, it)| (name(it, key), refers(it)));
            self.prompts.extend(prompts);
        }
    }

    /// The bare name of what is this provider's. A tool's full name may be any provider's.
    fn own<'a>(&self, id: &'a str) -> Option<&'a str> {
        let is_ours = match id.split_once('/') {
            Some((namespace, _)) => self.namespaces.contains(namespace),
            None => !id.contains('_'),
        };
        is_ours.then(|| bare(id))
    }

    /// Reports a tool, resource, skill or prompt that the provider should have, and lacks.
    pub fn require(
        &self,
        findings: &mut Findings,
        code: &'static str,
        at: &Place,
        kind: &str,
        id: &str,
    ) {
        let known: Vec<&str> = match kind {
            "tool" => self.tools.iter().map(String::as_str).collect(),
            "resource" => self.resources.iter().map(String::as_str).collect(),
            "skill" => self.skills.keys().map(String::as_str).collect(),
            _ => self.prompts.keys().map(String::as_str).collect(),
        };
        let Some(name) = self.own(id).filter(|name| !known.contains(name)) else { return };
        // Resources also bring tools that no file names.
        let is_certain = kind != "tool" || self.resources.is_empty();
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        findings
            .add(severity, code, at, format!("the provider has no {kind} {name}"))
            .fix(format!("Correct the name, or write NAMESPACE/{kind}/{name} for another's."))
            .suggest(name, known);
    }

    /// Reports a skill or prompt that names others, since only one level is delivered.
    pub fn require_flat(
        &self,
        findings: &mut Findings,
        code: &'static str,
        at: &Place,
        kind: &str,
        id: &str,
    ) {
        let all = if kind == "skill" { &self.skills } else { &self.prompts };
        if self.own(id).and_then(|name| all.get(name)) == Some(&true) {
            findings
                .error(code, at, format!("{id} names other {kind}s, which are not delivered"))
                .fix(format!("Name those here, and none in {id}."));
        }
    }
}

/// An ID without its namespace and type, and without the `:part` of a placeholder.
pub fn bare(id: &str) -> &str {
    let name = id.rsplit('/').next().unwrap_or(id);
    name.split(':').next().unwrap_or(name)
}
