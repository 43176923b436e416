//! `list` and `call list-tools`: every tool, in catalog order.

use flowmcp_catalog::{Index, Problem, ToolRef};
use flowmcp_tool::{Parameter, ResourceRole, Result, Supply, nearest};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use super::Disabled;
use crate::App;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// These two count every tool that passes the filter, whatever the limit.
    pub tool_count: usize,
    pub disabled_count: usize,
    pub tools: Vec<Listed>,
    pub collision_warnings: Vec<Collision>,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub parameters: IndexMap<String, ListedParameter>,
    #[serde(flatten)]
    pub disabled: Option<Disabled>,
    #[serde(flatten)]
    pub generated: Option<Generated>,
}

/// Marks a tool that an add-on made.
#[derive(Serialize)]
pub struct Generated {
    auto: bool,
    schema: String,
}

#[derive(Serialize)]
pub struct ListedParameter {
    pub r#type: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Collision {
    pub spec_id: String,
    pub sources: IndexSet<String>,
    pub files: Vec<String>,
    pub names: Vec<String>,
    pub message: String,
}

pub fn list(app: &App, namespace: Option<&str>, limit: Option<usize>) -> Result<Listing> {
    app.catalog.read(|index| {
        let in_namespace = |tool: &ToolRef| {
            namespace.is_none_or(|wanted| tool.namespace().eq_ignore_ascii_case(wanted))
        };
        let tools: Vec<_> =
            index.tools().filter(|tool| tool.is_offered()).filter(in_namespace).collect();
        Ok(Listing {
            tool_count: tools.len(),
            disabled_count: tools.iter().filter(|tool| app.is_disabled(**tool)).count(),
            tools: tools
                .iter()
                .take(limit.unwrap_or(usize::MAX))
                .map(|tool| listed(app, *tool))
                .collect::<Result<_>>()?,
            collision_warnings: collisions(index, &tools),
            problems: index.problems()?,
            hint: namespace.filter(|_| tools.is_empty()).map(|wanted| {
                let near =
                    nearest(wanted, index.documents().filter_map(|document| document.namespace()));
                let near = near.map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
                format!("No tool is in the namespace \"{wanted}\".{near}")
            }),
        })
    })
}

fn listed(app: &App, tool: ToolRef) -> Result<Listed> {
    let spec = tool.summary()?;
    let parameter = |Parameter { name, kind, supply, values, .. }| {
        let (required, default) = (supply == Supply::Required, supply.default_value().cloned());
        supply
            .is_callers()
            .then_some((name, ListedParameter { r#type: kind.name(), values, required, default }))
    };
    let is_generated = spec.resource.as_ref().is_some_and(|it| it.role == ResourceRole::Generated);
    let schema = is_generated.then(|| tool.document().title()).transpose()?;
    Ok(Listed {
        generated: schema.map(|schema| Generated { auto: true, schema: schema.to_owned() }),
        name: tool.name().to_owned(),
        disabled: app.disabled_reason(&spec).map(Disabled::from),
        description: spec.description,
        tags: spec.tags,
        parameters: spec.parameters.into_iter().filter_map(parameter).collect(),
    })
}

fn collisions(index: &Index, tools: &[ToolRef]) -> Vec<Collision> {
    let mut groups: IndexMap<String, Vec<ToolRef>> = IndexMap::new();
    for (shared, tool) in tools
        .iter()
        .map(|tool| (tool.wire_name(), *tool))
        .filter(|(shared, tool)| shared != tool.name())
    {
        groups.entry(shared).or_default().push(tool);
    }
    let owners = index.tools().filter_map(|owner| Some((owner, groups.get(owner.name())?)));
    let collision = |(owner, renamed): (ToolRef, &Vec<ToolRef>)| {
        let all = || [owner].into_iter().chain(renamed.iter().copied());
        let places: Vec<_> = all()
            .map(|tool| format!("{} ({})", tool.name(), tool.document().reference()))
            .collect();
        Collision {
            spec_id: owner.plain_id(),
            sources: all().map(|tool| tool.document().source().to_owned()).collect(),
            files: all().map(|tool| tool.document().file().to_owned()).collect(),
            names: all().map(|tool| tool.name().to_owned()).collect(),
            message: format!("Tools that would share a name are called {}", places.join(" and ")),
        }
    };
    owners.map(collision).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Callable {
    pub group: &'static str,
    pub tool_count: usize,
    pub tools: Vec<CallableTool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallableTool {
    pub tool_name: String,
    pub namespace: String,
    pub route_name: String,
    pub description: String,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<&'static str>,
}

pub fn list_tools(app: &App) -> Result<Callable> {
    let callable = |tool: ToolRef| {
        let spec = tool.summary()?;
        let (tool_name, source) = (tool.name().to_owned(), tool.document().source().to_owned());
        Ok(CallableTool {
            tool_name,
            namespace: spec.namespace,
            route_name: spec.route,
            description: spec.description,
            source,
            r#type: spec.resource.map(|_| "resource"),
        })
    };
    let tools: Vec<_> = app
        .catalog
        .read(|index| index.tools().filter(|tool| tool.is_offered()).map(callable).collect())?;
    Ok(Callable { group: "_all", tool_count: tools.len(), tools })
}
