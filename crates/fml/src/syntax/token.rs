//! The lexer. Keywords are words like any other, since most may also be names.

use logos::{Filter, Lexer, Logos, Skip};

#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{a0}\u{feff}]+")]
pub enum Token {
    #[regex(r"[A-Za-z_$\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]", rest_of_word)]
    Word,
    #[regex(r"([0-9][0-9_]*(\.[0-9]+)?|\.[0-9]+)([eE][+-][0-9])?", rest_of_word)]
    Number,
    /// With its quotes. One that is not closed ends with its line.
    #[regex(r#"["']"#, rest_of_text)]
    Text,
    #[regex(r"[(){}\[\];,.@?:<>=!+\-*/%]")]
    #[regex(r"[<>=!+\-*/%]=|::|&&|\|\||\+\+|--")]
    Symbol,
    #[token("/*", block_comment)]
    OpenComment,
    /// Any other character. Line comments are matched here, and never emitted.
    #[token("//", line_comment)]
    Stray,
    End,
}

fn rest_of_word(lexer: &mut Lexer<Token>) {
    let rest = lexer.remainder();
    let is_end = |it: char| !it.is_alphanumeric() && it != '_' && it != '$';
    lexer.bump(rest.find(is_end).unwrap_or(rest.len()));
}

fn rest_of_text(lexer: &mut Lexer<Token>) {
    let (quote, rest) = (lexer.slice().as_bytes()[0], lexer.remainder().as_bytes());
    let mut is_escaped = false;
    let end = rest.iter().position(|byte| {
        let ends = matches!(byte, b'\n' | b'\r') || (*byte == quote && !is_escaped);
        is_escaped = *byte == b'\\' && !is_escaped;
        ends
    });
    lexer.bump(end.map_or(rest.len(), |end| end + usize::from(rest[end] == quote)));
}

fn line_comment(lexer: &mut Lexer<Token>) -> Skip {
    let rest = lexer.remainder();
    lexer.bump(rest.find(['\n', '\r']).unwrap_or(rest.len()));
    Skip
}

fn block_comment(lexer: &mut Lexer<Token>) -> Filter<()> {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    if end.is_some() { Filter::Skip } else { Filter::Emit(()) }
}
