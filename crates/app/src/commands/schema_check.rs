//! `schema-check`: every finding in a file, a folder, or the configured folders.

use std::path::{Path, PathBuf};

pub use flowmcp_schema::check::Finding;
use flowmcp_schema::check::{Checked, FileKind, check_with_files};
use flowmcp_schema::resource::Places;
use flowmcp_schema::{Environment, ListStore};
use flowmcp_tool::{Code, Error, Result};
use rayon::prelude::*;
use serde::Serialize;

use crate::commands::count;
use crate::config::Config;
use crate::roots::{Root, is_in, modules};
use crate::schema_files::SchemaFile;
use crate::{App, Home};

#[derive(Serialize)]
pub struct SchemaCheck {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub results: Vec<FileResult>,
    /// Scripts that were found, but are not meant as schemas.
    pub skipped: Vec<PathBuf>,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
pub struct FileResult {
    pub file: String,
    pub path: PathBuf,
    pub namespace: String,
    pub status: bool,
    pub messages: Vec<String>,
    pub warnings: Vec<String>,
    pub tools: usize,
    pub resources: usize,
    pub skills: usize,
    pub findings: Vec<Finding>,
    /// What the findings point into.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    kind: FileKind,
}

pub fn schema_check(home: &Home, path: Option<&Path>) -> Result<SchemaCheck> {
    let paths = match path {
        Some(path) => vec![home.expand(path)],
        None => App::load(home)?.roots().into_iter().flat_map(checked_folders).collect(),
    };
    let (lists, library_dir) = (ListStore::default(), Config::read(home)?.library_dir(home));
    let places = home.places();
    let (mut results, mut skipped) = (Vec::new(), Vec::new());
    for root in &paths {
        let mut files = SchemaFile::find(root, Code::NoSchemas)?;
        let prompts: Vec<_> = modules(root)
            .filter(|path| is_in(path, "skills") || is_in(path, "prompts"))
            .filter(|path| files.iter().all(|file| file.path != *path))
            .collect();
        files.extend(prompts.into_iter().map(SchemaFile::new));
        let is_under = |file: &SchemaFile, folder: &str| {
            file.path.strip_prefix(root).is_ok_and(|inner| inner.iter().any(|part| part == folder))
        };
        // Beside providers/, a repository has tests, scripts and drafts that the catalog never loads.
        let has_providers = files.iter().any(|file| is_under(file, "providers"));
        let (files, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| {
            !has_providers || is_under(file, "providers") || is_under(file, "agents")
        });
        skipped.extend(others.into_iter().map(|file| file.path));

        let check = |file: SchemaFile| {
            let folder = Some(file.folder());
            check_file(
                &file,
                &Environment { folder, lists: &lists, library_dir: &library_dir },
                Some(&places),
            )
        };
        for result in files.into_par_iter().with_max_len(4).map(check).collect::<Vec<_>>() {
            if result.kind == FileKind::Companion && result.path != *root {
                skipped.push(result.path);
            } else {
                results.push(result);
            }
        }
    }

    let (total, failed) = (results.len(), results.iter().filter(|result| !result.status).count());
    let failure = match &results[..] {
        [] => return Err(nothing_found(&paths)),
        [only] if only.kind == FileKind::Broken && paths.contains(&only.path) => {
            let why = only.messages.join("; ");
            Some(Error::new(Code::SchemaUnloadable, format!("{}: {why}", only.file)))
        }
        _ => (failed > 0).then(|| {
            Error::new(
                Code::CheckFailed,
                format!("There are errors in {failed} of {}", count(total, "file")),
            )
        }),
    };
    let failure = failure.map(|error| error.fix("Each finding names its line and a fix."));
    Ok(SchemaCheck { total, passed: total - failed, failed, results, skipped, failure })
}

fn checked_folders(root: Root) -> impl Iterator<Item = PathBuf> {
    let agents = root.path.join("agents");
    let is_apart = agents.is_dir() && !agents.starts_with(&root.providers);
    [root.providers].into_iter().chain(is_apart.then_some(agents))
}

fn nothing_found(paths: &[PathBuf]) -> Error {
    let places: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let message = if places.is_empty() {
        "No schema folder is configured".to_owned()
    } else {
        format!("No schema files in {}", places.join(", "))
    };
    Error::new(Code::NoSchemas, message)
        .fix("Give a path to check, or start a schema with `flowmcp schema new NAMESPACE`.")
}

pub(super) fn check_file(
    file: &SchemaFile,
    environment: &Environment,
    places: Option<&Places>,
) -> FileResult {
    let (checked, text) = match file.read() {
        Ok(text) => (check_with_files(&file.name, &text, environment, places), text),
        Err(error) => (Checked::unreadable(&error), String::new()),
    };
    let Checked { kind, namespace, tools, resources, skills, findings } = checked;
    let lines = |errors: bool| -> Vec<_> {
        findings.iter().filter(|it| it.is_error() == errors).map(Finding::to_string).collect()
    };
    let (messages, warnings) = (lines(true), lines(false));
    FileResult {
        file: file.name.clone(),
        path: file.path.clone(),
        namespace: namespace.unwrap_or_else(|| "unknown".to_owned()),
        status: messages.is_empty(),
        messages,
        warnings,
        tools,
        resources,
        skills,
        findings,
        text,
        kind,
    }
}
