//! The structure of `main.resources`. No database or file is opened.

use std::path::Path;

use flowmcp_tool::{Code, Error, Kind, Result, as_text};
use serde_json::Value;

use super::finding::{Findings, Place, Severity};
use super::shape::{Field, Shape, entries, items, required};
use super::{Context, parameter, samples};
use crate::model::Main;
use crate::resource::{self, Location, Places, check_variables, query_route, sql, stays_inside};
use crate::schema::check_root;
use crate::syntax::Outline;
use crate::{Hooks, endpoint, rules};

const MAX_RESOURCES: usize = 2;
const MAX_QUERIES: usize = 7;

const SOURCES: &[&str] = &["sqlite", "markdown", "http", "sqlite-gtfs", "geo-geojson", "geo-csv"];
const DESCRIPTION: Field = required("description", Shape::Words, "RES002");
const QUERIES: Field = required("queries", Shape::Object, "RES041");
const ORIGIN: Field = required("origin", Shape::OneOf(&["global", "project", "inline"]), "RES026");
const MODE: Field = required("mode", Shape::OneOf(&["in-memory", "file-based"]), "RES025");
const GTFS: &[Field] = &[
    required("mode", Shape::OneOf(&["file-based"]), "RES030"),
    required("addon", Shape::Words, "RES031"),
    required("path", Shape::Words, "RES041"),
];
const GEO: &[Field] =
    &[required("mode", Shape::Words, "RES044"), required("addon", Shape::Words, "RES031")];
const QUERY: &[Field] = &[
    required("sql", Shape::Words, "RES007"),
    required("description", Shape::Text, "RES008"),
    required("parameters", Shape::List, "RES009"),
    required("output", Shape::Object, "RES010"),
];
const OUTPUT: &[Field] =
    &[required("mimeType", Shape::Words, "RES010"), required("schema", Shape::Object, "RES010")];

/// Add-on schemas write their resources as an array.
pub fn check(findings: &mut Findings, context: &Context, at: &Place, resources: &Value) {
    if !resources.is_null() && !resources.is_array() {
        findings.expect("RES041", at, resources, Shape::Object);
    }
    findings.at_most(
        "RES005",
        at,
        entries(resources).count() + items(resources).len(),
        MAX_RESOURCES,
    );
    for (name, written) in entries(resources) {
        findings.camel_case(Severity::Error, "RES017", &at.at(name), name);
        resource(findings, context, &at.at(name), written);
    }
    for (position, written) in items(resources).iter().enumerate() {
        resource(findings, context, &at.at(position), written);
    }
}

/// Warns of each file that a call would need, and that is not on this machine.
pub fn check_files(findings: &mut Findings, main: &Main, places: &Places, folder: Option<&Path>) {
    for (position, (name, written)) in resource::declared(&main.resources).into_iter().enumerate() {
        let is_needed = matches!(written["source"].as_str(), Some("sqlite" | "markdown"))
            && !resource::is_writable(written);
        let path =
            Location::of(&main.namespace, &name, written).and_then(|it| places.find(&it, folder));
        if let Some(path) = path.ok().filter(|path| is_needed && !path.exists()) {
            let step = if main.resources.is_array() { position.to_string() } else { name };
            let at = Place::export("main").at("resources").at(step);
            findings
                .warning("RES020", &at, format!("there is no file {}", path.display()))
                .fix("Put it there before calling the resource's tools.");
        }
    }
}

/// What keeps an add-on's declaration from being used.
pub fn check_addon(resource: &Value) -> Result<()> {
    let outline = Outline::default();
    let mut findings = Findings::new("", &outline);
    declaration(&mut findings, &Place::export("resource"), resource);
    let errors = findings.finish().into_iter().filter(|finding| finding.is_error());
    let messages = Vec::from_iter(errors.map(|error| error.to_string()));
    let fix = "See each line and its fix with `flowmcp schema-check`.";
    if messages.is_empty() {
        Ok(())
    } else {
        Err(Error::several(Code::SchemaInvalid, messages).fix(fix))
    }
}

fn resource(findings: &mut Findings, context: &Context, at: &Place, resource: &Value) {
    declaration(findings, at, resource);
    if resource["source"] == "markdown" {
        return;
    }
    let (queries, at) = (&resource["queries"], at.at("queries"));
    findings.at_most("RES028", &at, entries(queries).count(), MAX_QUERIES);
    for (name, written) in entries(queries) {
        findings.camel_case(Severity::Error, "RES018", &at.at(name), name);
        query(findings, context, &at.at(name), written, !resource::is_writable(resource));
    }
}

/// All but the queries.
fn declaration(findings: &mut Findings, at: &Place, resource: &Value) {
    findings.fields(at, resource, &[required("source", Shape::OneOf(SOURCES), "RES001")]);
    let source = resource["source"].as_str().unwrap_or_default();
    let is_geo = source.starts_with("geo-");
    if resource["mode"].as_str().is_some_and(|mode| (mode == "url") != is_geo) {
        findings
            .error(
                "RES043",
                &at.at("mode"),
                "geo-geojson and geo-csv have the mode url, and no others",
            )
            .fix(if is_geo { "Use mode: 'url'." } else { "Use mode: 'file-based'." });
    }
    for field in ["path", "database", "name"] {
        if let Some(Err(error)) = resource[field].as_str().map(check_variables) {
            findings
                .error("RES035", &at.at(field), error.message.trim_start_matches("RES035: "))
                .fix(error.fix.unwrap_or_default());
        }
    }
    match source {
        "sqlite" => sqlite(findings, at, resource),
        "markdown" => {
            findings.fields(at, resource, &[DESCRIPTION, ORIGIN]);
            file_name(findings, at, resource, "name", ".md");
            for (code, field) in [("RES038", "mode"), ("RES039", "queries")] {
                if !resource[field].is_null() {
                    findings
                        .error(code, &at.at(field), "has no place in a markdown resource")
                        .fix("Remove it.");
                }
            }
        }
        "http" => {
            findings.fields(at, resource, &[DESCRIPTION, required("path", Shape::Words, "RES036")]);
            https(findings, "RES024", at, resource);
        }
        "sqlite-gtfs" => findings.fields(at, resource, GTFS),
        "geo-geojson" | "geo-csv" => {
            findings.fields(at, resource, GEO);
            https(findings, "RES044", at, resource);
            if source == "geo-csv" {
                findings.fields(at, resource, &[required("parseConfig", Shape::Object, "RES045")]);
            }
        }
        _ => {}
    }
}

fn sqlite(findings: &mut Findings, at: &Place, resource: &Value) {
    findings.fields(at, resource, &[DESCRIPTION, QUERIES]);
    if !resource["database"].is_null() {
        file_name(findings, at, resource, "database", ".db");
        findings
            .warning("RES026", &at.at("database"), "is the old way to name a database")
            .fix("Give mode, origin and name instead.");
        return;
    }
    findings.fields(at, resource, &[MODE, ORIGIN]);
    file_name(findings, at, resource, "name", ".db");
    if resource["mode"] == "file-based" && resource["origin"] != "project" {
        findings
            .error("RES037", &at.at("origin"), "a writable database belongs to a project")
            .fix("Use origin: 'project', or mode: 'in-memory'.");
    } else if resource["origin"] == "inline" {
        findings
            .warning("RES040", &at.at("origin"), "the data is shared along with the schema")
            .fix("Use origin: 'global' or 'project'.");
    }
}

fn file_name(findings: &mut Findings, at: &Place, resource: &Value, field: &str, ending: &str) {
    let fits = |name: &str| name.ends_with(ending) && (field != "name" || stays_inside(name));
    if !resource[field].as_str().is_some_and(fits) {
        findings
            .error("RES027", &at.at(field), format!("must be a file name that ends in {ending}"))
            .fix(format!("Write {field}: 'example{ending}'."));
    }
}

fn https(findings: &mut Findings, code: &'static str, at: &Place, resource: &Value) {
    // As for a root, plain http will do on loopback.
    let is_web = |url: &&str| url.starts_with("https://") || url.starts_with("http://");
    if resource["url"].as_str().filter(is_web).is_none_or(|url| check_root(url).is_err()) {
        findings.error(code, &at.at("url"), "must be an https URL").fix("Write url: 'https://…'.");
    }
}

fn query(
    findings: &mut Findings,
    context: &Context,
    at: &Place,
    query: &Value,
    is_read_only: bool,
) {
    findings.fields(at, query, QUERY);
    let (output, at_output) = (&query["output"], at.at("output"));
    if output.is_object() {
        findings.fields(&at_output, output, OUTPUT);
    }
    // A write answers with an object.
    let gives_rows = is_read_only || query["sql"].as_str().is_some_and(sql::only_reads);
    if output["schema"].is_object() && gives_rows {
        let kind = required("type", Shape::OneOf(&["array"]), "RES021");
        findings.fields(&at_output.at("schema"), &output["schema"], &[kind]);
    }
    if items(&query["tests"]).is_empty() {
        findings.error("RES011", &at.at("tests"), "a query needs a test").fix("Add one.");
    }
    // The free-form query takes its statement from the caller.
    if let Some(sql) = query["sql"].as_str().filter(|sql| sql.trim() != sql::DYNAMIC) {
        statement(findings, &at.at("sql"), sql, items(&query["parameters"]).len(), is_read_only);
    }
    inputs(findings, context, at, query);
}

fn statement(
    findings: &mut Findings,
    at: &Place,
    sql: &str,
    parameters: usize,
    is_read_only: bool,
) {
    let slots = sql::placeholders(sql);
    if slots != parameters {
        findings
            .error(
                "RES014",
                at,
                format!("has {slots} placeholder(s) for {parameters} parameter(s)"),
            )
            .fix("Declare one parameter for each ?, in the same order.");
    }
    if is_read_only && !sql::only_reads(sql) {
        findings
            .error("RES029", at, "an in-memory database is read-only")
            .fix("Start with SELECT or WITH, or use mode: 'file-based'.");
    }
}

fn inputs(findings: &mut Findings, context: &Context, at: &Place, query: &Value) {
    for (position, written) in items(&query["parameters"]).iter().enumerate() {
        let at = at.at("parameters").at(position);
        parameter::check_shape(findings, &at, written, false);
        if as_text(&written["position"]["value"]).contains("{{SERVER_PARAM:") {
            findings
                .error("RES016", &at.at("position").at("value"), "a query gets no keys")
                .fix("Write {{USER_PARAM}}.");
        }
        let kind = rules::kind(
            rules::split_call(written["z"]["primitive"].as_str().unwrap_or_default()).0,
        );
        if matches!(kind, Some(Kind::Array | Kind::Object)) {
            findings
                .error("RES019", &at.at("z").at("primitive"), "a query takes single values")
                .fix("Use string(), number(), boolean() or enum().");
        }
        if !written["position"]["location"].is_null() {
            findings
                .error("RES015", &at.at("position").at("location"), "has no place in a query")
                .fix("Remove it.");
        }
    }
    let Ok(mut route) = query_route("query", query) else { return };
    parameter::check_rules(findings, context, &at.at("parameters"), &mut route.parameters);
    if let Ok(compiled) = endpoint::assemble(&Default::default(), &route, context.lists, Hooks::ALL)
    {
        samples::check(findings, &at.at("tests"), &route.tests, &compiled.parameters, true);
    }
}
