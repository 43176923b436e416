//! Whether a tool's root, path, parameters and keys add up to the request that its author meant.

use flowmcp_tool::as_text;
use url::Url;

use super::finding::{Findings, Place, Severity};
use super::{Context, spelling};
use crate::endpoint::{Compiled, Fault};
use crate::model::{Location, Route};
use crate::template::USER_PARAM;
use crate::{Hooks, Piece, Template, schema};

pub fn check(
    findings: &mut Findings,
    context: &Context,
    at: &Place,
    route: &Route,
    compiled: &Compiled,
    hooks: Hooks,
) {
    let position_of = |key: &str, field: &str| {
        let position = route.parameters.iter().position(|declared| declared.position.key == key);
        at.at("parameters").at(position.unwrap_or_default()).at("position").at(field)
    };
    for fault in &compiled.faults {
        match fault {
            Fault::UndeclaredKey(key) => {
                let mut written = templates(context, at, route).into_iter();
                let place = written.find(|(_, template)| template.keys().any(|used| used == key));
                let place = place.map_or_else(|| at.clone(), |(place, _)| place);
                findings.error("VAL086", &place, fault).fix(declare(key))
            }
            Fault::Unplaced(name) => findings
                .error("VAL050", &position_of(name, "location"), fault)
                .fix(format!("Put {{{{{name}}}}} in the path, or use location: 'query'.")),
            Fault::Bodiless { name, .. } => findings
                .error("VAL085", &position_of(name, "location"), fault)
                .fix("Use location: 'query', or method: 'POST'."),
        };
    }
    if !hooks.execute_request && !route.path.is_empty() && !route.path.starts_with('/') {
        let joins_cleanly = route.path.starts_with('?') || context.main.root.ends_with('/');
        let severity = if joins_cleanly { Severity::Warning } else { Severity::Error };
        findings
            .add(severity, "VAL033", &at.at("path"), "does not start with /")
            .fix("Start it with /, since it is appended to the root as it is.");
    }
    if !hooks.shape_request() {
        literal_slots(findings, &at.at("path"), route, &compiled.endpoint.url);
    }
    // A hook may fill in a notation of its own.
    let severity = if hooks.shape_request() { Severity::Warning } else { Severity::Error };
    spelling::slots(findings, severity, &at.at("path"), route);
    for (place, template) in templates(context, at, route) {
        let keys = &context.main.required_server_params;
        spelling::placeholders(findings, severity, &place, &template, keys);
    }
    undeclared_names(findings, context, at, route, hooks);
    repeats(findings, at, route);
}

/// Every text of the request that may hold a placeholder.
fn templates(context: &Context, at: &Place, route: &Route) -> Vec<(Place, Template)> {
    let (main, at_main) = (context.main, Place::export("main"));
    let url = [(at_main.at("root"), main.root.clone()), (at.at("path"), route.path.clone())];
    let headers =
        main.headers.iter().map(|(name, value)| (at_main.at("headers").at(name), as_text(value)));
    let values = route.parameters.iter().enumerate().map(|(position, declared)| {
        let place = at.at("parameters").at(position).at("position").at("value");
        (place, as_text(&declared.position.value))
    });
    let parse = |(place, text): (Place, String)| {
        (place, Template::parse(&text, &main.required_server_params))
    };
    url.into_iter().chain(headers).chain(values).map(parse).collect()
}

fn declare(key: &str) -> String {
    format!("Add '{key}' to requiredServerParams.")
}

/// `<id>` stays in the URL as it is, and so do `:id` and `{id}` without an `insert` parameter.
fn literal_slots(findings: &mut Findings, at: &Place, route: &Route, url: &Template) {
    let texts = url.0.iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text),
        _ => None,
    });
    for (text, start) in
        texts.flat_map(|text| text.match_indices([':', '{', '<']).map(move |(at, _)| (text, at)))
    {
        let rest = &text[start + 1..];
        let (name, after) = rest.split_at(
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()),
        );
        let is_slot = if text[start..].starts_with(':') {
            text[..start].ends_with(['/', '=', '.'])
        } else if text[start..].starts_with('<') {
            after.starts_with('>') && text[..start].ends_with('/')
        } else {
            after.starts_with('}') && (!text[..start].contains('?') || text[..start].ends_with('='))
        };
        if is_slot && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            let message = format!(
                "no insert parameter fills the placeholder {name}, so it is sent as written"
            );
            unbound(findings, Severity::Error, at, route, name, message);
        }
    }
}

fn unbound(
    findings: &mut Findings,
    severity: Severity,
    at: &Place,
    route: &Route,
    name: &str,
    message: String,
) {
    let inserts = route.parameters.iter().map(|declared| &declared.position);
    let inserts = inserts.filter(|position| position.location == Location::Insert);
    findings
        .add(severity, "VAL084", at, message)
        .fix(format!("Declare a parameter with key: '{name}' and location: 'insert'."))
        .suggest(
            name,
            inserts.map(|position| position.key.as_str()).filter(|key| !route.path.contains(key)),
        );
}

/// A `{{NAME}}` that is not a declared key is asked of the caller, which is seldom meant for a
/// secret, and never for a name that no parameter knows.
fn undeclared_names(
    findings: &mut Findings,
    context: &Context,
    at: &Place,
    route: &Route,
    hooks: Hooks,
) {
    let written = templates(context, at, route);
    let (shared, values) = written.split_at(written.len() - route.parameters.len());
    let is_key_of_parameter =
        |name: &str| route.parameters.iter().any(|declared| declared.position.key == name);
    let is_declared = |name: &str| {
        is_key_of_parameter(name)
            || values.iter().any(|(_, value)| value.inputs().any(|input| input == name))
    };
    for (position, (place, template)) in written.iter().enumerate() {
        for name in template.inputs().filter(|name| !is_key_of_parameter(name)) {
            let keys = context.main.required_server_params.iter().map(String::as_str);
            let is_header = (2..shared.len()).contains(&position);
            if is_secret(name) || is_header && !is_declared(name) && name != USER_PARAM {
                let message = format!("{name} is not a declared key, so callers are asked for it");
                let fix = declare(name) + " For a caller's value, write {{USER_PARAM}}.";
                findings.error("VAL086", place, message).fix(fix).suggest(name, keys);
            } else if position < 2 && !is_declared(name) {
                let severity =
                    if hooks.shape_request() { Severity::Warning } else { Severity::Error };
                let message = format!("no parameter declares the placeholder {name}");
                unbound(findings, severity, place, route, name, message);
            }
        }
    }
}

/// `API_KEY` and `GITHUB_TOKEN` are; `TOKEN_ADDRESS`, `PAGE_TOKEN` and `SORT_KEY` are not.
fn is_secret(name: &str) -> bool {
    const ENDINGS: [&str; 5] = ["APIKEY", "_KEY", "_TOKEN", "SECRET", "PASSWORD"];
    const NOT_SECRET: [&str; 14] = [
        "PAGE",
        "NEXT",
        "CONTINUATION",
        "RESUMPTION",
        "FROM",
        "TO",
        "BASE",
        "QUOTE",
        "BUY",
        "SELL",
        "SORT",
        "PUBLIC",
        "PROJECT",
        "ISSUE",
    ];
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        && !name.split('_').any(|word| NOT_SECRET.contains(&word))
}

/// A query may repeat a key, but a body or a path keeps only one of its values.
fn repeats(findings: &mut Findings, at: &Place, route: &Route) {
    for (position, declared) in route.parameters.iter().enumerate() {
        let this = &declared.position;
        let is_repeat =
            route.parameters[..position].iter().map(|earlier| &earlier.position).any(|earlier| {
                (&earlier.key, earlier.location) == (&this.key, this.location)
                    && (this.location != Location::Query || earlier.value == this.value)
            });
        if is_repeat {
            findings
                .error(
                    "VAL088",
                    &at.at("parameters").at(position).at("position").at("key"),
                    format!("{} is declared twice", this.key),
                )
                .fix("Remove or rename one of them.");
        }
    }
}

/// For a schema with a tool that sends its request to the root.
pub fn check_root(findings: &mut Findings, context: &Context, at: &Place) {
    let root = &context.main.root;
    let template = Template::parse(root, &context.main.required_server_params);
    // What a key or an argument fills in cannot be judged.
    let is_literal = template.0.iter().all(|piece| matches!(piece, Piece::Text(_)));
    let has_slots = !is_literal || root.contains('{') || root.contains("/:");
    let after_scheme = ["https://", "http://"].iter().find_map(|scheme| root.strip_prefix(scheme));
    let is_url = after_scheme.is_some_and(|rest| !rest.starts_with(['/', '?', '#']))
        && (has_slots || Url::parse(root).is_ok());
    if let Err(error) = schema::check_root(root) {
        findings.error("VAL015", at, &error).fix(error.fix.unwrap_or_default());
    } else if !is_url && !matches!(template.0.first(), Some(Piece::Key(_))) {
        let message = if root.is_empty() { "is missing" } else { "is not a URL" };
        findings
            .error("VAL015", at, message)
            .fix("Give the API's base URL: 'https://api.example.com'.");
    } else if root.ends_with('/') {
        findings.warning("VAL015", at, "ends with /").fix("Start each path with it instead.");
    }
}
