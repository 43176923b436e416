//! From a file or a URL to a document's data.

use std::fs;
use std::time::Duration;

use flowmcp_sources::Client;
use flowmcp_sources::http::{Network, Request, decode};
use flowmcp_tool::{Code, Error, Result, Secrets, files, json};
use serde::de::DeserializeSeed;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};
use url::Url;

use super::unquoted::Unquoted;
use crate::run::exchange;

const LARGEST_FILE: u64 = 200_000_000;
const ACCEPT: &str = "application/json, application/yaml;q=0.9, */*;q=0.5";

pub struct Reader<'a> {
    pub client: &'a Client,
    pub timeout: Duration,
}

impl Reader<'_> {
    /// The data, and where it was found after redirects. A private address is reached only if `trusted` names it.
    pub async fn read(&self, url: &Url, trusted: &str) -> Result<(Url, Value)> {
        let (found, text) = match url.to_file_path() {
            Ok(path) if url.scheme() == "file" => {
                if fs::metadata(&path).is_ok_and(|file| file.len() > LARGEST_FILE) {
                    let megabytes = LARGEST_FILE / 1_000_000;
                    return Err(invalid(format!("{} is over {megabytes} MB", shown(url))));
                }
                (url.clone(), files::read(&path)?)
            }
            _ => self.download(url, trusted).await.map_err(|error| error.within(shown(url)))?,
        };
        Ok((found, parse(&text).map_err(|why| invalid(format!("{} {why}", shown(url))))?))
    }

    async fn download(&self, url: &Url, trusted: &str) -> Result<(Url, String)> {
        let (secrets, deadline) = (Secrets::default(), std::time::Instant::now() + self.timeout);
        let request = Request {
            method: "GET".to_owned(),
            url: url.to_string(),
            headers: vec![("accept".to_owned(), ACCEPT.to_owned())],
            body: None,
            follow_redirects: true,
        };
        let exchange = exchange(self.client, trusted, &secrets, deadline);
        let response = tokio::time::timeout(self.timeout, exchange.fetch(request)).await;
        let response = response.map_err(|_| {
            Error::new(Code::Timeout, format!("no answer within {} s", self.timeout.as_secs_f64()))
                .fix("Allow more time with --timeout SECONDS.")
        })??;
        if !(200..300).contains(&response.status) {
            let advice =
                "Check the URL. If it needs a login, download the document and add the file.";
            decode(&response, None, &secrets).map_err(|error| error.fix(advice))?;
        }
        let text = String::from_utf8(response.body).map_err(|_| invalid("it is not UTF-8 text"))?;
        Ok((Url::parse(&response.url).unwrap_or_else(|_| url.clone()), text))
    }
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::OpenApiDocument, message)
}

/// A file's path, or a URL without the parts that may hold keys.
pub fn shown(url: &Url) -> String {
    match url.to_file_path() {
        Ok(path) if url.scheme() == "file" => path.display().to_string(),
        _ => format!("{}{}", flowmcp_sources::http::origin(url), url.path()),
    }
}

fn parse(text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    match text.trim_start().split_at_checked(1) {
        None if text.trim().is_empty() => Err("is empty".to_owned()),
        Some(("<", _)) => Err("is a web page or XML, not JSON or YAML".to_owned()),
        Some((first, rest))
            if first == "/" || first == "{" && rest.trim_start().starts_with(['"', '/']) =>
        {
            json::parse_strict(text).map_err(|cause| format!("is not valid JSON: {cause}"))
        }
        _ => parse_yaml(text),
    }
}

fn parse_yaml(text: &str) -> Result<Value, String> {
    let mut document: Value = serde_saphyr::from_str_with_options(text, yaml_options())
        .map_err(|cause| format!("is not valid YAML: {cause}"))?;
    if let Some(mut unquoted) = Unquoted::find(&mut document, false) {
        serde_saphyr::with_deserializer_from_str_with_options(text, yaml_options(), |yaml| {
            DeserializeSeed::deserialize(&mut unquoted, yaml)
        })
        .map_err(|cause| format!("has a value of type string that needs quotes: {cause}"))?;
    }
    Ok(document)
}

/// As in YAML 1.2, `no` is text; as in JSON, the last of two equal keys counts.
fn yaml_options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        strict_booleans: true,
        null_as_string: true,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: 20_000_000,
            max_nodes: 10_000_000,
            max_total_scalar_bytes: LARGEST_FILE as usize,
            max_depth: 128,
            enforce_alias_anchor_ratio: false,
        },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn yaml_reads_as_its_json_would() {
        let yaml = "\u{feff}200: &a {enum: [no, on, 1.5, 2026-01-31]}\r\nnull: {<<: *a}\r\n";
        let choices = json!({"enum": ["no", "on", 1.5, "2026-01-31"]});
        assert_eq!(parse(yaml), Ok(json!({"200": choices, "null": choices})));
    }

    #[test]
    fn unquoted_text_stays_as_written() {
        let yaml = "200: &a {enum: [01234, a, 1.10, 0x1F, True, 12e345, null], type: string}\n\
            merged: [0, {<<: *a, default: 1.10, maxLength: 6}]\n\
            twice: {type: string, enum: [1.0]}\n\
            twice: {type: [string, 'null'], enum: [2.0, 007]}\n\
            number: {type: integer, enum: [0x1F]}\n\
            server: {url: '/{v}', variables: {v: {default: 1.10}}}\n";
        let choices = json!(["01234", "a", "1.10", "0x1F", "True", "12e345", null]);
        let expected = json!({
            "200": {"enum": choices, "type": "string"},
            "merged": [0, {"enum": choices, "type": "string", "default": "1.10", "maxLength": 6}],
            "twice": {"type": ["string", "null"], "enum": ["2.0", "007"]},
            "number": {"type": "integer", "enum": [31]},
            "server": {"url": "/{v}", "variables": {"v": {"default": "1.10"}}},
        });
        assert_eq!(parse(yaml), Ok(expected));
    }

    #[test]
    fn aliases_cannot_multiply_without_end() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
        let yaml = "a0: &a0 [x]\n".to_owned() + &(1..12).map(level).collect::<String>();
        assert!(parse(&yaml).unwrap_err().starts_with("is not valid YAML"));
    }
}
