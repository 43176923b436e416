//! Expressions, with Java's precedence.

use flowmcp_flow::Value;

use super::literal::{self, Flaw};
use super::parser::{Parsed, Parser};
use super::token::Token;
use super::tree::{Action, Expr, ExprKind as Kind, Name};
use crate::source::Rule;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];
const ASSIGNMENTS: [&str; 6] = ["=", "+=", "-=", "*=", "/=", "%="];
const NUMBER_TYPES: [&str; 4] = ["int", "long", "float", "double"];

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let first = parser.chain(0)?;
            let start = first.span.start;
            let kind = if parser.eat("?") {
                let then = parser.expression()?;
                parser.expect(":")?;
                Kind::Choose { condition: first, then, otherwise: parser.expression()? }
            } else if ASSIGNMENTS.contains(&parser.text(0)) {
                Kind::Assign { target: first, operator: parser.take(), value: parser.expression()? }
            } else {
                return Ok(first);
            };
            Ok(parser.node(start, kind))
        })
    }

    fn node(&self, start: usize, kind: Kind) -> Expr {
        Expr { span: self.since(start), kind: Box::new(kind) }
    }

    fn level(&self) -> Option<usize> {
        LEVELS.iter().position(|operators| operators.contains(&self.text(0)))
    }

    fn chain(&mut self, loosest: usize) -> Parsed<Expr> {
        let mut first = self.unary()?;
        while let Some(level) = self.level().filter(|level| *level >= loosest) {
            let mut rest = Vec::new();
            while self.level() == Some(level) {
                rest.push((self.take(), self.nested(|parser| parser.chain(level + 1))?));
            }
            self.deepen()?;
            first = self.node(first.span.start, Kind::Chain { first, rest });
        }
        Ok(first)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span().start;
        let kind = match self.text(0) {
            "-" if self.token(1) == Token::Number => {
                let written = self.take().text + &self.take().text;
                self.literal(start, literal::number(&written))
            }
            "!" | "-" | "+" => {
                Kind::Unary { operator: self.take(), operand: self.nested(Self::unary)? }
            }
            "++" | "--" => Kind::Step {
                operator: self.take(),
                target: self.nested(Self::unary)?,
                is_prefix: true,
            },
            "(" if self.is_cast() => {
                self.take();
                let to = self.type_name()?;
                self.expect(")")?;
                Kind::Cast { to, value: self.nested(Self::unary)? }
            }
            _ => return self.postfix(),
        };
        Ok(self.node(start, kind))
    }

    fn is_cast(&self) -> bool {
        let Some(length) = self.type_length(1).filter(|it| self.text(it + 1) == ")") else {
            return false;
        };
        let after = length + 2;
        let starts_value = self.is_name(after) || ["(", "this"].contains(&self.text(after));
        let is_type = self.text(1).starts_with(char::is_uppercase) || self.text(1) == "boolean";
        NUMBER_TYPES.contains(&self.text(1)) || (is_type && starts_value)
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let mut of = self.primary()?;
        while [".", "[", "++", "--"].contains(&self.text(0)) {
            self.deepen()?;
            let (start, operator) = (of.span.start, self.take());
            let kind = match operator.text.as_str() {
                "." if self.eat("new") => self.construction(Some(of))?,
                "." => self.member_use(of)?,
                "[" => {
                    let index = self.expression()?;
                    self.expect("]").map(|()| Kind::Item { of, index })?
                }
                _ => Kind::Step { operator, target: of, is_prefix: false },
            };
            of = self.node(start, kind);
        }
        Ok(of)
    }

    /// A field of JSON may be named like a keyword.
    fn member_use(&mut self, of: Expr) -> Parsed<Kind> {
        let name = if self.token(0) == Token::Word { self.take() } else { self.name()? };
        Ok(match self.is_at("(") {
            true => Kind::Call { on: Some(of), name, arguments: self.arguments()? },
            false => Kind::Field { of, name },
        })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span().start;
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| Expr { span: self.since(start), ..inner });
        }
        let kind = self.atom(start)?;
        Ok(self.node(start, kind))
    }

    fn atom(&mut self, start: usize) -> Parsed<Kind> {
        Ok(match (self.token(0), self.text(0)) {
            (Token::Number, written) => {
                self.take();
                self.literal(start, literal::number(written))
            }
            (Token::Text, quoted) => {
                self.take();
                self.literal(start, literal::text(quoted).map(Value::from))
            }
            (_, "true" | "false") => Kind::Literal(Value::Boolean(self.take().text == "true")),
            (_, "this") => Kind::Name(self.take()),
            _ if self.eat("null") => Kind::Literal(Value::Null),
            _ if self.eat("new") => self.construction(None)?,
            _ if self.eat("[") => Kind::List(self.separated("]", Self::expression)?),
            _ if !self.is_name(0) => {
                return Err(self.unexpected("a value", "Write a literal, a name or a call here."));
            }
            _ if self.text(1) == "::" => Kind::Action(self.action()?),
            _ if self.text(1) == "(" => {
                Kind::Call { on: None, name: self.take(), arguments: self.arguments()? }
            }
            _ => Kind::Name(self.take()),
        })
    }

    fn literal(&self, start: usize, value: Result<Value, Flaw>) -> Kind {
        value.map(Kind::Literal).unwrap_or_else(|(message, fix)| {
            self.source.error(Rule::Syntax, &self.since(start), message, fix);
            Kind::Invalid
        })
    }

    fn construction(&mut self, within: Option<Expr>) -> Parsed<Kind> {
        let (of, arguments) = (self.type_name()?, self.arguments()?);
        let with = if self.eat("with") { self.named_arguments()? } else { Vec::new() };
        Ok(Kind::New { within, of, arguments, with })
    }

    fn action(&mut self) -> Parsed<Action> {
        let alias = self.take();
        self.take();
        let (name, arguments) = (self.name()?, self.named_arguments()?);
        let receiver = self.eat("in").then(|| self.nested(Self::postfix)).transpose()?;
        Ok(Action { alias, name, arguments, receiver })
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        self.separated(")", Self::expression)
    }

    fn named_arguments(&mut self) -> Parsed<Vec<(Name, Expr)>> {
        self.expect("(")?;
        self.separated(")", |parser| {
            if !parser.is_name(0) || parser.text(1) != "=" {
                return Err(parser.unexpected("a named argument", "Write it as name = value."));
            }
            let name = parser.take();
            parser.take();
            Ok((name, parser.expression()?))
        })
    }
}
