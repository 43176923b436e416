//! Calling a concept's actions, and making instances.

use std::ops::RangeInclusive;

use flowmcp_flow::ir::{Expr, Kind, Var};

use super::Behaviour;
use super::body::{Body, NULL, Typed, content};
use super::declarations::CREATE;
use super::place::Target;
use super::types::{Record, Ty};
use crate::source::{Rule, suggest};
use crate::syntax::tree::{self, Name, TypeName};

impl Body<'_> {
    pub fn call(
        &mut self,
        on: Option<&tree::Expr>,
        name: &Name,
        arguments: &[tree::Expr],
    ) -> Typed {
        let known = self.known;
        let class = on.and_then(tree::Expr::name).filter(|it| self.is_class(it));
        let receiver = match (on, class) {
            (Some(on), None) => self.value(on),
            (_, Some(class)) => return self.static_call(class, name, arguments),
            (None, _) => {
                match self.enclosing(|at| known.concepts[at].behaviour(&name.text).is_some()) {
                    Some(concept) => {
                        known.instance(concept).value(Expr::read(self.instance_of(concept)))
                    }
                    None => return self.static_call("", name, arguments),
                }
            }
        };
        let Ty::Instance(concept, title) = &receiver.of else {
            return self.method(receiver, name, arguments);
        };
        let concept = &known.concepts[*concept];
        let Some(behaviour) = concept.behaviour(&name.text) else {
            let names = concept.behaviours.iter().map(|it| it.syntax.name.text.as_str());
            let fix = suggest(&name.text, names, "Declare the action in the concept.");
            return self.error(
                Rule::Name,
                &name.span,
                format!("{title} has no action {}", name.text),
                fix,
            );
        };
        let (instance, arguments) = self.arguments_for(Some(behaviour), receiver, name, arguments);
        self.move_to(&name.span);
        self.invoke(behaviour, instance, arguments)
    }

    /// Reports a wrong number of arguments.
    pub fn counts(
        &self,
        name: &Name,
        given: usize,
        wanted: RangeInclusive<usize>,
        takes: &str,
    ) -> bool {
        if !wanted.contains(&given) {
            let count =
                if given == 1 { "1 argument".to_owned() } else { format!("{given} arguments") };
            let (message, fix) = (
                format!("{} does not take {count}", name.text),
                format!("Call it as {}({takes}).", name.text),
            );
            self.error(Rule::Argument, &name.span, message, fix);
        }
        wanted.contains(&given)
    }

    fn arguments_for(
        &mut self,
        behaviour: Option<&Behaviour>,
        receiver: Typed,
        name: &Name,
        given: &[tree::Expr],
    ) -> (Expr, Vec<Expr>) {
        let (parameters, types) =
            behaviour.map_or((&[][..], &[][..]), |it| (&it.syntax.parameters, &it.parameters));
        let fewest =
            parameters.iter().rposition(|it| it.value.is_none()).map_or(0, |last| last + 1);
        let takes = parameters.iter().zip(types).map(|(it, of)| format!("{of} {}", it.name.text));
        self.counts(name, given.len(), fewest..=types.len(), &takes.collect::<Vec<_>>().join(", "));
        let values =
            self.operands(vec![receiver], given.iter().zip(types.iter().cloned().map(Some)));
        let mut values: Vec<_> = values.into_iter().map(|value| value.expr).collect();
        let receiver = values.remove(0);
        values.resize(types.len(), NULL);
        (receiver, values)
    }

    pub fn invoke(
        &mut self,
        behaviour: &Behaviour,
        instance: Expr,
        mut arguments: Vec<Expr>,
    ) -> Typed {
        let instance = self.hold(Ty::Json.value(instance));
        if self.this.is_none_or(|(this, _)| this != instance) {
            // Fails on null here, not at the first field that the action reads.
            self.copy(
                Ty::Boolean.value(self.apply(flowmcp_flow::Op::IsEmpty, [content(instance)])),
            );
        }
        arguments.insert(0, Expr::read(instance));
        let result = self.temporary(&behaviour.returns);
        let call = Kind::Call { function: behaviour.function, arguments, into: vec![result] };
        self.emit_step(&behaviour.syntax.name.text, call);
        behaviour.returns.clone().value(Expr::read(result))
    }

    pub fn make(&mut self, at: usize, owner: Expr, arguments: Vec<Expr>) -> Var {
        let (concept, instance) = (&self.known.concepts[at], self.temporary(&Ty::Json));
        let call =
            Kind::Call { function: concept.maker, arguments: vec![owner], into: vec![instance] };
        self.emit_step(self.known.name(at), call);
        if let Some(create) = concept.behaviour(CREATE) {
            self.invoke(create, Expr::read(instance), arguments);
        }
        instance
    }

    pub fn construct(
        &mut self,
        within: Option<&tree::Expr>,
        of: &TypeName,
        arguments: &[tree::Expr],
        with: &[(Name, tree::Expr)],
    ) -> Typed {
        let owner = within.map(|within| (self.value(within), &within.span));
        let from = match &owner {
            Some((Typed { of: Ty::Instance(concept, _), .. }, _)) => Some(*concept),
            _ => self.concept(),
        };
        let (made, name) = (self.known.value_type(self.source, from, of), &of.name);
        let at = match made {
            Ty::Instance(at, _) => at,
            Ty::List(item) => {
                let item = if of.arguments.is_empty() { Ty::Null } else { *item };
                return self.new_list_like(item, name, arguments);
            }
            Ty::Record(Record::Error)
                if self.counts(name, arguments.len(), 1..=1, "String message") =>
            {
                let message = self.value(&arguments[0]);
                return made.value(self.new_error(message.expr));
            }
            Ty::Unknown | Ty::Record(Record::Error) => return Ty::Unknown.empty(),
            _ => {
                let fix = "new makes a concept's instance, an ArrayList or an FMLError.";
                return self.error(
                    Rule::Type,
                    &name.span,
                    format!("{made} is not made with new"),
                    fix,
                );
            }
        };
        let concept = &self.known.concepts[at];
        let owner = match owner {
            Some((owner, span)) => {
                let wanted = concept.owner.map_or(Ty::Null, |owner| self.known.instance(owner));
                self.convert(owner, &wanted, span)
            }
            None => Ty::Json.value(self.owner_for(at, name)),
        };
        let (owner, arguments) =
            self.arguments_for(concept.behaviour(CREATE), owner, name, arguments);
        let instance = self.make(at, owner, arguments);
        for (field, value) in with {
            match concept.field(&field.text) {
                Some(of) => {
                    let value = self.expression_as(value, of);
                    self.store(&Target::Field(instance, field.text.clone()), value);
                }
                // They say where OpenFlexo stores the instance.
                None if ["name", "title", "repository"].contains(&field.text.as_str()) => {}
                None => {
                    let message = format!("{made} has no field {}", field.text);
                    self.error(
                        Rule::Name,
                        &field.span,
                        message,
                        "Declare the field, or leave it out.",
                    );
                }
            }
        }
        made.value(Expr::read(instance))
    }

    /// The instance that this code is in, or else a new one.
    fn owner_for(&mut self, concept: usize, name: &Name) -> Expr {
        let known = self.known;
        let Some(owner) = known.concepts[concept].owner else { return NULL };
        if self.enclosing(|concept| concept == owner).is_some() {
            return Expr::read(self.instance_of(owner));
        }
        let parameters =
            known.concepts[owner].behaviour(CREATE).map_or(&[][..], |it| &it.syntax.parameters);
        if parameters.iter().any(|parameter| parameter.value.is_none()) {
            let (outer, inner) = (known.name(owner), known.name(concept));
            let fix = format!("Write new {outer}(…).new {inner}(…).");
            self.error(Rule::Argument, &name.span, format!("{inner} needs its {outer} first"), fix);
        }
        let outer = self.owner_for(owner, name);
        Expr::read(self.make(owner, outer, vec![NULL; parameters.len()]))
    }

    /// An empty list, or a copy of the one given.
    fn new_list_like(&mut self, item: Ty, name: &Name, arguments: &[tree::Expr]) -> Typed {
        self.counts(name, arguments.len(), 0..=1, "");
        let Some(original) = arguments.first() else {
            return self.new_list(item, Expr::List(Vec::new()));
        };
        let list = self.value(original);
        let item = match (item, &list.of) {
            (Ty::Null, Ty::List(found)) => Ty::clone(found),
            (Ty::Null, _) => Ty::Json,
            (written, _) => written,
        };
        let list = self.convert(list, &Ty::list(item.clone()), &original.span);
        let list = self.hold(list);
        self.new_list(item, content(list))
    }
}
