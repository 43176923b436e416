//! The flows in `tests/flows`. Beside each is a list of inputs, with the content or the error code
//! that each gives.

use std::fs;
use std::path::Path;

use flowmcp_flow::graph::{self, OPERATORS, Options};
use serde_json::{Value, json};

use crate::support::{Folder, repository, run};

fn fixtures() -> Folder {
    let files = fs::read_dir(repository("crates/flow/tests/flows")).unwrap().map(Result::unwrap);
    Folder(
        files.map(|it| (it.file_name().into(), fs::read_to_string(it.path()).unwrap())).collect(),
    )
}

#[test]
fn each_gives_what_stands_beside_it() {
    let (folder, mut wrong) = (fixtures(), Vec::new());
    let flows: Vec<_> =
        folder.0.keys().filter(|it| it.extension().unwrap() == "rocketflow").collect();
    assert!(flows.len() > 25);
    for flow in flows {
        let compiled = graph::compile(flow, &Options::default(), &folder);
        wrong.extend(compiled.diagnostics.iter().map(ToString::to_string));
        let Some(program) = compiled.program else { continue };
        let cases = &folder.0[&flow.with_extension("cases.json")];
        for case in serde_json::from_str::<Vec<Value>>(cases).unwrap() {
            let got = match run(&program, &case["input"]) {
                Ok(content) => json!({"input": case["input"], "content": content}),
                Err(error) => json!({"input": case["input"], "code": error.code}),
            };
            if got != case {
                wrong.push(format!("{}: expected {case}, got {got}", flow.display()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_operator_is_in_one() {
    let all: String = fixtures().0.into_values().collect();
    for operator in OPERATORS {
        let data =
            format!(r#""category": "{}", "operator": "{}""#, operator.category, operator.name);
        assert!(all.contains(&data), "{data}");
    }
}

fn listing(name: &str) -> String {
    let file = Path::new(name).with_extension("rocketflow");
    graph::compile(&file, &Options::default(), &fixtures()).into_program().unwrap().to_string()
}

#[test]
fn nested_shapes_need_no_labels() {
    for name in
        ["diamond", "find", "armsMeet", "joinOnce", "stagedJoins", "parallelTry", "factorial"]
    {
        assert!(!listing(name).contains("block"), "{}", listing(name));
    }
}

#[test]
fn arms_that_cross_are_written_once() {
    let listing = listing("crossing");
    assert!(listing.contains("exit block") && listing.matches("\"b\"").count() == 1, "{listing}");
}

#[test]
fn a_list_grows_without_a_cast() {
    let listing = listing("nestedLoops");
    assert!(listing.contains("all = Append(all, Concat(item, item#2))"), "{listing}");
}
