//! A tool's arguments: one flat object, in which every parameter and body field has a name of its own.

use std::collections::{BTreeMap, HashSet};

use flowmcp_input::{Shape, example};
use flowmcp_sources::http::{Body, Media};
use flowmcp_tool::Arguments;
use serde_json::{Map, Value, json};

use super::fields::Fields;
use crate::definitions::inlined;
use crate::model::{Operation, RequestBody};
use crate::unused_name;

#[derive(Default)]
pub struct Inputs {
    properties: Map<String, Value>,
    required: Vec<String>,
    others: Option<Value>,
    /// The names that parameters and fields have by themselves, which no made-up name may take.
    reserved: HashSet<String>,
    /// The argument of each of the operation's parameters.
    pub arguments: Vec<String>,
    pub body: Option<Body>,
    /// What the body as a whole must fit, beyond the rules of each argument.
    pub body_rule: Option<Value>,
    pub body_example: Arguments,
}

impl Inputs {
    /// `schemas` holds the `$defs`.
    pub fn of(operation: &Operation, schemas: &Value) -> Self {
        let definitions = &schemas["$defs"];
        let has_fields = |body: &&RequestBody| Media::of(&body.media_type) < Media::Text;
        let fields = operation.body.as_ref().filter(has_fields);
        let fields = fields.and_then(|body| Fields::of(&body.schema, definitions));
        let names = operation.parameters.iter().map(|parameter| &parameter.name);
        let names = names.chain(fields.iter().flat_map(|fields| fields.properties.keys()));
        let mut inputs = Self { reserved: names.cloned().collect(), ..Self::default() };

        for parameter in &operation.parameters {
            let schema = inlined(&parameter.schema, definitions);
            let argument =
                inputs.add(&parameter.name, parameter.location.name(), schema, parameter.required);
            inputs.arguments.push(argument);
        }
        inputs.body = operation.body.as_ref().map(|body| inputs.add_body(body, fields, schemas));
        inputs
    }

    pub fn schema(&mut self) -> Value {
        Value::from_iter([
            ("type", "object".into()),
            ("properties", std::mem::take(&mut self.properties).into()),
            ("required", std::mem::take(&mut self.required).into()),
            ("additionalProperties", self.others.take().unwrap_or(Value::Bool(false))),
        ])
    }

    /// A name that is taken gets its place in front, as in `body_id`.
    fn add(&mut self, name: &str, place: &str, schema: Value, required: bool) -> String {
        let argument = if self.properties.contains_key(name) {
            let is_taken =
                |it: &str| self.reserved.contains(it) || self.properties.contains_key(it);
            unused_name(&format!("{place}_{name}"), is_taken)
        } else {
            name.to_owned()
        };
        self.properties.insert(argument.clone(), schema);
        self.required.extend(required.then(|| argument.clone()));
        argument
    }

    fn add_body(
        &mut self,
        declared: &RequestBody,
        fields: Option<Fields>,
        schemas: &Value,
    ) -> Body {
        let mut body = Body {
            media_type: declared.media_type.clone(),
            required: declared.required,
            whole: None,
            elsewhere: self.arguments.clone(),
            renamed: BTreeMap::new(),
            parts: declared.parts.clone(),
        };
        let (is_whole, needs_whole) = fields.as_ref().map_or((true, declared.required), |it| {
            let is_free_form = it.properties.is_empty() && it.others != Some(false.into());
            (is_free_form || it.may_be_other, false)
        });
        if let Some(fields) = fields {
            self.add_fields(&mut body, declared, fields, schemas);
        }
        if is_whole {
            let schema = whole(declared, schemas);
            body.whole = Some(self.add("body", "request", schema, needs_whole));
        }
        body
    }

    fn add_fields(
        &mut self,
        body: &mut Body,
        declared: &RequestBody,
        fields: Fields,
        schemas: &Value,
    ) {
        let is_multipart = Media::of(&body.media_type) == Media::Multipart;
        let is_certain = declared.required && !fields.may_be_other;
        let mut sample = example(&Shape::gather(schemas, [&declared.schema]));
        for (name, mut schema) in fields.properties {
            if let Some(files) = is_multipart.then(|| as_files(&schema, schemas)).flatten() {
                schema = files;
                body.parts.entry(name.clone()).or_default().is_file = true;
            }
            let argument =
                self.add(&name, "body", schema, is_certain && fields.required.contains(&name));
            self.body_example.extend(sample.remove(&name).map(|value| (argument.clone(), value)));
            if argument != name {
                body.renamed.insert(argument, name);
            }
        }
        self.others = fields.others;
        // A file's argument is more than the string that the document declares.
        let has_files = body.parts.values().any(|part| part.is_file);
        self.body_rule = if (fields.has_joint_rules || fields.may_be_other) && !has_files {
            Some(declared.schema.clone())
        } else {
            (!is_certain && !fields.required.is_empty())
                .then(|| json!({"required": fields.required}))
        };
    }
}

/// The schema of the argument that is the whole body.
fn whole(body: &RequestBody, schemas: &Value) -> Value {
    let shape = Shape::gather(schemas, [&body.schema]);
    let is_of = |wanted| shape.types().any(|name| name == wanted);
    let mut schema = match Media::of(&body.media_type) {
        Media::Bytes => file(),
        Media::Text if !is_of("string") => json!({"type": "string"}),
        Media::Multipart if !is_of("object") => json!({"type": "object"}),
        // Without a type, JSON from a shell would be sent as one string.
        _ if shape.types().next().is_none() => {
            json!({"type": ["object", "array"], "allOf": [body.schema]})
        }
        _ => inlined(&body.schema, &schemas["$defs"]),
    };
    let own = shape.get("description").and_then(Value::as_str).unwrap_or_default();
    schema["description"] =
        format!("The whole body, sent as {}. {own}", body.media_type).trim().into();
    schema
}

/// The schema of a multipart field's argument, if the field is one file or several.
fn as_files(declared: &Value, schemas: &Value) -> Option<Value> {
    let shape = Shape::gather(schemas, [declared]);
    let is_file = |shape: &Shape| shape.get("format").is_some_and(|format| format == "binary");
    let mut schema = match (is_file(&shape), is_file(&shape.item(0))) {
        (_, true) => json!({"type": "array", "items": file()}),
        (true, _) => file(),
        _ => return None,
    };
    if let Some(description) = shape.get("description") {
        schema["description"] = description.clone();
    }
    Some(schema)
}

/// A file's content is given in the call. Nothing is ever read from disk.
fn file() -> Value {
    json!({"anyOf": [
        {"type": "string", "description": "The file's text"},
        {
            "type": "object",
            "properties": {
                "data": {"type": "string"},
                "encoding": {"type": "string", "enum": ["text", "base64"]},
                "filename": {"type": "string"},
                "mimeType": {"type": "string"},
            },
            "required": ["data"],
            "additionalProperties": false,
        },
    ]})
}
