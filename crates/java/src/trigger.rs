//! What starts a flow: a controller, a routine or a listener. And the classes of events.

use flowmcp_flow::Type;
use flowmcp_flow::ir::Trigger;

use crate::expression::{Constants, listed, literal};
use crate::names::{Names, is_identifier, shouty, upper_camel};
use crate::service::Outcome;
use crate::source::{Class, Source};
use crate::syntax::{boxed_name, file_name, string, type_name};
use crate::{Place, Workshop, rules};

/// What the three kinds of class differ in.
struct Wrapper {
    role: &'static str,
    stereotype: &'static str,
    annotations: Vec<String>,
    signature: String,
    /// A call that gives the `Inputs`, up to its last arguments.
    reads: Option<&'static str>,
}

pub fn write(workshop: &mut Workshop<'_>, outcome: Option<&Outcome>) {
    let Some(trigger) = &workshop.program.trigger else { return };
    let place = Place::file(&workshop.entry().file);
    match wrapper(workshop, trigger, &place) {
        Ok(wrapper) => {
            let source = class(workshop, &wrapper, outcome);
            workshop.add_flow_class(wrapper.role, source, true);
        }
        Err((message, fix)) => workshop.refuse(&place, rules::TRIGGER, message, fix),
    }
}

/// Spring evaluates `${…}` and `#{…}` in an annotation, so only plain text may go there.
fn wrapper(
    workshop: &mut Workshop<'_>,
    trigger: &Trigger,
    place: &Place,
) -> Result<Wrapper, (String, &'static str)> {
    let routine = |schedule: String| Wrapper {
        role: "Routine",
        stereotype: "@Component",
        annotations: vec![format!("@Scheduled({schedule})")],
        signature: "void run()".to_owned(),
        reads: None,
    };
    let is_in_cron = |c: char| c.is_ascii_alphanumeric() || " */,?#-".contains(c);
    Ok(match trigger {
        Trigger::Controller { route, method } => {
            let route = format!("/{}", route.trim_matches('/'));
            if !route.split('/').all(is_plain_segment) || !METHODS.contains(&method.as_str()) {
                let fix = "Between slashes, write letters, digits and -._~, or an input's name in braces.";
                return Err((format!("Spring cannot serve {method} {route}"), fix));
            }
            Wrapper {
                role: "Controller",
                stereotype: "@RestController",
                annotations: vec![format!(
                    "@{}Mapping({})",
                    upper_camel(method, ""),
                    string(&route)
                )],
                signature:
                    "ResponseEntity<String> run(HttpServletRequest request) throws IOException"
                        .into(),
                reads: Some("Http.inputs(request"),
            }
        }
        Trigger::Cron(cron) if cron.chars().all(is_in_cron) => {
            routine(format!("cron = {}", string(cron)))
        }
        Trigger::Cron(cron) => {
            return Err((
                format!("Spring cannot read the cron \"{cron}\""),
                "Write its six fields out.",
            ));
        }
        Trigger::FixedRate(rate) => routine(format!("fixedRate = {}L", (*rate).min(LONGEST_RATE))),
        Trigger::Event(event) => Wrapper {
            role: "Listener",
            stereotype: "@Component",
            annotations: vec!["@Async".to_owned(), "@EventListener".to_owned()],
            signature: format!("void run({} event)", event_class(workshop, event, place)),
            reads: Some("Inputs.ofPayload(event.payload()"),
        },
    })
}

const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
/// Spring counts nanoseconds in 64 bits, which is 292 years.
const LONGEST_RATE: u64 = i64::MAX as u64 / 1_000_000;

fn is_plain_segment(segment: &str) -> bool {
    match segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(input) => {
            is_identifier(&format!("{}_", input.replace('-', "_"))) && !input.starts_with('-')
        }
        None => segment.chars().all(|c| c.is_alphanumeric() || "-._~:@".contains(c)),
    }
}

fn class(workshop: &Workshop<'_>, wrapper: &Wrapper, outcome: Option<&Outcome>) -> Source {
    let (stem, mut constants) = (&workshop.stem, Constants::default());
    let method = method(workshop, wrapper, outcome, &mut constants);
    let (name, file) = (format!("{stem}{}", wrapper.role), file_name(&workshop.entry().file));
    let mut source = Source::default();
    source.javadoc(&format!(
        "Starts the flow of {file}. A build keeps what stands between the markers."
    ));
    source.line(wrapper.stereotype);
    source.open(format!("public class {name}"));
    source.member(constants.source);
    source.inject(&name, [(format!("{stem}Service").as_str(), "flow", None)].into_iter());
    source.member(method);
    source.gap();
    source.region("Your fields and methods");
    source.close();
    source
}

fn method(
    workshop: &Workshop<'_>,
    wrapper: &Wrapper,
    outcome: Option<&Outcome>,
    constants: &mut Constants,
) -> Source {
    let (entry, mut names) =
        (workshop.entry(), Names::with(["event", "flow", "inputs", "request", "result"]));
    let (mut fields, mut arguments, mut declarations) =
        (vec![String::new()], Vec::new(), Vec::new());
    for parameter in &entry.parameters {
        let input = entry.variable(parameter.variable);
        let (name, of) = (names.member(&input.name), &input.of);
        let default =
            parameter.default.as_ref().map(|value| literal(value, of, constants).stored(of));
        let value = match wrapper.reads {
            Some(_) => {
                let field = constants.names.claim(shouty(&input.name, "input"));
                let made = format!("new Input<>({}, {})", string(&input.name), input_type(of));
                constants.source.line(format!(
                    "private static final Input<{}> {field} = {made};",
                    boxed_name(of)
                ));
                fields.push(field.clone());
                format!(
                    "inputs.get({})",
                    listed(&Vec::from_iter([field].into_iter().chain(default)))
                )
            }
            None => default.unwrap_or_else(|| crate::syntax::zero(of).to_owned()),
        };
        declarations.push(format!("{} {name} = {value};", type_name(of)));
        arguments.push(name);
    }

    let mut source = Source::default();
    wrapper.annotations.iter().for_each(|annotation| source.line(annotation));
    source.open(format!("public {}", wrapper.signature));
    let is_controller = wrapper.role == "Controller";
    match wrapper.reads {
        Some(reads) if !arguments.is_empty() => {
            source.line(format!("Inputs inputs = {reads}{});", listed(&fields)))
        }
        Some(reads) if is_controller => source.line(format!("{reads});")),
        _ => {}
    }
    declarations.into_iter().for_each(|declaration| source.line(declaration));
    source.region("Before the flow");
    let kept =
        outcome.map(|outcome| format!("{} result = ", outcome.java_type)).unwrap_or_default();
    source.line(format!("{kept}flow.run({});", listed(&arguments)));
    source.region("After the flow");
    if is_controller {
        source.line(match outcome {
            Some(Outcome { is_text: true, .. }) => "return Http.text(result);",
            Some(_) => "return Http.json(result);",
            None => "return Http.json(null);",
        });
    }
    source.close();
    source
}

fn input_type(of: &Type) -> String {
    match of {
        Type::List(item) if **item == Type::Json => "InputType.LIST".to_owned(),
        Type::List(item) => format!("InputType.listOf({})", input_type(item)),
        simple => format!("InputType.{}", simple.to_string().to_uppercase()),
    }
}

/// Adds an event's class to the project, and gives its name.
pub fn event_class(workshop: &mut Workshop<'_>, event: &str, place: &Place) -> String {
    let (package, name) = (workshop.package, upper_camel(event, "named") + "Event");
    let named = workshop.imports.add(format!("{package}.event.{name}"), None);
    let subject = format!("event \"{event}\"");
    let mut source = Source::default();
    source.javadoc(&format!("The {subject}. Publishing it starts every flow that listens to it."));
    source.open(format!("public record {name}(Object payload)"));
    source.open(format!("public {name}"));
    source.line("payload = Json.from(payload);");
    source.close();
    source.gap();
    source.region("Your methods");
    source.close();
    let class = Class { package, subpackage: "event", name: &name, subject, is_editable: true };
    workshop.add(source.into_file(&class, &crate::imports::Imports::new(package)), place);
    named
}
