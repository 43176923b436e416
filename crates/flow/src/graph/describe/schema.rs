//! The JSON Schema of a `.rocketflow` file, for text editors.

use indexmap::IndexSet;
use serde_json::{Map, Value as Json, json};

use super::{Field, NODE_TYPES, NodeType, OPERATORS, Shape};

pub fn json_schema() -> Json {
    let text = |doc: &str| json!({ "type": "string", "description": doc });
    let handle_id =
        |way: &str| json!({ "type": "string", "pattern": format!("^(exec|data)-{way}-") });
    let handles = |way: &str| {
        let item =
            json!({ "type": "object", "required": ["id"], "properties": { "id": handle_id(way) } });
        json!({ "type": "array", "items": item })
    };
    let node_types: Vec<_> =
        NODE_TYPES.iter().map(|it| json!({ "const": it.name, "description": it.doc })).collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A .rocketflow graph",
        "allowComments": true,
        "allowTrailingCommas": true,
        "type": "object",
        "required": ["nodes"],
        "properties": {
            "type": { "enum": ["main", "sub"], "description": "A sub-flow is called by other flows." },
            "name": text("Default: the name of the file."),
            "description": text("What the flow does."),
            "nodes": { "type": "array", "items": { "$ref": "#/definitions/node" } },
            "edges": { "type": "array", "items": { "$ref": "#/definitions/edge" } },
        },
        "definitions": {
            "node": {
                "type": "object",
                "required": ["id", "type"],
                "properties": {
                    "id": text("Unique in the file."),
                    "type": { "anyOf": node_types },
                    "position": {
                        "type": "object",
                        "properties": { "x": { "type": "number" }, "y": { "type": "number" } },
                    },
                    "data": {
                        "type": "object",
                        "properties": {
                            "handles": {
                                "type": "object",
                                "properties": { "inputs": handles("in"), "outputs": handles("out") },
                            },
                        },
                    },
                },
                "allOf": NODE_TYPES.iter().filter_map(data).collect::<Json>(),
            },
            "edge": {
                "type": "object",
                "required": ["source", "sourceHandle", "target", "targetHandle"],
                "properties": {
                    "id": { "type": "string" },
                    "source": text("The id of a node."),
                    "sourceHandle": handle_id("out"),
                    "target": text("The id of a node."),
                    "targetHandle": handle_id("in"),
                    "kind": { "enum": ["execution", "exec", "data"] },
                },
            },
            "type": {
                "type": "string",
                "examples": ["Int", "Double", "Boolean", "String", "Json", "List<String>"],
            },
            "ports": {
                "type": "array",
                "items": {
                    "type": "object",
                    "required": ["name"],
                    "properties": {
                        "name": { "type": "string" },
                        "type": { "$ref": "#/definitions/type" },
                        "default": { "description": "Used when an input is left out." },
                        "description": { "type": "string" },
                    },
                },
            },
        },
    })
}

/// What a node of this type has as its `data`.
fn data(node: &NodeType) -> Option<Json> {
    node.fields.first()?;
    let properties: Map<_, _> =
        node.fields.iter().map(|field| (field.name.to_owned(), property(field))).collect();
    let required = || node.fields.iter().filter(|field| field.required);
    let always: Vec<_> = required().filter(|it| it.when.is_none()).map(|it| it.name).collect();
    let sometimes: Vec<_> = required()
        .filter_map(|field| {
            let when = field.when?;
            let holds = json!({ "required": [when.field], "properties": { when.field: { "enum": when.is } } });
            Some(json!({ "if": holds, "then": { "required": [field.name] } }))
        })
        .collect();
    let mut then = json!({ "properties": { "data": { "properties": properties } } });
    if !always.is_empty() {
        then["required"] = json!(["data"]);
        then["properties"]["data"]["required"] = always.into();
    }
    if !sometimes.is_empty() {
        then["properties"]["data"]["allOf"] = sometimes.into();
    }
    Some(json!({ "if": { "properties": { "type": { "const": node.name } } }, "then": then }))
}

fn property(field: &Field) -> Json {
    let among = |names: IndexSet<&str>| json!({ "enum": names });
    let mut schema = match field.shape {
        Shape::Name { of: "category" } => among(OPERATORS.iter().map(|it| it.category).collect()),
        Shape::Name { of: "operator" } => among(OPERATORS.iter().map(|it| it.name).collect()),
        Shape::Text | Shape::Name { .. } => json!({ "type": "string", "minLength": 1 }),
        Shape::Prose | Shape::JavaScript => json!({ "type": "string" }),
        Shape::Choice { values } => json!({ "enum": values }),
        Shape::Whole { min, max } => json!({ "type": "integer", "minimum": min, "maximum": max }),
        Shape::Type | Shape::ReturnType => json!({ "allOf": [{ "$ref": "#/definitions/type" }] }),
        Shape::Ports => json!({ "allOf": [{ "$ref": "#/definitions/ports" }] }),
        Shape::List => json!({ "type": "array" }),
        Shape::Object => json!({ "type": "object" }),
        Shape::Any => json!({}),
    };
    schema["description"] = field.doc.into();
    schema
}
