//! OpenAPI documents as tools. `import` reduces a document to an `Api`, which needs nothing else;
//! `Apis` keeps those in a folder, and is the source of their tools.

mod definitions;
mod import;
mod model;
mod run;
mod source;
mod store;
mod token;
mod tool;

pub use import::{Auth, Filter, Options, import};
pub use model::{Api, Credential, Skipped};
pub use source::{Apis, NAME, key_origins};

/// `wanted`, or else the first of `wanted_2`, `wanted_3`, … that is free.
fn unused_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    let mut names = [wanted.to_owned()].into_iter().chain(numbered);
    names.find(|name| !is_taken(name)).expect("the numbers never run out")
}

/// The letters and digits of a text, with `_` for each gap.
fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// The start of a long text, up to the end of a word.
fn shortened(text: &str, bytes: usize) -> String {
    let text = text.trim();
    if text.len() <= bytes {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(bytes)];
    format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words))
}
