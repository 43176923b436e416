//! Consuming scores.

use serde_json::{Value, json};

use super::{Author, tool};
use crate::support::{column, mentions};

#[test]
fn bad_scores_are_refused_and_nothing_is_written() {
    let author = Author::new();
    author.schema(
        "demo/api",
        json!({"tools": {"getItem": tool(&["a", "b"]), "getMore": tool(&["c", "d"])}}),
    );
    let (good, before) = (author.sheet("demo/api", 4), author.island());
    let last = "/areas/1/results/0/scores/Q-tools-aggregate-schema-06";
    for (place, value, cause) in [
        (last, json!(7), "the score 7"),
        (last, json!(0.5), "the score 0.5"),
        (last, json!(true), "the score true"),
        (last, json!("4"), "a number from 1 to 5"),
        (last, Value::Null, "the score null"),
        ("/areas/1/results/0/scores", json!({"Q-single-test-01": 3}), "unknown question"),
        ("/areas/1/results/0/scores", json!({"Q-tools-aggregate-schema-01": "n/a"}), "scorable"),
        ("/areas/0/results/1/tool", json!("../../escape"), "unknown tool"),
        ("/areas/0/results/1/tool", json!("getMoer"), "did you mean getMore"),
        ("/areas/1/results/0", json!({"schema": "apl", "scores": {}}), "unknown schema"),
        ("/areas/0/results/1/tool", json!("getItem"), "twice"),
        ("/areas/0/results/1/tool", Value::Null, "names no tool"),
        ("/areas/0/results", json!([good["areas"][0]["results"][0]]), "2 were asked"),
        ("/areas/1/area", json!("namespace-description"), "not in the emitted set"),
        ("/areas/1/area", json!("single-test"), "twice"),
        ("/areas/1/area", json!("style"), "not an area"),
        ("/areas", Value::Null, "areas array"),
        ("/scores", json!({}), "scores: "),
        ("/taskId", json!("demo/api--00000000"), "the open task is demo/api--6a387a3f"),
    ] {
        let mut scores = good.clone();
        *scores.pointer_mut(place).unwrap() = value;
        mentions(&author.consume("demo/api", &scores).fails("GRD-002")["error"], &[cause]);
    }
    author.consume("demo", &good).fails("GRD-002");
    author.run("nondet demo/api --consume-scores absent.json").fails("CLI-002");
    author.schema(
        "demo/api",
        json!({"tools": {"getItem": tool(&["a", "x"]), "getMore": tool(&["c", "d"])}}),
    );
    mentions(author.consume("demo/api", &good).fails("GRD-002"), &["stale"]);
    assert_eq!(author.island(), before);
}

#[test]
fn scores_without_a_task_are_checked_too() {
    let author = Author::new();
    let scores = |tool: &str| {
        let results = json!([{"tool": tool, "scores": {"Q-single-test-01": "pass"}}]);
        json!({"scores": [1], "areas": [{"area": "single-test", "results": results}]})
    };
    author.consume("demo", &scores("getNothing")).fails("GRD-002");
    assert!(author.island().is_empty());
    let result = author.consume("demo", &scores("getItem")).ok();
    assert_eq!((&result["scoreCount"], &result["taskComplete"]), (&json!(1), &Value::Null));
}

#[test]
fn every_answer_weighs_the_same() {
    let author = Author::new();
    let mut scores = author.sheet("demo/api", 5);
    let answers = scores["areas"][1]["results"][0]["scores"].as_object_mut().unwrap();
    for (answer, score) in
        answers.values_mut().zip(json!([5, 4, 4, "n/a", 3, 2]).as_array().unwrap())
    {
        *answer = score.clone();
    }
    author.user.write("project/scores.json", format!("\u{feff}{scores:#}").replace('\n', "\r\n"));
    author.ok("nondet demo/api --consume-scores scores.json");
    let entry = &author.entries("providers/demo/api")[0];
    assert_eq!((&entry["normalizedScore"], &entry["grade"]), (&json!(3.6), &json!("B")));
    assert_eq!(entry["grader"], json!({"kind": "llm", "llmModel": "claude-code"}));
}

#[test]
fn areas_add_up_until_the_task_is_complete_and_skills_count() {
    let author = Author::new();
    author.user.write_module(
        "catalog/providers/demo/skills/browse.mjs",
        "skill",
        json!({"content": "Look."}),
    );
    let (good, poor) = (author.sheet("demo", 4), author.sheet("demo", 2));
    let part = |areas: &[Value]| json!({"taskId": good["taskId"], "scores": [], "areas": areas});
    let first = author.consume("demo", &part(&good["areas"].as_array().unwrap()[..4])).ok();
    assert_eq!(
        (&first["missingAreas"], &first["rollupGrade"]),
        (&json!(["namespace-skills"]), &json!("B"))
    );
    let last = author.consume("demo", &part(&[poor["areas"][4].clone()])).ok();
    assert_eq!((&last["taskComplete"], &last["rollupGrade"]), (&json!(true), &json!("D")));
    assert_eq!(author.stored("providers/demo/index.json")["skills"]["api.browse"]["grade"], "D");
}

#[test]
fn results_that_name_no_schema_are_taken_in_order() {
    let author = Author::new();
    author.schema("demo/more", json!({}));
    let task = author.emit("demo")["taskId"].clone();
    let results = [4, 2].map(|score| json!({"scores": {"Q-tools-aggregate-schema-01": score}}));
    let areas = json!([{"area": "tools-aggregate-schema", "results": results}]);
    author.consume("demo", &json!({"taskId": task, "scores": [], "areas": areas})).ok();
    assert_eq!(column(&author.ok("plan demo")["skip"], "grade"), json!(["B", "D"]));
}
