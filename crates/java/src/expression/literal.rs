//! Values that are written out in a flow.

use std::collections::HashMap;

use flowmcp_flow::{Type, Value};

use super::{Form, Java, listed};
use crate::names::Names;
use crate::source::Source;
use crate::syntax::{boxed_name, string, type_name};

const LONGEST_INLINE_LIST: usize = 8;
const LONGEST_INLINE_TEXT: usize = 200;

/// A class's fields for the values that are too long to repeat, or must be parsed.
#[derive(Default)]
pub struct Constants {
    /// By the code that gives the value.
    fields: HashMap<String, String>,
    pub names: Names,
    pub source: Source,
}

impl Constants {
    fn field(&mut self, name: &str, value: Java) -> String {
        let declare = |code: &String| {
            let name = self.names.claim(name.to_owned());
            let of = type_name(&value.of);
            self.source.line(format!("private static final {of} {name} = {code};"));
            name
        };
        self.fields.entry(value.code).or_insert_with_key(declare).clone()
    }
}

/// `wanted` gives an empty list its type.
pub fn literal(value: &Value, wanted: &Type, constants: &mut Constants) -> Java {
    let of =
        if is_of(value, wanted) && *wanted != Type::Json { wanted.clone() } else { type_of(value) };
    let code = match (value, &of) {
        (Value::Double(number), _) => return double(*number),
        (Value::Null | Value::Boolean(_), _) => value.to_text().into_owned(),
        (Value::Int(int), _) => format!("{int}L"),
        (Value::Text(text), _) if text.len() <= LONGEST_INLINE_TEXT => string(text),
        (Value::Text(text), _) => {
            constants.field("TEXT", Java::new(string(text), of.clone(), Form::Call))
        }
        (Value::List(items), Type::List(item)) if items.is_empty() => {
            format!("List.<{}>of()", boxed_name(item))
        }
        (Value::List(items), Type::List(item))
            if items.len() <= LONGEST_INLINE_LIST
                && !matches!(**item, Type::Json | Type::List(_)) =>
        {
            let items: Vec<_> = items.iter().map(|it| literal(it, item, constants)).collect();
            format!("List.of({})", listed(&items))
        }
        _ => {
            let text = format!("Json.parse({})", string(&value.to_text()));
            let name = if of == Type::Json { "VALUE" } else { "ITEMS" };
            constants.field(name, Java::new(text, Type::Json, Form::Call).cast(&of))
        }
    };
    Java { code, of, form: Form::Atom, known: Some(value.clone()) }
}

pub fn double(number: f64) -> Java {
    let known = Some(Value::Double(number));
    Java { code: format!("{number:?}"), of: Type::Double, form: Form::Atom, known }
}

fn is_of(value: &Value, of: &Type) -> bool {
    match (value, of) {
        (_, Type::Json) => true,
        (Value::List(items), Type::List(item)) => items.iter().all(|it| is_of(it, item)),
        _ => type_of(value) == *of,
    }
}

/// The narrowest type that holds it unchanged.
fn type_of(value: &Value) -> Type {
    match value {
        Value::Boolean(_) => Type::Boolean,
        Value::Int(_) => Type::Int,
        Value::Double(_) => Type::Double,
        Value::Text(_) => Type::String,
        Value::List(items) => {
            let shared =
                items.iter().map(type_of).reduce(|a, b| if a == b { a } else { Type::Json });
            Type::list(shared.unwrap_or(Type::Json))
        }
        _ => Type::Json,
    }
}
