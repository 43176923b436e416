//! From a response to a tool's content, or to the reason why there is none.

use std::borrow::Cow;

use base64::Engine;
use encoding_rs::{Encoding, UTF_8};
use flowmcp_sandbox::Response;
use flowmcp_tool::{Code, Error, Result, Secrets, as_text};
use mime::Mime;
use serde_json::{Value, json};

use super::exchange::retry_after;
use super::header;

const ERROR_EXCERPT_CHARS: usize = 500;

/// JSON becomes data, other text stays text, and anything else is Base64 with its media type.
/// `expects` is the media type that the tool declares.
pub fn decode(response: &Response, expects: Option<&str>, secrets: &Secrets) -> Result<Value> {
    let media = header(&response.headers, "content-type").and_then(|value| value.parse().ok());
    let media: Mime = media.unwrap_or(mime::APPLICATION_OCTET_STREAM);
    let text = text_of(&response.body, &media);
    if !(200..300).contains(&response.status) {
        return Err(failure(response, text.as_deref().unwrap_or_default(), secrets));
    }
    let Some(text) = text else {
        let data = base64::engine::general_purpose::STANDARD.encode(&response.body);
        return Ok(json!({ "mimeType": media.essence_str(), "encoding": "base64", "data": data }));
    };
    if text.trim_start().is_empty() {
        return Ok(Value::Null);
    }
    let expects_text = expects.is_some_and(|expected| !expected.contains("json"));
    let says_json = media.subtype() == mime::JSON || media.suffix() == Some(mime::JSON);
    // Many APIs send JSON under one of these vague types.
    let may_be_json = matches!(
        media.subtype().as_str(),
        "plain" | "html" | "javascript" | "octet-stream" | "x-json"
    );
    if says_json || may_be_json && !expects_text {
        match serde_json::from_str(&text) {
            Ok(data) => return Ok(data),
            Err(cause) if says_json && !expects_text && !is_json_lines(&text) => {
                let message =
                    format!("The response says that it is JSON, but cannot be read: {cause}");
                return Err(Error::several(
                    Code::ResponseUnreadable,
                    vec![message, excerpt(&text, secrets)],
                ));
            }
            Err(_) => {}
        }
    }
    Ok(text.into_owned().into())
}

fn is_json_lines(text: &str) -> bool {
    let is_json = |line: &str| {
        line.trim().is_empty() || serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok()
    };
    text.trim().contains('\n') && text.lines().all(is_json)
}

fn text_of<'a>(body: &'a [u8], media: &Mime) -> Option<Cow<'a, str>> {
    let charset = media
        .get_param(mime::CHARSET)
        .and_then(|label| Encoding::for_label(label.as_str().as_bytes()));
    let syntax = media.suffix().unwrap_or(media.subtype());
    let is_text = media.type_() == mime::TEXT || syntax == mime::JSON || syntax == mime::XML;
    let is_binary =
        media.type_() != mime::APPLICATION || matches!(syntax.as_str(), "pdf" | "zip" | "gzip");
    if !is_text && is_binary && !body.is_empty() {
        return None;
    }
    let (text, _, is_damaged) = charset.unwrap_or(UTF_8).decode(body);
    (is_text || !is_damaged && !text.contains('\0')).then_some(text)
}

fn failure(response: &Response, body: &str, secrets: &Secrets) -> Error {
    let status = format!("HTTP {}: {}", response.status, response.status_text);
    let messages =
        [status, excerpt(body, secrets)].into_iter().filter(|message| !message.is_empty());
    let error = Error::several(Code::HttpStatus, messages.collect());
    // What is derived from a key is secret too, but has no name.
    let keys: Vec<_> =
        secrets.iter().map(|(name, _)| name).filter(|name| !name.is_empty()).collect();
    match (response.status, retry_after(response)) {
        (_, Some(wait)) => {
            error.fix(format!("The server asks for a wait of {} s (Retry-After).", wait.as_secs()))
        }
        (429, _) => error.fix("The API limits the rate of calls. Wait, then retry."),
        (401 | 403, _) if keys.is_empty() => {
            error.fix("The API wants credentials, but the schema sends none.")
        }
        (401 | 403, _) => {
            error.fix(format!("Check that {} is valid and allowed to do this.", keys.join(", ")))
        }
        _ => error,
    }
}

/// Redacts before cutting, since half a key would no longer be recognised.
pub fn excerpt(body: &str, secrets: &Secrets) -> String {
    // Reading JSON first undoes escapes that could hide a key.
    let body =
        serde_json::from_str(body).map_or(Cow::Borrowed(body), |json| Cow::Owned(as_text(&json)));
    let clean = secrets.redact(&body);
    let mut characters =
        clean.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let start: String = characters.by_ref().take(ERROR_EXCERPT_CHARS).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn content(media: &str, expects: Option<&str>, body: &[u8]) -> Result<Value> {
        let headers = vec![("content-type".to_owned(), media.to_owned())];
        let response = Response {
            status: 200,
            status_text: "OK".into(),
            url: String::new(),
            redirected: false,
            headers,
            body: body.into(),
        };
        decode(&response, expects, &Secrets::default())
    }

    #[test]
    fn mislabelled_json_is_data_unless_the_tool_expects_text() {
        assert_eq!(content("text/plain", None, b"[1]").unwrap(), json!([1]));
        assert_eq!(content("", None, b"{}").unwrap(), json!({}));
        assert_eq!(content("text/plain", Some("text/plain"), b"123").unwrap(), json!("123"));
        assert_eq!(content("text/csv", None, b"123").unwrap(), json!("123"));
    }

    #[test]
    fn cut_off_json_is_an_error_but_json_lines_are_text() {
        assert_eq!(
            content("application/json", None, b"{\"a\": [1,").unwrap_err().code,
            Code::ResponseUnreadable
        );
        assert_eq!(content("application/json", None, b"{}\n{}\n").unwrap(), json!("{}\n{}\n"));
    }

    #[test]
    fn bytes_that_are_no_text_keep_their_media_type() {
        let expected =
            json!({"mimeType": "application/octet-stream", "encoding": "base64", "data": "/wA="});
        assert_eq!(content("application/octet-stream", None, b"\xff\x00").unwrap(), expected);
        assert_eq!(
            content("application/pdf", None, b"%PDF").unwrap()["mimeType"],
            "application/pdf"
        );
        assert_eq!(content("image/svg+xml", None, b"<svg/>").unwrap(), json!("<svg/>"));
    }
}
