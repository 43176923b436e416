//! Files, models, concepts and their members.

use super::literal;
use super::parser::{Parsed, Parser};
use super::token::Token;
use super::tree::{Behaviour, Concept, File, Load, Name, Variable, Visibility};
use crate::source::Source;

const SLOT: &str = "MCPModelSlot";

/// What stands before a model or a member.
#[derive(Default)]
struct Modifiers {
    visibility: Visibility,
    uri: Option<String>,
    description: String,
}

pub fn parse(source: &Source) -> File {
    let (mut parser, mut file) = (Parser::new(source), File::default());
    while parser.token(0) != Token::End {
        parser.recovering(|parser| parser.top_level(&mut file));
    }
    file
}

impl Parser<'_> {
    fn top_level(&mut self, file: &mut File) -> Parsed<()> {
        let is_command = !["=", ".", "("].contains(&self.text(1));
        match self.text(0) {
            "use" if is_command => return self.adapter(file),
            "import" | "namespace" | "service" if is_command => return self.rest().map(drop),
            "load" if is_command || self.text(1) == "." && !self.is_name(2) => {
                file.loads.push(self.load()?);
            }
            "@" | "public" | "protected" | "private" => {
                file.models.push(self.model(&mut file.aliases)?)
            }
            "model" | "concept" if self.is_name(1) => {
                file.models.push(self.model(&mut file.aliases)?)
            }
            _ => file.statements.push(self.statement()),
        }
        Ok(())
    }

    fn model(&mut self, aliases: &mut Vec<String>) -> Parsed<Concept> {
        let modifiers = self.modifiers()?;
        if !self.is_at("model") {
            return Err(
                self.unexpected("`model`", "Put concepts and actions inside model Name { }.")
            );
        }
        self.concept(modifiers, aliases)
    }

    /// `use ta MCP;`, or `use a.b.MCPModelSlot as MCP;`
    fn adapter(&mut self, file: &mut File) -> Parsed<()> {
        self.take();
        if self.is_at("ta") && self.is_name(1) {
            self.take();
        }
        let used = self.type_name()?.name.text;
        let alias = if self.eat("as") { self.name()?.text } else { used.clone() };
        file.aliases.extend(used.starts_with("MCP").then_some(alias));
        self.semicolon()
    }

    /// `load PATH;`, or `load -r ["URI"];`
    fn load(&mut self) -> Parsed<Load> {
        let option = Some(self.text(2)).filter(|_| self.text(1) == "-");
        let ahead = match option {
            Some(_) => 3 + usize::from(self.text(3) == "["),
            None => 1,
        };
        let quoted =
            literal::text(self.text(ahead)).ok().filter(|_| self.token(ahead) == Token::Text);
        self.position += (0..ahead - 1).take_while(|at| self.token(*at) != Token::End).count();
        let bare = self.rest()?;
        let name = Name { text: quoted.unwrap_or(bare.text), span: bare.span };
        Ok(if option == Some("r") { Load::Uri(name) } else { Load::Path(name) })
    }

    /// The text from after the current token up to a semicolon, or to the end of the line.
    fn rest(&mut self) -> Parsed<Name> {
        self.take();
        let start = self.span().start;
        let line = self.source.line(start);
        while !self.is_at(";") && self.token(0) != Token::End {
            if self.source.line(self.span().start) > line && self.is_name(0) {
                break;
            }
            self.take();
        }
        let span = self.since(start);
        self.semicolon()?;
        Ok(Name { text: self.source.text[span.clone()].to_owned(), span })
    }

    fn modifiers(&mut self) -> Parsed<Modifiers> {
        let before = &self.source.text[self.last_span().end..self.span().start];
        let mut modifiers = Modifiers { description: documentation(before), ..Default::default() };
        loop {
            if self.eat("@") {
                self.annotation(&mut modifiers)?;
            } else if self.eat("public") {
                modifiers.visibility = Visibility::Public;
            } else if self.eat("private") || self.eat("protected") {
                modifiers.visibility = Visibility::Private;
            } else if !self.eat("final") {
                return Ok(modifiers);
            }
        }
    }

    fn annotation(&mut self, modifiers: &mut Modifiers) -> Parsed<()> {
        let name = self.name()?.text;
        let (mut open, mut first_text) = (usize::from(self.eat("(")), None);
        while open > 0 {
            match (self.token(0), self.text(0)) {
                (Token::End, _) => return self.expect(")"),
                (Token::Text, quoted) => first_text = first_text.or(literal::text(quoted).ok()),
                (_, "(") => open += 1,
                (_, ")") => open -= 1,
                _ => {}
            }
            self.take();
        }
        match name.as_str() {
            "URI" => modifiers.uri = first_text,
            "Description" => modifiers.description = first_text.unwrap_or_default(),
            _ => {}
        }
        Ok(())
    }

    fn concept(&mut self, modifiers: Modifiers, aliases: &mut Vec<String>) -> Parsed<Concept> {
        self.take();
        let (name, uri) = (self.name()?, modifiers.uri);
        if self.is_at("extends") {
            return Err(
                self.unexpected("`{`", "There is no inheritance: hold an instance in a field.")
            );
        }
        self.expect("{")?;
        let mut concept =
            Concept { name, uri, fields: vec![], behaviours: vec![], concepts: vec![] };
        while !self.is_at("}") && self.token(0) != Token::End {
            if !self.eat(";") {
                self.recovering(|parser| parser.nested(|it| it.member(&mut concept, aliases)));
            }
        }
        self.expect("}").ok();
        Ok(concept)
    }

    fn member(&mut self, concept: &mut Concept, aliases: &mut Vec<String>) -> Parsed<()> {
        let Modifiers { mut visibility, uri, description } = self.modifiers()?;
        if self.is_at("concept") {
            concept.concepts.push(self.concept(Modifiers { uri, ..Default::default() }, aliases)?);
            return Ok(());
        }
        let is_action = self.is_name(1) && self.eat("action");
        if is_action && visibility == Visibility::Unmarked {
            visibility = Visibility::Public;
        }
        if !self.is_name(0) {
            return Err(
                self.unexpected("a field, an action or a concept", "Put statements in an action.")
            );
        }
        let of = if self.text(1) == "(" { None } else { Some(self.type_name()?) };
        match of {
            Some(of) if !is_action && self.text(1) != "(" => {
                let fields = self.variables(&of)?;
                // `with` says where OpenFlexo keeps a field, which has no meaning here.
                if self.is_at("with") { self.rest().map(drop) } else { self.semicolon() }?;
                match of.name.text == SLOT {
                    true => aliases.extend(fields.into_iter().map(|slot| slot.name.text)),
                    false => concept.fields.extend(fields),
                }
            }
            returns => {
                let name = self.name()?;
                self.expect("(")?;
                let parameters = self.separated(")", Self::parameter)?;
                let body = self.block()?;
                let behaviour =
                    Behaviour { name, visibility, description, returns, parameters, body };
                concept.behaviours.push(behaviour);
            }
        }
        Ok(())
    }

    fn parameter(&mut self) -> Parsed<Variable> {
        self.modifiers()?;
        self.eat("required");
        let mut parameter = self.typed_name()?;
        parameter.value = self.eat("=").then(|| self.expression()).transpose()?;
        Ok(parameter)
    }
}

/// The text of the last `/** … */` among the comments and spaces.
fn documentation(between: &str) -> String {
    let comment = between.rsplit_once("/**").and_then(|(_, rest)| rest.split_once("*/"));
    let lines = comment.into_iter().flat_map(|(inside, _)| inside.split(['\n', '\r']));
    let words = lines.flat_map(|line| line.trim().trim_start_matches('*').split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}
