//! From a document to an `Api`. An operation that cannot be supported is noted, and spares the others.

mod dialect;
mod documents;
mod entry;
mod filter;
mod operation;
mod parameters;
mod read;
mod schemas;
mod security;
mod servers;
mod swagger;
mod unquoted;

use std::time::Duration;

use flowmcp_sources::Client;
use flowmcp_tool::{Code, Error, Result, as_text};
use serde_json::Value;
use url::Url;

use self::documents::{Documents, Node};
use self::entry::{Entry, entries};
pub use self::filter::Filter;
use self::operation::Reducer;
use self::read::{Reader, invalid, shown};
use self::schemas::Schemas;
pub use self::security::Auth;
use self::security::Security;
use crate::model::{Api, Skipped, VERSION};
use crate::shortened;

const MOST_DOCUMENTS: usize = 10_000;
/// Each round reads the documents that the one before found references to.
const MOST_ROUNDS: usize = 64;
const LONGEST_API_DESCRIPTION: usize = 200;

pub struct Options {
    pub namespace: String,
    /// Replaces every server of the document.
    pub base_url: Option<Url>,
    pub token_url: Option<Url>,
    pub variables: Vec<(String, String)>,
    pub auth: Option<Auth>,
    pub allow_refs: bool,
    pub filter: Filter,
    /// For each download.
    pub timeout: Duration,
}

/// `location` is a `file:` URL, or one to download.
pub async fn import(location: &Url, options: &Options, client: &Client) -> Result<Api> {
    servers::check_options(options)?;
    if location.scheme() != "file" {
        servers::check(location)
            .map_err(|why| wrong_option(format!("The document's URL {why}")))?;
    }
    let reader = Reader { client, timeout: options.timeout };
    let (root, mut document) = reader.read(location, location.as_str()).await?;
    let source = shown(location);
    adapt_version(&mut document, &root).map_err(|error| error.within(&source))?;
    let mut documents = Documents {
        loaded: [(root.clone(), Ok(document))].into(),
        root,
        may_leave_root: options.allow_refs,
        wanted: Default::default(),
    };

    for _ in 0..if options.allow_refs { MOST_ROUNDS } else { 0 } {
        reduce(&documents, options, false)?;
        let wanted = documents.wanted.take();
        if wanted.is_empty() || documents.loaded.len() + wanted.len() > MOST_DOCUMENTS {
            break;
        }
        for url in wanted {
            let trusted = options.base_url.as_ref().filter(|base| base.origin() == url.origin());
            let is_special = url.to_file_path().is_ok_and(|path| path.exists() && !path.is_file());
            let read = if url.scheme() == "file" && is_special {
                Err(invalid("it is not a regular file"))
            } else {
                reader.read(&url, trusted.unwrap_or(location).as_str()).await
            };
            documents.loaded.insert(url, read.map(|(_, it)| it).map_err(|error| error.message));
        }
    }
    let api = Api { source, ..reduce(&documents, options, true)? };
    // Freeing a large document takes a third as long as reading it, and the command is about to end.
    std::mem::forget(documents);
    match api.skipped.first() {
        _ if !api.operations.is_empty() => Ok(api),
        None if api.filtered > 0 => Err(wrong_option("No operation fits all of the filters")),
        None => Err(invalid(format!("{} has no operations", api.source))),
        Some(Skipped { method, path, reason, .. }) => Err(invalid(format!(
            "No operation of {} can be a tool. {method} {path}: {reason}",
            api.source
        ))),
    }
}

fn wrong_option(message: impl Into<String>) -> Error {
    Error::new(Code::OpenApiOptions, message)
}

fn adapt_version(document: &mut Value, location: &Url) -> Result<()> {
    let version = |key| document.get(key).map(as_text);
    let is_of = |version: &str, series: &str| format!("{version}.").starts_with(series);
    let named = match (version("openapi"), version("swagger")) {
        (Some(it), _) if it == "3" || is_of(&it, "3.0.") || is_of(&it, "3.1.") => return Ok(()),
        (None, Some(it)) if is_of(&it, "2.") => {
            swagger::convert(document, location);
            return Ok(());
        }
        (Some(it), _) => format!("OpenAPI {it} is not supported"),
        (None, Some(it)) => format!("Swagger {it} is not supported"),
        (None, None) => {
            "it is not an OpenAPI document, since it has no \"openapi\" field".to_owned()
        }
    };
    Err(invalid(named).fix("Give a document in OpenAPI 3.0 or 3.1, or in Swagger 2.0."))
}

/// Until `is_final`, some documents are still to be read.
fn reduce(documents: &Documents, options: &Options, is_final: bool) -> Result<Api> {
    let top = documents.top();
    let mut entries = entries(documents);
    let total = entries.len();
    if is_final {
        check_variables(top, &entries, options)?;
    }
    // The tags of an operation that cannot be read are unknown, so it stays, to be reported.
    let unread: Vec<_> = entries.extract_if(.., |entry| entry.nodes.is_err()).collect();
    options.filter.apply(&mut entries, is_final && unread.is_empty())?;
    entries.extend(unread);

    let mut reducer = Reducer {
        documents,
        options,
        schemas: Schemas::new(documents, !as_text(&top.value["openapi"]).starts_with("3.1")),
        security: Security::new(documents, options),
    };
    let (mut operations, mut skipped) = (Vec::new(), Vec::new());
    for entry in &entries {
        match reducer.operation(entry) {
            Ok(operation) => operations.push(operation),
            Err(reason) => skipped.push(Skipped {
                method: entry.method.to_uppercase(),
                path: entry.path.to_owned(),
                operation_id: entry.id().map(str::to_owned),
                reason,
            }),
        }
    }
    let info = top.get("info");
    Ok(Api {
        version: VERSION,
        source: String::new(),
        title: info.text("title").unwrap_or(&options.namespace).to_owned(),
        api_version: info.value.get("version").map(as_text).unwrap_or_default(),
        description: shortened(
            info.text("description").unwrap_or_default(),
            LONGEST_API_DESCRIPTION,
        ),
        filtered: total - entries.len(),
        skipped,
        operations,
        schemas: reducer.schemas.finish(),
    })
}

fn check_variables(top: Node, entries: &[Entry], options: &Options) -> Result<()> {
    for (name, _) in &options.variables {
        let nodes =
            entries.iter().flat_map(|entry| &entry.nodes).flat_map(|(it, item)| [*it, *item]);
        let mut servers = nodes.chain([top]).flat_map(|node| node.get("servers").items());
        let slot = format!("{{{name}}}");
        if !servers.any(|server| server.text("url").is_some_and(|url| url.contains(&slot))) {
            return Err(wrong_option(format!("No server has the variable \"{name}\"")));
        }
    }
    Ok(())
}
