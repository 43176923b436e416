//! One function as Java methods: its own, its parts' and its formulas'.

use std::collections::HashMap;
use std::mem::replace;

use flowmcp_flow::Type;
use flowmcp_flow::ir::{Function, Kind, Role, Statement, Var};

use super::Service;
use super::storage::{Home, Storage};
use crate::expression::{Java, listed};
use crate::names::Names;
use crate::shape::walk::completes;
use crate::source::Source;
use crate::syntax::{file_name, type_name, zero};
use crate::{Place, rules};

pub struct Method<'s, 'w, 'p> {
    pub service: &'s mut Service<'w, 'p>,
    pub function: &'s Function,
    /// The function's position in the program.
    pub index: usize,
    pub storage: Storage,
    pub names: Names,
    pub variables: Vec<String>,
    pub is_declared: Vec<bool>,
    /// The variables that are a lambda's parameter, and so not primitive.
    pub is_boxed: Vec<bool>,
    pub labels: HashMap<u32, String>,
    pub label_names: Names,
    /// The method and type of each formula that has been written.
    pub formulas: Vec<(String, Type)>,
    pub state: Option<State>,
    /// The name of a formula's parameter; elsewhere each expression has a new memo.
    pub memo: Option<String>,
    /// How many `ParallelEach` statements have begun.
    pub eaches: usize,
    pub out: Source,
    pub helpers: Source,
}

/// The object that holds the variables which lambdas and methods share.
#[derive(Clone)]
pub struct State {
    pub class: String,
    /// Inside the body of a `ParallelEach`, that of the item's copy.
    pub name: String,
    pub is_copied: bool,
}

impl<'s, 'w, 'p> Method<'s, 'w, 'p> {
    pub fn write(service: &'s mut Service<'w, 'p>, index: usize, function: &'s Function) {
        let (storage, mut names) = (Storage::plan(function), service.field_names.clone());
        let variables = function.variables.iter().map(|it| names.member(&it.name)).collect();
        let state = storage.at(Home::State).next().map(|_| State {
            class: service.nested_class(function, "State"),
            name: names.member("state"),
            is_copied: false,
        });
        let mut method = Self {
            is_declared: storage.homes.iter().map(|home| *home != Home::Inline).collect(),
            is_boxed: vec![false; function.variables.len()],
            service,
            function,
            index,
            storage,
            names,
            variables,
            labels: HashMap::new(),
            label_names: Names::default(),
            formulas: Vec::new(),
            state,
            memo: None,
            eaches: 0,
            out: Source::default(),
            helpers: Source::default(),
        };
        let formulas = method.write_formulas();
        method.body();
        method.state_class();
        let Self { service, out, helpers, .. } = method;
        [out, helpers, formulas].into_iter().for_each(|source| service.methods.member(source));
    }

    fn body(&mut self) {
        let (function, signature) = (self.function, &self.service.signatures[self.index]);
        let parameters: Vec<_> = function.parameters.iter().map(|it| it.variable).collect();
        let declared: Vec<_> = parameters.iter().map(|var| self.declaration(*var)).collect();
        let (name, returns) = (&signature.name, &signature.returns);
        if function.role == Role::Sub {
            self.out.javadoc(&format!("The sub-flow {}.", file_name(&function.file)));
        }
        // A sub-flow that is built by itself is for the user's own code to call.
        let access = if self.index == 0 { "public" } else { "private" };
        self.out.open(format!("{access} {returns} {name}({})", listed(&declared)));
        if let Some(State { class, name, .. }) = &self.state {
            self.out.line(format!("{class} {name} = new {class}();"));
            for var in parameters.iter().filter(|var| self.storage.homes[var.0] == Home::State) {
                self.out.line(format!("{name}.{0} = {0};", self.variables[var.0]));
            }
        }
        self.declare_frame(0);
        self.method_block(&function.body, &Kind::Return { values: Vec::new() });
        if completes(&function.body) && !function.results.is_empty() {
            self.give(function.results.iter().map(|it| zero(&it.of).to_owned()).collect());
        }
        self.out.close();
    }

    /// A method's statements, without a last one that would only leave it.
    fn method_block(&mut self, block: &[Statement], leaving: &Kind) {
        let is_idle = block.last().is_some_and(|last| last.kind == *leaving);
        self.block(&block[..block.len() - usize::from(is_idle)]);
    }

    pub fn part(&mut self, label: u32, body: &[Statement]) {
        let name = self.service.method_names.member(&format!("from {}", body[0].at.node));
        let (parameter, argument) = match &self.state {
            Some(State { class, name, .. }) => (format!("{class} {name}"), name.as_str()),
            None => (String::new(), ""),
        };
        self.out.line(format!("{name}({argument});"));
        let caller = std::mem::take(&mut self.out);
        self.out.open(format!("private void {name}({parameter})"));
        self.method_block(body, &Kind::Exit { label });
        self.out.close();
        self.helpers.member(replace(&mut self.out, caller));
    }

    pub fn give(&mut self, values: Vec<String>) {
        let returns = &self.service.signatures[self.index].returns;
        self.out.line(match &values[..] {
            [] => "return;".to_owned(),
            [only] => format!("return {only};"),
            several => format!("return new {returns}({});", listed(several)),
        });
    }

    pub fn declare_frame(&mut self, frame: usize) {
        for var in self.storage.at(Home::Frame(frame)) {
            self.out.line(format!("{} = {};", self.declaration(var), zero(self.type_of(var))));
        }
    }

    fn state_class(&mut self) {
        let Some(State { class, is_copied, .. }) = &self.state else { return };
        let mut source = Source::default();
        source.javadoc(&format!("The variables that the parts of {} share.", self.function.name));
        source.open(format!("private static final class {class}"));
        for var in self.storage.at(Home::State) {
            source.line(match self.type_of(var) {
                of @ (Type::String | Type::List(_)) => {
                    format!("{} = {};", self.declaration(var), zero(of))
                }
                _ => format!("{};", self.declaration(var)),
            });
        }
        if *is_copied {
            source.gap();
            source.open(format!("{class} copy()"));
            source.line(format!("{class} copy = new {class}();"));
            for var in self.storage.at(Home::State) {
                source.line(format!("copy.{0} = this.{0};", self.variables[var.0]));
            }
            source.line("return copy;");
            source.close();
        }
        source.close();
        self.service.classes.member(source);
    }

    pub fn type_of(&self, var: Var) -> &'s Type {
        &self.function.variable(var).of
    }

    pub fn declaration(&self, var: Var) -> String {
        format!("{} {}", type_name(self.type_of(var)), self.variables[var.0])
    }

    /// How code names a variable.
    pub fn access(&self, var: Var) -> String {
        match (&self.state, self.storage.homes[var.0]) {
            (Some(state), Home::State) => format!("{}.{}", state.name, self.variables[var.0]),
            _ => self.variables[var.0].clone(),
        }
    }

    pub fn assign(&mut self, var: Var, value: Java) {
        let value = value.stored(self.type_of(var));
        let is_declared = replace(&mut self.is_declared[var.0], true);
        let target = if is_declared { self.access(var) } else { self.declaration(var) };
        self.out.line(format!("{target} = {value};"));
    }

    /// For a value whose evaluation cannot fail.
    pub fn assign_if_read(&mut self, var: Var, value: Java) {
        if self.storage.is_read[var.0] {
            self.assign(var, value);
        }
    }

    pub fn unsupported(&mut self, what: &str) {
        let place =
            self.out.place.clone().unwrap_or_else(|| Place::file(&self.function.file).into());
        let fix =
            "Run the flow with flow run, or move this step into a flow that a toolNode calls.";
        let message = format!("Java cannot run this: {what}");
        self.service.workshop.refuse(&place, rules::UNSUPPORTED, message, fix);
    }
}
