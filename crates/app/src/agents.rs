//! Agent manifests: finding one in a folder, and the imported copies in `~/.flowmcp/agents`.

use std::fs;
use std::path::{Path, PathBuf};

use flowmcp_catalog::Problem;
use flowmcp_schema::check::is_name;
use flowmcp_tool::{Code, Error, Result, files, nearest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::{check_version, read_json, write_json};
use crate::roots::{Root, read_export, stem};
use crate::selections::{Selection, SelectionKind, Selections};
use crate::{App, Home};

const FORMAT_VERSION: u32 = 1;
const MANIFEST_NAMES: [&str; 2] = ["agent.mjs", "manifest.json"];

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Imported {
    format_version: u32,
    source: String,
    manifest: PathBuf,
    agent: Value,
}

pub(crate) fn folder(home: &Home) -> PathBuf {
    home.global().join("agents")
}

pub(crate) fn add_imported(home: &Home, all: &mut Selections) {
    let entries = fs::read_dir(folder(home)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    // macOS and editors leave hidden namesakes.
    paths.retain(|path| files::has_extension(path, &["json"]) && !stem(path).starts_with('.'));
    for path in &paths {
        let read = || {
            let saved: Imported = read_json(path)?;
            check_version(path, Some(saved.format_version), FORMAT_VERSION)?;
            agent(&saved.manifest, &saved.source, saved.agent)
        };
        match read() {
            Ok(agent) => all.selections.push(agent),
            Err(error) => all.problems.push(Problem {
                source: "agents".into(),
                file: Some(stem(path)),
                error,
            }),
        }
    }
}

pub(crate) fn save(home: &Home, agent: &Selection) -> Result<PathBuf> {
    let path = folder(home).join(format!("{}.json", agent.name));
    let saved = Imported {
        format_version: FORMAT_VERSION,
        source: agent.source.clone(),
        manifest: agent.file.clone(),
        agent: agent.definition.clone(),
    };
    write_json(&path, &saved).map(|()| path)
}

/// The agent of this name in the first folder that has one, or the manifest at this path.
pub(crate) fn find(app: &App, wanted: &str) -> Result<Selection> {
    if files::has_extension(Path::new(wanted), &["mjs", "js", "json"]) {
        return read(&app.home.expand(wanted), "file");
    }
    let mut names = Vec::new();
    for root in app.roots() {
        for (name, manifest) in offered(&root)? {
            if name == wanted {
                return read(&manifest, &root.name);
            }
            names.push(name);
        }
    }
    let fix = match nearest(wanted, names.iter().map(String::as_str)) {
        Some(near) => format!("Did you mean {near}?"),
        None if names.is_empty() => "Keep it in <folder>/agents/<name>/agent.mjs.".to_owned(),
        None => format!("The agents are: {}.", names.join(", ")),
    };
    Err(Error::new(Code::AgentNotFound, format!("Agent \"{wanted}\" not found.")).fix(fix))
}

/// The agents that a folder's registry lists, then those that are only in `agents/`.
fn offered(root: &Root) -> Result<Vec<(String, PathBuf)>> {
    let mut agents = Vec::new();
    for name in ["registry.json", "_registry.json"] {
        let registry: Value = read_json(&root.path.join(name)).map_err(invalid)?;
        agents.extend(registry["agents"].as_array().into_iter().flatten().filter_map(|entry| {
            Some((entry["name"].as_str()?.to_owned(), root.path.join(entry["manifest"].as_str()?)))
        }));
    }
    for entry in fs::read_dir(root.path.join("agents")).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let manifests = MANIFEST_NAMES.map(|file| entry.path().join(file));
        if let Some(manifest) = manifests.into_iter().find(|path| path.is_file()) {
            // A registry may still name a manifest.json that has since become an agent.mjs.
            agents.retain(|(listed, path)| *listed != name || path.is_file());
            if agents.iter().all(|(listed, _)| *listed != name) {
                agents.push((name, manifest));
            }
        }
    }
    Ok(agents)
}

fn read(manifest: &Path, source: &str) -> Result<Selection> {
    let definition = if files::has_extension(manifest, &["json"]) && manifest.is_file() {
        let mut whole: Value = read_json(manifest).map_err(invalid)?;
        whole.get_mut("agent").filter(|inner| inner.is_object()).map(Value::take).unwrap_or(whole)
    } else if manifest.is_file() {
        read_export(manifest, &["agent", "main"]).map_err(invalid)?
    } else {
        let message = format!("There is no manifest {}", manifest.display());
        return Err(Error::new(Code::AgentNotFound, message));
    };
    agent(manifest, source, definition).map_err(|error| error.within(manifest.display()))
}

fn invalid(error: Error) -> Error {
    Error { code: Code::AgentInvalid, ..error }
}

/// The name becomes a file's name, so it is checked.
fn agent(manifest: &Path, source: &str, definition: Value) -> Result<Selection> {
    if !definition["name"].as_str().is_some_and(is_name) {
        let message = "an agent needs a name of lower-case letters, digits and hyphens";
        return Err(Error::new(Code::AgentInvalid, message));
    }
    Ok(Selection::new(SelectionKind::Agent, manifest, source, definition))
}
