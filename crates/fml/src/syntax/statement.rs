//! Statements.

use super::parser::{Parsed, Parser};
use super::token::Token;
use super::tree::{Expr, ExprKind, Loop, Statement, StatementKind as Kind, TypeName, Variable};

impl Parser<'_> {
    pub fn statement(&mut self) -> Statement {
        let start = self.span().start;
        let mut declared = None;
        let kind = self.recovering(|parser| parser.nested(|it| it.statement_kind(&mut declared)));
        // A variable whose value is wrong still exists, or each use would be reported too.
        let kind = kind.or(declared.map(|variable| Kind::Declare(vec![variable])));
        Statement { span: self.since(start), kind: kind.unwrap_or(Kind::Invalid) }
    }

    pub fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.is_at("}") && self.token(0) != Token::End {
            statements.push(self.statement());
        }
        self.expect("}").ok();
        Ok(statements)
    }

    fn statement_kind(&mut self, declared: &mut Option<Variable>) -> Parsed<Kind> {
        match self.text(0) {
            "{" => self.block().map(Kind::Block),
            "if" => self.branch(),
            "while" => self.while_loop(),
            "do" => self.do_loop(),
            "for" => self.for_loop(),
            "try" => self.attempt(),
            "switch" if self.text(1) == "(" => {
                Err(self.unexpected("a statement", "There is no switch: use if and else."))
            }
            _ => {
                let kind = self.simple(declared)?;
                self.semicolon().map(|()| kind)
            }
        }
    }

    fn simple(&mut self, declared: &mut Option<Variable>) -> Parsed<Kind> {
        Ok(if self.is_at(";") {
            Kind::Block(Vec::new())
        } else if !["=", ".", "+="].contains(&self.text(1)) && self.eat("log") {
            Kind::Log(self.expression()?)
        } else if self.eat("assert") {
            Kind::Assert(self.expression()?, self.eat(":").then(|| self.expression()).transpose()?)
        } else if self.eat("return") {
            Kind::Return((!self.is_at(";")).then(|| self.expression()).transpose()?)
        } else if self.eat("throw") {
            Kind::Throw(self.expression()?)
        } else if self.eat("break") {
            Kind::Break
        } else if self.eat("continue") {
            Kind::Continue
        } else if self.is_declaration() {
            let of = self.type_name()?;
            let position = self.position;
            let (name, kind) = (self.take(), Box::new(ExprKind::Invalid));
            let value = Some(Expr { span: name.span.clone(), kind });
            *declared = Some(Variable { of: of.clone(), name, value });
            self.position = position;
            Kind::Declare(self.variables(&of)?)
        } else {
            Kind::Evaluate(self.expression()?)
        })
    }

    fn is_declaration(&mut self) -> bool {
        self.eat("final");
        self.type_length(0).is_some_and(|length| self.is_name(length))
    }

    /// `a = 1, b`
    pub fn variables(&mut self, of: &TypeName) -> Parsed<Vec<Variable>> {
        let mut variables = Vec::new();
        while variables.is_empty() || self.eat(",") {
            let name = self.name()?;
            let value = self.eat("=").then(|| self.expression()).transpose()?;
            variables.push(Variable { of: of.clone(), name, value });
        }
        Ok(variables)
    }

    pub fn typed_name(&mut self) -> Parsed<Variable> {
        let of = self.type_name()?;
        if !self.is_name(0) {
            return Err(self.unexpected("a name", "Write a type and a name, as in String path."));
        }
        Ok(Variable { of, name: self.take(), value: None })
    }

    /// A keyword, and an expression in brackets.
    fn condition(&mut self, keyword: &str) -> Parsed<Expr> {
        self.expect(keyword)?;
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")").map(|()| condition)
    }

    fn branch(&mut self) -> Parsed<Kind> {
        let (condition, then) = (self.condition("if")?, Box::new(self.statement()));
        let otherwise = self.eat("else").then(|| Box::new(self.statement()));
        Ok(Kind::If { condition, then, otherwise })
    }

    fn while_loop(&mut self) -> Parsed<Kind> {
        let condition = self.condition("while")?;
        Ok(plain_loop("while", condition, self.statement()))
    }

    fn do_loop(&mut self) -> Parsed<Kind> {
        self.take();
        let (body, condition) = (self.statement(), self.condition("while")?);
        self.semicolon().map(|()| plain_loop("do", condition, body))
    }

    fn for_loop(&mut self) -> Parsed<Kind> {
        self.take();
        self.expect("(")?;
        if self.is_declaration() && self.type_length(0).is_some_and(|it| self.text(it + 1) == ":") {
            let item = Box::new(self.typed_name()?);
            self.take();
            let list = self.expression()?;
            self.expect(")")?;
            return Ok(Kind::Each { item, list, body: Box::new(self.statement()) });
        }
        let start = self.separated(";", |parser| {
            let (start, kind) = (parser.span().start, parser.simple(&mut None)?);
            Ok(Statement { span: parser.since(start), kind })
        })?;
        let condition = (!self.is_at(";")).then(|| self.expression()).transpose()?;
        self.expect(";")?;
        let update = self.separated(")", Self::expression)?;
        let body = self.statement();
        Ok(Kind::Loop(Box::new(Loop { keyword: "for", start, condition, update, body })))
    }

    fn attempt(&mut self) -> Parsed<Kind> {
        self.take();
        let (body, mut catches) = (self.block()?, Vec::new());
        while self.eat("catch") {
            self.expect("(")?;
            let error = self.typed_name()?;
            self.expect(")")?;
            catches.push((error, self.block()?));
        }
        if catches.is_empty() && !self.is_at("finally") {
            self.unexpected("`catch` or `finally`", "Add catch (FMLError e) { }.");
        }
        let finally = if self.eat("finally") { self.block()? } else { Vec::new() };
        Ok(Kind::Try { body, catches, finally })
    }
}

fn plain_loop(keyword: &'static str, condition: Expr, body: Statement) -> Kind {
    let (start, update) = (Vec::new(), Vec::new());
    Kind::Loop(Box::new(Loop { keyword, start, condition: Some(condition), update, body }))
}
