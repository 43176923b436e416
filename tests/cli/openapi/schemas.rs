//! From a document's schemas to a tool's arguments.

use serde_json::{Value, json};

use super::{Shop, one, posting};
use crate::support::mentions;

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn taking(schema: Value, schemas: Value) -> Shop {
    Shop::with(
        posting("application/json", json!({"schema": schema})),
        json!({"components": {"schemas": schemas}}),
    )
}

#[test]
fn a_cycle_is_checked_to_any_depth() {
    let properties =
        json!({"size": {"type": "integer"}, "children": {"type": "array", "items": to("Node")}});
    let shop =
        taking(to("Node"), json!({"Node": {"properties": properties, "required": ["size"]}}));
    let tree = |leaf: Value| (0..8).fold(leaf, |child, _| json!({"size": 1, "children": [child]}));
    assert_eq!(shop.sent(tree(json!({"size": "2"}))).body, tree(json!({"size": 2})).to_string());
    mentions(shop.refusal(tree(json!({}))), &["children.0.size"]);
}

#[test]
fn a_long_chain_of_references_imports() {
    let link = |n: usize| {
        (format!("S{n}"), json!({"properties": {"next": to(&format!("S{}", (n + 1) % 5000))}}))
    };
    let shop = taking(to("S0"), (0..5000).map(link).collect());
    assert_eq!(shop.sent(json!({"next": {"next": {}}})).body, r#"{"next":{"next":{}}}"#);
}

#[test]
fn the_dialect_of_3_0_is_understood() {
    let base = json!({"properties": {"id": {"readOnly": true}, "note": {"type": "string", "nullable": true}}});
    let price = json!({"type": "number", "minimum": 0, "exclusiveMinimum": true, "required": true, "pattern": "("});
    let own = json!({"properties": {"price": price}, "required": ["id", "price"]});
    let shop = taking(json!({"allOf": [to("Base"), own]}), json!({"Base": base}));
    assert_eq!(shop.sent(json!({"price": 0.5, "note": null})).body, r#"{"price":0.5,"note":null}"#);
    mentions(shop.refusal(json!({"price": 0})), &["price"]);
    mentions(
        shop.refusal(json!({"id": 1})),
        &["Unknown argument \"id\"", "Missing required parameter(s): price"],
    );
}

#[test]
fn alternatives_share_the_top_level_and_are_checked_whole() {
    let kind = |name: &str, own: &str| json!({"allOf": [to("Pet"), {"properties": {"kind": {"enum": [name]}, own: {"type": "integer"}}, "required": [own]}]});
    let pet = json!({"oneOf": [to("Cat"), to("Dog")], "required": ["kind"]});
    let shop = taking(
        to("Pet"),
        json!({"Pet": pet, "Cat": kind("cat", "lives"), "Dog": kind("dog", "bones")}),
    );
    assert_eq!(shop.sent(json!({"kind": "dog", "bones": "2"})).body, r#"{"kind":"dog","bones":2}"#);
    mentions(shop.refusal(json!({"kind": "dog", "lives": 9})), &["bones"]);
    let example = shop.user.ok(&["describe", "op_shop"])["example"].as_str().unwrap().to_owned();
    assert!(shop.user.shell(&example).output().unwrap().status.success(), "{example}");
}

#[test]
fn one_of_is_strict_only_where_the_alternatives_differ_in_what_they_require() {
    let choices = |second| json!([{"required": ["id"]}, {"required": second}]);
    let taking =
        |second| taking(json!({"properties": {"name": {}}, "oneOf": choices(second)}), json!({}));
    mentions(
        taking(json!(["name"])).refusal(json!({"id": 1, "name": "a"})),
        &["several of its forms"],
    );
    taking(json!(["id", "name"])).sent(json!({"id": 1, "name": "a"}));
}

#[test]
fn a_body_that_may_be_a_list_can_be_given_either_way() {
    let object = json!({"type": "object", "properties": {"labels": {"type": "array"}}, "required": ["labels"]});
    let shop = taking(json!({"oneOf": [object, {"type": "array"}]}), json!({}));
    assert_eq!(shop.sent(json!({"labels": ["a"]})).body, r#"{"labels":["a"]}"#);
    assert_eq!(shop.sent(json!({"body": ["a"]})).body, r#"["a"]"#);
    mentions(shop.refusal(json!({"body": [], "labels": []})), &["whole body"]);
    mentions(shop.refusal(json!({})), &["labels"]);
}

#[test]
fn an_open_body_takes_other_arguments() {
    let shop = taking(
        json!({"properties": {"a": {}}, "additionalProperties": {"type": "integer"}}),
        json!({}),
    );
    assert_eq!(shop.sent(json!({"b": "2"})).body, r#"{"b":2}"#);
}

#[test]
fn an_optional_body_is_complete_or_absent() {
    let schema = json!({"properties": {"a": {}, "b": {}}, "required": ["a"]});
    let body = json!({"content": {"application/json": {"schema": schema}}});
    let shop = Shop::with(one("delete", "/items", json!({"requestBody": body})), json!({}));
    assert_eq!(shop.sent(json!({})).body, "");
    assert_eq!(shop.sent(json!({"a": 1})).body, r#"{"a":1}"#);
    mentions(shop.refusal(json!({"b": 1})), &["Missing required parameter(s): a"]);
}

#[test]
fn in_3_1_rules_beside_a_reference_count() {
    let schema = json!({"properties": {"n": {"$ref": "#count", "maximum": 5}}});
    let components = json!({"schemas": {"N": {"$anchor": "count", "type": "integer"}}});
    let paths = posting("application/json", json!({"schema": schema}));
    let shop = Shop::with(paths, json!({"openapi": "3.1.0", "components": components}));
    assert_eq!(shop.sent(json!({"n": "5"})).body, r#"{"n":5}"#);
    mentions(shop.refusal(json!({"n": 6})), &["maximum"]);
}
