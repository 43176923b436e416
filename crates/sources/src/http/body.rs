//! A request's body, from arguments to the bytes of its media type.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use flowmcp_tool::{Arguments, Code, Error, Result, as_text, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Encoding;

#[derive(Serialize, Deserialize)]
pub struct Body {
    pub media_type: String,
    /// A required body is sent even if no argument is for it.
    pub required: bool,
    /// The argument that is the whole body.
    pub whole: Option<String>,
    /// The arguments that belong elsewhere in the request; each other one is a field.
    pub elsewhere: Vec<String>,
    /// The fields that are not named like their arguments, by argument.
    pub renamed: BTreeMap<String, String>,
    /// By field.
    pub parts: BTreeMap<String, Part>,
}

/// How one field of a form is written.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Part {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_file: bool,
}

/// The kinds of media type, from the most to the least suited to a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Media {
    Json,
    Form,
    Multipart,
    Text,
    Bytes,
}

impl Media {
    pub fn of(media_type: &str) -> Self {
        let essence = media_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        match essence.as_str() {
            "application/x-www-form-urlencoded" => Self::Form,
            "multipart/form-data" => Self::Multipart,
            _ if essence.ends_with("/json") || essence.ends_with("+json") => Self::Json,
            _ if essence.starts_with("text/") => Self::Text,
            _ if ["xml", "yaml", "ndjson"].iter().any(|end| essence.ends_with(end)) => Self::Text,
            _ => Self::Bytes,
        }
    }
}

impl Body {
    /// The body as data, if the request has one.
    pub fn value(&self, arguments: &Arguments) -> Result<Option<Value>> {
        let is_field =
            |name: &String| !self.elsewhere.contains(name) && self.whole.as_ref() != Some(name);
        let field = |(name, value): (&String, &Value)| {
            (self.renamed.get(name).unwrap_or(name).clone(), value.clone())
        };
        let fields: Map<_, _> =
            arguments.iter().filter(|(name, _)| is_field(name)).map(field).collect();
        let whole = self.whole.as_ref().and_then(|name| arguments.get_key_value(name));
        match (whole, fields.keys().next()) {
            (Some((whole, _)), Some(field)) => Err(invalid(format!(
                "\"{whole}\" is the whole body, so \"{field}\" cannot be given too"
            ))),
            (Some((_, value)), None) => Ok(Some(value.clone())),
            (None, _) => Ok((self.required || !fields.is_empty()).then(|| fields.into())),
        }
    }

    /// The `Content-Type` and the bytes.
    pub(super) fn encode(&self, arguments: &Arguments) -> Result<Option<(String, Vec<u8>)>> {
        let Some(value) = self.value(arguments)? else { return Ok(None) };
        let bytes = match (Media::of(&self.media_type), &value) {
            (Media::Json, _) => value.to_string().into_bytes(),
            (Media::Form, Value::Object(fields)) => self.form(fields).into_bytes(),
            (Media::Multipart, Value::Object(fields)) => return self.multipart(fields).map(Some),
            (Media::Bytes, _) => {
                let file = File::read(self.whole.as_deref().unwrap_or_default(), &value)?;
                return Ok(Some((file.media_type(Some(&self.media_type)), file.bytes)));
            }
            _ => as_text(&value).into_bytes(),
        };
        Ok(Some((self.media_type.clone(), bytes)))
    }

    fn form(&self, fields: &Map<String, Value>) -> String {
        let pairs = |(name, value): (&String, &Value)| {
            match self.parts.get(name).and_then(|part| part.encoding) {
                Some(encoding) => encoding.in_query(name, value),
                // Without a style, an object has the media type of objects.
                None if value.is_object() => {
                    Encoding::FORM.in_query(name, &value.to_string().into())
                }
                None => Encoding::FORM.in_query(name, value),
            }
        };
        fields.iter().flat_map(pairs).collect::<Vec<_>>().join("&")
    }

    fn multipart(&self, fields: &Map<String, Value>) -> Result<(String, Vec<u8>)> {
        let mut parts = Vec::new();
        for (name, value) in fields {
            let part = self.parts.get(name).cloned().unwrap_or_default();
            let says_json = part.media_type.as_deref().map(Media::of) == Some(Media::Json);
            let joining = part.encoding.filter(|encoding| !encoding.explode);
            let items =
                value.as_array().filter(|_| part.is_file || !(says_json || joining.is_some()));
            let items = items.map_or(std::slice::from_ref(value), Vec::as_slice);
            for item in items.iter().filter(|item| !item.is_null()) {
                let mut head = format!("Content-Disposition: form-data; name={}", quoted(name));
                let (media_type, bytes) = if part.is_file {
                    let file = File::read(name, item)?;
                    head += &format!("; filename={}", quoted(file.name.unwrap_or(name)));
                    (Some(file.media_type(part.media_type.as_deref())), file.bytes)
                } else if says_json || item.is_object() {
                    (Some("application/json".to_owned()), item.to_string().into_bytes())
                } else {
                    let text = joining.map_or_else(|| as_text(item), |it| it.in_part(item));
                    (part.media_type.clone(), text.into_bytes())
                };
                head.extend(media_type.map(|it| format!("\r\nContent-Type: {}", one_line(&it))));
                parts.push([head.as_bytes(), b"\r\n\r\n", &bytes].concat());
            }
        }
        // No content can hold its own hash.
        let boundary = &digest(&parts)[..40];
        let mut bytes = Vec::new();
        for part in parts {
            bytes.extend([b"--", boundary.as_bytes(), b"\r\n", &part, b"\r\n"].concat());
        }
        bytes.extend(format!("--{boundary}--\r\n").into_bytes());
        Ok((format!("multipart/form-data; boundary={boundary}"), bytes))
    }
}

/// Text, or an object like the one in which a binary response arrives.
struct File<'a> {
    bytes: Vec<u8>,
    name: Option<&'a str>,
    media_type: Option<&'a str>,
}

impl<'a> File<'a> {
    fn read(argument: &str, value: &'a Value) -> Result<Self> {
        let data = as_text(value.get("data").unwrap_or(value));
        let bytes = if value["encoding"] == "base64" {
            let decoded = STANDARD_PAD_INDIFFERENT.decode(data.replace(['\r', '\n'], ""));
            decoded.map_err(|_| invalid(format!("The data of \"{argument}\" is not Base64")))?
        } else {
            data.into_bytes()
        };
        Ok(Self { bytes, name: value["filename"].as_str(), media_type: value["mimeType"].as_str() })
    }

    /// `declared` may be a list, and may have wildcards.
    fn media_type(&self, declared: Option<&str>) -> String {
        let mut declared = declared.into_iter().flat_map(|list| list.split(','));
        let known = self.media_type.or_else(|| declared.find(|it| !it.contains('*')));
        known.unwrap_or("application/octet-stream").trim().to_owned()
    }
}

/// As browsers write a name in a part's header.
fn quoted(name: &str) -> String {
    format!("\"{}\"", one_line(name).replace('"', "%22").replace('\\', "%5C"))
}

fn one_line(text: &str) -> String {
    text.replace('\r', "%0D").replace('\n', "%0A")
}

fn invalid(message: String) -> Error {
    Error::new(Code::InvalidArguments, message)
}
