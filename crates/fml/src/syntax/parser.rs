//! A cursor over tokens, and how it gets past an error.

use flowmcp_flow::limits::NESTING;
use logos::Logos;

use super::token::Token;
use super::tree::{Name, TypeName};
use crate::source::{Rule, Source, Span};

const RESERVED: [&str; 19] = [
    "if", "else", "while", "do", "for", "try", "catch", "finally", "throw", "return", "break",
    "continue", "new", "true", "false", "null", "this", "in", "assert",
];

/// An error that has been reported.
pub struct Reported;

pub type Parsed<T> = Result<T, Reported>;

pub struct Parser<'s> {
    pub source: &'s Source,
    /// The last is `Token::End`.
    tokens: Vec<(Token, Span)>,
    pub position: usize,
    depth: usize,
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s Source) -> Self {
        let tokens = Token::lexer(&source.text).spanned();
        let mut tokens: Vec<_> =
            tokens.map(|(token, span)| (token.unwrap_or(Token::Stray), span)).collect();
        let end = tokens.last().map_or(0, |(_, span)| span.end);
        tokens.push((Token::End, end..end));
        Self { source, tokens, position: 0, depth: 0 }
    }

    fn ahead(&self, count: usize) -> &(Token, Span) {
        &self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    pub fn token(&self, ahead: usize) -> Token {
        self.ahead(ahead).0
    }

    pub fn text(&self, ahead: usize) -> &'s str {
        &self.source.text[self.ahead(ahead).1.clone()]
    }

    pub fn span(&self) -> Span {
        self.ahead(0).1.clone()
    }

    /// That of the token before the cursor.
    pub fn last_span(&self) -> Span {
        self.position.checked_sub(1).map_or(0..0, |last| self.tokens[last].1.clone())
    }

    pub fn since(&self, start: usize) -> Span {
        start..self.last_span().end.max(start)
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.text(0) == text
    }

    pub fn is_name(&self, ahead: usize) -> bool {
        self.token(ahead) == Token::Word && !RESERVED.contains(&self.text(ahead))
    }

    pub fn take(&mut self) -> Name {
        let taken = Name { text: self.text(0).to_owned(), span: self.span() };
        self.position += usize::from(self.token(0) != Token::End);
        taken
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        self.position += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        Err(self.unexpected(&format!("`{symbol}`"), &format!("Write {symbol} here.")))
    }

    pub fn name(&mut self) -> Parsed<Name> {
        match self.is_name(0) {
            true => Ok(self.take()),
            false => Err(self.unexpected("a name", "Write a name that is not a keyword.")),
        }
    }

    /// One that is missing at the end of a line does not spoil the statement.
    pub fn semicolon(&mut self) -> Parsed<()> {
        let last = self.last_span();
        let ends_line = self.source.line(last.end) < self.source.line(self.span().start);
        if self.is_at(";") || !(ends_line || self.is_at("}") || self.token(0) == Token::End) {
            return self.expect(";");
        }
        self.source.error(Rule::Syntax, &last, "expected `;` after this", "End it with ;");
        Ok(())
    }

    pub fn unexpected(&self, wanted: &str, fix: &str) -> Reported {
        let (found, fix) = match (self.token(0), self.text(0)) {
            (Token::End, _) => ("the end of the file".to_owned(), fix),
            (Token::Text, _) => ("a string".to_owned(), fix),
            (Token::OpenComment, _) => ("a comment that never ends".to_owned(), "End it with */"),
            (_, "“" | "”" | "‘" | "’") => {
                ("a curly quote".to_owned(), "Use straight quotes.")
            }
            (_, bits @ ("&" | "|")) => (format!("`{bits}`"), "Join conditions with && or ||."),
            (_, other) => (format!("`{}`", other.escape_debug()), fix),
        };
        let message = format!("expected {wanted}, found {found}");
        self.source.error(Rule::Syntax, &self.span(), message, fix);
        Reported
    }

    /// Counts a level of the tree, until the `nested` around it ends.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= NESTING {
            return Ok(());
        }
        let message = format!("this is nested more than {NESTING} deep");
        let fix = "Move a part into a variable or an action.";
        self.source.error(Rule::Syntax, &self.span(), message, fix);
        Err(Reported)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = outer;
        parsed
    }

    /// Items between commas, after the opening bracket.
    pub fn separated<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                return self.expect(close).map(|()| items);
            }
        }
        Ok(items)
    }

    /// Parses a statement or a member. If that fails, skips to its end.
    pub fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.position;
        let parsed = parse(self).ok();
        if parsed.is_none() {
            self.skip_statement(start);
        }
        parsed
    }

    fn skip_statement(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.position, start);
        let (mut braces, is_loop) = (0_usize, self.is_at("for"));
        while self.token(0) != Token::End {
            if self.is_at("}") && braces == 0 && self.position > start {
                return;
            }
            let taken = self.take().text;
            braces = (braces + usize::from(taken == "{")).saturating_sub(usize::from(taken == "}"));
            let ends = braces == 0 && (taken == "}" || (taken == ";" && !is_loop));
            let goes_on = ["else", "catch", "finally"].contains(&self.text(0));
            if ends && self.position > failed_at && !goes_on {
                return;
            }
        }
    }

    /// How many tokens a type has, if one starts here.
    pub fn type_length(&self, from: usize) -> Option<usize> {
        let (mut at, mut open) = (from, 0);
        loop {
            self.is_name(at).then_some(())?;
            at += 1;
            while open > 0 && self.text(at) == ">" {
                (at, open) = (at + 1, open - 1);
            }
            match self.text(at) {
                _ if at - from > NESTING * 4 => return None,
                "<" => open += 1,
                "." => {}
                "," if open > 0 => {}
                _ if open > 0 => return None,
                _ => break,
            }
            at += 1;
        }
        while self.text(at) == "[" && self.text(at + 1) == "]" {
            at += 2;
        }
        Some(at - from)
    }

    /// An array is a `List`.
    pub fn type_name(&mut self) -> Parsed<TypeName> {
        self.nested(|parser| {
            let mut name = parser.name()?;
            while parser.eat(".") {
                name = parser.name()?;
            }
            let arguments =
                if parser.eat("<") { parser.separated(">", Self::type_name)? } else { Vec::new() };
            let mut of = TypeName { name, arguments };
            while parser.is_at("[") && parser.text(1) == "]" {
                parser.deepen()?;
                parser.position += 2;
                let name = Name { text: "List".to_owned(), span: of.name.span.clone() };
                of = TypeName { name, arguments: vec![of] };
            }
            Ok(of)
        })
    }
}
