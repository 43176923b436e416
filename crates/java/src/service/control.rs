//! Statements: branches, loops, `try` and parallel work.

use flowmcp_flow::Type;
use flowmcp_flow::ir::{Block, Case, Catch, Expr, Kind, Place, Statement, Var};

use super::method::Method;
use super::storage::Home;
use super::waits;
use crate::expression::{Form, Java, operators};
use crate::shape::is_part;
use crate::shape::walk::{any, targets};
use crate::syntax::{LONGEST_CONSTANT, boxed_name, string, type_name};

impl Method<'_, '_, '_> {
    pub fn block(&mut self, block: &[Statement]) {
        for statement in block {
            let place = crate::Place::node(self.function, &statement.at);
            let outer = self.out.place.replace(place.into());
            self.statement(statement);
            self.out.place = outer;
        }
    }

    fn statement(&mut self, Statement { at, kind }: &Statement) {
        match kind {
            Kind::Set { place: Place::Variable(var), value } => {
                let value = self.value_for(value, self.type_of(*var));
                self.assign(*var, value);
            }
            Kind::If { condition, then, otherwise } => {
                let condition = self.stored(condition, &Type::Boolean);
                self.out.open(format!("if ({condition})"));
                self.block(then);
                self.otherwise(otherwise);
            }
            Kind::Switch { value, cases, otherwise } => self.switch(value, cases, otherwise),
            Kind::While { condition, body } => {
                let guard = self.names.member(&format!("{} guard", at.node));
                let condition = self.stored(condition, &Type::Boolean);
                self.out.line(format!("LoopGuard {guard} = new LoopGuard();"));
                self.braces(format!("while ({guard}.allows({condition}))"), body);
            }
            Kind::ForEach { list, item, index, body } => self.for_each(list, *item, *index, body),
            Kind::Labelled { label, body } if is_part(*label) => self.part(*label, body),
            Kind::Labelled { label, body } => {
                let name = self.label_names.member(&at.node);
                self.labels.insert(*label, name.clone());
                self.braces(format!("{name}:"), body);
            }
            Kind::Exit { label } if is_part(*label) => self.out.line("return;"),
            Kind::Exit { label } => self.out.line(format!("break {};", self.labels[label])),
            Kind::Try { body, catches, finally } if finally.is_empty() && !catches.is_empty() => {
                self.out.open("try");
                self.block(body);
                catches.iter().for_each(|catch| self.catch(catch));
                self.out.close();
            }
            Kind::Parallel { branches } => self.parallel(branches),
            Kind::ParallelEach { list, item, index, concurrency, body, result, into } => {
                let list = self.list(list, *item);
                self.parallel_each(&list, *concurrency, [*item, *index, *into], body, result);
            }
            Kind::Call { function, arguments, into } => self.call(*function, arguments, into),
            Kind::Perform { action, input, into } => self.perform(action, input, *into),
            Kind::Return { values } => {
                let results = values.iter().zip(&self.function.results);
                let values =
                    results.map(|(value, result)| self.stored(value, &result.of)).collect();
                self.give(values);
            }
            _ => self.unsupported("a statement that graphs do not have"),
        }
    }

    fn braces(&mut self, head: String, body: &[Statement]) {
        self.out.open(head);
        self.block(body);
        self.out.close();
    }

    /// Ends an `if`.
    fn otherwise(&mut self, mut block: &[Statement]) {
        while let [Statement { kind: Kind::If { condition, then, otherwise }, .. }] = block {
            let condition = self.stored(condition, &Type::Boolean);
            self.out.reopen(format!("else if ({condition})"));
            self.block(then);
            block = otherwise;
        }
        if !block.is_empty() {
            self.out.reopen("else");
            self.block(block);
        }
        self.out.close();
    }

    /// Java 17 switches on text, but not on a `long`.
    fn switch(&mut self, value: &Expr, cases: &[Case], otherwise: &[Statement]) {
        let value = self.value(value);
        let label = |case: &Case| {
            case.value.text().ok().filter(|it| it.len() < LONGEST_CONSTANT).map(string)
        };
        let labels: Option<Vec<_>> = cases.iter().map(label).collect();
        if let Some(labels) = labels.filter(|_| value.of == Type::String) {
            self.out.open(format!("switch ({value})"));
            for (label, case) in labels.iter().zip(cases) {
                self.braces(format!("case {label} ->"), &case.body);
            }
            if !otherwise.is_empty() {
                self.braces("default ->".to_owned(), otherwise);
            }
            return self.out.close();
        }
        let value = if value.form == Form::Atom { value } else { self.local("subject", value) };
        for (position, case) in cases.iter().enumerate() {
            let condition = operators::equal(value.clone(), self.literal(&case.value, &Type::Json));
            match position {
                0 => self.out.open(format!("if ({condition})")),
                _ => self.out.reopen(format!("else if ({condition})")),
            }
            self.block(&case.body);
        }
        if cases.is_empty() { self.block(otherwise) } else { self.otherwise(otherwise) }
    }

    pub fn local(&mut self, name: &str, value: Java) -> Java {
        let name = self.names.member(name);
        self.out.line(format!("{} {name} = {value};", type_name(&value.of)));
        Java::new(name, value.of, Form::Atom)
    }

    fn list(&mut self, list: &Expr, item: Var) -> Java {
        let of = Type::list(self.type_of(item).clone());
        self.value_for(list, &of).cast(&of)
    }

    fn for_each(&mut self, list: &Expr, item: Var, index: Var, body: &[Statement]) {
        let (list, of) = (self.list(list, item), self.type_of(item));
        if self.storage.is_read[index.0] {
            let (items, at) = (self.local("items", list), self.names.member("position"));
            self.out.open(format!("for (int {at} = 0; {at} < {items}.size(); {at}++)"));
            self.assign_if_read(
                item,
                Java::new(format!("{items}.get({at})"), of.clone(), Form::Boxed),
            );
            self.assign(index, Java::new(at, Type::Int, Form::Atom));
        } else {
            let name = self.binding(item);
            self.out.open(format!("for ({} {name} : {list})", type_name(of)));
            self.bind(item, name);
        }
        self.block(body);
        self.out.close();
    }

    /// The name under which the head of a loop or a lambda declares a value for this variable.
    fn binding(&mut self, var: Var) -> String {
        match self.is_new(var) {
            true => self.variables[var.0].clone(),
            false => self.names.member(&format!("next {}", self.variables[var.0])),
        }
    }

    fn bind(&mut self, var: Var, name: String) {
        match self.is_new(var) {
            true => self.is_declared[var.0] = true,
            false => {
                self.assign_if_read(var, Java::new(name, self.type_of(var).clone(), Form::Atom))
            }
        }
    }

    fn catch(&mut self, Catch { kind, into, body }: &Catch) {
        if *self.type_of(*into) != Type::String {
            self.unsupported("a catch that reads more than the message");
        }
        let (failure, class) =
            (self.names.member("failure"), kind.map(|kind| format!(".{kind:?}")));
        self.out.reopen(format!("catch (FlowException{} {failure})", class.unwrap_or_default()));
        self.assign_if_read(*into, Java::call(&format!("{failure}.getMessage"), &[], Type::String));
        self.block(body);
    }

    fn parallel(&mut self, branches: &[Block]) {
        let Some((first, others)) = branches.split_first() else { return };
        let callee_waits =
            |callee: usize| self.service.signatures.get(callee).is_none_or(|it| it.waits);
        let how = if branches.iter().any(|branch| waits(branch, callee_waits)) {
            "all"
        } else {
            "inOrder"
        };
        self.out.open(format!("Parallel.{how}(() ->"));
        self.block(first);
        for branch in others {
            self.out.close_and_open(", () ->");
            self.block(branch);
        }
        self.out.close_with(");");
    }

    fn parallel_each(
        &mut self,
        list: &Java,
        concurrency: usize,
        [item, index, into]: [Var; 3],
        body: &[Statement],
        result: &Expr,
    ) {
        self.eaches += 1;
        let (frame, concurrency) = (self.eaches, concurrency.clamp(1, i32::MAX as usize));
        let is_declared = std::mem::replace(&mut self.is_declared[into.0], true);
        let target = if is_declared { self.access(into) } else { self.declaration(into) };
        let (item_name, index_name) = (self.binding(item), self.binding(index));
        self.is_boxed[item.0] = self.is_new(item);
        let parameters =
            format!("{} {item_name}, long {index_name}", boxed_name(self.type_of(item)));
        self.out.open(format!("{target} = Parallel.map({list}, {concurrency}, ({parameters}) ->"));

        let is_shared = |var: &Var| self.storage.homes[var.0] == Home::State;
        let needs_copy = [item, index].iter().any(is_shared)
            || any(body, &|kind| targets(kind).iter().any(is_shared));
        let outer = self.state.as_mut().filter(|_| needs_copy).map(|state| {
            let outer = std::mem::replace(&mut state.name, self.names.member("own state"));
            self.out.line(format!("{} {} = {outer}.copy();", state.class, state.name));
            state.is_copied = true;
            outer
        });
        self.declare_frame(frame);
        self.bind(item, item_name);
        self.bind(index, index_name);
        self.block(body);
        let of = if let Type::List(of) = self.type_of(into) { of } else { &Type::Json };
        let result = self.stored(result, of);
        self.out.line(format!("return {result};"));
        self.out.close_with(");");
        if let Some((state, outer)) = self.state.as_mut().zip(outer) {
            state.name = outer;
        }
    }
}
