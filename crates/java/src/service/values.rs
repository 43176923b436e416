//! A function's expressions, and the methods of its formulas.

use flowmcp_flow::ir::{Expr, Place, Var};
use flowmcp_flow::{Type, Value};

use super::method::Method;
use super::storage::Home;
use crate::expression::{Form, Java, listed, literal, operators};
use crate::source::Source;
use crate::syntax::{string, type_name};

impl Method<'_, '_, '_> {
    pub fn value(&mut self, expr: &Expr) -> Java {
        self.value_for(expr, &Type::Json)
    }

    /// `wanted` is only a hint, for the type of a literal.
    pub fn value_for(&mut self, expr: &Expr, wanted: &Type) -> Java {
        let java = match expr {
            Expr::Literal(value) => Some(self.literal(value, wanted)),
            Expr::Read(Place::Variable(var)) => Some(self.read(*var)),
            Expr::Formula(formula) => Some(self.formula(*formula)),
            Expr::Cast { to, value } => Some(self.value_for(value, to).cast(to)),
            Expr::Apply { op, operands, .. } => {
                operators::apply(*op, operands.iter().map(|operand| self.value(operand)).collect())
            }
            Expr::Object(fields) => {
                Some(self.object(fields.iter().map(|(name, value)| (name.as_str(), value))))
            }
            _ => None,
        };
        java.unwrap_or_else(|| {
            self.unsupported("an expression that graphs do not have");
            self.literal(&Value::Null, wanted)
        })
    }

    pub fn stored(&mut self, expr: &Expr, to: &Type) -> String {
        self.value_for(expr, to).stored(to)
    }

    pub fn literal(&mut self, value: &Value, wanted: &Type) -> Java {
        literal(value, wanted, &mut self.service.constants)
    }

    pub fn object<'e>(&mut self, fields: impl Iterator<Item = (&'e str, &'e Expr)>) -> Java {
        let parts: Vec<_> =
            fields.flat_map(|(name, value)| [string(name), self.value(value).code]).collect();
        Java::new(format!("Json.object({})", listed(&parts)), Type::Json, Form::Call)
    }

    fn read(&self, var: Var) -> Java {
        // A formula's method has parameters of its own.
        let is_parameter = self.formula_being_written().is_some_and(|it| it.variables.is_some());
        let code = if is_parameter { self.variables[var.0].clone() } else { self.access(var) };
        let form = if self.is_boxed[var.0] { Form::Boxed } else { Form::Atom };
        Java::new(code, self.type_of(var).clone(), form)
    }

    fn formula_being_written(&self) -> Option<&super::storage::Needs> {
        self.storage.formulas.get(self.formulas.len())
    }

    fn formula(&self, formula: usize) -> Java {
        let ((name, of), needs) = (&self.formulas[formula], &self.storage.formulas[formula]);
        let mut arguments: Vec<_> = match &needs.variables {
            Some(variables) => variables.iter().map(|var| self.read(*var).code).collect(),
            None => self.state.iter().map(|state| state.name.clone()).collect(),
        };
        arguments
            .extend(needs.takes_memo.then(|| self.memo.clone().unwrap_or("new Memo()".into())));
        Java::new(format!("{name}({})", listed(&arguments)), of.clone(), Form::Call)
    }

    pub fn write_formulas(&mut self) -> Source {
        let (mut source, function) = (Source::default(), self.function);
        let needs_memo = self.storage.formulas.iter().any(|needs| needs.takes_memo);
        self.memo = needs_memo.then(|| self.names.member("memo"));
        for (formula, needs) in function.formulas.iter().zip(self.storage.formulas.clone()) {
            let Java { mut code, of, .. } = self.value(&formula.value);
            let name = self.service.method_names.member(&formula.name);
            let mut parameters: Vec<_> = match &needs.variables {
                Some(variables) => variables.iter().map(|var| self.declaration(*var)).collect(),
                None => self.state.iter().map(|it| format!("{} {}", it.class, it.name)).collect(),
            };
            if let Some(memo) = self.memo.as_ref().filter(|_| needs.takes_memo) {
                parameters.push(format!("Memo {memo}"));
                if needs.is_remembered {
                    code = format!("{memo}.once(\"{name}\", () -> {code})");
                }
            }
            source.gap();
            source.open(format!(
                "private static {} {name}({})",
                type_name(&of),
                listed(&parameters)
            ));
            source.line(format!("return {code};"));
            source.close();
            self.formulas.push((name, of));
        }
        self.memo = None;
        source
    }

    /// Whether a variable can be declared by a loop's head, or a lambda's.
    pub fn is_new(&self, var: Var) -> bool {
        self.storage.homes[var.0] == Home::Inline && !self.is_declared[var.0]
    }
}
