//! Java expressions that know the type of their value.

mod literal;
pub mod operators;

use std::fmt;

use flowmcp_flow::{Type, Value};

pub use self::literal::{Constants, literal};
use crate::syntax::boxed_name;

#[derive(Debug, Clone)]
pub struct Java {
    pub code: String,
    /// As narrow as is known, which may be narrower than the IR's.
    pub of: Type,
    pub form: Form,
    /// Its value, if it is a literal.
    pub known: Option<Value>,
}

/// How tightly an expression binds, loosest first.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Form {
    Or,
    And,
    Comparison,
    Unary,
    Call,
    /// A call that gives a `Long` and not a `long`, so that `==` would compare references.
    Boxed,
    /// A variable or a literal, which cannot fail.
    Atom,
}

impl Java {
    pub fn new(code: String, of: Type, form: Form) -> Self {
        Self { code, of, form, known: None }
    }

    pub fn call(method: &str, arguments: &[Self], of: Type) -> Self {
        Self::new(format!("{method}({})", listed(arguments)), of, Form::Call)
    }

    /// In brackets, unless it binds at least this tightly.
    fn within(&self, form: Form) -> String {
        if self.form >= form { self.code.clone() } else { format!("({self})") }
    }

    fn unboxed(self) -> Self {
        let method = match (&self.of, self.form) {
            (Type::Int, Form::Boxed) => "longValue",
            (Type::Double, Form::Boxed) => "doubleValue",
            (Type::Boolean, Form::Boxed) => "booleanValue",
            _ => return self,
        };
        Self::new(format!("{self}.{method}()"), self.of, Form::Call)
    }

    /// Whether Java takes it, as it is, where that type is wanted.
    fn is(&self, wanted: &Type) -> bool {
        match (&self.of, wanted) {
            (_, Type::Json) => true,
            (Type::List(_), Type::List(item)) if **item == Type::Json => true,
            (of, _) => of == wanted,
        }
    }

    /// As `Value::cast`.
    #[must_use]
    pub fn cast(self, to: &Type) -> Self {
        match (&self.of, to) {
            _ if self.is(to) => self,
            (Type::Int, Type::Double) => match &self.known {
                Some(Value::Int(int)) => literal::double(*int as f64),
                _ => Self::new(format!("(double) {self}"), Type::Double, Form::Unary),
            },
            _ => Self::new(checked(&self.code, to, 1), to.clone(), Form::Call),
        }
    }

    /// The code for a variable, parameter or result of that type, from which Java infers a list's.
    pub fn stored(self, to: &Type) -> String {
        let typed_empty = |item| format!("List.<{}>of()", boxed_name(item));
        match (self.cast(to), to) {
            (Self { code, .. }, Type::List(item)) if code == typed_empty(item) => {
                "List.of()".into()
            }
            (Self { code, .. }, _) => code,
        }
    }
}

/// No other name starts with an underscore, so the lambdas hide none.
fn checked(value: &str, to: &Type, depth: usize) -> String {
    let check = |of: &Type| match of {
        Type::List(item) if **item != Type::Json => None,
        Type::List(_) => Some("asList".to_owned()),
        simple => Some(format!("as{}", boxed_name(simple))),
    };
    match (to, check(to)) {
        (Type::List(item), None) => {
            let name = format!("_item{depth}");
            let nested = || format!("{name} -> {}", checked(&name, item, depth + 1));
            let each = check(item).map_or_else(nested, |method| format!("Values::{method}"));
            format!("Values.<{}>asListOf({value}, {each})", boxed_name(item))
        }
        (_, method) => format!("Values.{}({value})", method.unwrap_or_default()),
    }
}

pub fn listed(all: &[impl fmt::Display]) -> String {
    all.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Java {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.code)
    }
}
