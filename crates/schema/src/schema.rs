//! Loading one schema file into tools.

use std::path::Path;

use flowmcp_sandbox::{install_command, library_installed, library_manifest};
use flowmcp_tool::{Annotations, Code, Error, Result, ToolSpec, Watch};
use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use crate::model::{self, Main, Route};
use crate::module::Module;
use crate::outline::outline;
use crate::resource::{self, Action, Resource};
use crate::{
    Endpoint, Hooks, ListStore, OriginPattern, Piece, SharedLists, endpoint, example, origins,
};

pub const OTHER_EXPORTS: [&str; 5] = ["prompt", "skill", "list", "selection", "agent"];

/// What surrounds a schema file.
pub struct Environment<'a> {
    /// Where the search for shared lists starts.
    pub folder: Option<&'a Path>,
    pub lists: &'a ListStore,
    /// The folder that holds the user's `node_modules`.
    pub library_dir: &'a Path,
}

pub struct Schema {
    pub namespace: String,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub keys: Vec<String>,
    pub libraries: Vec<String>,
    pub lists: SharedLists,
    /// Where handlers may send keys, besides the root.
    pub origins: Vec<OriginPattern>,
    pub tools: Vec<SchemaTool>,
    pub resources: Vec<Resource>,
}

pub struct SchemaTool {
    pub spec: ToolSpec,
    pub keywords: Vec<String>,
    pub uses: Vec<String>,
    pub endpoint: Endpoint,
    pub hooks: Hooks,
}

/// The parts of a schema that decide whether each of its tools can run.
struct Loaded {
    main: Main,
    lists: Result<SharedLists>,
    /// `None` if only running a library could tell which tools have hooks.
    hooks: Result<Option<IndexMap<String, Hooks>>>,
    missing_libraries: Option<Error>,
}

impl Schema {
    /// Fails only if the file as a whole is unreadable; a tool that cannot run gets a `defect`.
    /// `None` is a file of another kind that belongs among schemas, such as a prompt.
    pub fn load(
        name: &str,
        text: &str,
        environment: &Environment,
        watch: &mut Watch,
    ) -> Result<Option<Self>> {
        let mut module = Module::evaluate(name, text)?;
        let exports = module.export_names()?;
        let has = |export: &str| exports.iter().any(|name| name == export);
        let Some(main) = module.main(&exports)? else {
            if OTHER_EXPORTS.into_iter().any(has) {
                return Ok(None);
            }
            return Err(Error::new(Code::SchemaLoad, without_main(has("schema"))));
        };
        let mut main: Main = model::read("main", main)?;
        let routes =
            std::mem::take(if main.tools.is_empty() { &mut main.routes } else { &mut main.tools });

        let lists = environment.lists.resolve(&main.shared_lists, environment.folder, watch);
        let hooks = match &lists {
            _ if !has("handlers") => Ok(Some(IndexMap::new())),
            Ok(lists) => module.hooks(lists, &main.required_libraries),
            Err(error) => Err(error.clone()),
        };
        let missing_libraries =
            missing_libraries(&main.required_libraries, environment.library_dir, watch);
        let sends_keys_itself = has("handlers") && !main.required_server_params.is_empty();
        let loaded = Loaded { main, lists, hooks, missing_libraries };
        let tools = routes.into_iter().map(|(name, route)| loaded.tool(name, route)).collect();
        let resources = resource::declared(&loaded.main.resources).into_iter();
        let resources = resources.map(|(name, written)| loaded.resource(name, written)).collect();

        let Loaded { main, lists, .. } = loaded;
        Ok(Some(Self {
            namespace: main.namespace,
            name: main.name,
            description: main.description,
            tags: main.tags,
            keys: main.required_server_params,
            libraries: main.required_libraries,
            lists: lists.unwrap_or_default(),
            origins: if sends_keys_itself { origins::in_literals(text) } else { Vec::new() },
            tools,
            resources,
        }))
    }
}

impl Loaded {
    fn resource(&self, name: String, written: &Value) -> Resource {
        let has_handlers = match &self.hooks {
            Ok(Some(by_name)) => by_name.contains_key(&name),
            _ => true,
        };
        let defect = self.hooks.as_ref().err().or(self.missing_libraries.as_ref());
        let mut resource = Resource::new(name, written, &self.lists);
        for tool in resource.tools.iter_mut().filter(|_| has_handlers) {
            if let Action::Query(query) = &mut tool.action {
                query.may_have_handler = true;
                tool.spec.defect = tool.spec.defect.take().or_else(|| defect.cloned());
            }
        }
        resource
    }

    fn tool(&self, name: String, route: Value) -> SchemaTool {
        let spec = ToolSpec {
            namespace: self.main.namespace.clone(),
            description: route["description"].as_str().unwrap_or_default().to_owned(),
            route: name,
            tags: self.main.tags.clone(),
            keys: self.main.required_server_params.clone(),
            ..ToolSpec::default()
        };
        let mut tool = SchemaTool {
            spec,
            keywords: Vec::new(),
            uses: Vec::new(),
            endpoint: Endpoint::default(),
            hooks: Hooks::default(),
        };
        tool.spec.defect = self.complete(&mut tool, route).err();
        tool
    }

    fn complete(&self, tool: &mut SchemaTool, route: Value) -> Result<()> {
        let spec = &mut tool.spec;
        let route: Route = model::read(&spec.route, route)?;
        tool.keywords = route.meta.search_hint.iter().chain(&route.meta.aliases).cloned().collect();
        tool.uses = example::uses(&route.tests);
        tool.hooks = match &self.hooks {
            Ok(Some(by_tool)) => by_tool.get(&spec.route).copied().unwrap_or_default(),
            _ => Hooks::ALL,
        };
        (tool.endpoint, spec.parameters) =
            endpoint::compile(&self.main, &route, &self.lists, tool.hooks)?;

        let method = tool.endpoint.method.as_str();
        let read_only =
            route.meta.is_read_only.unwrap_or(matches!(method, "GET" | "HEAD" | "OPTIONS"));
        spec.annotations = Annotations {
            read_only_hint: read_only,
            destructive_hint: route.meta.is_destructive.unwrap_or(!read_only),
            idempotent_hint: read_only || matches!(method, "PUT" | "DELETE"),
            open_world_hint: None,
        };
        spec.always_load = route.meta.always_load.unwrap_or_default();
        spec.output_schema = outline(&route.output.schema);
        spec.method = Some(method.to_owned());
        spec.example = example::choose(&spec.parameters, &tool.endpoint.query, &route.tests);
        spec.cache_ttl = Some(route.preload.ttl).filter(|ttl| route.preload.enabled && *ttl > 0);

        self.hooks.as_ref().map_err(Error::clone)?;
        if let Some(missing) = self.missing_libraries.as_ref().filter(|_| tool.hooks.any()) {
            return Err(missing.clone());
        }
        if tool.hooks.execute_request {
            return Ok(());
        }
        let has_host = match tool.endpoint.url.0.first() {
            Some(Piece::Text(start)) => start.contains("://"),
            other => other.is_some(),
        };
        if !has_host && !tool.hooks.pre_request {
            return Err(Error::new(
                Code::SchemaInvalid,
                format!("its root \"{}\" is not a URL", self.main.root),
            ));
        }
        check_root(&self.main.root)
    }
}

/// With some of its libraries a schema may still run; the sandbox names a missing one when it is used.
fn missing_libraries(libraries: &[String], library_dir: &Path, watch: &mut Watch) -> Option<Error> {
    for name in libraries {
        watch.add(&library_manifest(library_dir, name));
    }
    if libraries.is_empty() || libraries.iter().any(|name| library_installed(library_dir, name)) {
        return None;
    }
    let error =
        Error::new(Code::LibraryMissing, format!("missing library {}", libraries.join(", ")));
    Some(error.fix(install_command(libraries, library_dir)))
}

pub fn without_main(exports_schema: bool) -> &'static str {
    if exports_schema {
        "it is a version 1 schema; versions 2 to 4 export main"
    } else {
        "it does not export main"
    }
}

pub fn check_root(root: &str) -> Result<()> {
    if root.starts_with("http://") && Url::parse(root).is_ok_and(|url| !origins::is_loopback(&url))
    {
        return Err(Error::new(Code::SchemaInvalid, format!("its root {root} is not encrypted"))
            .fix("Use an https:// root; http:// works on loopback only."));
    }
    Ok(())
}
