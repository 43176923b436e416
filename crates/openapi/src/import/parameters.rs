//! What an operation takes: its parameters and its body.

use flowmcp_sources::http::{Encoding, Media, Part, Style};
use serde::Deserialize;
use serde_json::{Value, json};

use super::dialect::examples;
use super::documents::{Documents, Node, Reason};
use super::schemas::Schemas;
use crate::model::{Location, Parameter, RequestBody};
use crate::tool::placeholders;

/// The specification says to ignore parameters for the first two, and the others belong to the connection.
const OUR_HEADERS: [&str; 4] = ["accept", "content-type", "content-length", "host"];

/// Of two declarations of one parameter, the later counts.
pub fn parameters<'a>(
    documents: &'a Documents,
    schemas: &mut Schemas<'a>,
    declared: impl Iterator<Item = Node<'a>>,
    path: &str,
) -> Result<Vec<Parameter>, Reason> {
    // All are tried before one fails, so that the documents they need are asked for together.
    let read: Vec<_> = declared.map(|node| parameter(documents, schemas, node)).collect();
    let mut all: Vec<Parameter> = Vec::new();
    for parameter in read {
        let parameter = parameter?;
        let Parameter { name, location, .. } = &parameter;
        all.retain(|it| it.location != *location || !location.equates(&it.name, name));
        let is_used = match location {
            Location::Path => placeholders(path).any(|slot| slot == name),
            Location::Header => !OUR_HEADERS.iter().any(|ours| ours.eq_ignore_ascii_case(name)),
            _ => true,
        };
        all.extend(is_used.then_some(parameter));
    }
    for slot in placeholders(path) {
        if !all.iter().any(|it| it.location == Location::Path && it.name == slot) {
            all.push(Parameter {
                name: slot.to_owned(),
                location: Location::Path,
                required: true,
                encoding: Encoding { style: Style::Simple, explode: false, allow_reserved: false },
                schema: json!({"type": "string"}),
            });
        }
    }
    all.sort_by_key(|parameter| parameter.location);
    Ok(all)
}

fn parameter<'a>(
    documents: &'a Documents,
    schemas: &mut Schemas<'a>,
    reference: Node<'a>,
) -> Result<Parameter, Reason> {
    let node = documents.follow(reference)?;
    let name = node.value.get("name").filter(|it| it.is_string() || it.is_number());
    let name = name.map(flowmcp_tool::as_text).filter(|name| !name.is_empty());
    let name = name.ok_or("a parameter has no name")?;
    let location = Location::deserialize(&node.value["in"]).map_err(|_| {
        format!("parameter {name} is in {}, not in path, query, header or cookie", node.value["in"])
    })?;
    let is_token =
        name.bytes().all(|it| it.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&it));
    if !is_token && matches!(location, Location::Header | Location::Cookie) {
        return Err(format!("\"{name}\" cannot be the name of a {}", location.name()));
    }

    let content = node.get("content").fields().next();
    let mut encoding = encoding(node, location).map_err(|why| format!("parameter {name} {why}"))?;
    if content.is_some_and(|(media_type, _)| Media::of(media_type) == Media::Json) {
        encoding.style = Style::Json;
    }
    let mut schema = schemas.add(content.map_or(node, |(_, media)| media).get("schema"))?;
    describe(&mut schema, reference.text("description").or(node.text("description")));
    if let Some(list) = examples(node) {
        schema["examples"] = list;
    }
    if node.is("deprecated") {
        schema["deprecated"] = true.into();
    }
    let required = location == Location::Path || node.is("required");
    Ok(Parameter { name, location, required, encoding, schema })
}

fn describe(schema: &mut Value, description: Option<&str>) {
    if let Some(text) = description.filter(|text| !text.is_empty()) {
        schema["description"] = text.into();
    }
}

fn encoding(node: Node, location: Location) -> Result<Encoding, Reason> {
    let named = node.value.get("style").map(|style| {
        Style::deserialize(style).map_err(|_| format!("has the unknown style {style}"))
    });
    // A style that its location does not have is an author's slip, and the usual one is meant.
    let style = match (location, named.transpose()?) {
        (Location::Path, None | Some(Style::Form | Style::DeepObject)) | (Location::Header, _) => {
            Style::Simple
        }
        (Location::Query, None | Some(Style::Simple | Style::Label | Style::Matrix))
        | (Location::Cookie, _) => Style::Form,
        (_, Some(style)) => style,
    };
    let is_form = node.text("style").map_or(style == Style::Form, |named| named == "form");
    Ok(Encoding {
        style,
        explode: node.value["explode"].as_bool().unwrap_or(is_form),
        // The extension is GitHub's, for file paths and branch names.
        allow_reserved: node.is("allowReserved") || node.is("x-multi-segment"),
    })
}

/// In the one of its media types that suits a tool best.
pub fn body<'a>(
    documents: &'a Documents,
    schemas: &mut Schemas<'a>,
    node: Node<'a>,
) -> Result<Option<RequestBody>, Reason> {
    let node = documents.follow(node)?;
    let offered = node.get("content").fields().map(|(name, media)| (concrete(name, media), media));
    let rank = |name: &str| (is_other_multipart(name), Media::of(name), name != "application/json");
    let Some((media_type, media)) = offered.min_by_key(|(name, _)| rank(name)) else {
        return Ok(None);
    };
    if is_other_multipart(media_type) {
        return Err(format!("a body of type {media_type} is not supported"));
    }
    let mut schema = schemas.add(media.get("schema"))?;
    describe(&mut schema, node.text("description"));

    let part = |(name, part): (&str, Node)| {
        let media_type = part.text("contentType");
        let is_styled =
            ["style", "explode", "allowReserved"].iter().any(|it| part.value.get(it).is_some());
        let styled = is_styled.then(|| encoding(part, Location::Query)).transpose();
        let styled = styled.map_err(|why| format!("field {name} {why}"))?;
        let as_json = (media_type.map(Media::of) == Some(Media::Json))
            .then_some(Encoding { style: Style::Json, ..Encoding::FORM });
        let media_type = media_type.map(str::to_owned);
        Ok((name.to_owned(), Part { encoding: styled.or(as_json), media_type, is_file: false }))
    };
    let parts = media.get("encoding").fields().map(part).collect::<Result<_, Reason>>()?;
    let (media_type, required) = (media_type.to_owned(), node.is("required"));
    Ok(Some(RequestBody { media_type, required, schema, parts }))
}

/// The type to send where a document gives a range of them.
fn concrete<'a>(media_type: &'a str, media: Node) -> &'a str {
    match media_type {
        "*/*" | "application/*" if media.get("schema").text("format") == Some("binary") => {
            media_type
        }
        "*/*" | "application/*" | "application/*+json" => "application/json",
        "text/*" => "text/plain",
        _ => media_type,
    }
}

fn is_other_multipart(media_type: &str) -> bool {
    media_type.to_lowercase().starts_with("multipart/") && Media::of(media_type) != Media::Multipart
}

/// JSON if a successful response offers it, or else all that they offer.
pub fn accept<'a>(documents: &'a Documents, responses: Node<'a>) -> Option<String> {
    let successes = responses.fields().filter(|(status, _)| status.starts_with('2'));
    let successes = successes.filter_map(|(_, response)| documents.follow(response).ok());
    let offered = successes.flat_map(|it| it.get("content").fields().map(|(name, _)| name));
    let offered: indexmap::IndexSet<_> = offered.filter(|name| name.contains('/')).collect();
    let json = offered.get("application/json");
    let json = json.or_else(|| offered.iter().find(|name| Media::of(name) == Media::Json));
    let all = || (!offered.is_empty()).then(|| Vec::from_iter(offered.iter().copied()).join(", "));
    json.map(|name| (*name).to_owned()).or_else(all)
}
