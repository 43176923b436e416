//! Calls to sub-flows, and to the beans that reach the outside.

use flowmcp_flow::Type;
use flowmcp_flow::ir::{Action, Agent, Expr, Function, Kind, Program, Role, Var};

use super::method::Method;
use super::{Bean, Service};
use crate::expression::{Form, Java, listed};
use crate::names::{is_identifier, is_qualified};
use crate::syntax::string;
use crate::{Package, Place, agents, rules, trigger};

const AGENTS: &str = "Agents";
const TOOLS: &str = "McpTools";
const EVENTS: &str = "ApplicationEventPublisher";

impl Service<'_, '_> {
    /// Comes before any variable is named, so that none hides a field.
    pub(super) fn find_beans(&mut self, functions: &[Function]) {
        for (function, statement) in
            functions.iter().flat_map(|it| it.statements().map(move |s| (it, s)))
        {
            let place = || std::rc::Rc::new(Place::node(function, &statement.at));
            let (class, name) = match &statement.kind {
                Kind::Call { function, .. }
                    if agent(self.workshop.program, *function).is_some() =>
                {
                    (AGENTS.to_owned(), "agents")
                }
                Kind::Perform { action: Action::Tool { .. }, .. } => (TOOLS.to_owned(), "tools"),
                Kind::Perform { action: Action::Emit { .. }, .. } => (EVENTS.to_owned(), "events"),
                Kind::Perform { action: Action::Service { service, .. }, .. }
                    if is_qualified(service) =>
                {
                    let class = service_class(service, self.workshop.package);
                    let name = service.rsplit('.').next().unwrap_or_default();
                    (self.workshop.imports.add(class, Some(place())), name)
                }
                _ => continue,
            };
            self.workshop.calls_tools |= class == TOOLS;
            if self.beans.iter().all(|bean| bean.class != class) {
                self.beans.push(Bean {
                    class,
                    field: self.field_names.member(name),
                    place: place(),
                });
            }
        }
    }

    fn field(&self, class: &str) -> &str {
        self.beans.iter().find(|bean| bean.class == class).map_or("", |bean| &bean.field)
    }
}

fn agent(program: &Program, function: usize) -> Option<&Agent> {
    let Role::Agent(agent) = program.functions[function].role else { return None };
    program.agents.get(agent)
}

/// A simple name, of a class or its bean, is looked for in the project's package.
fn service_class(service: &str, package: &Package) -> String {
    match service.contains('.') {
        true => service.to_owned(),
        false => format!("{package}.{}{}", service[..1].to_uppercase(), &service[1..]),
    }
}

impl Method<'_, '_, '_> {
    pub fn call(&mut self, callee: usize, arguments: &[Expr], into: &[Var]) {
        let program = self.service.workshop.program;
        if let Some(agent) = agent(program, callee) {
            return self.ask(agent, arguments, into.first().copied());
        }
        let function = &program.functions[callee];
        let types = function.parameters.iter().map(|it| &function.variable(it.variable).of);
        let mut given: Vec<_> =
            arguments.iter().zip(types).map(|(it, of)| self.stored(it, of)).collect();
        if let Some(depth) = arguments.last().filter(|_| self.service.counts_depth) {
            given.push(format!("Limits.deeper({})", self.value(depth)));
        }
        let signature = &self.service.signatures[callee];
        let call = format!("{}({})", signature.name, listed(&given));
        match &function.results[..] {
            [only] => {
                self.keep(into.first().copied(), Java::new(call, only.of.clone(), Form::Call))
            }
            several if into.iter().any(|var| self.storage.is_read[var.0]) => {
                let outputs = self.names.member(&format!("{} outputs", function.name));
                self.out.line(format!("{} {outputs} = {call};", signature.returns));
                for ((var, result), name) in
                    into.iter().zip(several).zip(signature.components.clone())
                {
                    let value = Java::call(&format!("{outputs}.{name}"), &[], result.of.clone());
                    self.assign_if_read(*var, value);
                }
            }
            _ => self.out.line(format!("{call};")),
        }
    }

    fn ask(&mut self, agent: &Agent, arguments: &[Expr], into: Option<Var>) {
        let mut given = vec![string(&agents::id(agent)), self.stored(&arguments[0], &Type::String)];
        let variables = agent.variables();
        if !variables.is_empty() {
            given.push(self.object(variables.into_iter().zip(&arguments[1..])).code);
        }
        let call = format!("{}.ask({})", self.service.field(AGENTS), listed(&given));
        self.keep(into, Java::new(call, Type::String, Form::Call));
    }

    pub fn perform(&mut self, action: &Action, input: &Expr, into: Option<Var>) {
        match (action, input) {
            (Action::Tool { tool, retries }, _) => {
                let mut given = vec![string(tool), self.value(input).code];
                given.extend((*retries > 0).then(|| (*retries).min(i32::MAX as u32).to_string()));
                let call = format!("{}.call({})", self.service.field(TOOLS), listed(&given));
                self.keep(into, Java::new(call, Type::Json, Form::Call));
            }
            (Action::Emit { event }, Expr::Object(fields))
                if fields.len() == 1 && into.is_none() =>
            {
                let place = self.out.place.clone().expect("a statement has a place");
                let class = trigger::event_class(self.service.workshop, event, &place);
                let payload = self.value(&fields[0].1);
                let events = self.service.field(EVENTS);
                self.out.line(format!("{events}.publishEvent(new {class}({payload}));"));
            }
            (Action::Service { service, method }, Expr::Object(fields)) => {
                self.call_service(service, method, fields, into);
            }
            _ => self.unsupported(&format!("a step of the kind \"{}\"", action.kind())),
        }
    }

    fn call_service(
        &mut self,
        service: &str,
        method: &str,
        fields: &[(String, Expr)],
        into: Option<Var>,
    ) {
        let workshop = &mut *self.service.workshop;
        if !is_qualified(service) || !is_identifier(method) {
            let place = self.out.place.as_ref().expect("a statement has a place");
            let message =
                format!("\"{service}\" and \"{method}\" are not a Java class and its method");
            let fix =
                "Use letters, digits and _, as in \"service\": \"Orders\", \"method\": \"save\".";
            return workshop.refuse(place, rules::NAME, message, fix);
        }
        let class = workshop.imports.add(service_class(service, workshop.package), None);
        let arguments: Vec<_> = fields.iter().map(|(_, value)| self.value(value)).collect();
        let call =
            Java::call(&format!("{}.{method}", self.service.field(&class)), &arguments, Type::Json);
        let into = into.filter(|var| self.storage.is_read[var.0]);
        if let Some(var) = into.filter(|var| self.is_new(*var)) {
            self.out.line(format!("{};", self.declaration(var)));
            self.is_declared[var.0] = true;
        }
        self.out.open("try");
        self.keep(
            into,
            if into.is_some() { Java::call("Json.from", &[call], Type::Json) } else { call },
        );
        let cause = self.names.member("cause");
        self.out.reopen(format!("catch (Exception {cause})"));
        self.out.line(format!("throw FlowException.fromService({cause});"));
        self.out.close();
    }

    /// Makes a call, and stores its result if anything reads that.
    fn keep(&mut self, into: Option<Var>, call: Java) {
        match into.filter(|var| self.storage.is_read[var.0]) {
            Some(var) => self.assign(var, call),
            None => self.out.line(format!("{call};")),
        }
    }
}
