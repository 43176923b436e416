//! The flows without effects that both engines run, each with its inputs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::application::Workplace;
use crate::cargo::workspace;
use crate::graphs::{Graph, extreme, random};

const RANDOM_FLOWS: u64 = 200;
const INPUTS_EACH: u64 = 2;

pub struct Flow {
    pub file: PathBuf,
    /// None for a flow that is only compiled.
    pub inputs: Vec<Value>,
}

impl Flow {
    pub fn save(place: &Workplace<'_>, document: &Value, inputs: Vec<Value>) -> Result<Self> {
        let name = document["name"].as_str().unwrap_or_default();
        Ok(Self { file: place.save(&format!("{name}.rocketflow"), document)?, inputs })
    }
}

pub fn all(place: &Workplace<'_>) -> Result<Vec<Flow>> {
    let mut flows = kept_in_the_repository(place)?;
    for (_, subflow) in random::subflows() {
        Flow::save(place, &subflow, Vec::new())?;
    }
    for seed in 0..=RANDOM_FLOWS {
        let nodes = if seed == RANDOM_FLOWS { 1000 } else { 60 + seed as usize % 60 };
        let inputs = (0..INPUTS_EACH).map(|number| random::input(seed * INPUTS_EACH + number));
        flows.push(Flow::save(
            place,
            &random::flow(&format!("random{seed}"), seed, nodes),
            inputs.collect(),
        )?);
    }
    for (name, shape) in extreme::SHAPES {
        let numbers: &[i64] =
            if name.starts_with("endless") { &[1] } else { &[0, 451, 1622, i64::MAX] };
        let inputs = numbers.iter().map(|n| json!({"n": n})).collect();
        flows.push(Flow::save(place, &extreme::flow(name, shape), inputs)?);
    }
    flows.push(Flow::save(
        place,
        &awkward_names(),
        vec![json!({"class": "a", "flow": 2}), json!({"flow": "x"})],
    )?);
    Ok(flows)
}

/// The examples and fixtures that Java can run. A fixture's inputs are in a file beside it.
fn kept_in_the_repository(place: &Workplace<'_>) -> Result<Vec<Flow>> {
    let folders = ["examples", "crates/flow/tests/flows"].map(|folder| workspace().join(folder));
    let mut flows = Vec::new();
    for entry in folders.into_iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()) {
        let file = entry?.into_path();
        if file.extension().is_none_or(|extension| extension != "rocketflow") {
            continue;
        }
        let stages = place.flow("debug", &file, &["--target", "java"])?;
        if stages["status"] == false {
            let mut rules =
                stages["diagnostics"].as_array().into_iter().flatten().map(|it| &it["rule"]);
            ensure!(
                rules.all(|rule| rule == "GRF406"),
                "{}: {}",
                file.display(),
                stages["diagnostics"]
            );
            continue;
        }
        let cases =
            fs::read_to_string(file.with_extension("cases.json")).unwrap_or("[]".to_owned());
        let inputs = serde_json::from_str::<Vec<Value>>(&cases)?
            .into_iter()
            .map(|mut it| it["input"].take());
        flows.push(match stages["program"]["trigger"].is_null() && cases != "[]" {
            true => Flow {
                file: behind_a_controller(place, &file, &stages["program"])?,
                inputs: inputs.collect(),
            },
            false => Flow { file, inputs: inputs.collect() },
        });
    }
    Ok(flows)
}

/// A copy of a fixture that a request can start: with a trigger, or called by a flow that has one.
fn behind_a_controller(place: &Workplace<'_>, file: &Path, program: &Value) -> Result<PathBuf> {
    for entry in fs::read_dir(file.with_file_name(""))? {
        let entry = entry?;
        let mut document: Value = serde_json::from_str(&fs::read_to_string(entry.path())?)?;
        let nodes = document.get_mut("nodes").and_then(Value::as_array_mut).into_iter().flatten();
        for start in nodes.filter(|node| node["type"] == "startNode") {
            start["data"]["triggerType"] = "controller".into();
        }
        place.save(&format!("fixtures/{}", entry.file_name().display()), document)?;
    }
    let (entry, name) =
        (&program["functions"][0], file.file_name().unwrap_or_default().display().to_string());
    if entry["role"] == "main" {
        return Ok(place.user.home().join("fixtures").join(name));
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let list = |field: &str| entry[field].as_array().cloned().unwrap_or_default();
    let inputs = list("variables").into_iter().take(list("parameters").len());
    let inputs: Vec<_> = inputs.map(|it| (text(&it["name"]), text(&it["type"]))).collect();
    let mut graph = Graph::default();
    let start =
        graph.start("Json", &Vec::from_iter(inputs.iter().map(|(name, of)| (&**name, &**of))));
    let wires: Vec<_> = inputs.iter().map(|(name, _)| (&**name, start.at(name))).collect();
    let call = graph.step("subflow", json!({"selectedSubflow": name}), &wires);
    let empty = graph.value("List<Json>", json!([]));
    let results = list("results").into_iter().map(|result| call.at(&text(&result["name"])));
    let all = results.fold(empty, |all, result| graph.operator("list.append", [all, result]));
    graph.end(all);
    let caller = format!("call{}", text(&program["name"]));
    place.save(&format!("fixtures/{caller}.rocketflow"), graph.document("main", &caller))
}

/// Names and texts that would be keywords, or code, if they were written as they are.
fn awkward_names() -> Value {
    const CODE: &str = "\"); System.exit(1); /* \\u000a */ //{End Edit}\n${user.home} #{1}";
    let mut graph = Graph::default();
    let start = graph.start("String", &[("class", "String"), ("flow", "Int")]);
    let mut text = graph.operator("string.concat", [start.at("class"), start.at("flow")]);
    for name in [
        &*CODE.replace('\n', " "),
        "int",
        "Int",
        "Texts",
        "1",
        "名前",
        "😀",
        "state",
        "toString",
        "com",
    ] {
        let spelled = graph.value("String", name);
        let longer = graph.operator("string.concat", [text, spelled]);
        graph.write(name, "String", longer);
        text = graph.read(name, "String");
    }
    graph.end(text);
    let mut document = graph.document("main", "rest");
    document["description"] = CODE.into();
    document
}
