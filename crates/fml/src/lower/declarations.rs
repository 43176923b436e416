//! Every concept with its fields and actions, known before any body is lowered.

use std::collections::HashSet;

use super::types::{LISTS, Ty};
use crate::load::Unit;
use crate::source::{Rule, Source, suggest};
use crate::syntax::tree::{self, Name, TypeName, Variable};

pub const CREATE: &str = "create";

#[derive(Default)]
pub struct Declarations<'u> {
    /// Each comes after the one that it is in.
    pub concepts: Vec<Concept<'u>>,
}

pub struct Concept<'u> {
    pub unit: &'u Unit,
    pub syntax: &'u tree::Concept,
    pub owner: Option<usize>,
    /// The function that makes an instance and sets its fields.
    pub maker: usize,
    pub(super) fields: Vec<(&'u Variable, Ty)>,
    pub behaviours: Vec<Behaviour<'u>>,
}

pub struct Behaviour<'u> {
    pub unit: &'u Unit,
    pub syntax: &'u tree::Behaviour,
    /// `Concept.action`
    pub title: String,
    /// `Model.Concept.action`
    pub path: String,
    pub concept: usize,
    pub function: usize,
    pub(super) parameters: Vec<Ty>,
    pub(super) returns: Ty,
}

impl<'u> Declarations<'u> {
    pub fn of(units: &'u [Unit]) -> Self {
        let mut known = Self::default();
        for unit in units {
            report_repeats(&unit.source, unit.tree.models.iter().map(|model| &model.name));
            unit.tree.models.iter().for_each(|model| known.add(unit, model, None));
        }
        (0..known.concepts.len()).for_each(|at| known.add_members(at));
        known
    }

    fn add(&mut self, unit: &'u Unit, syntax: &'u tree::Concept, owner: Option<usize>) {
        report_repeats(&unit.source, syntax.concepts.iter().map(|it| &it.name));
        report_repeats(&unit.source, syntax.fields.iter().map(|it| &it.name));
        report_repeats(&unit.source, syntax.behaviours.iter().map(|it| &it.name));
        let maker = self.concepts.last().map_or(1, |it| it.maker + 1 + it.syntax.behaviours.len());
        let at = self.concepts.len();
        let (fields, behaviours) = (Vec::new(), Vec::new());
        self.concepts.push(Concept { unit, syntax, owner, maker, fields, behaviours });
        syntax.concepts.iter().for_each(|inner| self.add(unit, inner, Some(at)));
    }

    fn add_members(&mut self, at: usize) {
        let Concept { unit, syntax, maker, .. } = self.concepts[at];
        let resolve = |variable: &Variable| self.value_type(&unit.source, Some(at), &variable.of);
        let mut owners: Vec<_> = self.outwards(Some(at)).map(|it| self.name(it)).collect();
        owners.reverse();
        let behaviour = |(behaviour, function): (&'u tree::Behaviour, usize)| Behaviour {
            unit,
            syntax: behaviour,
            title: format!("{}.{}", syntax.name.text, behaviour.name.text),
            path: format!("{}.{}", owners.join("."), behaviour.name.text),
            concept: at,
            function,
            parameters: behaviour.parameters.iter().map(resolve).collect(),
            returns: match &behaviour.returns {
                Some(of) => self.resolve(&unit.source, Some(at), of),
                None => Ty::Json,
            },
        };
        let behaviours = syntax.behaviours.iter().zip(maker + 1..).map(behaviour).collect();
        let fields = syntax.fields.iter().map(|field| (field, resolve(field))).collect();
        (self.concepts[at].behaviours, self.concepts[at].fields) = (behaviours, fields);
    }

    pub fn actions(&self) -> impl Iterator<Item = &Behaviour<'u>> {
        let all = self.concepts.iter().flat_map(|concept| &concept.behaviours);
        all.filter(|behaviour| behaviour.syntax.name.text != CREATE)
    }

    /// Whether a run's input can hold all that the action, and the instances around it, need.
    pub fn takes_only_data(&self, action: &Behaviour) -> bool {
        let concepts = self.outwards(Some(action.concept));
        let mut all = concepts.filter_map(|at| self.concepts[at].behaviour(CREATE)).chain([action]);
        all.all(|it| {
            let mut parameters = it.syntax.parameters.iter().zip(&it.parameters);
            parameters.all(|(parameter, of)| of.is_data() || parameter.value.is_some())
        })
    }

    pub fn name(&self, concept: usize) -> &'u str {
        &self.concepts[concept].syntax.name.text
    }

    pub(super) fn instance(&self, concept: usize) -> Ty {
        Ty::Instance(concept, self.name(concept).to_owned())
    }

    /// A concept, and then those that it is in.
    pub fn outwards(&self, from: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(from, |at| self.concepts[*at].owner)
    }

    /// Of several with the name, that which is nearest to the place of use.
    pub fn concept(&self, from: Option<usize>, name: &str) -> Option<usize> {
        let named = || (0..self.concepts.len()).filter(|at| self.name(*at) == name);
        let inside = |outer| named().find(|at| self.outwards(Some(*at)).any(|it| it == outer));
        self.outwards(from).find_map(inside).or_else(|| named().next())
    }

    pub(super) fn value_type(&self, source: &Source, from: Option<usize>, of: &TypeName) -> Ty {
        let found = self.resolve(source, from, of);
        if found != Ty::Void {
            return found;
        }
        source.error(
            Rule::Type,
            &of.name.span,
            "a value cannot be void",
            "Give it a type such as String.",
        );
        Ty::Unknown
    }

    pub(super) fn resolve(&self, source: &Source, from: Option<usize>, of: &TypeName) -> Ty {
        let Name { text: name, span } = &of.name;
        let is_list = LISTS.contains(&name.as_str());
        if of.arguments.len() > usize::from(is_list) {
            let fix = "Only List takes a type, as in List<String>. Json holds objects.";
            source.error(Rule::Type, span, format!("there is no such type of {name}"), fix);
            return Ty::Unknown;
        }
        if is_list {
            return Ty::list(
                of.arguments.first().map_or(Ty::Json, |it| self.value_type(source, from, it)),
            );
        }
        let built_in = || Ty::built_in().find(|(known, _)| known == name).map(|(_, of)| of);
        self.concept(from, name).map(|at| self.instance(at)).or_else(built_in).unwrap_or_else(
            || {
                let concepts = (0..self.concepts.len()).map(|at| self.name(at));
                let known = concepts
                    .chain(["List"])
                    .chain(Ty::built_in().map(|(name, _)| -> &str { name }));
                source.error(
                    Rule::Name,
                    span,
                    format!("there is no type {name}"),
                    suggest(name, known, ""),
                );
                Ty::Unknown
            },
        )
    }
}

impl<'u> Concept<'u> {
    pub fn behaviour(&self, name: &str) -> Option<&Behaviour<'u>> {
        self.behaviours.iter().find(|behaviour| behaviour.syntax.name.text == name)
    }

    pub(super) fn field(&self, name: &str) -> Option<&Ty> {
        self.fields.iter().find(|(field, _)| field.name.text == name).map(|(_, of)| of)
    }
}

pub fn report_repeats<'n>(source: &Source, names: impl Iterator<Item = &'n Name>) {
    let mut seen = HashSet::new();
    for Name { text, span } in names.filter(|name| !seen.insert(&name.text)) {
        source.error(
            Rule::Duplicate,
            span,
            format!("{text} appears twice"),
            "Rename or remove one.",
        );
    }
}
