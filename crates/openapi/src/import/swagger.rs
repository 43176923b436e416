//! Swagger 2.0, rewritten in place as OpenAPI 3.0. Its schemas stay where their references point.

use serde_json::{Map, Value, json};
use url::Url;

use super::entry::METHODS;

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

pub fn convert(document: &mut Value, location: &Url) {
    let old = document.clone();
    let base_path = old["basePath"].as_str().unwrap_or_default();
    // Without its slash, it would become part of the host's name.
    let base_path = format!("/{}", base_path.trim_start_matches('/'));
    let schemes = texts(&old["schemes"]);
    let server = match old["host"].as_str() {
        Some(host) if schemes.contains(&"https") => format!("https://{host}{base_path}"),
        Some(host) if schemes.contains(&"http") => format!("http://{host}{base_path}"),
        Some(host) => format!("//{host}{base_path}"),
        None if location.scheme() == "file" => String::new(),
        None => base_path,
    };
    document["servers"] = json!([{ "url": server }]);
    let schemes = old["securityDefinitions"].as_object().into_iter().flatten();
    let schemes: Value = schemes.map(|(name, it)| (name, security_scheme(it))).collect();
    document["components"] = json!({ "securitySchemes": schemes });

    let items = document["paths"].as_object_mut().into_iter().flat_map(Map::values_mut);
    for item in items.filter_map(Value::as_object_mut) {
        let shared = item.shift_remove("parameters").unwrap_or_default();
        for (method, operation) in item {
            if METHODS.contains(&method.to_lowercase().as_str()) && operation.is_object() {
                convert_operation(operation, &shared, &old);
            }
        }
    }
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn security_scheme(old: &Value) -> Value {
    match old["type"].as_str() {
        Some("basic") => json!({"type": "http", "scheme": "basic"}),
        Some("oauth2") if old["flow"] == "application" => {
            json!({"type": "oauth2", "flows": {"clientCredentials": old}})
        }
        _ => old.clone(),
    }
}

fn convert_operation(operation: &mut Value, shared: &Value, document: &Value) {
    let old = operation.clone();
    let inherited = |key| texts(old.get(key).unwrap_or(&document[key]));
    let (consumes, produces) = (inherited("consumes"), inherited("produces"));
    let content = |types: &[&str], media: Value| {
        Value::from_iter(types.iter().map(|it| (*it, media.clone())))
    };
    operation["responses"] = json!({"200": {"content": content(&produces, json!({}))}});

    let (mut parameters, mut fields) = (Vec::new(), Map::new());
    for declared in [shared, &old["parameters"]].into_iter().filter_map(Value::as_array).flatten() {
        let target =
            declared["$ref"].as_str().and_then(|to| document.pointer(to.strip_prefix('#')?));
        let declared = target.unwrap_or(declared);
        match (declared["in"].as_str(), declared["name"].as_str()) {
            (Some("body"), _) => {
                let types = if consumes.is_empty() { &["application/json"][..] } else { &consumes };
                operation["requestBody"] = declared.clone();
                operation["requestBody"]["content"] =
                    content(types, json!({"schema": declared["schema"]}));
            }
            (Some("formData"), Some(name)) => {
                drop(fields.insert(name.to_owned(), declared.clone()))
            }
            (Some(_), _) => {
                let mut parameter = declared.clone();
                parameter["schema"] = declared.clone();
                (parameter["style"], parameter["explode"]) = style(declared);
                parameters.push(parameter);
            }
            (None, _) => parameters.push(declared.clone()),
        }
    }
    operation["parameters"] = parameters.into();
    if !fields.is_empty() {
        let has_file = fields.values().any(|field| field["type"] == "file");
        let is_multipart = has_file || consumes.contains(&MULTIPART) && !consumes.contains(&FORM);
        let required =
            Vec::from_iter(fields.keys().filter(|name| fields[*name]["required"] == true));
        let encoding = |(name, field): (&String, &Value)| {
            let (style, explode) = style(field);
            (name.clone(), json!({"style": style, "explode": explode}))
        };
        let media = json!({
            "schema": {"type": "object", "properties": fields, "required": required},
            "encoding": Value::from_iter(fields.iter().map(encoding)),
        });
        let content = content(&[if is_multipart { MULTIPART } else { FORM }], media);
        operation["requestBody"] = json!({"required": !required.is_empty(), "content": content});
    }
}

/// The `style` and `explode` that a `collectionFormat` means.
fn style(parameter: &Value) -> (Value, Value) {
    let format = parameter["collectionFormat"].as_str();
    let style = match format {
        Some("ssv") => "spaceDelimited",
        Some("tsv") => "tabDelimited",
        Some("pipes") => "pipeDelimited",
        _ => "form",
    };
    (style.into(), (format == Some("multi")).into())
}
