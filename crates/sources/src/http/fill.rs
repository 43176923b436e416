//! Filling an endpoint with arguments and keys, in one pass, so that values stay values.

use std::collections::BTreeMap;

use flowmcp_schema::{Endpoint, Field, OriginPattern, Piece, Template};
use flowmcp_tool::{Arguments, Code, Error, Result, Secrets, as_text};
use percent_encoding::utf8_percent_encode;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::form_urlencoded::byte_serialize;

use super::draft::bodiless;
use super::style::{DOT_SEGMENT, EMPTY_SLOT, has_dot_segment};
use super::{Body, Draft, Encoding, Request};

/// How an endpoint's arguments are written, where that is not the way of FlowMCP schemas.
#[derive(Default, Serialize, Deserialize)]
pub struct Layout {
    /// By argument. One in the path is named like its parameter.
    pub encodings: BTreeMap<String, Encoding>,
    pub cookies: Vec<Field>,
    pub body: Option<Body>,
}

impl Layout {
    fn encoding(&self, field: &Field) -> Option<Encoding> {
        self.encodings.get(field.template.sole_input()?).copied()
    }
}

pub struct Filler<'a> {
    pub arguments: &'a Arguments,
    pub secrets: &'a Secrets,
}

/// The part of a URL that the next character lands in.
enum Part {
    Host,
    Path,
    Query,
}

impl Part {
    fn after(url: &str) -> Self {
        match url.split_once("://") {
            _ if url.contains('?') => Self::Query,
            Some((_, rest)) if rest.contains('/') => Self::Path,
            _ => Self::Host,
        }
    }
}

impl Filler<'_> {
    /// The request of a schema, whose body is an object and whose handlers may still edit it.
    pub fn draft(&self, endpoint: &Endpoint) -> Result<Draft> {
        let (url, headers) = self.head(endpoint, &Layout::default())?;
        let body: Map<_, _> = self.fields(&endpoint.body)?.into_iter().collect();
        Ok(Draft::new(endpoint.method.clone(), url, headers, body.into()))
    }

    /// The request of an API that says how each value is written.
    pub fn request(&self, endpoint: &Endpoint, layout: &Layout) -> Result<Request> {
        let (url, mut headers) = self.head(endpoint, layout)?;
        let encoded = layout.body.as_ref().map(|body| body.encode(self.arguments)).transpose()?;
        let (media_type, body) = encoded.flatten().unzip();
        headers.extend(media_type.map(|it| ("Content-Type".to_owned(), it.into())));
        Ok(Request { body, ..bodiless(endpoint.method.clone(), url, &headers)? })
    }

    fn head(&self, endpoint: &Endpoint, layout: &Layout) -> Result<(String, Map<String, Value>)> {
        let mut url = self.url(&endpoint.url, layout)?;
        let plain_pair = |name: &str, text: &str| {
            byte_serialize(name.as_bytes())
                .chain(["="])
                .chain(byte_serialize(text.as_bytes()))
                .collect()
        };
        for pair in self.written(&endpoint.query, layout, Encoding::in_query, plain_pair)? {
            if !url.ends_with(['?', '&']) {
                url.push(if url.contains('?') { '&' } else { '?' });
            }
            url.push_str(&pair);
        }
        let mut headers = Map::new();
        for field in &endpoint.headers {
            let Some(value) = self.value(field)? else { continue };
            let text = match layout.encoding(field) {
                Some(_) if value.is_null() => continue,
                Some(encoding) => encoding.in_header(&value),
                None => as_text(&value),
            };
            headers.insert(field.name.clone(), text.into());
        }
        let plain_cookie = |name: &str, text: &str| format!("{name}={text}");
        let cookies = self.written(&layout.cookies, layout, Encoding::in_cookie, plain_cookie)?;
        if !cookies.is_empty() {
            headers.insert("Cookie".to_owned(), cookies.join("; ").into());
        }
        Ok((url, headers))
    }

    /// The `name=value` pairs of the fields that have a value.
    fn written(
        &self,
        fields: &[Field],
        layout: &Layout,
        styled: fn(Encoding, &str, &Value) -> Vec<String>,
        plain: impl Fn(&str, &str) -> String,
    ) -> Result<Vec<String>> {
        let mut pairs = Vec::new();
        for field in fields {
            match (self.value(field)?, layout.encoding(field)) {
                (None, _) => {}
                (Some(value), Some(encoding)) => {
                    pairs.extend(styled(encoding, &field.name, &value))
                }
                (Some(value), None) => pairs.push(plain(&field.name, &as_text(&value))),
            }
        }
        Ok(pairs)
    }

    /// The origin that the endpoint's root names. Arguments have no say in it.
    pub fn root(&self, endpoint: &Endpoint) -> Option<OriginPattern> {
        let pieces = endpoint.root.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.as_str(),
            Piece::Key(name) => self.key(name),
            Piece::Input(_) => "*",
        });
        OriginPattern::parse(&pieces.collect::<String>())
    }

    fn key(&self, name: &str) -> &str {
        self.secrets.get(name).unwrap_or_default()
    }

    fn url(&self, template: &Template, layout: &Layout) -> Result<String> {
        let mut url = String::new();
        for piece in &template.0 {
            let part = Part::after(&url);
            let value = match piece {
                Piece::Text(text) => {
                    url.push_str(text);
                    continue;
                }
                Piece::Key(name) => self.key(name).to_owned(),
                Piece::Input(name) if let Some(encoding) = layout.encodings.get(name) => {
                    let value = self.arguments.get(name).unwrap_or(&Value::Null);
                    let text = encoding.in_path(name, value);
                    url.push_str(&text.map_err(|rule| invalid(format!("\"{name}\" {rule}")))?);
                    continue;
                }
                Piece::Input(name) => {
                    let value = self.arguments.get(name).map(as_text).unwrap_or_default();
                    check_slot(&value, &part)
                        .map_err(|rule| invalid(format!("\"{name}\" {rule}")))?;
                    value
                }
            };
            match part {
                Part::Host => url.push_str(&value),
                Part::Path => url.extend(utf8_percent_encode(&value, Secrets::PATH_ESCAPES)),
                Part::Query => url.extend(byte_serialize(value.as_bytes())),
            }
        }
        Ok(url)
    }

    /// The fields that have a value, in order and with repeats.
    fn fields(&self, fields: &[Field]) -> Result<Vec<(String, Value)>> {
        let filled = |field: &Field| {
            self.value(field).map(|value| Some((field.name.clone(), value?))).transpose()
        };
        fields.iter().filter_map(filled).collect()
    }

    fn value(&self, field: &Field) -> Result<Option<Value>> {
        let template = &field.template;
        if let Some(typed) = &field.typed {
            return Ok(Some(typed.clone()));
        }
        if let Some(name) = template.sole_input() {
            return Ok(self.arguments.get(name).cloned());
        }
        let (given, absent): (Vec<_>, Vec<_>) =
            template.inputs().partition(|name| self.arguments.contains_key(*name));
        match (given.first(), absent.first()) {
            (None, Some(_)) => return Ok(None),
            (Some(given), Some(absent)) => {
                return Err(invalid(format!("\"{given}\" needs \"{absent}\" as well")));
            }
            _ => {}
        }
        let text = template.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Key(name) => self.key(name).to_owned(),
            Piece::Input(name) => as_text(&self.arguments[name]),
        });
        Ok(Some(text.collect::<String>().into()))
    }
}

fn invalid(message: String) -> Error {
    Error::new(Code::InvalidArguments, message)
}

fn check_slot(value: &str, part: &Part) -> Result<(), &'static str> {
    let fits_host = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '.';
    match part {
        Part::Query => Ok(()),
        _ if value.trim_matches('/').is_empty() => Err(EMPTY_SLOT),
        Part::Host if !value.chars().all(fits_host) => {
            Err("is part of a host name, so it takes letters, digits, - and .")
        }
        _ if has_dot_segment(value) => Err(DOT_SEGMENT),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use percent_encoding::percent_decode_str;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;
    use url::Url;

    use super::*;

    fn fill(url: &str, query: &str, arguments: Value) -> Result<String> {
        let keys = ["KEY".to_owned()];
        let field =
            Field { name: "q".into(), template: Template::parse(query, &keys), typed: None };
        let endpoint = Endpoint {
            url: Template::parse(url, &keys),
            query: vec![field],
            ..Endpoint::default()
        };
        let secrets = Secrets::new(vec![("KEY".into(), "a&b".into())]);
        Filler { arguments: arguments.as_object().unwrap(), secrets: &secrets }
            .draft(&endpoint)
            .map(|draft| draft.url)
    }

    #[test]
    fn each_part_of_the_url_has_its_own_encoding() {
        let url = fill(
            "https://{{a}}.example/{{b}}?k={{KEY}}&c={{b}}",
            "{{b}}",
            json!({"a": "eu", "b": "x/y z+"}),
        );
        assert_eq!(url.unwrap(), "https://eu.example/x/y%20z+?k=a%26b&c=x%2Fy+z%2B&q=x%2Fy+z%2B");
        assert!(fill("https://{{a}}.example/", "", json!({"a": "other.example/"})).is_err());
    }

    #[test]
    fn a_composed_value_is_filled_whole_or_left_out() {
        let fill = |query, arguments| fill("https://a.example/", query, arguments);
        assert_eq!(
            fill("{{x}},{{y}}", json!({"x": 1, "y": 2})).unwrap(),
            "https://a.example/?q=1%2C2"
        );
        assert_eq!(fill("{{x}},{{y}}", json!({})).unwrap(), "https://a.example/");
        assert_eq!(
            fill("{{x}},{{y}}", json!({"x": 1})).unwrap_err().message,
            "\"x\" needs \"y\" as well"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_value_arrives_as_given_or_is_refused(value in "[ -~\t\né😀]{0,10}|[./%2eE\\\\]{0,6}") {
            if let Ok(url) = fill("https://a.example/items/{{v}}/end", "{{v}}", json!({"v": value})) {
                let url = Url::parse(&url).unwrap();
                prop_assert_eq!(percent_decode_str(url.path()).decode_utf8().unwrap(), format!("/items/{value}/end"));
                prop_assert_eq!(url.query_pairs().into_owned().collect::<Vec<_>>(), [("q".to_owned(), value)]);
            }
        }
    }
}
