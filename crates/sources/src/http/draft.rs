//! A request that handlers may still edit. Its URL is text, and need not parse until it is sent.

use flowmcp_sandbox::Request;
use flowmcp_tool::{Code, Error, Result, as_text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::form_urlencoded::Serializer;

use super::header;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub method: String,
    pub url: String,
    pub headers: Map<String, Value>,
    pub body: Value,
    /// Set by a handler to replace the URL's query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query_params: Option<Map<String, Value>>,
}

impl Draft {
    pub fn new(method: String, url: String, headers: Map<String, Value>, body: Value) -> Self {
        let mut draft = Self { method, url, headers, body, query_params: None };
        draft.settle();
        draft
    }

    /// Folds `query_params` into the URL, and gives a body its default media type.
    pub fn settle(&mut self) {
        if let Some(query) = self.query_params.take() {
            self.url.truncate(self.url.find('?').unwrap_or(self.url.len()));
            self.url.extend(
                Some(form(&query))
                    .filter(|query| !query.is_empty())
                    .map(|query| format!("?{query}")),
            );
        }
        if self.has_body()
            && !self.headers.keys().any(|name| name.eq_ignore_ascii_case("content-type"))
        {
            self.headers.insert("Content-Type".to_owned(), "application/json".into());
        }
    }

    fn has_body(&self) -> bool {
        match self.method.as_str() {
            "POST" | "PUT" | "PATCH" => true,
            "GET" | "HEAD" => false,
            _ => self.body.as_object().is_none_or(|fields| !fields.is_empty()),
        }
    }

    pub fn into_request(self) -> Result<Request> {
        let has_body = self.has_body();
        let mut request = bodiless(self.method, self.url, &self.headers)?;
        let is_form = header(&request.headers, "content-type")
            .is_some_and(|kind| kind.contains("x-www-form-urlencoded"));
        request.body = has_body.then(|| match self.body {
            Value::String(text) => text.into_bytes(),
            Value::Object(fields) if is_form => form(&fields).into_bytes(),
            json => json.to_string().into_bytes(),
        });
        Ok(request)
    }
}

/// Of headers with the same name, the last counts.
pub(super) fn bodiless(method: String, url: String, given: &Map<String, Value>) -> Result<Request> {
    // A URL parser would resolve these, so text that a handler pasted in could climb out of its path.
    let path = url.split(['?', '#']).next().unwrap_or_default().to_lowercase().replace("%2e", ".");
    if path.split(['/', '\\']).any(|segment| segment == "." || segment == "..") {
        return Err(Error::new(Code::RequestInvalid, "The URL's path has a . or .. segment"));
    }
    let mut headers: Vec<(String, String)> = Vec::new();
    for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
        headers.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
        headers.push((name.clone(), as_text(value)));
    }
    Ok(Request { method, url, headers, body: None, follow_redirects: true })
}

fn form(fields: &Map<String, Value>) -> String {
    let pairs = fields
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name, as_text(value)));
    Serializer::new(String::new()).extend_pairs(pairs).finish()
}
