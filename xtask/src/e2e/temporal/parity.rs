//! The same flows on both engines, which must give the same answers and record the same steps.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mock_servers::{Heard, Reply, Say, ScriptedModel};
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::member::Member;
use super::team::Team;
use super::{excerpt, history, id_of, items};
use crate::cargo::workspace;
use crate::e2e::Stage;
use crate::graphs::random;
use crate::process::in_parallel;

const RANDOM_FLOWS: u64 = 20;
const API_KEY: &str = "api-key-7c41e9d2";
const MODEL_KEY: &str = "model-key-0b83f5a6";
const UNREPEATABLE: [&str; 5] = ["runId", "head", "startedAt", "updatedAt", "durationMs"];

type Case = (PathBuf, Value);

pub fn run(stage: &Stage) -> Result<String> {
    let (team, model) = (Team::new(stage)?, model());
    let (client, keyholder) = (team.client()?, team.keyholder(API_KEY)?);
    let instances = json!([model.instance("one", "openai", MODEL_KEY, "gpt-4o-mini")]);
    keyholder.set_key("LLM_INSTANCES", &instances.to_string())?;
    let _worker = keyholder.work(&[])?;

    let (pure, with_effects) =
        ([fixtures()?, random_flows(&client)?].concat(), with_effects(&client));
    let compare = |case: &Case| compare(&keyholder, &client, case);
    in_parallel(4, &pure, compare)?;
    let histories =
        in_parallel(4, &with_effects, |case| history::as_text(&team.server, &compare(case)?))?
            .concat();
    ensure!(histories.contains(&"a".repeat(100_000)), "no history has the large answer");
    ensure!(histories.contains("***"), "no history has a masked key");
    ensure!(![API_KEY, MODEL_KEY].iter().any(|key| histories.contains(key)), "a history has a key");
    Ok(format!("{} runs agree, and no history has a key", pure.len() + with_effects.len()))
}

/// Gives the id of the run on Temporal, or nothing if the input was refused.
fn compare(local: &Member, remote: &Member, (file, input): &Case) -> Result<String> {
    let (expected, _) = outcome(local, "local", file, input)?;
    let (found, id) = outcome(remote, "temporal", file, input)?;
    // As text, so that the order of fields and the spelling of numbers count.
    for (expected, found) in expected.iter().zip(&found) {
        let (is_same, file) = (format!("{expected}") == format!("{found}"), file.display());
        ensure!(
            is_same,
            "{file} {input}\n  local    {}\n  Temporal {}",
            excerpt(expected),
            excerpt(found)
        );
    }
    Ok(id)
}

/// What `flow run` and `runs show` say, and the run's id.
fn outcome(
    member: &Member,
    engine: &str,
    file: &Path,
    input: &Value,
) -> Result<([Value; 2], String)> {
    let ran = member.ask(&[
        "flow",
        "run",
        "--engine",
        engine,
        &file.to_string_lossy(),
        &input.to_string(),
    ])?;
    if ran["code"] == "FLW-002" {
        return Ok(([ran, Value::Null], String::new()));
    }
    let id = id_of(&ran)?;
    let mut shown = member.ask(&["runs", "show", "--engine", engine, &id])?;
    // Parallel steps may start in any order.
    shown["steps"]
        .as_array_mut()
        .into_iter()
        .for_each(|steps| steps.sort_by_key(|it| it["step"].to_string()));
    Ok(([ran, shown].map(blank_unrepeatable), id))
}

fn blank_unrepeatable(value: Value) -> Value {
    let field = |(name, value): (String, Value)| match UNREPEATABLE.contains(&&*name) {
        true => (name, Value::Null),
        false => (name, blank_unrepeatable(value)),
    };
    match value {
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        Value::Array(items) => items.into_iter().map(blank_unrepeatable).collect(),
        other => other,
    }
}

fn fixtures() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(workspace().join("crates/flow/tests/flows")).sort_by_file_name() {
        let file = entry?.into_path();
        if file.extension().is_some_and(|extension| extension == "rocketflow") {
            let listed: Value =
                serde_json::from_slice(&fs::read(file.with_extension("cases.json"))?)?;
            cases.extend(items(&listed).iter().map(|case| (file.clone(), case["input"].clone())));
        }
    }
    ensure!(cases.len() > 100, "only {} fixtures were found", cases.len());
    Ok(cases)
}

fn random_flows(member: &Member) -> Result<Vec<Case>> {
    random::subflows().try_for_each(|(_, subflow)| member.save_flow(&subflow).map(drop))?;
    let case = |seed| {
        Ok((
            member.save_flow(&random::flow(&format!("random{seed}"), seed, 80))?,
            random::input(seed),
        ))
    };
    (0..RANDOM_FLOWS).map(case).collect()
}

/// The examples that need no other host, and flows that call the API.
fn with_effects(member: &Member) -> Vec<Case> {
    let example = |name: &str| workspace().join(format!("examples/flows/{name}.rocketflow"));
    let own = |name: &str| member.user.home().join(format!("{name}.rocketflow"));
    vec![
        (example("complex/main"), json!({"n": -1})),
        (example("world-clock"), json!({"time": "2027-03-14T09:30Z"})),
        (example("world-clock"), json!({"time": "2027-03-14T09:30Z", "zones": ["Nowhere"]})),
        (example("recipe"), json!({"recipe": "cook", "people": 6})),
        (example("recipe"), json!({"recipe": "refuse", "people": 6})),
        (own("calls"), json!({"keys": ["a", "read-b", "ü 😀"]})),
        (own("calls"), json!({"keys": ["a", "status-403", "never"]})),
        (own("spread"), json!({"keys": ["a", "b", "c", "d"]})),
        (own("spread"), json!({"keys": ["status-500"]})),
        (own("ask"), json!({"key": "a"})),
        (own("scripts"), json!({"steps": 5})),
        (own("measure"), json!({"key": "plain-300000"})),
    ]
}

/// It calls tools, rightly and wrongly, and then repeats what they gave, and its key.
fn model() -> ScriptedModel {
    ScriptedModel::new(|Heard { system, messages, outputs, .. }| {
        match (&*messages[0], outputs.len()) {
            ("refuse", _) => {
                Say::raw(Reply::new(400, "text/plain", format!("{MODEL_KEY} is wrong")))
            }
            (_, 0) => Say::call("scale", json!({"amount": 8, "from": 4, "to": 6}))
                .and_call("bake", json!({}))
                .and_call("convert_units_local", json!({"value": 8, "from": "oz", "to": "g"})),
            _ => Say::text(&format!("{system} {outputs:?} {MODEL_KEY}")),
        }
    })
}
