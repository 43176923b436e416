//! The syntax tree.

use flowmcp_flow::Value;

use crate::source::Span;

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Default)]
pub struct File {
    /// The names that stand for the MCP adapter, besides `MCP`.
    pub aliases: Vec<String>,
    pub models: Vec<Concept>,
    pub loads: Vec<Load>,
    pub statements: Vec<Statement>,
}

pub enum Load {
    Path(Name),
    Uri(Name),
}

/// A model is a concept that is inside no other.
pub struct Concept {
    pub name: Name,
    pub uri: Option<String>,
    pub fields: Vec<Variable>,
    pub behaviours: Vec<Behaviour>,
    pub concepts: Vec<Concept>,
}

/// An action, or the `create` of a concept.
pub struct Behaviour {
    pub name: Name,
    pub visibility: Visibility,
    pub description: String,
    pub returns: Option<TypeName>,
    pub parameters: Vec<Variable>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Visibility {
    /// Marked `public`, or `action` alone.
    Public,
    #[default]
    Unmarked,
    /// Marked `private` or `protected`.
    Private,
}

pub struct Variable {
    pub of: TypeName,
    pub name: Name,
    pub value: Option<Expr>,
}

#[derive(Clone)]
pub struct TypeName {
    /// Without its package.
    pub name: Name,
    pub arguments: Vec<TypeName>,
}

pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

pub enum StatementKind {
    Declare(Vec<Variable>),
    Evaluate(Expr),
    Log(Expr),
    Assert(Expr, Option<Expr>),
    Return(Option<Expr>),
    Throw(Expr),
    Break,
    Continue,
    Block(Vec<Statement>),
    If {
        condition: Expr,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Loop(Box<Loop>),
    Each {
        item: Box<Variable>,
        list: Expr,
        body: Box<Statement>,
    },
    Try {
        body: Vec<Statement>,
        catches: Vec<(Variable, Vec<Statement>)>,
        finally: Vec<Statement>,
    },
    /// Already reported.
    Invalid,
}

/// A `while`, a `do` or a counting `for`.
pub struct Loop {
    pub keyword: &'static str,
    pub start: Vec<Statement>,
    pub condition: Option<Expr>,
    pub update: Vec<Expr>,
    pub body: Statement,
}

pub struct Expr {
    pub span: Span,
    pub kind: Box<ExprKind>,
}

pub enum ExprKind {
    Literal(Value),
    Name(Name),
    List(Vec<Expr>),
    Field {
        of: Expr,
        name: Name,
    },
    Item {
        of: Expr,
        index: Expr,
    },
    Call {
        on: Option<Expr>,
        name: Name,
        arguments: Vec<Expr>,
    },
    New {
        within: Option<Expr>,
        of: TypeName,
        arguments: Vec<Expr>,
        with: Vec<(Name, Expr)>,
    },
    Action(Action),
    Unary {
        operator: Name,
        operand: Expr,
    },
    /// `++` or `--`.
    Step {
        operator: Name,
        target: Expr,
        is_prefix: bool,
    },
    Cast {
        to: TypeName,
        value: Expr,
    },
    /// Operators of one precedence. It is flat, so that a long `+` is not deep.
    Chain {
        first: Expr,
        rest: Vec<(Name, Expr)>,
    },
    Choose {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    Assign {
        target: Expr,
        operator: Name,
        value: Expr,
    },
    /// Already reported.
    Invalid,
}

/// `Alias::Name(name = value, …) in receiver`
pub struct Action {
    pub alias: Name,
    pub name: Name,
    pub arguments: Vec<(Name, Expr)>,
    pub receiver: Option<Expr>,
}

impl Expr {
    pub fn literal_text(&self) -> Option<&str> {
        match &*self.kind {
            ExprKind::Literal(value) => value.text().ok(),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match &*self.kind {
            ExprKind::Name(name) => Some(&name.text),
            _ => None,
        }
    }
}
