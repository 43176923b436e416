//! Accepting an ordinary value without a validator, whose first use takes as long as the rest of a call.

use std::cmp::Ordering;

use serde_json::Value;

use crate::shape::type_of;

/// Ends the search in a schema that refers to itself, or is built to be slow.
const MOST_STEPS: usize = 2000;
const DEEPEST: usize = 32;

/// True only if `value` is valid under `schema`, a part of `root`. False says nothing.
pub fn is_valid(root: &Value, schema: &Value, value: &Value) -> bool {
    Walk { root, steps: 0 }.fits(schema, value, 0)
}

struct Walk<'a> {
    root: &'a Value,
    steps: usize,
}

impl Walk<'_> {
    fn fits(&mut self, schema: &Value, value: &Value, depth: usize) -> bool {
        self.steps += 1;
        let Some(keywords) = schema.as_object() else { return schema == true };
        let (root, fields) = (self.root, || value.as_object().into_iter().flatten());
        let may_go_on = self.steps < MOST_STEPS && depth < DEEPEST;
        let mut fits = |schema: &Value, value: &Value| self.fits(schema, value, depth + 1);
        let holds = |(keyword, rule): (&String, &Value)| {
            let listed =
                || rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice).iter();
            let at_least =
                |size: Option<usize>| size.is_none_or(|it| rule.as_u64() <= Some(it as u64));
            let at_most =
                |size: Option<usize>| size.is_none_or(|it| rule.as_u64() >= Some(it as u64));
            let characters = || value.as_str().map(|text| text.chars().count());
            let order = || Some(value.as_i64()?.cmp(&rule.as_i64()?));
            match keyword.as_str() {
                "title" | "description" | "default" | "examples" | "deprecated" | "format"
                | "$defs" => true,
                "type" => {
                    listed().any(|it| it == type_of(value) || it == "integer" && value.is_i64())
                }
                "enum" => listed().any(|choice| choice == value),
                "const" => rule == value,
                "minimum" => !value.is_number() || order().is_some_and(Ordering::is_ge),
                "maximum" => !value.is_number() || order().is_some_and(Ordering::is_le),
                "minLength" => rule.is_u64() && at_least(characters()),
                "maxLength" => at_most(characters()),
                "minItems" => rule.is_u64() && at_least(value.as_array().map(Vec::len)),
                "maxItems" => at_most(value.as_array().map(Vec::len)),
                "items" => value.as_array().into_iter().flatten().all(|item| fits(rule, item)),
                "required" => {
                    let is_given =
                        |name: &Value| name.as_str().and_then(|it| value.get(it)).is_some();
                    !value.is_object() || listed().all(is_given)
                }
                "properties" => {
                    fields().all(|(name, field)| rule.get(name).is_none_or(|it| fits(it, field)))
                }
                "additionalProperties" => fields().all(|(name, field)| {
                    schema["properties"].get(name).is_some() || fits(rule, field)
                }),
                "allOf" => listed().all(|part| fits(part, value)),
                "anyOf" => listed().any(|part| fits(part, value)),
                "$ref" => rule
                    .as_str()
                    .and_then(|to| root.pointer(to.strip_prefix('#')?))
                    .is_some_and(|target| fits(target, value)),
                _ => false,
            }
        };
        may_go_on && keywords.iter().all(holds)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn schemas() -> impl Strategy<Value = Value> {
        let leaves = json!([
            true, false, {}, {"type": "integer"}, {"type": ["string", "null"]}, {"enum": [1, "a"]},
            {"minimum": 1}, {"maximum": 1.5}, {"minLength": 2}, {"maxLength": 1}, {"minItems": 1},
            {"maxItems": 0}, {"required": ["a"]}, {"const": "a"}, {"pattern": "^b"}
        ]);
        select(leaves.as_array().unwrap().clone()).prop_recursive(3, 8, 2, |inner| {
            (inner.clone(), inner, 0..4).prop_map(|(a, b, form)| match form {
                0 => json!({"properties": {"a": a}, "additionalProperties": b}),
                1 => json!({"anyOf": [a, b]}),
                2 => json!({"allOf": [a, b]}),
                _ => json!({"items": a}),
            })
        })
    }

    #[test]
    fn an_ordinary_call_needs_no_validator() {
        let schema = json!({
            "type": "object",
            "properties": {"page": {"$ref": "#/$defs/page"}, "code": {"pattern": "^x"}},
            "required": ["page"],
            "$defs": {"page": {"type": "integer", "minimum": 1}},
        });
        assert!(is_valid(&schema, &schema, &json!({"page": 2})));
        assert!(!is_valid(&schema, &schema, &json!({"page": 0})));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_it_accepts_the_validator_accepts(schema in schemas()) {
            let values = json!([null, 0, 1, 2, 1.5, "a", "éé", [], [1], ["a", 2], {}, {"a": 1}, {"a": "a", "b": [0]}]);
            let validator = jsonschema::validator_for(&schema).unwrap();
            for value in values.as_array().unwrap() {
                prop_assert!(!is_valid(&schema, &schema, value) || validator.is_valid(value), "{value}");
            }
        }
    }
}
