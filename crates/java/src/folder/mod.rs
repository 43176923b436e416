//! Writing a project into a folder that may hold other flows, and the user's own work.

mod manifest;
pub mod regions;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use flowmcp_tool::{Code, Error, Result, files};
use serde::Serialize;

use self::manifest::{Entry, Manifest, hash};
use self::regions::Regions;
use crate::{File, Package, Project};

/// The file in a project's folder that records what was generated.
pub const MANIFEST: &str = manifest::NAME;

/// Paths from the project's folder.
#[derive(Debug, Default, Serialize)]
pub struct Written {
    /// Every file of the flow's project, changed or not.
    pub files: Vec<String>,
    pub written: Vec<String>,
    /// Those that the flow no longer needs.
    pub removed: Vec<String>,
    /// Those that were edited outside their markers, and that the build had no reason to change.
    pub kept: Vec<String>,
}

struct Plan<'a> {
    folder: &'a Path,
    project: &'a Project,
    manifest: Manifest,
    writes: Vec<(String, String)>,
    report: Written,
    conflicts: Vec<String>,
}

/// The package of the project that is already in this folder.
pub fn package_of(folder: &Path) -> Result<Option<Package>> {
    Ok(Manifest::read(folder)?.map(|manifest| manifest.package))
}

/// The files that earlier builds made in this folder, as paths from it.
pub fn files_of(folder: &Path) -> Result<Vec<String>> {
    Ok(Manifest::read(folder)?.into_iter().flat_map(|it| it.files.into_keys()).collect())
}

/// Writes a project, keeping what stands between its markers. If anything of the user's would be
/// lost, it fails before it changes a file.
pub fn write(project: &Project, folder: &Path) -> Result<Written> {
    if let Some(first) = project.diagnostics.first() {
        return Err(Error::new(Code::FlowInvalid, first.to_string()).fix(&first.fix));
    }
    let manifest =
        Manifest::read(folder)?.unwrap_or_else(|| Manifest::new(project.package.clone()));
    let (writes, report, conflicts) = Default::default();
    let mut plan = Plan { folder, project, manifest, writes, report, conflicts };
    plan.check_package()?;
    plan.retire()?;
    project.files.iter().try_for_each(|file| plan.place(file))?;
    if !plan.conflicts.is_empty() {
        let fix = "Nothing was changed. Move what is yours between the markers or into a file of \
            your own, and delete the files named. Or build into another folder.";
        return Err(Error::several(Code::JavaConflict, plan.conflicts).fix(fix));
    }
    plan.carry_out()
}

impl Plan<'_> {
    fn check_package(&mut self) -> Result<()> {
        let old = std::mem::replace(&mut self.manifest.package, self.project.package.clone());
        let mut flows = self.manifest.files.values().flat_map(|entry| &entry.flows);
        match flows.find(|flow| **flow != self.project.flow).filter(|_| old != self.project.package)
        {
            Some(other) => {
                let message = format!(
                    "{} holds the flow {other} in the package {old}",
                    self.folder.display()
                );
                let fix = format!("Use --package {old}, or build into another folder.");
                Err(Error::new(Code::JavaConflict, message).fix(fix))
            }
            None => Ok(()),
        }
    }

    /// Plans the removal of what only an earlier build of this flow needed.
    fn retire(&mut self) -> Result<()> {
        let current: BTreeSet<_> = self.project.files.iter().map(|file| &file.path).collect();
        let mut retired = Vec::new();
        self.manifest.files.retain(|path, entry| {
            let is_ours = entry.flows.remove(&self.project.flow);
            let goes = is_ours && entry.flows.is_empty() && !current.contains(path);
            retired.extend(goes.then(|| (path.clone(), entry.clone())));
            !goes
        });
        for (path, entry) in retired {
            let Some(found) = self.read(&path, entry.editable)? else { continue };
            if found.has_edits() || hash(&found) != entry.hash {
                self.conflicts.push(format!("{path} is no longer generated, but holds your edits"));
            }
            self.report.removed.push(path);
        }
        Ok(())
    }

    fn place(&mut self, file: &File) -> Result<()> {
        let File { path, text, subject, is_editable, .. } = file;
        let (wanted, earlier) =
            (hash(&Regions::of(text, *is_editable)), self.manifest.files.remove(path));
        let found = self.read(path, *is_editable)?;
        let mut write = |text| self.writes.push((path.clone(), text));
        let conflict = match (found.map(|found| (hash(&found), found)), &earlier) {
            (_, Some(Entry { made_from, flows, .. }))
                if made_from != subject && !flows.is_empty() =>
            {
                Some(format!("is made from the {made_from}, so rename the {subject}"))
            }
            (None, _) => {
                write(text.clone());
                None
            }
            (Some((hash, _)), _) if hash == wanted => None,
            (Some(_), None) => Some("exists, and was not generated by flowmcp".to_owned()),
            (Some(_), Some(earlier)) if earlier.hash == wanted => {
                self.report.kept.push(path.clone());
                None
            }
            (Some((hash, found)), Some(earlier)) => {
                let merged = found.carried_into(text).filter(|_| hash == earlier.hash);
                let place = if *is_editable { " outside its markers" } else { "" };
                merged.map(write).is_none().then(|| format!("was edited{place}"))
            }
        };
        self.conflicts.extend(conflict.map(|conflict| format!("{path} {conflict}")));
        let mut flows = earlier.map(|earlier| earlier.flows).unwrap_or_default();
        flows.insert(self.project.flow.clone());
        let entry =
            Entry { hash: wanted, editable: *is_editable, made_from: subject.clone(), flows };
        self.manifest.files.insert(path.clone(), entry);
        self.report.files.push(path.clone());
        Ok(())
    }

    fn read(&self, path: &str, is_editable: bool) -> Result<Option<Regions>> {
        let text = files::read_optional(&self.folder.join(path))?;
        Ok(text.map(|text| Regions::of(&text, is_editable)))
    }

    /// The manifest comes last. After a crash, a file that is as it should be needs no record.
    fn carry_out(mut self) -> Result<Written> {
        for path in &self.report.removed {
            let path = self.folder.join(path);
            fs::remove_file(&path).map_err(|cause| files::error("remove", &path, &cause))?;
        }
        for (path, text) in self.writes {
            files::write_shared(&self.folder.join(&path), text.as_bytes())?;
            self.report.written.push(path);
        }
        let (path, text) = (self.folder.join(manifest::NAME), self.manifest.text());
        if files::read_optional(&path)?.as_ref() != Some(&text) {
            files::write_shared(&path, text.as_bytes())?;
        }
        Ok(self.report)
    }
}
