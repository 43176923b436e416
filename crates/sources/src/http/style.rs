//! OpenAPI's parameter styles: how a list or an object is written in a path, query, header or cookie.

use flowmcp_tool::as_text;
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) const EMPTY_SLOT: &str = "must not be empty, since it is part of the URL's path";
pub(super) const DOT_SEGMENT: &str =
    "must not have a . or .. segment, which would change the URL's path";

const STRICT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const SEGMENTS: &AsciiSet = &STRICT.remove(b'/');
/// With `allowReserved`, all that is escaped is what would end the value or change its meaning.
const RESERVED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'+')
    .add(b'<')
    .add(b'=')
    .add(b'>')
    .add(b'[')
    .add(b']');
/// Many servers do not decode cookies, so only what RFC 6265 forbids is escaped.
const COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    /// The value as JSON text, for a parameter that has `content` instead of a style.
    Json,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Encoding {
    pub style: Style,
    pub explode: bool,
    /// In a path, this keeps `/`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_reserved: bool,
}

/// A scalar, an item of a list, or a field of an object with its name; all escaped.
type Member = (Option<String>, String);

impl Encoding {
    pub const FORM: Self = Self { style: Style::Form, explode: true, allow_reserved: false };

    pub(super) fn in_path(self, name: &str, value: &Value) -> Result<String, &'static str> {
        let escapes = if self.allow_reserved { SEGMENTS } else { STRICT };
        let members = self.members(value, |text| escape(text, escapes));
        let text = match self.style {
            Style::Matrix => {
                let pairs = self.pairs(&escape(name, STRICT), members, ",");
                pairs.iter().map(|pair| format!(";{}", pair.trim_end_matches('='))).collect()
            }
            Style::Label if self.explode => format!(".{}", self.join(members, ".")),
            Style::Label => format!(".{}", self.join(members, ",")),
            _ => self.join(members, self.delimiter()),
        };
        // Some servers decode %2F before they resolve dots.
        match text {
            _ if text.is_empty() => Err(EMPTY_SLOT),
            _ if has_dot_segment(&text.replace("%2F", "/")) => Err(DOT_SEGMENT),
            text => Ok(text),
        }
    }

    pub(super) fn in_header(self, value: &Value) -> String {
        self.join(self.members(value, str::to_owned), ",")
    }

    /// Also the pairs of a form body.
    pub(super) fn in_query(self, name: &str, value: &Value) -> Vec<String> {
        let escapes = if self.allow_reserved { RESERVED } else { STRICT };
        if self.style == Style::DeepObject {
            let pair = |(name, text): (String, String)| {
                format!("{}={}", escape(&name, STRICT), escape(&text, escapes))
            };
            return leaves(name.to_owned(), value).into_iter().map(pair).collect();
        }
        let members = self.members(value, |text| escape(text, escapes));
        self.pairs(&escape(name, STRICT), members, self.delimiter())
    }

    pub(super) fn in_cookie(self, name: &str, value: &Value) -> Vec<String> {
        self.pairs(name, self.members(value, |text| escape(text, COOKIE)), ",")
    }

    /// A part of a multipart body, in which nothing is escaped.
    pub(super) fn in_part(self, value: &Value) -> String {
        let delimiter = percent_decode_str(self.delimiter()).decode_utf8_lossy();
        self.join(self.members(value, str::to_owned), &delimiter)
    }

    fn delimiter(self) -> &'static str {
        match self.style {
            Style::SpaceDelimited => "%20",
            Style::PipeDelimited => "%7C",
            Style::TabDelimited => "%09",
            _ => ",",
        }
    }

    /// Null has no spelling in any style, so it is left out.
    fn members(self, value: &Value, escape: impl Fn(&str) -> String) -> Vec<Member> {
        let member = |name: Option<&String>, value: &Value| {
            (!value.is_null()).then(|| (name.map(|name| escape(name)), escape(&as_text(value))))
        };
        match value {
            Value::Null => Vec::new(),
            _ if self.style == Style::Json => vec![(None, escape(&value.to_string()))],
            Value::Array(items) => items.iter().filter_map(|item| member(None, item)).collect(),
            Value::Object(fields) => {
                fields.iter().filter_map(|(name, field)| member(Some(name), field)).collect()
            }
            scalar => member(None, scalar).into_iter().collect(),
        }
    }

    fn join(self, members: Vec<Member>, delimiter: &str) -> String {
        let between = if self.explode { "=" } else { delimiter };
        let write = |(name, text): Member| match name {
            Some(name) => format!("{name}{between}{text}"),
            None => text,
        };
        members.into_iter().map(write).collect::<Vec<_>>().join(delimiter)
    }

    fn pairs(self, name: &str, members: Vec<Member>, delimiter: &str) -> Vec<String> {
        if self.explode || members.is_empty() {
            let pair = |(own, text): Member| format!("{}={text}", own.as_deref().unwrap_or(name));
            members.into_iter().map(pair).collect()
        } else {
            vec![format!("{name}={}", self.join(members, delimiter))]
        }
    }
}

/// The specification stops at one level; deeper ones follow the convention `a[b][0]`.
fn leaves(name: String, value: &Value) -> Vec<(String, String)> {
    let within = |key: &dyn std::fmt::Display, inner| leaves(format!("{name}[{key}]"), inner);
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, it)| within(&at, it)).collect()
        }
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| within(key, it)).collect(),
        scalar => vec![(name, as_text(scalar))],
    }
}

fn escape(text: &str, escapes: &'static AsciiSet) -> String {
    utf8_percent_encode(text, escapes).to_string()
}

pub(super) fn has_dot_segment(path: &str) -> bool {
    path.split('/').any(|segment| segment == "." || segment == "..")
}

#[cfg(test)]
mod tests {
    use percent_encoding::percent_decode_str;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;
    use url::Url;

    use super::*;

    #[test]
    fn each_style_writes_a_scalar_a_list_and_an_object() {
        let values = [json!("x"), json!([1, 2]), json!({"a": 1, "b": 2})];
        for (style, explode, expected) in [
            (Style::Simple, false, "x 1,2 a,1,b,2"),
            (Style::Simple, true, "x 1,2 a=1,b=2"),
            (Style::Label, false, ".x .1,2 .a,1,b,2"),
            (Style::Label, true, ".x .1.2 .a=1.b=2"),
            (Style::Matrix, false, ";p=x ;p=1,2 ;p=a,1,b,2"),
            (Style::Matrix, true, ";p=x ;p=1;p=2 ;a=1;b=2"),
            (Style::Form, false, "p=x p=1,2 p=a,1,b,2"),
            (Style::Form, true, "p=x p=1&p=2 a=1&b=2"),
            (Style::SpaceDelimited, false, "p=x p=1%202 p=a%201%20b%202"),
            (Style::PipeDelimited, false, "p=x p=1%7C2 p=a%7C1%7Cb%7C2"),
            (Style::DeepObject, true, "p=x p%5B0%5D=1&p%5B1%5D=2 p%5Ba%5D=1&p%5Bb%5D=2"),
            (Style::Json, false, "p=%22x%22 p=%5B1%2C2%5D p=%7B%22a%22%3A1%2C%22b%22%3A2%7D"),
        ] {
            let encoding = Encoding { style, explode, allow_reserved: false };
            let written = values.each_ref().map(|value| match style {
                Style::Simple | Style::Label | Style::Matrix => {
                    encoding.in_path("p", value).unwrap()
                }
                _ => encoding.in_query("p", value).join("&"),
            });
            assert_eq!(written.join(" "), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_value_arrives_as_given_or_is_refused(text in "[ -~\t\né😀]{0,10}|[./%2eE\\\\]{0,6}", allow_reserved: bool) {
            let (form, value) = (Encoding { allow_reserved, ..Encoding::FORM }, json!(text));
            let query = form.in_query("q", &value).join("&");
            let url = Url::parse(&format!("https://a.example/?{query}")).unwrap();
            prop_assert_eq!(url.query_pairs().into_owned().collect::<Vec<_>>(), [("q".to_owned(), text.clone())]);
            if let Ok(path) = (Encoding { style: Style::Simple, ..form }).in_path("p", &value) {
                let url = url.join(&format!("/items/{path}/end")).unwrap();
                prop_assert_eq!(percent_decode_str(url.path()).decode_utf8().unwrap(), format!("/items/{text}/end"));
                prop_assert!(allow_reserved || url.path_segments().unwrap().count() == 3);
            }
        }
    }
}
