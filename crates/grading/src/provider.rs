//! How a provider stands: its index, its `grade.json`, and what is left to grade.

use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, files};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::island::{names_in, now, pretty, read_disposable, read_json, segment, write_json};
use crate::node::{Node, index, rollup_status};
use crate::pretest::summary_path;
use crate::{Area, Folder, Grade, Island, Job, Rollup, Status, Subject};

/// The only reasons that a `grade.json` may give.
const PUBLIC_REASONS: [&str; 7] = [
    "validation-failed",
    "fewer-than-three-tests",
    "fewer-than-two-tests",
    "no-about",
    "api-down",
    "all-schemas-unparseable",
    "not-imported",
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SchemaNode {
    pub status: Status,
    pub tools: IndexMap<String, Node>,
    pub tools_aggregate: Node,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
}

#[derive(Default, Serialize)]
pub struct Plan {
    pub worklist: Vec<Value>,
    pub skip: Vec<Value>,
}

impl SchemaNode {
    pub fn read(folder: &Folder, schema: &Subject) -> Self {
        let read =
            |owner: PathBuf, area| Node::read(&owner, area, &folder.path).against(&schema.hash);
        let summary = read_disposable(&summary_path(folder, schema));
        let (mut tools, mut are_stable) = (IndexMap::new(), true);
        for probe in schema.probes() {
            let mut node = read(folder.tool(&schema.name, &probe.name), Area::Tool);
            node.test_depth = summary["perTool"][&probe.name]["level"].clone();
            // No questions are asked about a query.
            are_stable &= probe.is_query || node.status == Status::Stable;
            tools.insert(probe.name, node);
        }
        let whole = read(folder.schema(&schema.name), Area::Schema);
        let all: Vec<_> = tools.values().chain([&whole]).map(|node| node.status).collect();
        let (status, reason) = if all.contains(&Status::Rejected) {
            (Status::Rejected, None)
        } else if let Some(tool) = tools.values().find(|tool| tool.status == Status::Blocked) {
            (Status::Blocked, tool.reason.clone())
        } else if are_stable && !tools.is_empty() && whole.status == Status::Stable {
            (Status::Stable, None)
        } else if all.iter().any(|status| status.has_grade()) {
            (Status::Graded, whole.reason.clone())
        } else {
            (Status::Pending, Some("not yet graded".to_owned()))
        };
        Self { status, reason, grade: whole.grade, tools, tools_aggregate: whole }
    }
}

impl Job {
    pub(crate) fn schema_nodes(&self) -> Vec<SchemaNode> {
        self.schemas.par_iter().map(|schema| SchemaNode::read(&self.folder, schema)).collect()
    }

    pub fn plan(&self, target: Option<Grade>) -> Plan {
        self.plan_from(&self.schema_nodes(), target)
    }

    /// Rebuilds a provider and plans, from one reading of its entries. The caller holds the lock.
    pub fn finalize(&self, island: &Island, target: Option<Grade>) -> Result<(Rollup, Plan)> {
        let nodes = self.schema_nodes();
        Ok((self.rebuild_provider(&nodes, Some(island))?, self.plan_from(&nodes, target)))
    }

    /// Each schema that needs grading gets the first reason that applies.
    fn plan_from(&self, nodes: &[SchemaNode], target: Option<Grade>) -> Plan {
        let mut plan = Plan::default();
        for (schema, node) in self.schemas.iter().zip(nodes) {
            let (whole, grade) = (&node.tools_aggregate, node.grade);
            let reason = if !node.status.has_grade() || grade.is_none() || whole.is_partial() {
                "ungraded"
            } else if whole.is_stale(&schema.hash) {
                "stale"
            } else if grade < target {
                "under-target"
            } else {
                let is_verified = whole.entry["schemaHash"].is_string();
                plan.skip.push(
                    json!({ "schema": schema.name, "grade": grade, "hashVerified": is_verified }),
                );
                continue;
            };
            plan.worklist.push(json!({ "schema": schema.name, "reason": reason, "grade": grade }));
        }
        plan
    }

    /// The folders of the skills that have been graded, by `<schema>.<skill>`.
    pub(crate) fn skill_folders(&self) -> IndexMap<String, PathBuf> {
        let mut found = IndexMap::new();
        for schema in &self.schemas {
            let skills = self.folder.schema(&schema.name).join("skills");
            for name in names_in(&skills) {
                found.insert(format!("{}.{name}", schema.name), skills.join(name));
            }
        }
        found
    }

    /// What graders have suggested, in the entries that count.
    pub fn tips(&self) -> Vec<Value> {
        let tip = |slot: crate::sheet::Slot| {
            let entry = Node::read(&self.owner(&slot), slot.area, &self.folder.path).entry;
            let hints = entry["improvementHints"].as_array().filter(|hints| !hints.is_empty())?;
            Some(json!({
                "schema": slot.schema.map(|schema| &schema.name),
                "area": slot.area,
                "iteration": entry["iteration"].as_u64().unwrap_or_default(),
                "hints": hints,
            }))
        };
        self.possible_areas().flat_map(|area| self.slots(area)).filter_map(tip).collect()
    }

    /// For each schema, whether it has been pretested and whether it has any entry.
    pub fn coverage(&self) -> Vec<(&str, bool, bool)> {
        let covered = self.schemas.iter().map(|schema| {
            let is_graded = SchemaNode::read(&self.folder, schema).status != Status::Pending;
            (schema.name.as_str(), summary_path(&self.folder, schema).exists(), is_graded)
        });
        covered.collect()
    }

    /// `grade.json` is written only if the island is given.
    pub(crate) fn rebuild_provider(
        &self,
        nodes: &[SchemaNode],
        island: Option<&Island>,
    ) -> Result<Rollup> {
        let folder = &self.folder;
        let providers = folder.path.parent().unwrap_or(&folder.path);
        let [whole, description] = [Area::Namespace, Area::Description]
            .map(|area| Node::read(&folder.path, area, providers));
        let abouts = self.schemas.iter().map(|it| folder.schema(&it.name).join("resources/about"));
        let mut abouts = abouts.map(|owner| Node::read(&owner, Area::AboutNamespace, &folder.path));
        let about =
            abouts.find(|node| node.status != Status::Pending).unwrap_or_else(Node::pending);
        let skills: IndexMap<_, _> = (self.skill_folders().into_iter())
            .map(|(name, owner)| (name, Node::read(&owner, Area::NamespaceSkills, &folder.path)))
            .collect();
        let schemas: IndexMap<_, _> = self.schemas.iter().map(|it| &it.name).zip(nodes).collect();

        let own =
            [("about", &about), ("namespaceAggregate", &whole), ("description", &description)];
        let mut blockers: Vec<_> = own.iter().filter_map(|(name, it)| it.blocker(name)).collect();
        blockers
            .extend(skills.iter().filter_map(|(name, it)| it.blocker(&format!("skills.{name}"))));
        for (name, schema) in &schemas {
            let name = format!("schemas.{name}");
            blockers.extend(schema.tools_aggregate.blocker(&format!("{name}.toolsAggregate")));
            let tools = schema.tools.iter();
            blockers
                .extend(tools.filter_map(|(tool, it)| it.blocker(&format!("{name}.tools.{tool}"))));
            if matches!(schema.status, Status::Pending | Status::Blocked) {
                blockers.push(json!({ "node": name, "reason": schema.reason }));
            }
        }

        let graded = || [&whole, &description].into_iter().chain(skills.values());
        let statuses = graded().chain([&about]).map(|node| node.status);
        let status = rollup_status(
            &statuses.chain(schemas.values().map(|it| it.status)).collect::<Vec<_>>(),
        );
        let grades = graded().map(|node| node.grade).chain(schemas.values().map(|it| it.grade));
        let grade = grades.flatten().min().unwrap_or(Grade::F);
        let tools = || schemas.values().flat_map(|schema| schema.tools.values());
        let rest = json!({
            "summary": {
                "schemas": schemas.len(),
                "tools": tools().count(),
                "toolsStable": tools().filter(|tool| tool.status == Status::Stable).count(),
                "about": about.status,
                "description": description.status,
                "skills": skills.len(),
            },
            "about": about,
            "description": description,
            "skills": skills,
            "namespaceAggregate": whole,
            "schemas": schemas,
            "blockers": blockers,
        });
        let index = index(("namespace", &folder.name), status, grade, rest);
        write_json(&folder.index_path(), &index)?;
        let proof_path = island.map(|island| write_proof(island, folder, &index)).transpose()?;
        Ok(Rollup { status, grade, index_path: folder.index_path(), proof_path })
    }
}

/// The part of the index that is published. Others write its `monitoring`, which is kept.
fn write_proof(island: &Island, folder: &Folder, index: &Value) -> Result<PathBuf> {
    let path = island.export_root.join("providers").join(segment(&folder.name)).join("grade.json");
    let public = |node: &Value, fields: &[&str]| -> Value {
        let is_public = |(field, value): &(&String, &Value)| match field.as_str() {
            "reason" => PUBLIC_REASONS.iter().any(|reason| *value == reason),
            field => fields.contains(&field),
        };
        let kept = node.as_object().into_iter().flatten().filter(is_public);
        kept.map(|(field, value)| (field.clone(), value.clone())).collect()
    };
    let schemas = index["schemas"].as_object().into_iter().flatten();
    let schemas: Map<_, _> =
        schemas.map(|(name, node)| (name.clone(), public(node, &["status", "grade"]))).collect();
    let monitoring = monitoring_in(&path)?;
    let proof = json!({
        "proofVersion": 1,
        "namespace": folder.name,
        "generatedAt": now(),
        "status": index["status"],
        "namespaceAggregate":
            public(&index["namespaceAggregate"], &["status", "grade", "ref", "normalizedScore"]),
        "schemas": schemas,
        "blockers": index["blockers"],
        "monitoring": monitoring,
    });
    files::write_shared(&path, pretty(&proof).as_bytes()).map(|()| path)
}

/// Fails for a damaged or foreign file, since nothing else holds what others wrote there.
fn monitoring_in(path: &Path) -> Result<Value> {
    let mut monitoring = json!({ "githubIssue": null, "boardColumn": null });
    let Some(old) = read_json(path)? else { return Ok(monitoring) };
    if old["proofVersion"].as_u64() != Some(1) {
        let message = format!("{} was not written by this version of flowmcp", path.display());
        return Err(Error::new(Code::IslandFile, message)
            .fix("Move it away, or name another folder with --export-dir."));
    }
    for (field, value) in old["monitoring"].as_object().into_iter().flatten() {
        monitoring[field.as_str()] = value.clone();
    }
    Ok(monitoring)
}
