//! The `@Service` of a flow: a method for the flow, and one for each of its sub-flows.

mod calls;
mod control;
mod method;
mod storage;
mod values;

use std::rc::Rc;

use flowmcp_flow::Type;
use flowmcp_flow::ir::{Function, Kind, Role, Statement};

use self::method::Method;
use crate::expression::{Constants, listed};
use crate::names::{Names, lower_camel, upper_camel};
use crate::shape::{self, walk};
use crate::source::Source;
use crate::syntax::{file_name, type_name};
use crate::{Place, Workshop, rules};

/// A class has 65,535 constants, of which a unit of weight takes at most two.
const HEAVIEST: usize = 30_000;
/// A method takes 255 words, and an Int is two.
const MOST_PORTS: usize = 120;

/// What `run` gives, unless it gives nothing.
pub struct Outcome {
    pub java_type: String,
    pub is_text: bool,
}

struct Service<'w, 'p> {
    workshop: &'w mut Workshop<'p>,
    /// Of the program's functions.
    signatures: Vec<Signature>,
    counts_depth: bool,
    beans: Vec<Bean>,
    /// Those of the beans, which no variable may hide.
    field_names: Names,
    method_names: Names,
    constants: Constants,
    methods: Source,
    classes: Source,
}

struct Signature {
    name: String,
    returns: String,
    /// The components of the record that holds several results.
    components: Vec<String>,
    /// Whether it may wait for the outside, itself or in a call.
    waits: bool,
}

struct Bean {
    class: String,
    field: String,
    place: Rc<Place>,
}

pub fn write(workshop: &mut Workshop<'_>) -> Option<Outcome> {
    let program = workshop.program;
    let flows = || program.functions.iter().take_while(|it| !matches!(it.role, Role::Agent(_)));
    if let Some((function, message)) = excess(flows()) {
        let fix = "Move a part of it into a flow of its own, and call that with a toolNode.";
        workshop.refuse(&Place::file(&function.file), rules::TOO_LARGE, message, fix);
        return None;
    }
    let counts_depth = shape::may_nest_deeply(program);
    let functions: Vec<_> = flows().map(|flow| shape::function(flow, counts_depth)).collect();
    let mut service = Service {
        workshop,
        signatures: Vec::new(),
        counts_depth,
        beans: Vec::new(),
        field_names: Names::default(),
        method_names: Names::with(["run"]),
        constants: Constants::default(),
        methods: Source::default(),
        classes: Source::default(),
    };
    service.find_beans(&functions);
    for (function, waits) in functions.iter().zip(waiting(&program.functions)) {
        let signature = service.signature(function, waits);
        service.signatures.push(signature);
    }
    for (index, function) in functions.iter().enumerate() {
        Method::write(&mut service, index, function);
    }
    let outcome = service.outcome(&functions[0]);
    service.finish();
    outcome
}

fn excess<'f>(functions: impl Iterator<Item = &'f Function>) -> Option<(&'f Function, String)> {
    let mut total = 0;
    for function in functions {
        let formulas = function.formulas.iter().map(|formula| 2 + walk::size(&formula.value));
        total +=
            shape::weight(&function.body) + formulas.sum::<usize>() + 2 * function.variables.len();
        if total > HEAVIEST {
            return Some((
                function,
                "the flow and its sub-flows are too large for a Java class".into(),
            ));
        }
        if function.parameters.len().max(function.results.len()) > MOST_PORTS {
            return Some((function, format!("Java takes at most {MOST_PORTS} inputs or outputs")));
        }
    }
    None
}

/// For each function, whether it reaches an effect.
fn waiting(functions: &[Function]) -> Vec<bool> {
    let mut known = vec![false; functions.len()];
    loop {
        let waits = |function: &Function| waits(&function.body, |callee| known[callee]);
        let next: Vec<_> = functions.iter().map(waits).collect();
        if next == known {
            return known;
        }
        known = next;
    }
}

fn waits(block: &[Statement], callee_waits: impl Fn(usize) -> bool) -> bool {
    walk::any(block, &|kind| match kind {
        Kind::Call { function, .. } => callee_waits(*function),
        _ => matches!(kind, Kind::Perform { .. }),
    })
}

impl Service<'_, '_> {
    fn signature(&mut self, function: &Function, waits: bool) -> Signature {
        let name = match function.role {
            Role::Main => "run".to_owned(),
            _ => self.method_names.claim(format!("_sub_{}", lower_camel(&function.name, "flow"))),
        };
        let mut names = Names::default();
        let components: Vec<_> = function.results.iter().map(|it| names.member(&it.name)).collect();
        let returns = match &function.results[..] {
            [] => "void".to_owned(),
            [only] => type_name(&only.of),
            several => {
                let record = self.nested_class(function, "Outputs");
                let declared = several.iter().zip(&components);
                let declared: Vec<_> = declared
                    .map(|(result, name)| format!("{} {name}", type_name(&result.of)))
                    .collect();
                self.classes.gap();
                self.classes.line(format!("public record {record}({}) {{}}", listed(&declared)));
                record
            }
        };
        Signature { name, returns, components, waits }
    }

    /// Claims a name that no imported class has.
    fn nested_class(&mut self, function: &Function, role: &str) -> String {
        let stem = upper_camel(&function.name, "flow") + role;
        let mut names =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}{number}") });
        let name =
            names.find(|name| !self.workshop.imports.has(name)).expect("numbers never run out");
        self.workshop.imports.add(format!("{}.flow.{name}", self.workshop.package), None)
    }

    fn outcome(&self, entry: &Function) -> Option<Outcome> {
        let is_text = entry.results.first()?.of == Type::String;
        Some(Outcome { java_type: self.signatures[0].returns.clone(), is_text })
    }

    fn finish(self) {
        let Self { workshop, beans, constants, methods, classes, .. } = self;
        let (program, name) = (workshop.program, format!("{}Service", workshop.stem));
        let mut source = Source::default();
        let file = file_name(&workshop.entry().file);
        source.javadoc(&format!(
            "{} Generated from {file}; make changes there.",
            program.description
        ));
        source.line("@Service");
        source.open(format!("public class {name}"));
        source.member(constants.source);
        if !beans.is_empty() {
            source.inject(
                &name,
                beans.iter().map(|bean| (&*bean.class, &*bean.field, Some(&bean.place))),
            );
        }
        source.member(methods);
        source.member(classes);
        source.close();
        workshop.add_flow_class("Service", source, false);
    }
}
