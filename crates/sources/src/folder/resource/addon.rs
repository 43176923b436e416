//! Handing a resource to the add-on for its source.

use std::path::PathBuf;

use flowmcp_data::Answer;
use flowmcp_data::addon::{self, Addon, Request};
use flowmcp_schema::check::check_addon;
use flowmcp_schema::resource::Resource;
use flowmcp_tool::{Call, Code, Error, ResourceRole, Result, Tool, ToolSpec, Watch};
use serde_json::{Value, json};

use super::download::Downloader;
use super::{Plan, keywords};
use crate::folder::{SchemaFolder, to_json};

const CACHE_SECONDS: u64 = 60;

pub fn tools(folder: &SchemaFolder, resource: &Resource, watch: &mut Watch) -> Vec<Tool> {
    let declaration = &resource.written;
    let (path, mut fault) = match path_of(folder, declaration) {
        Ok(path) => (path, check_addon(declaration).err()),
        Err(error) => (PathBuf::new(), Some(error)),
    };
    let generated = match addon_for(declaration) {
        Ok(addon) => addon.tools(&addon::Resource { declaration, path: &path }, watch),
        Err(error) => {
            fault = Some(error);
            vec![resource.spec(&resource.name, ResourceRole::Generated)]
        }
    };
    let tool = |generated: ToolSpec| {
        let common = resource.spec(&generated.route, ResourceRole::Generated);
        let plan = Plan::Addon { declaration: declaration.clone(), route: common.route };
        let spec = ToolSpec {
            annotations: common.annotations,
            resource: common.resource,
            cache_ttl: Some(CACHE_SECONDS),
            defect: fault.clone().or(generated.defect),
            ..generated
        };
        let uses = vec![resource.description().to_owned()];
        Tool { keywords: keywords(&spec), spec, uses, plan: to_json(&plan) }
    };
    generated.into_iter().map(tool).collect()
}

pub async fn run(
    folder: &SchemaFolder,
    call: &Call<'_>,
    declaration: &Value,
    route: &str,
) -> Result<Answer> {
    if call.context.dry_run {
        let request = declaration.get("url").map(|url| json!({ "method": "GET", "url": url }));
        return Ok(request.unwrap_or_default().into());
    }
    let request = Request {
        resource: addon::Resource { declaration, path: &path_of(folder, declaration)? },
        route,
        arguments: call.arguments,
        deadline: call.deadline,
        download: &Downloader { client: &folder.client, deadline: call.deadline },
    };
    addon_for(declaration)?.execute(request).await.map_err(|error| match error.code {
        Code::Query => Error { code: Code::AddonQuery, ..error },
        _ => error,
    })
}

fn addon_for(declaration: &Value) -> Result<&'static dyn Addon> {
    let source = declaration["source"].as_str().unwrap_or_default();
    addon::find(source).ok_or_else(|| {
        Error::new(Code::SchemaInvalid, format!("RES001: no add-on serves {source}"))
    })
}

fn path_of(folder: &SchemaFolder, declaration: &Value) -> Result<PathBuf> {
    folder.places.expand(declaration["path"].as_str().unwrap_or_default())
}
