//! From a stored operation to a tool: its spec, and the plan that the shared request builder fills.

mod fields;
mod inputs;

use flowmcp_input::{Shape, example, parameters};
use flowmcp_schema::{Endpoint, Field, Piece, Template};
use flowmcp_sources::http::Layout;
use flowmcp_tool::{Annotations, Tool, ToolSpec};
use indexmap::IndexSet;
use rayon::prelude::*;

use self::inputs::Inputs;
use crate::definitions::self_contained;
use crate::model::{Api, Credential, Location, Operation};
use crate::run::Plan;
use crate::shortened;

/// In JSON values, how much of the shared schemas one tool carries, and all of an API's tools together.
const TOOL_BUDGET: usize = 5000;
const API_BUDGET: usize = 3_000_000;
/// Search reads these; the input schema keeps the whole text.
const LONGEST_HINT: usize = 120;

pub fn tools(api: &Api, namespace: &str) -> Vec<Tool> {
    let budget = TOOL_BUDGET.min(API_BUDGET / api.operations.len().max(1));
    api.operations.par_iter().map(|operation| tool(operation, api, namespace, budget)).collect()
}

fn tool(operation: &Operation, api: &Api, namespace: &str, budget: usize) -> Tool {
    let mut inputs = Inputs::of(operation, &api.schemas);
    let complete = |schema| self_contained(schema, &api.schemas["$defs"], budget);
    let schema = complete(inputs.schema());
    let shape = Shape::of(&schema);
    let (mut parameters, mut example) = (parameters(&shape), example(&shape));
    parameters.iter_mut().for_each(|it| it.description = shortened(&it.description, LONGEST_HINT));
    example.append(&mut inputs.body_example);

    let keys_of = |way: &Vec<Credential>| -> Vec<String> {
        way.iter().flat_map(Credential::keys).map(|(name, _)| name.clone()).collect()
    };
    let mut key_sets = operation.security.iter().map(keys_of).collect::<IndexSet<_>>().into_iter();
    let title = Some(shortened(&operation.summary, LONGEST_HINT)).filter(|it| !it.is_empty());
    let spec = ToolSpec {
        namespace: namespace.to_owned(),
        route: operation.name.clone(),
        description: description(operation),
        tags: operation.tags.clone(),
        parameters,
        annotations: Annotations::of_method(&operation.method),
        method: Some(operation.method.clone()),
        keys: key_sets.next().unwrap_or_default(),
        other_keys: key_sets.collect(),
        example,
        title: title.clone(),
        raw_input_schema: Some(schema),
        ..ToolSpec::default()
    };
    let (endpoint, layout) = request(operation, &inputs.arguments);
    let plan = Plan {
        server: operation.server.clone(),
        endpoint,
        layout: Layout { body: inputs.body, ..layout },
        security: operation.security.clone(),
        body_rule: inputs.body_rule.map(complete),
    };
    Tool {
        spec,
        keywords: title.into_iter().collect(),
        uses: vec![operation.path.clone()],
        plan: serde_json::to_string(&plan).expect("plain data with string keys"),
    }
}

fn description(operation: &Operation) -> String {
    let Operation { summary, description, method, path, .. } = operation;
    let text = match (summary.as_str(), description.as_str()) {
        ("", "") => format!("{method} {path}"),
        (_, "") => summary.clone(),
        _ if description.starts_with(summary.trim_end_matches('.')) => description.clone(),
        _ => format!("{}. {description}", summary.trim_end_matches('.')),
    };
    if operation.deprecated { format!("Deprecated: {text}") } else { text }
}

fn request(operation: &Operation, arguments: &[String]) -> (Endpoint, Layout) {
    let (base, query) = operation.server.split_once('?').unwrap_or((&operation.server, ""));
    let slash = if operation.path.starts_with('/') { "" } else { "/" };
    let mut url = vec![Piece::Text(format!("{}{slash}", base.trim_end_matches('/')))];
    // A path parameter comes first, so its argument has its name.
    url.extend(pieces(&operation.path).flat_map(|(text, slot)| {
        [Piece::Text(text.to_owned())].into_iter().chain(slot.map(|it| Piece::Input(it.to_owned())))
    }));
    if !query.is_empty() {
        let mark = if operation.path.contains('?') { '&' } else { '?' };
        url.push(Piece::Text(format!("{mark}{query}")));
    }
    let mut endpoint = Endpoint {
        method: operation.method.clone(),
        url: Template(url),
        expects: operation.accept.clone().filter(|accept| !accept.contains("*/*")),
        ..Endpoint::default()
    };
    let accept = operation.accept.iter().map(|it| field("Accept", Piece::Text(it.clone())));
    endpoint.headers.extend(accept);

    let mut layout = Layout::default();
    for (parameter, argument) in operation.parameters.iter().zip(arguments) {
        layout.encodings.insert(argument.clone(), parameter.encoding);
        let field = field(&parameter.name, Piece::Input(argument.clone()));
        place(field, parameter.location, &mut endpoint, &mut layout);
    }
    (endpoint, layout)
}

pub fn field(name: &str, value: Piece) -> Field {
    Field { name: name.to_owned(), template: Template(vec![value]), typed: None }
}

pub fn place(field: Field, location: Location, endpoint: &mut Endpoint, layout: &mut Layout) {
    match location {
        Location::Path => {}
        Location::Query => endpoint.query.push(field),
        Location::Header => endpoint.headers.push(field),
        Location::Cookie => layout.cookies.push(field),
    }
}

/// Each stretch of a path or server URL, and the `{name}` after it.
fn pieces(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    template.split_inclusive('}').map(|piece| {
        let parts = piece.strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
        let parts = parts.filter(|(_, name)| !name.is_empty());
        parts.map_or((piece, None), |(text, name)| (text, Some(name)))
    })
}

pub fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).filter_map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn splitting_a_path_loses_no_text(path in "[{}a/é.]{0,16}") {
            let restore = |(text, name): (&str, Option<&str>)| {
                text.to_owned() + &name.map(|name| format!("{{{name}}}")).unwrap_or_default()
            };
            prop_assert_eq!(pieces(&path).map(restore).collect::<String>(), path);
        }
    }
}
