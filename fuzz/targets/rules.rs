//! The lines of an input are an argument, a primitive and its options.

#![no_main]

use flowmcp_fuzz::schemas;
use flowmcp_tool::{Kind, Parameter};
use serde_json::{Number, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines: Vec<_> = text.split('\n').collect();
    let [argument, primitive, options @ ..] = &lines[..] else { return };
    let declared = schemas::parameter("p", "query", primitive, options);
    let Some(tool) = schemas::tool("https://api.example", "/", &[declared]) else { return };
    let parameter = &tool.spec.parameters[0];

    let indexed = serde_json::to_string(parameter).unwrap();
    let read: Parameter = serde_json::from_str(&indexed).expect("the index can be read");
    assert_eq!(&read, parameter, "the index changes the rules");
    assert_eq!(parameter.kind == Kind::Enum, !parameter.values.is_empty());
    for choice in &parameter.values {
        assert!(parameter.accept(&choice.as_str().into()).is_ok(), "{choice} is refused");
    }

    let as_json = serde_json::from_str::<Value>(argument).ok();
    for given in as_json.into_iter().chain([Value::from(*argument)]) {
        let Ok(value) = parameter.accept(&given) else { continue };
        assert_eq!(parameter.accept(&value).as_ref(), Ok(&value), "a second check differs");
        check_value(parameter, argument, &value);
    }
});

fn check_value(parameter: &Parameter, typed: &str, value: &Value) {
    let double = |number: &Number| number.as_str().parse::<f64>().unwrap();
    let size = match (parameter.kind, value) {
        (Kind::Number, Value::Number(number)) => {
            assert_eq!(typed.trim().parse().unwrap_or(double(number)), double(number));
            double(number)
        }
        (Kind::String, Value::String(text)) => text.chars().count() as f64,
        (Kind::Array, Value::Array(items)) => items.len() as f64,
        (Kind::Enum, _) | (Kind::Boolean, Value::Bool(_)) | (Kind::Object, Value::Object(_)) => {
            return;
        }
        _ => panic!("{value} is no {}", parameter.kind.name()),
    };
    assert!(parameter.min.iter().all(|min| double(min) <= size), "{value} is too small");
    assert!(parameter.max.iter().all(|max| size <= double(max)), "{value} is too large");
}
