//! `private call`: a tool of a file that no folder lists, through the same pipeline.

use std::path::Path;

use flowmcp_catalog::{Catalog, resource_name, wire_name};
use flowmcp_schema::{Environment, ListStore};
use flowmcp_sources::SchemaFolder;
use flowmcp_tool::{
    Arguments, CallContext, Code, Document, Error, Result, Source, Tool, Watch, nearest, shell_word,
};

use super::call::{Called, called};
use super::schema_check::{Finding, check_file};
use crate::Home;
use crate::config::Config;
use crate::keys::Keys;
use crate::schema_files::SchemaFile;

/// Findings that the call itself reports, if it runs into them.
const REPORTED_BY_THE_CALL: [&str; 4] = ["VAL072", "VAL073", "VAL091", "SEC104"];
/// What the spec asks of a resource, but a call can do without.
const DISPENSABLE: [&str; 8] =
    ["RES002", "RES008", "RES009", "RES010", "RES011", "RES021", "RES022", "RES036"];

pub struct PrivateTool<'a> {
    pub file: &'a Path,
    /// The tool's name, or its key in `main.tools`.
    pub name: &'a str,
    pub lists_dir: Option<&'a Path>,
}

pub async fn private_call(
    home: &Home,
    wanted: &PrivateTool<'_>,
    arguments: &Arguments,
    context: &CallContext,
) -> Result<Called> {
    let file = SchemaFile::new(home.expand(wanted.file));
    if !file.path.is_file() {
        let message = format!("There is no schema file {}", file.path.display());
        return Err(
            Error::new(Code::PrivateNotAFile, message).fix("Give the path of one .mjs file.")
        );
    }
    let lists_dir = wanted.lists_dir.map(|folder| home.expand(folder));
    if let Some(folder) = lists_dir.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(Error::new(
            Code::PrivateLists,
            format!("There is no folder {}", folder.display()),
        )
        .fix("Point --lists-dir at the folder that holds the lists' .mjs files."));
    }

    let config = Config::read(home)?;
    let library_dir = config.library_dir(home);
    let lists = ListStore::new(lists_dir);
    let environment =
        Environment { folder: Some(file.folder()), lists: &lists, library_dir: &library_dir };
    let findings = check_file(&file, &environment, None).findings;
    let errors = || findings.iter().filter(|finding| blocks(finding));
    reject(&file, errors().filter(|error| error.place.tool().is_none()))?;

    let source = SchemaFolder::new(
        "private".to_owned(),
        file.files(),
        library_dir.clone(),
        Default::default(),
    )
    .with_lists(lists)
    .with_places(home.places());
    let document = source.load(&file.name, &mut Watch::default())?;
    let document =
        document.ok_or_else(|| Error::new(Code::PrivateRejected, "It is not a schema"))?;
    let tool = find_tool(&document, wanted.name)?;
    reject(&file, errors().filter(|error| error.place.tool() == Some(&tool.spec.route)))?;
    for other in findings.iter().filter(|finding| finding.is_error()) {
        tracing::warn!("{}:{}: {other}", file.name, other.line);
    }

    let catalog = Catalog::new(vec![Box::new(source)], &home.cache(), String::new());
    let keys = Keys::new(home, config.env_file(home));
    let mut outcome =
        catalog.call_unlisted(&file.name, &document, tool, arguments, &keys, context).await;
    outcome.content = outcome.content.map_err(|error| as_private(error, tool));
    Ok(called(outcome, context))
}

/// Declared tests and prompts have no part in a call.
fn blocks(finding: &Finding) -> bool {
    finding.is_error()
        && !["TST", "PRM"].iter().any(|prefix| finding.code.starts_with(prefix))
        && !REPORTED_BY_THE_CALL.contains(&finding.code)
        && !DISPENSABLE.contains(&finding.code)
}

fn reject<'a>(file: &SchemaFile, errors: impl Iterator<Item = &'a Finding>) -> Result<()> {
    let messages: Vec<_> = errors.map(Finding::to_string).collect();
    if messages.is_empty() {
        return Ok(());
    }
    let path = shell_word(&file.path.to_string_lossy());
    Err(Error::several(Code::PrivateRejected, messages)
        .within(format_args!("{} did not pass the check", file.name))
        .fix(format!("See each line and its fix with: flowmcp schema-check {path}")))
}

fn find_tool<'a>(document: &'a Document, name: &str) -> Result<&'a Tool> {
    let routes = || document.tools.iter().map(|tool| tool.spec.route.as_str());
    let by_wire_name = || routes().position(|route| wire_name(route, &document.namespace) == name);
    let found = routes().position(|route| route == name).or_else(by_wire_name);
    let is_named = |tool: &Tool| resource_name(&tool.spec).is_some_and(|own| own == name);
    let found = found.or_else(|| document.tools.iter().position(is_named));
    found.map(|position| &document.tools[position]).ok_or_else(|| {
        let fix = match nearest(name, routes()) {
            Some(near) => format!("Did you mean {near}?"),
            None if document.tools.is_empty() => "It has no tools.".to_owned(),
            None => format!("Its tools are {}.", routes().collect::<Vec<_>>().join(", ")),
        };
        Error::new(Code::PrivateUnknownTool, format!("The schema has no tool \"{name}\"")).fix(fix)
    })
}

/// What kept the tool from loading keeps its own code.
fn as_private(error: Error, tool: &Tool) -> Error {
    let inputs =
        || tool.spec.inputs().map(|input| input.name.as_str()).collect::<Vec<_>>().join(", ");
    let code =
        if tool.spec.resource.is_some() { Code::PrivateQueryFailed } else { Code::PrivateFailed };
    match error.code {
        Code::SharedList => error.fix("Name the folder that holds the list with --lists-dir."),
        _ if tool.spec.defect.is_some() => error,
        Code::MissingKey => Error { code: Code::PrivateMissingKey, ..error },
        // `describe`, which the pipeline suggests, does not know this file.
        Code::InvalidArguments => {
            let fix = Some(inputs()).filter(|inputs| !inputs.is_empty());
            Error { code, fix: fix.map(|inputs| format!("It takes {inputs}.")), ..error }
        }
        _ => Error { code, ..error },
    }
}
