//! `doctor`: whether the folders, lists, libraries and keys fit together. It sends nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use flowmcp_schema::{ListStore, check_library};
use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;

use super::allowlist::npm_command;
use super::env::{NeededKey, needed_keys};
use crate::commands::count;
use crate::config::Config;
use crate::facts::{SchemaFacts, mains};
use crate::{App, Home};

const ITEMS_SHOWN: usize = 8;
const VERSION: &str = concat!("flowmcp@", env!("CARGO_PKG_VERSION"));

#[derive(Serialize)]
pub struct Diagnosis {
    pub cli: &'static str,
    pub summary: Summary,
    pub checks: Vec<Check>,
    /// Each key that a schema asks for, and the hosts that it can reach.
    pub keys: Vec<NeededKey>,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
pub struct Summary {
    pub checks: usize,
    pub passed: usize,
    pub errors: usize,
    pub info: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Severity {
    Error,
    Info,
}

#[derive(Serialize)]
pub struct Check {
    pub check: &'static str,
    pub severity: Severity,
    pub ok: bool,
    pub code: Option<Code>,
    pub detail: String,
    /// Every finding; `detail` names only the first few.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Check {
    /// It takes the code of its first finding, and the first few of their different fixes.
    fn new(check: &'static str, severity: Severity, fine: String, findings: Vec<Error>) -> Self {
        let items: Vec<_> = findings.iter().map(Error::to_string).collect();
        let shown = &items[..items.len().min(ITEMS_SHOWN)];
        let more = if items.len() > shown.len() { "; …" } else { "" };
        let detail = match items.len() {
            0 => fine,
            issues => format!("{}: {}{more}", count(issues, "issue"), shown.join("; ")),
        };
        let code = findings.first().map(|first| first.code);
        let fixes = IndexSet::<_>::from_iter(findings.iter().map(|finding| &finding.fix));
        let fix = join_fixes(fixes.into_iter().take(ITEMS_SHOWN));
        Self { check, severity, ok: items.is_empty(), code, detail, items, fix }
    }

    fn error(check: &'static str, fine: impl Into<String>, findings: Vec<Error>) -> Self {
        Self::new(check, Severity::Error, fine.into(), findings)
    }
}

fn join_fixes<'a>(fixes: impl Iterator<Item = &'a Option<String>>) -> Option<String> {
    let fixes: IndexSet<_> = fixes.flatten().map(String::as_str).collect();
    fixes.first().map(|_| Vec::from_iter(fixes.iter().copied()).join("\n"))
}

pub fn doctor(home: &Home) -> Result<Diagnosis> {
    let (mut checks, mut keys) = (Vec::new(), Vec::new());
    match App::load(home) {
        Ok(app) => {
            let schemas = app.schema_facts()?;
            let defects = defects(&app)?;
            keys = needed_keys(&app, &schemas);
            checks.extend([
                folders(&app),
                loading(&app, &schemas, &defects)?,
                lists(&schemas, &defects),
                libraries(&Config::read(home)?.library_dir(home), &schemas),
                Check::error(
                    "key-file",
                    "the key files are readable",
                    app.keys.check_files(home).err().into_iter().collect(),
                ),
                coverage(&keys),
            ]);
        }
        Err(error) => checks.push(Check::error("config-single-source", "", vec![error])),
    }
    checks.push(Check::new("cli-version", Severity::Info, VERSION.to_owned(), Vec::new()));

    let failed = |severity| checks.iter().filter(move |it| !it.ok && it.severity == severity);
    let (errors, info) = (failed(Severity::Error).count(), failed(Severity::Info).count());
    let names: Vec<_> = failed(Severity::Error).map(|it| it.check).collect();
    let failure = failed(Severity::Error).find_map(|first| first.code).map(|code| Error {
        fix: join_fixes(failed(Severity::Error).map(|it| &it.fix)),
        ..Error::new(code, format!("Failed: {}", names.join(", ")))
    });
    let summary =
        Summary { checks: checks.len(), passed: checks.len() - errors - info, errors, info };
    Ok(Diagnosis { cli: VERSION, summary, checks, keys, failure })
}

/// Why a tool cannot run.
struct Defect {
    schema: String,
    tool: String,
    error: Error,
}

fn defects(app: &App) -> Result<Vec<Defect>> {
    app.catalog.read(|index| {
        let mut defects = Vec::new();
        for tool in index.tools().filter(|tool| tool.has_defect()) {
            let (schema, name) = (tool.document().reference(), tool.name().to_owned());
            defects.extend(tool.spec()?.defect.map(|error| Defect { schema, tool: name, error }));
        }
        Ok(defects)
    })
}

fn folders(app: &App) -> Check {
    let missing = app.folders.iter().filter(|folder| !folder.path.join("providers").is_dir());
    let findings = missing.map(|folder| {
        let providers = folder.path.join("providers");
        Error::new(Code::Config, format!("{}: {} is missing", folder.name, providers.display()))
            .fix("Restore the folder, or drop it with `flowmcp folder remove NAME`.")
    });
    let fine = match app.folders.len() {
        0 => "no folder is configured, so the starter catalog is used".to_owned(),
        folders => format!("{}, all present", count(folders, "folder")),
    };
    Check::error("config-single-source", fine, findings.collect())
}

fn loading(app: &App, schemas: &[SchemaFacts], defects: &[Defect]) -> Result<Check> {
    let problems = app.catalog.read(|index| index.problems())?;
    let files = problems.iter().map(|it| format!("{}: {}", it.place(), it.error));
    let tools = defects
        .iter()
        .filter(|it| !matches!(it.error.code, Code::SharedList | Code::LibraryMissing))
        .map(|it| format!("{}: {}: {}", it.schema, it.tool, it.error));
    let nothing = schemas.is_empty().then(|| "no schema loaded".to_owned());
    let findings = files.chain(tools).chain(nothing).map(|message| {
        Error::new(Code::SchemaLoad, message).fix("For the details: flowmcp schema-check")
    });
    Ok(Check::error(
        "schema-load",
        format!("{} loaded", count(schemas.len(), "schema")),
        findings.collect(),
    ))
}

fn lists(schemas: &[SchemaFacts], defects: &[Defect]) -> Check {
    let of_lists = defects.iter().filter(|defect| defect.error.code == Code::SharedList);
    let mut broken: BTreeMap<_, _> =
        of_lists.map(|it| (it.schema.clone(), it.error.clone())).collect();

    // The index knows only of a failure that stops a tool, and a list may be declared but unused.
    let unsure =
        schemas.iter().filter(|it| !it.needs.has_lists && !broken.contains_key(&it.reference()));
    let declares_lists = |text: &str| {
        let mut after_each = text.split("sharedLists").skip(1);
        after_each.any(|rest| rest.trim_start_matches(['\'', '"', ' ']).starts_with(':'))
    };
    let store = ListStore::default();
    for (schema, main) in mains(unsure, declares_lists) {
        let checked = store.check(&main, schema.path.as_deref().and_then(Path::parent));
        broken.extend(checked.err().map(|error| (schema.reference(), error)));
    }
    let findings = broken.into_iter().map(|(schema, error)| error.within(schema));
    Check::error("shared-list-resolve", "every declared list resolves", findings.collect())
}

fn libraries(folder: &Path, schemas: &[SchemaFacts]) -> Check {
    let mut users: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for schema in schemas {
        for library in &schema.needs.libraries {
            users.entry(library).or_default().insert(&schema.namespace);
        }
    }
    let mut failed: Vec<_> = users
        .par_iter()
        .filter_map(|(name, users)| Some((*name, users, check_library(folder, name).err()?)))
        .collect();
    failed.sort_by_key(|(.., error)| error.code != Code::LibraryMissing);
    let missing = failed.iter().filter(|(.., error)| error.code == Code::LibraryMissing);
    let install = npm_command("install", folder, missing.map(|(name, ..)| *name));
    let findings = failed.into_iter().map(|(_, users, error)| {
        let error = error.within(Vec::from_iter(users.iter().copied()).join(", "));
        if error.code == Code::LibraryMissing { error.fix(&install) } else { error }
    });
    Check::error("module-present", "every required library loads", findings.collect())
}

fn coverage(keys: &[NeededKey]) -> Check {
    let findings = keys.iter().filter(|key| !key.set).map(|key| {
        Error::new(Code::MissingKey, format!("{} is not set", key.name))
            .fix("Tools that need a missing key are disabled. To get keys: flowmcp env acquire")
    });
    let fine = format!("{}, all set", count(keys.len(), "required key"));
    Check::new("key-coverage", Severity::Info, fine, findings.collect())
}
