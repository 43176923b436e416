//! The `handlers` export: whether it runs, and whether its hooks belong to a tool.

use indexmap::IndexMap;
use serde_json::Value;

use super::Context;
use super::finding::{Findings, Place, Severity};
use super::shape::entries;
use crate::module::Module;
use crate::syntax::{Member, Node};
use crate::{Hooks, model};

const HOOK_NAMES: [&str; 3] = ["preRequest", "executeRequest", "postRequest"];

/// `None` where the factory could not say which tools have hooks.
pub struct HooksByTool(Option<IndexMap<String, Hooks>>);

impl HooksByTool {
    pub fn of(&self, tool: &str) -> Hooks {
        self.0.as_ref().map_or(Hooks::ALL, |known| known.get(tool).copied().unwrap_or_default())
    }
}

/// `module` is `None` if the file exports no handlers.
pub fn check(
    findings: &mut Findings,
    context: &Context,
    module: Option<&mut Module>,
    main: &Value,
) -> HooksByTool {
    let Some(module) = module else { return HooksByTool(Some(IndexMap::new())) };
    let (at, outline) = (Place::export("handlers"), findings.outline);
    let written = outline.export("handlers");
    let hooks = context.lists.as_ref().ok().and_then(|lists| {
        module.hooks(lists, &context.main.required_libraries).unwrap_or_else(|error| {
            let is_function = written
                .is_some_and(|written| matches!(outline.resolve(&written.node), Node::Function(_)));
            let message = error.message.trim_start_matches("handlers: ");
            findings
                .error(if is_function { "SEC104" } else { "VAL004" }, &at, message)
                .fix("Write `({ sharedLists, libraries }) => ({ toolName: { postRequest } })`.");
            None
        })
    });

    let written = written.map_or(&[][..], |written| outline.members(written));
    let names: Vec<&str> = match &hooks {
        Some(hooks) => hooks.keys().map(String::as_str).collect(),
        None => written.iter().map(|tool| tool.name.as_str()).collect(),
    };
    let tools = || entries(&main[model::tools_field(main)]).map(|(name, _)| name);
    let is_resource = |name: &str| !main["resources"][name].is_null();
    // Where every tool has its handler, one more is a leftover and changes no call.
    let is_leftover = tools().all(|tool| names.contains(&tool));
    let severity = if is_leftover { Severity::Warning } else { Severity::Error };
    for name in names.iter().filter(|name| tools().all(|tool| tool != **name) && !is_resource(name))
    {
        findings
            .add(
                severity,
                "VAL005",
                &at.at(name),
                format!("there is no tool {name}, so this never runs"),
            )
            .fix("Remove the handler, or name it as its tool is named.")
            .suggest(name, tools().filter(|tool| !names.contains(tool)));
    }
    for tool in written.iter().filter(|tool| !is_resource(&tool.name)) {
        let at = at.at(&tool.name);
        if let Node::Function(_) = outline.resolve(&tool.node) {
            findings
                .error("VAL092", &at, "is a function, so it never runs")
                .fix(format!("Write an object of hooks: {}.", HOOK_NAMES.join(", ")));
            continue;
        }
        for hook in outline.members(tool).iter().filter(|hook| !HOOK_NAMES.contains(&&*hook.name)) {
            findings
                .error("VAL092", &at.at(&hook.name), "is not a hook, so it never runs")
                .fix(format!("The hooks are {}.", HOOK_NAMES.join(", ")))
                .suggest(&hook.name, HOOK_NAMES);
        }
    }
    for resource in written.iter().filter(|member| is_resource(&member.name)) {
        check_queries(
            findings,
            &at.at(&resource.name),
            resource,
            &main["resources"][&resource.name],
        );
    }
    HooksByTool(hooks)
}

/// A resource's handlers are one level deeper: by query, and then `postRequest` alone.
fn check_queries(findings: &mut Findings, at: &Place, handlers: &Member, resource: &Value) {
    let outline = findings.outline;
    let built_in =
        ["runSql", "describeTables"].into_iter().filter(|_| resource["source"] != "markdown");
    let queries =
        Vec::from_iter(entries(&resource["queries"]).map(|(name, _)| name).chain(built_in));
    for query in outline.members(handlers) {
        let at = at.at(&query.name);
        if !queries.contains(&query.name.as_str()) {
            findings
                .error(
                    "VAL005",
                    &at,
                    format!("there is no query {}, so this never runs", query.name),
                )
                .fix("Write { resourceName: { queryName: { postRequest } } }.")
                .suggest(&query.name, queries.iter().copied());
            continue;
        }
        for hook in outline.members(query).iter().filter(|hook| hook.name != "postRequest") {
            findings
                .error("VAL092", &at.at(&hook.name), "is not a query's hook, so it never runs")
                .fix("A query has postRequest alone.");
        }
    }
}
