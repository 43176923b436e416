use flowmcp_flow::ir::{Action, Expr, Kind, Language, Program, Trigger};
use flowmcp_java::Package;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{compiled, program, project, route, text};

fn perform(action: Action, input: Expr) -> Kind {
    Kind::Perform { action, input, into: None }
}

fn emit(event: &str) -> Kind {
    perform(
        Action::Emit { event: event.to_owned() },
        Expr::object([("payload", Expr::text(event))]),
    )
}

#[track_caller]
fn refusal(program: &Program) -> (&'static str, Option<String>) {
    let project = project(program);
    assert!(project.files.is_empty());
    (project.diagnostics[0].rule, project.diagnostics[0].node.clone())
}

#[test]
fn sub_flows_are_found_transitively_and_the_bytes_never_change() {
    let [first, second] =
        [(); 2].map(|()| project(&compiled("examples/flows/complex/main.rocketflow")));
    assert_eq!(first.files, second.files);
    let service = text(&first, "com/example/flow/ComplexFlowService.java");
    assert!(service.contains("private long _sub_outer(long n) {"), "{service}");
    assert!(service.contains("private long _sub_inner(long n) {"), "{service}");
    assert!(text(&first, "ComplexFlowController.java").contains("@PostMapping(\"/complex\")"));
    assert!(text(&first, "application.properties").contains("server.address=127.0.0.1"));
    assert!(first.files.iter().all(|file| !file.text.contains(env!("CARGO_MANIFEST_DIR"))));
}

#[test]
fn an_agent_gets_a_resource_and_its_tool_a_class() {
    let project = project(&compiled("examples/flows/recipe.rocketflow"));
    assert!(
        text(&project, "resources/agents/cook.json")
            .contains("\"address\": \"convert_units_local\"")
    );
    assert!(
        text(&project, "tool/ScaleExecutor.java")
            .contains("        var args = call.getArgumentsAsMap();\n")
    );
    assert!(text(&project, "tool/ToolRegistry.java").starts_with("package com.example.tool;"));
    assert!(
        text(&project, "runtime/Agents.java").contains("import com.example.tool.ToolRegistry;")
    );
}

#[test]
fn a_recursive_sub_flow_counts_its_depth() {
    let project = project(&compiled("crates/flow/tests/flows/factorial.rocketflow"));
    assert!(text(&project, "Service.java").contains("Limits.deeper(depth)"));
}

#[test]
fn a_long_flow_is_split_into_methods() {
    let project = project(&program("long", None, vec![emit("tick"); 2000]));
    let service = text(&project, "LongService.java");
    assert_eq!(service.matches("publishEvent").count(), 2000);
    assert!(service.split("\n    }\n").all(|method| method.lines().count() < 200));
}

#[test]
fn what_java_cannot_run_is_a_diagnostic() {
    let (step, nothing) = (Some("step".to_owned()), || Expr::object([]));
    let with = |steps| program("flow", None, steps);
    assert_eq!(
        refusal(&with(vec![perform(Action::Approval, nothing())])),
        ("JVM001", step.clone())
    );
    assert_eq!(refusal(&Program { language: Language::Fml, ..with(vec![]) }), ("JVM001", None));
    for (service, method) in [("A(); B", "run"), ("Orders", "class"), ("", "run"), ("a..B", "run")]
    {
        let action = Action::Service { service: service.to_owned(), method: method.to_owned() };
        assert_eq!(refusal(&with(vec![perform(action, nothing())])), ("JVM002", step.clone()));
    }
    assert_eq!(refusal(&with(vec![emit("order.paid"), emit("order-paid")])), ("JVM002", step));
    for trigger in
        [route("/#{1 + 1}"), route("/${HOME}"), route("/**"), Some(Trigger::Cron("${X}".into()))]
    {
        assert_eq!(refusal(&program("flow", trigger, vec![])), ("JVM003", None));
    }
    assert_eq!(refusal(&with(vec![emit("tick"); 20_000])), ("JVM004", None));
}

#[test]
fn a_package_is_plain_words() {
    assert!("org.shop_2.app".parse::<Package>().is_ok());
    for wrong in ["", "a..b", "com.new", "com.example;", "../up", "1a", "java.shop", "a-b"] {
        assert!(wrong.parse::<Package>().is_err(), "{wrong}");
    }
}

/// The code that a compiler sees, without strings, comments, letters and digits.
fn skeleton(java: &str) -> String {
    let (mut skeleton, mut rest) = (String::new(), java);
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("/*") {
            let length = rest.find("*/").unwrap() + 2;
            assert!(!rest[..length].contains('\\'), "{java}");
            length
        } else if first == '"' {
            let mut is_escaped = false;
            let mut ends = |c| {
                std::mem::replace(&mut is_escaped, false) || {
                    is_escaped = c == '\\';
                    c != '"'
                }
            };
            let length = rest[1..].find(|c| !ends(c)).unwrap() + 2;
            assert!(!rest[..length].contains(['\n', '\r']), "{java}");
            length
        } else {
            skeleton.extend(
                Some(first).filter(|c| !c.is_ascii_alphanumeric() && !c.is_ascii_whitespace()),
            );
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    skeleton
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, ..ProptestConfig::default() })]

    #[test]
    fn names_and_texts_never_become_code(name in r#"(\*/|/\*|\\u000a|\\u0022|[\\"\n\r;(){}@a1é😀 ]|class|Rest){0,12}"#) {
        let shapes = ["plain", &name].map(|name| {
            let mut program = program(name, route("/"), vec![emit(name)]);
            (program.description, program.functions[0].file) = (name.to_owned(), name.to_owned());
            let project = project(&program);
            ["Service.java", "Controller.java", "Event.java"].map(|file| skeleton(text(&project, file)))
        });
        prop_assert_eq!(&shapes[0], &shapes[1]);
    }
}
