//! Java's spelling of types, strings and comments.

use std::fmt::Write;
use std::path::Path;

use flowmcp_flow::Type;

/// A constant holds 65,535 bytes, and a character takes up to six.
pub const LONGEST_CONSTANT: usize = 10_000;

pub fn type_name(of: &Type) -> String {
    match of {
        Type::Int | Type::Double | Type::Boolean => boxed_name(of).to_lowercase(),
        _ => boxed_name(of),
    }
}

pub fn boxed_name(of: &Type) -> String {
    match of {
        Type::Int => "Long".to_owned(),
        Type::Double => "Double".to_owned(),
        Type::Boolean => "Boolean".to_owned(),
        Type::String => "String".to_owned(),
        Type::Json => "Object".to_owned(),
        Type::List(item) if **item == Type::Json => "List<?>".to_owned(),
        Type::List(item) => format!("List<{}>", boxed_name(item)),
    }
}

/// What a variable holds before it is set.
pub fn zero(of: &Type) -> &'static str {
    match of {
        Type::Int => "0L",
        Type::Double => "0.0",
        Type::Boolean => "false",
        Type::String => "\"\"",
        Type::Json => "null",
        Type::List(_) => "List.of()",
    }
}

/// An expression whose value is this text.
pub fn string(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    if characters.len() <= LONGEST_CONSTANT {
        return quoted(&characters);
    }
    let pieces: Vec<_> = characters.chunks(LONGEST_CONSTANT).map(quoted).collect();
    format!("String.join(\"\", {})", pieces.join(", "))
}

/// The compiler reads `\u000a` as the end of the line, so line ends have their own escapes.
fn quoted(characters: &[char]) -> String {
    let mut literal = String::from('"');
    for &character in characters {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            '\n' => literal.push_str("\\n"),
            '\r' => literal.push_str("\\r"),
            '\t' => literal.push_str("\\t"),
            ' '..='~' => literal.push(character),
            _ if character.is_alphanumeric() => literal.push(character),
            _ => character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| {
                write!(literal, "\\u{unit:04x}").expect("a string takes any text");
            }),
        }
    }
    literal + "\""
}

/// Words that can neither end a comment nor be taken for an escape or a tag in it.
pub fn comment_words(text: &str) -> impl Iterator<Item = &str> {
    let is_safe = |c: char| c.is_alphanumeric() || ".,;:!?'\"()-_/+=%".contains(c);
    text.split(move |c| !is_safe(c)).filter(|word| !word.is_empty())
}

/// Without its folders, so that the code is the same wherever it is built.
pub fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

/// The characters that are outside string literals, with their offsets.
pub fn outside_strings(code: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut is_inside, mut is_escaped) = (false, false);
    code.char_indices().filter(move |&(_, character)| {
        let was_inside = is_inside;
        is_inside ^= character == '"' && !is_escaped;
        is_escaped = was_inside && character == '\\' && !is_escaped;
        !was_inside
    })
}
