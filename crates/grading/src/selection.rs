//! How a selection stands: its definition, its members, and the lock that pins them.

use std::path::PathBuf;

use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::island::{STAMP, names_in, read_disposable, segment, write_json};
use crate::node::{Node, index, rollup_status};
use crate::provider::SchemaNode;
use crate::sheet::Slot;
use crate::{Area, Flow, Folder, Grade, Island, Job, Rollup, Status, Subject, hash8, read_json};

/// A selection in the island's form, with `members: [{ schemaId: "namespace.schema" }]`.
pub struct Definition {
    pub written: Value,
    /// The file that its author edits.
    pub path: PathBuf,
}

impl Definition {
    /// The newest one in the island.
    pub fn stored(folder: &Folder) -> Result<Option<Self>> {
        let versions = folder.path.join("selection");
        let Some(name) = names_in(&versions).into_iter().rfind(|name| name.ends_with(".json"))
        else {
            return Ok(None);
        };
        let path = versions.join(name);
        Ok(read_json(&path)?.map(|written| Self { written, path }))
    }

    /// The namespace and the name of each schema.
    pub fn members(&self) -> Result<Vec<(&str, &str)>> {
        let listed = self.written["members"].as_array().filter(|members| !members.is_empty());
        let members = listed.and_then(|members| {
            members.iter().map(|member| member["schemaId"].as_str()?.split_once('.')).collect()
        });
        members.ok_or_else(|| {
            Error::new(Code::MemberUnknown, "it has no members, or a malformed one")
                .within(self.path.display())
                .fix(r#"List tools in a selection's module, or in JSON write "members": [{"schemaId": "namespace.schema"}]."#)
        })
    }
}

impl Job {
    fn members(&self, island: &Island) -> Vec<(&Subject, SchemaNode)> {
        let folder = |member: &Subject| island.folder(Flow::Provider, &member.namespace);
        self.schemas
            .iter()
            .map(|member| (member, SchemaNode::read(&folder(member), member)))
            .collect()
    }

    /// The members that keep a selection from being graded.
    pub fn blocked_members(&self, island: &Island) -> Vec<Value> {
        let blocked = |(member, node): (&Subject, SchemaNode)| {
            let reason = node.reason.as_deref().unwrap_or(
                "it needs a passing pretest, and a scored B for itself and for each tool",
            );
            (node.status != Status::Stable).then(|| {
                json!({ "schemaId": member.id(), "gradingStatus": node.status, "reason": reason })
            })
        };
        let Some(_) = self.definition else { return Vec::new() };
        self.members(island).into_iter().filter_map(blocked).collect()
    }

    /// Pins the definition and the members as they are now, and keeps a copy of the definition.
    fn lock_snapshot(&self, members: &[(&Subject, SchemaNode)]) -> Result<Value> {
        let written = self.definition.as_ref().map_or(&Value::Null, |it| &it.written);
        let (hash, stamp) = (hash8(written), Timestamp::now().strftime(STAMP).to_string());
        if Definition::stored(&self.folder)?.is_none_or(|stored| hash8(&stored.written) != hash) {
            let name = format!("{}--{stamp}--{hash}.json", segment(&self.folder.name));
            write_json(&self.folder.path.join("selection").join(name), written)?;
        }
        let pin = |(member, node): &(&Subject, SchemaNode)| {
            json!({
                "schemaId": member.id(),
                "schemaVersion": member.main["schemaVersion"],
                "schemaHash": member.hash,
                "gradingStatus": node.status,
                "override": null,
            })
        };
        Ok(json!({
            "selectionId": self.folder.name,
            "selectionVersion": written["selectionVersion"],
            "selectionHash": hash,
            "generatedAt": stamp,
            "members": members.iter().map(pin).collect::<Value>(),
        }))
    }

    /// The lock is kept, unless a new grading starts.
    pub(crate) fn rebuild_selection(&self, island: &Island, is_start: bool) -> Result<Rollup> {
        let (folder, members, hash) = (&self.folder, self.members(island), self.hash());
        let read =
            |area| Node::read(&self.owner(&Slot::of(area)), area, &folder.path).against(&hash);
        let (about, whole) = (read(Area::AboutSelection), read(Area::Selection));
        let skills: IndexMap<_, _> =
            self.skills.iter().map(|skill| (&skill.name, read(skill.area))).collect();
        let lock = match &read_disposable(&folder.index_path())["lockSnapshot"] {
            lock if lock.is_object() && !is_start => lock.clone(),
            _ => self.lock_snapshot(&members)?,
        };

        let own = [("about", &about), ("selectionAggregate", &whole)];
        let mut blockers: Vec<_> = own.iter().filter_map(|(name, it)| it.blocker(name)).collect();
        for member in self.blocked_members(island) {
            let node = format!("members.{}", member["schemaId"].as_str().unwrap_or_default());
            blockers.push(json!({ "node": node, "reason": member["reason"] }));
        }
        let of_members = || members.iter().map(|(_, node)| node.status);
        let statuses = [&about, &whole].into_iter().chain(skills.values()).map(|node| node.status);
        let status = rollup_status(&statuses.chain(of_members()).collect::<Vec<_>>());
        let grade = whole.grade.unwrap_or(Grade::F);
        let resolved = |(member, node): &(&Subject, SchemaNode)| {
            let place = format!("providers/{}/{}", member.namespace, member.name);
            (member.id(), json!({ "status": node.status, "grade": node.grade, "ref": place }))
        };
        let rest = json!({
            "summary": {
                "members": members.len(),
                "membersStable": of_members().filter(|status| *status == Status::Stable).count(),
                "about": about.status,
            },
            "about": about,
            "skills": skills,
            "selectionAggregate": whole,
            "members": members.iter().map(resolved).collect::<Value>(),
            "lockSnapshot": lock,
            "blockers": blockers,
        });
        write_json(
            &folder.index_path(),
            &index(("selectionId", &folder.name), status, grade, rest),
        )?;
        Ok(Rollup { status, grade, index_path: folder.index_path(), proof_path: None })
    }
}
