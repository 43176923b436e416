//! The tools that read a schema's resources, as MCP resources. Arguments go in the URI's query.

use flowmcp_tool::{Arguments, ResourceRole, Supply, as_text};
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use url::form_urlencoded;

use super::{Offer, Reply};

/// Those that can be read without arguments.
pub fn fixed(offers: &[Offer]) -> Vec<Resource> {
    let needs_nothing =
        |offer: &&Offer| offer.spec.inputs().all(|it| it.supply != Supply::Required);
    let resource = |offer: &Offer| {
        Resource::new(uri(offer), &offer.name)
            .with_description(&offer.spec.description)
            .with_mime_type(media_type(offer))
    };
    offers.iter().filter(needs_nothing).map(resource).collect()
}

pub fn templates(offers: &[Offer]) -> Vec<ResourceTemplate> {
    let template = |offer: &Offer| {
        let names = Vec::from_iter(offer.spec.inputs().map(|input| encoded(&input.name)));
        (!names.is_empty()).then(|| {
            ResourceTemplate::new(format!("{}{{?{}}}", uri(offer), names.join(",")), &offer.name)
                .with_description(&offer.spec.description)
        })
    };
    offers.iter().filter_map(template).collect()
}

/// Of two schemas that give the same URI the first wins, as among tools.
pub fn distinct(mut offers: Vec<Offer>) -> Vec<Offer> {
    let mut seen = std::collections::HashSet::new();
    offers.retain(|offer| seen.insert(uri(offer)));
    offers
}

pub fn find(offers: Vec<Offer>, wanted: &str) -> Option<(Offer, Arguments)> {
    let (base, query) = wanted.split_once('?').unwrap_or((wanted, ""));
    let pairs = form_urlencoded::parse(query.as_bytes());
    let arguments = pairs.map(|(name, value)| (name.into_owned(), value.into())).collect();
    Some((offers.into_iter().find(|offer| uri(offer) == base)?, arguments))
}

/// A second item says if the first was cut off.
pub fn contents(offer: &Offer, uri: &str, Reply { content, cut }: Reply) -> ReadResourceResult {
    let (text, media_type) = if content.is_string() {
        (as_text(&content), media_type(offer))
    } else {
        (content.to_string(), "application/json")
    };
    let first = ResourceContents::text(text, uri).with_mime_type(media_type);
    let notice = cut.map(|cut| ResourceContents::text(cut, uri).with_mime_type("text/plain"));
    ReadResourceResult::new([first].into_iter().chain(notice).collect())
}

fn is_document(offer: &Offer) -> bool {
    offer.spec.resource.as_ref().is_some_and(|resource| resource.role == ResourceRole::Document)
}

fn media_type(offer: &Offer) -> &'static str {
    if is_document(offer) { "text/markdown" } else { "application/json" }
}

/// `flowmcp://<namespace>/<resource>`, and `/<query>` unless it is a document.
fn uri(offer: &Offer) -> String {
    let spec = &offer.spec;
    let resource = spec.resource.as_ref().map(|resource| &resource.name);
    let parts =
        [Some(&spec.namespace), resource, Some(&spec.route).filter(|_| !is_document(offer))];
    format!(
        "flowmcp://{}",
        Vec::from_iter(parts.into_iter().flatten().map(|it| encoded(it))).join("/")
    )
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
