//! Variables, fields and items: reading them, and assigning to them.

use flowmcp_flow::ir::{Expr, Var};
use flowmcp_flow::{Op, Value};

use super::body::{Body, Typed, content, int};
use super::types::Ty;
use crate::source::{Rule, suggest};
use crate::syntax::tree::{self, ExprKind as Is, Name};

pub enum Target {
    Local(Var),
    /// Of the instance that the variable holds.
    Field(Var, String),
    /// Of the list that the first variable holds, at the second.
    Item(Var, Var),
}

enum Found {
    Place(Target, Ty),
    /// What can only be read.
    Value(Typed),
}

/// A name has neither of the characters that a pointer escapes.
pub fn pointer(field: &str) -> String {
    format!("/{field}")
}

impl Body<'_> {
    pub fn read_place(&mut self, expr: &tree::Expr) -> Typed {
        match self.locate(expr) {
            Found::Place(target, of) => of.value(self.load(&target)),
            Found::Value(value) => value,
        }
    }

    fn load(&self, target: &Target) -> Expr {
        match target {
            Target::Local(var) => Expr::read(*var),
            Target::Field(holder, name) => {
                self.apply(Op::Get, [content(*holder), Expr::text(pointer(name))])
            }
            Target::Item(list, index) => self.apply(Op::At, [content(*list), Expr::read(*index)]),
        }
    }

    pub fn store(&mut self, target: &Target, value: Expr) {
        match target {
            Target::Local(var) => {
                self.assignments += 1;
                self.set(*var, value);
            }
            Target::Field(holder, name) => {
                self.change(*holder, Op::Set, [Expr::text(pointer(name)), value])
            }
            Target::Item(list, index) => self.change(*list, Op::SetAt, [Expr::read(*index), value]),
        }
    }

    fn locate(&mut self, expr: &tree::Expr) -> Found {
        match &*expr.kind {
            Is::Name(name) => self.variable(name),
            Is::Field { of, name }
                if of.name() == Some("parameters") && !self.is_variable("parameters") =>
            {
                self.variable(name)
            }
            Is::Field { of, name } => {
                let holder = self.value(of);
                self.field(holder, name)
            }
            Is::Item { of, index } => {
                let holder = self.value(of);
                let Ty::List(item) = holder.of.clone() else {
                    let name = Name { text: "get".to_owned(), span: index.span.clone() };
                    return Found::Value(self.method(holder, &name, std::slice::from_ref(index)));
                };
                let (list, index) = (self.copy(holder), self.expression_as(index, &Ty::Int));
                Found::Place(Target::Item(list, self.copy(Ty::Int.value(index))), *item)
            }
            _ => Found::Value(self.expression(expr)),
        }
    }

    /// The nearest concept around this code that passes the test.
    pub fn enclosing(&self, test: impl Fn(usize) -> bool) -> Option<usize> {
        self.known.outwards(self.concept()).find(|concept| test(*concept))
    }

    fn concept_with_field(&self, name: &str) -> Option<usize> {
        self.enclosing(|concept| self.known.concepts[concept].field(name).is_some())
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.local(name).is_some() || self.concept_with_field(name).is_some()
    }

    /// The instance of an enclosing concept.
    pub fn instance_of(&mut self, concept: usize) -> Var {
        let (mut instance, own) = self.this.expect("a concept encloses this code");
        let known = self.known;
        for _ in known.outwards(Some(own)).take_while(|inner| *inner != concept) {
            let owner = self.load(&Target::Field(instance, Value::OWNER.to_owned()));
            instance = self.copy(Ty::Json.value(owner));
        }
        instance
    }

    fn variable(&mut self, name: &Name) -> Found {
        if let Some(local) = self.local(&name.text) {
            return Found::Place(Target::Local(local.var), local.of.clone());
        }
        let known = self.known;
        let owner = self.concept().and_then(|own| known.concepts[own].owner);
        let instance =
            |body: &mut Self, of| known.instance(of).value(Expr::read(body.instance_of(of)));
        match (self.concept_with_field(&name.text), name.text.as_str(), self.concept(), owner) {
            (Some(concept), ..) => {
                let holder = instance(self, concept);
                self.field(holder, name)
            }
            (_, "this", Some(concept), _) | (_, "container", _, Some(concept)) => {
                Found::Value(instance(self, concept))
            }
            (_, text, ..) => {
                let fields =
                    known.outwards(self.concept()).flat_map(|at| &known.concepts[at].fields);
                let names = self.locals.iter().map(|local| local.name.as_str());
                let names = names.chain(fields.map(|(field, _)| field.name.text.as_str()));
                let fix = match flowmcp_tool::nearest(text, names) {
                    Some(near) => format!("Did you mean {near}?"),
                    None => format!("Declare it first, as in String {text} = …;"),
                };
                Found::Value(self.error(
                    Rule::Name,
                    &name.span,
                    format!("{text} is not declared"),
                    fix,
                ))
            }
        }
    }

    fn field(&mut self, holder: Typed, name: &Name) -> Found {
        let Ty::Instance(concept, title) = &holder.of else {
            return Found::Value(self.property(holder, name));
        };
        let concept = &self.known.concepts[*concept];
        if let Some(of) = concept.field(&name.text) {
            return Found::Place(Target::Field(self.hold(holder), name.text.clone()), of.clone());
        }
        let fields = concept.fields.iter().map(|(field, _)| field.name.text.as_str());
        let fix = suggest(&name.text, fields, "Declare the field in the concept.");
        let message = format!("{title} has no field {}", name.text);
        Found::Value(self.error(Rule::Name, &name.span, message, fix))
    }

    fn target(&mut self, expr: &tree::Expr) -> Option<(Target, Ty)> {
        match self.locate(expr) {
            Found::Place(target, of) => return Some((target, of)),
            Found::Value(Typed { of: Ty::Unknown, .. }) => {}
            Found::Value(_) => {
                let fix = "Assign to a variable, a concept's field or a list's item.";
                self.error(Rule::Type, &expr.span, "this cannot be changed", fix);
            }
        }
        None
    }

    pub fn assign(&mut self, target: &tree::Expr, operator: &Name, value: &tree::Expr) -> Typed {
        let symbol = operator.text.trim_end_matches('=');
        let is_untyped = self.source.is_driver && self.this.is_none() && symbol.is_empty();
        if let (Is::Name(name), true) = (&*target.kind, is_untyped) {
            return self.assign_untyped(name, value);
        }
        let Some((target, of)) = self.target(target) else {
            self.expression(value);
            return Ty::Unknown.empty();
        };
        let value = if symbol.is_empty() {
            self.expression_as(value, &of)
        } else {
            let mut old = [of.clone().value(self.load(&target))];
            let right = self.after(&mut old, |body| body.value(value));
            let [old] = old;
            let new = self.binary(old, operator, symbol, right);
            self.convert(new, &of, &value.span).expr
        };
        self.store(&target, value);
        of.value(self.load(&target))
    }

    /// A value that does not fit the variable makes a new one of that name.
    fn assign_untyped(&mut self, name: &Name, value: &tree::Expr) -> Typed {
        let new = self.inferred(value);
        let fits = |of: &Ty| {
            new.of == Ty::Json || *of == Ty::Json || of.shared_with(&new.of).as_ref() == Some(of)
        };
        let (var, new) = match self.local(&name.text).filter(|local| fits(&local.of)).cloned() {
            Some(local) => (local.var, self.convert(new, &local.of, &value.span)),
            None => (self.declare(name, new.of.clone()), new),
        };
        self.store(&Target::Local(var), new.expr);
        new.of.value(Expr::read(var))
    }

    pub fn step(&mut self, operator: &Name, target: &tree::Expr, is_prefix: bool) -> Typed {
        let Some((target, of)) = self.target(target) else { return Ty::Unknown.empty() };
        if !of.may_be_number() {
            let message = format!("{} does not apply to {of}", operator.text);
            return self.error(Rule::Type, &operator.span, message, "Use it on a number.");
        }
        let old = Expr::read(self.copy(of.clone().value(self.load(&target))));
        let op = if operator.text == "++" { Op::Add } else { Op::Subtract };
        self.store(&target, self.apply(op, [old.clone(), int(1)]));
        of.value(if is_prefix { self.load(&target) } else { old })
    }
}
