//! The licences of the crates that the binary links, and of the npm packages in its editor.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use spdx::{Expression, ParseMode};

use crate::cargo;
use crate::process::output;
use crate::user::User;

const FILE_NAMES: [&str; 5] = ["licen", "unlicen", "copying", "copyright", "notice"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    version: String,
    authors: Vec<String>,
    license: Option<String>,
    /// None for the workspace's own.
    source: Option<String>,
    manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct Resolve {
    root: String,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    pkg: String,
    dep_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
struct Kind {
    /// None unless it is for tests or a build script.
    kind: Option<String>,
}

pub fn document(user: &User) -> Result<String> {
    // The bundler knows which packages it has used, and the binary serves its list.
    let (_editor, mut connection) = user.ui(&[])?;
    let npm = connection.send("GET /licenses.md", "")?.body;

    let mut users = BTreeMap::<String, BTreeSet<String>>::new();
    for package in linked_crates()? {
        let Package { name, version, authors, license, .. } = &package;
        let terms = license.as_deref().unwrap_or("see the text");
        let mut line = format!("- {name} {version} ({terms})");
        let mut texts = package.own_texts()?;
        if texts.is_empty() {
            texts = package.standard_texts().with_context(|| format!("{name} has no licence"))?;
            let holders =
                if authors.is_empty() { "its authors".to_owned() } else { authors.join(", ") };
            line += &format!(", copyright {holders}");
        }
        for text in texts {
            users.entry(text).or_default().insert(line.clone());
        }
    }
    let mut sections = Vec::from_iter(users.into_iter().map(|(text, lines)| {
        format!("{}\n\n````text\n{text}\n````\n", Vec::from_iter(lines).join("\n"))
    }));
    sections.sort();
    Ok(format!(
        "# Rust crates\n\nEach text follows the crates that it is for. A crate that comes without one has the \
         standard text\nof its licence. Rust's standard library is under MIT or Apache-2.0.\n\n{}\n{}",
        sections.join("\n"),
        npm.replacen("# Licenses", "# npm packages in the editor", 1)
    ))
}

fn linked_crates() -> Result<Vec<Package>> {
    let options =
        ["--locked", "--format-version=1", "--features=temporal", "--filter-platform=host-tuple"];
    let Metadata { mut packages, resolve } =
        serde_json::from_str(&output(cargo::command().arg("metadata").args(options))?)?;
    let nodes = BTreeMap::from_iter(resolve.nodes.iter().map(|node| (&node.id, &node.deps)));
    let (mut linked, mut open) = (BTreeSet::new(), vec![&resolve.root]);
    while let Some(id) = open.pop() {
        if linked.insert(id) {
            let is_linked = |it: &&Dependency| it.dep_kinds.iter().any(|it| it.kind.is_none());
            open.extend(nodes[id].iter().filter(is_linked).map(|it| &it.pkg));
        }
    }
    packages.retain(|package| package.source.is_some() && linked.contains(&package.id));
    Ok(packages)
}

impl Package {
    /// Subfolders count, since they hold the terms of bundled code such as QuickJS.
    fn own_texts(&self) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for entry in walkdir::WalkDir::new(self.manifest_path.with_file_name("")) {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_licence = FILE_NAMES.iter().any(|start| name.starts_with(start))
                && ![".rs", ".yml"].iter().any(|end| name.ends_with(end));
            if is_licence && entry.file_type().is_file() {
                let text = String::from_utf8_lossy(&fs::read(entry.path())?).replace("\r\n", "\n");
                texts.push(text.trim_matches('\n').to_owned());
            }
        }
        Ok(texts)
    }

    fn standard_texts(&self) -> Option<Vec<String>> {
        let terms = Expression::parse_mode(self.license.as_ref()?, ParseMode::LAX).ok()?;
        let ids = terms.requirements().map(|it| it.req.license.id());
        ids.map(|id| Some(id?.text().trim().to_owned())).collect()
    }
}
