//! `openapi`: OpenAPI documents as sources of tools.

use std::sync::Arc;
use std::time::Duration;

use flowmcp_openapi::{Api, Apis, NAME, Skipped, import};
pub use flowmcp_openapi::{Auth, Filter, Options};
use flowmcp_sources::Client;
use flowmcp_tool::{Code, Error, KeyStore, Result, Watch};
use serde::Serialize;
pub use url::Url;

use crate::{App, Home, Problem};

const SETTLING_STEP: Duration = Duration::from_millis(3);
const SETTLING_STEPS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub namespace: String,
    pub title: String,
    pub api_version: String,
    pub source: String,
    pub servers: Vec<String>,
    pub tool_count: usize,
    /// The tools that lack a key.
    pub disabled_count: usize,
    /// The operations that the filters left out.
    pub filtered_count: usize,
    pub skipped: Vec<Skipped>,
    pub keys: Vec<Key>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Serialize)]
pub struct Key {
    pub name: String,
    pub set: bool,
    pub purpose: String,
    pub hosts: Vec<String>,
}

#[derive(Serialize)]
pub struct Listed {
    pub apis: Vec<Summary>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
pub struct Removed {
    pub namespace: String,
    pub removed: bool,
}

pub(crate) fn apis(home: &Home, client: Arc<Client>) -> Apis {
    Apis::new(home.global().join("openapi"), client)
}

/// `document` is a path or a URL. Nothing is written unless it gives at least one tool.
pub async fn add(app: &App, document: &str, options: &Options, replace: bool) -> Result<Summary> {
    let namespace = &options.namespace;
    Apis::check_namespace(namespace)?;
    let location = if document.contains("://") {
        Url::parse(document).map_err(|cause| format!("The document's URL is invalid: {cause}"))
    } else {
        Url::from_file_path(app.home.expand(document))
            .map_err(|()| format!("{document} is no path"))
    };
    let location = location.map_err(|message| Error::new(Code::OpenApiOptions, message))?;
    // Parsing resolves the `..` that a path may have.
    let location = Url::parse(location.as_str()).unwrap_or(location);

    let api = import(&location, options, &Client::default()).await?;
    let apis = apis(&app.home, Arc::default());
    apis.save(namespace, &api, replace)?;
    // Indexing a file that has only just changed would leave the next command to do it again.
    for _ in 0..SETTLING_STEPS {
        let mut watch = Watch::default();
        if watch.add(&apis.path(namespace)) && !watch.is_current() {
            tokio::time::sleep(SETTLING_STEP).await;
        }
    }
    summary(app, namespace, api)
}

pub fn list(app: &App) -> Result<Listed> {
    let apis = apis(&app.home, Arc::default());
    let read = |namespace: &String| Some(summary(app, namespace, apis.read(namespace).ok()?));
    let mut problems = app.catalog.read(|index| index.problems())?;
    problems.retain(|problem| problem.source == NAME);
    Ok(Listed {
        apis: apis.namespaces()?.iter().filter_map(read).collect::<Result<_>>()?,
        problems,
    })
}

pub fn remove(home: &Home, namespace: &str) -> Result<Removed> {
    apis(home, Arc::default()).remove(namespace)?;
    Ok(Removed { namespace: namespace.to_owned(), removed: true })
}

fn summary(app: &App, namespace: &str, api: Api) -> Result<Summary> {
    let is_set = |name: &str| matches!(app.keys.get(name), Ok(Some(_)));
    let (disabled_count, mut missing) = app.catalog.read(|index| {
        let own = index
            .tools()
            .filter(|it| it.namespace() == namespace && it.document().source() == NAME);
        let disabled: Vec<_> = own.filter(|tool| app.is_disabled(*tool)).collect();
        let wanted = disabled.iter().flat_map(|tool| tool.key_sets().next()).flatten();
        Ok((disabled.len(), wanted.map(str::to_owned).collect::<indexmap::IndexSet<_>>()))
    })?;
    missing.retain(|name| !is_set(name));
    let key = |(name, (purpose, hosts)): (String, (String, indexmap::IndexSet<String>))| Key {
        set: is_set(&name),
        name,
        purpose,
        hosts: hosts.into_iter().collect(),
    };
    let keys: Vec<_> = api.keys().into_iter().map(key).collect();
    let hint = if keys.is_empty() {
        Some("No key is sent. If the API wants one, add it again with --auth.".to_owned())
    } else {
        let missing: Vec<_> = missing.iter().map(String::as_str).collect();
        (!missing.is_empty()).then(|| app.keys.how_to_set(&missing))
    };
    Ok(Summary {
        namespace: namespace.to_owned(),
        servers: api.servers().into_iter().map(str::to_owned).collect(),
        title: api.title,
        api_version: api.api_version,
        source: api.source,
        tool_count: api.operations.len(),
        disabled_count,
        filtered_count: api.filtered,
        skipped: api.skipped,
        keys,
        hint,
    })
}
