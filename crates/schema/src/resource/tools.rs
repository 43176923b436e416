//! The tools of a SQLite or markdown resource: those that it declares, and those that every one gets.

use flowmcp_tool::{
    Annotations, Code, Error, Kind, Parameter, ResourceRef, ResourceRole, Result, Supply, ToolSpec,
};
use serde_json::{Value, json};

use super::{ADDON_SOURCES, Action, Query, Resource, ResourceTool, is_writable, sql};
use crate::model::{self, Main, Route};
use crate::outline::outline;
use crate::{Hooks, SharedLists, endpoint, example};

const DESCRIBE_TABLES: &str = "SELECT m.name AS table_name, p.name AS \"column\", p.type AS type \
    FROM sqlite_master m JOIN pragma_table_info(m.name) p WHERE m.type = 'table'";

impl Resource {
    pub(crate) fn new(name: String, written: &Value, lists: &Result<SharedLists>) -> Self {
        let mut resource = Self { name, written: written.clone(), tools: Vec::new() };
        resource.tools = match resource.source() {
            "sqlite" | "http" => resource.queries(lists),
            "markdown" => vec![resource.document()],
            source if ADDON_SOURCES.contains(&source) => Vec::new(),
            source => {
                let mut tool = resource.tool(&resource.name, ResourceRole::Query);
                let message = format!("RES001: \"{source}\" is not a source of resources");
                tool.spec.defect = Some(Error::new(Code::SchemaInvalid, message));
                vec![tool]
            }
        };
        resource
    }

    /// What all of this resource's tools have in common.
    pub fn spec(&self, route: &str, role: ResourceRole) -> ToolSpec {
        ToolSpec {
            route: route.to_owned(),
            description: self.description().to_owned(),
            annotations: annotations(true),
            resource: Some(ResourceRef { name: self.name.clone(), role }),
            ..ToolSpec::default()
        }
    }

    pub fn description(&self) -> &str {
        self.written["description"].as_str().unwrap_or_default()
    }

    fn tool(&self, route: &str, role: ResourceRole) -> ResourceTool {
        let (uses, action) = (vec![self.description().to_owned()], Action::default());
        ResourceTool { spec: self.spec(route, role), uses, action }
    }

    fn document(&self) -> ResourceTool {
        let mut tool = self.tool(&self.name, ResourceRole::Document);
        let parameters = [
            ("section", "A heading, such as \"## Functions\"; gives all that is under it"),
            ("lines", "A range such as 11-33, counted from 1"),
            ("search", "Text to find, in any case; gives each match with the lines around it"),
        ];
        tool.spec.parameters = parameters.map(|(name, text)| optional(name, text)).into();
        tool
    }

    fn queries(&self, lists: &Result<SharedLists>) -> Vec<ResourceTool> {
        let mut queries = self.written["queries"].as_object().cloned().unwrap_or_default();
        let kind = if is_writable(&self.written) { "statement" } else { "SELECT query" };
        let about = format!("the SQLite database {}. {}", self.name, self.description());
        let description = format!("Runs one SQL {kind} on {about}");
        queries
            .entry("runSql")
            .or_insert(json!({ "sql": sql::DYNAMIC, "description": description }));
        let description = format!("Lists the tables and columns of {about}");
        queries
            .entry("describeTables")
            .or_insert(json!({ "sql": DESCRIBE_TABLES, "description": description }));

        let query = |(name, written): (String, Value)| {
            let mut tool = self.tool(&name, ResourceRole::Query);
            tool.spec.defect = self.complete(&mut tool, &written, lists).err();
            tool
        };
        queries.into_iter().map(query).collect()
    }

    fn complete(
        &self,
        tool: &mut ResourceTool,
        written: &Value,
        lists: &Result<SharedLists>,
    ) -> Result<()> {
        let spec = &mut tool.spec;
        if let Some(description) = written["description"].as_str() {
            spec.description = description.trim().to_owned();
        }
        let statement = written["sql"].as_str().ok_or_else(|| {
            Error::new(Code::SchemaInvalid, format!("RES007: the query {} has no sql", spec.route))
        })?;
        let sql = Some(statement.to_owned()).filter(|sql| sql.trim() != sql::DYNAMIC);
        let route = query_route(&spec.route, written)?;
        let (endpoint, parameters) =
            endpoint::compile(&Main::default(), &route, lists, Hooks::ALL)?;

        spec.parameters = parameters;
        if sql.is_none() {
            add_free_form(&mut spec.parameters);
        }
        let only_reads = !is_writable(&self.written) || sql.as_deref().is_some_and(sql::only_reads);
        spec.annotations = annotations(only_reads);
        spec.output_schema = outline(&route.output.schema).filter(|_| only_reads);
        spec.example = example::choose(&spec.parameters, &endpoint.query, &route.tests);
        if sql.is_none() && route.tests.is_empty() {
            spec.example.insert("sql".to_owned(), "SELECT name FROM sqlite_master".into());
        }
        tool.uses.extend(example::uses(&route.tests));
        let name = spec.route.clone();
        tool.action =
            Action::Query(Query { name, sql, bindings: endpoint.query, may_have_handler: false });
        Ok(())
    }
}

/// But for their location, a query's parameters and tests are a tool's.
pub(crate) fn query_route(name: &str, query: &Value) -> Result<Route> {
    let mut parameters = query["parameters"].clone();
    for written in parameters.as_array_mut().into_iter().flatten() {
        if let Some(Value::Object(position)) = written.get_mut("position") {
            position.insert("location".to_owned(), "query".into());
        }
    }
    let output = Some(&query["output"]).filter(|output| output.is_object());
    model::read(
        name,
        json!({ "parameters": parameters, "tests": query["tests"], "output": output }),
    )
}

fn add_free_form(parameters: &mut Vec<Parameter>) {
    let sql = Parameter { supply: Supply::Required, ..optional("sql", "One SQLite statement") };
    let limit = Parameter {
        kind: Kind::Number,
        min: Some(1.into()),
        ..optional(
            "limit",
            "How many rows to give: 100 unless the statement says, and at most 1000",
        )
    };
    for missing in [sql, limit] {
        if parameters.iter().all(|declared| declared.name != missing.name) {
            parameters.push(missing);
        }
    }
}

fn optional(name: &str, description: &str) -> Parameter {
    Parameter {
        name: name.to_owned(),
        description: description.to_owned(),
        supply: Supply::Optional,
        ..Parameter::default()
    }
}

fn annotations(only_reads: bool) -> Annotations {
    Annotations {
        read_only_hint: only_reads,
        destructive_hint: !only_reads,
        idempotent_hint: only_reads,
        open_world_hint: Some(false),
    }
}
