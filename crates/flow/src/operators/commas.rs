//! Lists that a script writes as text with commas. What it joins in with `+` is data, and stays whole.

use flowmcp_tool::Result;

use crate::Value;
use crate::value::{Source, Text};

pub fn words(given: &Value) -> Result<Value> {
    let Value::Text(text) = given else { return Ok(given.clone()) };
    list(pieces(text, |_| true))
}

pub fn settings(given: &Value) -> Result<Value> {
    let Value::Text(text) = given else { return Ok(given.clone()) };
    let mut settings: Vec<String> = Vec::new();
    // Data that comes before any `NAME=` must bring its own.
    for piece in pieces(text, |so_far| so_far.contains('=')) {
        match settings.last_mut() {
            _ if piece.trim().is_empty() => {}
            Some(last) if !starts_setting(&piece) => last.extend([",", &piece]),
            _ => settings.push(piece),
        }
    }
    list(settings)
}

/// `keeps_whole` is asked of the piece that some data is about to be added to.
fn pieces(text: &Text, keeps_whole: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut pieces, mut piece) = (Vec::new(), String::new());
    for (range, source) in text.parts().filter(|(_, source)| *source != Source::Joined) {
        let part = &text[range];
        if source == Source::Foreign && text.holds_literals() && keeps_whole(&piece) {
            piece.push_str(part);
            continue;
        }
        let mut split = part.split(',');
        piece.extend(split.next());
        pieces.extend(split.map(|next| std::mem::replace(&mut piece, next.to_owned())));
    }
    pieces.push(piece);
    pieces
}

fn starts_setting(piece: &str) -> bool {
    piece.split_once('=').map(|(name, _)| name.trim()).is_some_and(|name| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it))
    })
}

/// Trimmed, and without the empty pieces at the end.
fn list(mut pieces: Vec<String>) -> Result<Value> {
    while pieces.pop_if(|last| last.trim().is_empty()).is_some() {}
    Value::list(pieces.iter().map(|piece| piece.trim().into()).collect())
}
