//! From a run's input to the arguments of its first function.

use flowmcp_tool::{Arguments, Code, Error, Result, nearest};
use serde_json::Value as Json;

use crate::ir::{Function, Named, Parameter};
use crate::{Type, Value};

/// Reports every problem at once.
pub fn arguments(function: &Function, input: &Arguments) -> Result<Vec<Value>> {
    let declared: Vec<_> =
        function.parameters.iter().map(|parameter| function.variable(parameter.variable)).collect();
    let names = || declared.iter().map(|named| named.name.as_str());
    let unknown = input.keys().filter(|given| !names().any(|name| name == *given));
    let mut problems: Vec<_> = unknown
        .map(|given| match nearest(given, names()) {
            Some(near) => format!("there is no input \"{given}\"; did you mean \"{near}\"?"),
            None => format!("there is no input \"{given}\""),
        })
        .collect();
    let values = function.parameters.iter().zip(&declared).filter_map(|(parameter, named)| {
        argument(parameter, named, input).map_err(|problem| problems.push(problem)).ok()
    });
    let values = values.collect();
    if problems.is_empty() {
        return Ok(values);
    }
    let wanted: Vec<_> = declared.iter().map(|it| format!("{} ({})", it.name, it.of)).collect();
    let wanted = if wanted.is_empty() { "no input".to_owned() } else { wanted.join(", ") };
    Err(Error::several(Code::FlowInput, problems).fix(format!("{} takes {wanted}.", function.name)))
}

fn argument(parameter: &Parameter, named: &Named, input: &Arguments) -> Result<Value, String> {
    let Named { name, of } = named;
    let Some(given) = input.get(name) else {
        return parameter.default.clone().ok_or_else(|| format!("input \"{name}\" is missing"));
    };
    let value = Value::try_from(untyped(given, of)).and_then(|value| value.cast(of));
    value.map_err(|error| format!("input \"{name}\": {error}"))
}

/// Command lines and URLs give everything as text, and a list of one as its item.
fn untyped(given: &Json, wanted: &Type) -> Json {
    match (given, wanted) {
        (_, Type::String | Type::Json) => given.clone(),
        (Json::Array(items), Type::List(of)) => items.iter().map(|it| untyped(it, of)).collect(),
        (Json::String(text), Type::List(of)) => match serde_json::from_str(text) {
            Ok(list @ Json::Array(_)) => list,
            _ => vec![untyped(given, of)].into(),
        },
        (Json::String(text), _) => serde_json::from_str(text).unwrap_or_else(|_| given.clone()),
        _ => given.clone(),
    }
}
