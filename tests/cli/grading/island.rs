//! The rollup, the plan, and where the files are.

use serde_json::{Value, json};

use super::{Author, ISLAND};
use crate::support::{column, mentions, with};

/// Adds an entry as another program might.
fn plant(author: &Author, owner: &str, area: &str, entry: impl ToString) {
    let path =
        format!("{ISLAND}/providers/demo/{owner}/_gradings/{area}--2099-01-01T00-00-00Z.json");
    author.user.write(&path, entry.to_string());
}

fn standing(author: &Author) -> Value {
    let result = author.ok("finalize demo");
    json!([result["rollupGrade"], result["rollupStatus"]])
}

#[test]
fn a_namespace_has_the_worst_grade_of_its_schemas_and_its_own_areas() {
    let author = Author::new();
    author.schema("demo/more", json!({}));
    assert_eq!(standing(&author), json!(["F", "pending"]));
    plant(&author, "api/tools/getItem", "single-test", "{");
    assert_eq!(standing(&author), json!(["F", "blocked"]));

    for (owner, area, grade) in [
        ("api", "tools-aggregate-schema", "B"),
        ("more", "tools-aggregate-schema", "C"),
        (".", "namespace-description", "B"),
        ("api/resources/about", "about-namespace", "D"),
        ("api/tools/getItem", "single-test", "F"),
    ] {
        plant(&author, owner, area, json!({"grade": grade}));
    }
    assert_eq!(standing(&author), json!(["C", "partial"]));
    assert_eq!(
        author.ok("plan demo")["skip"][0],
        json!({"schema": "api", "grade": "B", "hashVerified": false})
    );
    plant(
        &author,
        "more",
        "tools-aggregate-schema",
        json!({"grade": "B", "categoricalVeto": "malicious-module"}),
    );
    assert_eq!(standing(&author), json!(["REJECTED", "rejected"]));
}

#[test]
fn a_provider_that_is_stable_throughout_is_operational() {
    let author = Author::new();
    author.user.write("catalog/providers/demo/resources/about/about.md", "Items.");
    let mut scores = author.sheet("demo", 4);
    scores["areas"][1]["results"][0]["improvementHints"] = json!(["Add a search"]);
    assert_eq!(author.ok("doctor demo")["conformance"]["sweepOnlySchemas"], json!(["api"]));
    assert_eq!(author.consume("demo", &scores).ok()["rollupStatus"], "operational");
    let doctor = author.ok("doctor demo");
    assert_eq!(
        doctor["tips"],
        json!([{"schema": "api", "area": "tools-aggregate-schema", "iteration": 0, "hints": ["Add a search"]}])
    );
    mentions(&doctor["about"]["issues"], &["does not name getItem"]);
}

#[test]
fn the_plan_follows_scores_and_edits_but_not_pretests() {
    let author = Author::new();
    let reasons = |words| column(&author.ok(words)["worklist"], "reason");
    author.ok("det demo");
    assert_eq!(reasons("plan demo"), json!(["ungraded"]));

    author.grade("demo/api", 3);
    assert_eq!(author.ok("det demo")["rollupGrade"], "C");
    assert_eq!(
        (reasons("plan demo"), reasons("plan demo --target b")),
        (json!([]), json!(["under-target"]))
    );

    author.grade("demo/api", 4);
    assert_eq!(
        column(&author.entries("providers/demo/api").into(), "grade"),
        json!(["B", "C", "B", "B"])
    );
    assert_eq!(
        author.ok("plan demo")["skip"],
        json!([{"schema": "api", "grade": "B", "hashVerified": true}])
    );
    author.schema("demo/api", json!({"description": "Edited"}));
    assert_eq!(reasons("plan providers/demo"), json!(["stale"]));
    author.run("plan demo/api").fails("GRD-001");
    author.run("plan demo --target E").is_misuse();
}

#[test]
fn the_proof_keeps_its_monitoring_and_drops_free_text() {
    let author = Author::new();
    let path = format!("{ISLAND}/_exports/providers/demo/grade.json");
    author.run("export demo").fails("EXP-005");
    author.ok("finalize demo");
    let (proof, monitoring) = (
        author.user.json_of(&path),
        json!({"githubIssue": 7, "boardColumn": "Done", "owner": "ada"}),
    );
    assert_eq!(proof["schemas"], json!({"api": {"status": "pending"}}));
    author.user.write(&path, with(proof, json!({"monitoring": monitoring})).to_string());
    author.ok("finalize demo");
    assert_eq!(author.user.json_of(&path)["monitoring"], monitoring);
}

#[test]
fn a_damaged_or_foreign_proof_is_not_overwritten() {
    let author = Author::new();
    let damaged = r#"{"proofVersion": 1, "monitoring": {"githubIssue": 7,}}"#;
    for text in [damaged, r#"{"proofVersion": 2}"#, r#"{"mine": true}"#] {
        let file = author.user.write(&format!("{ISLAND}/_exports/providers/demo/grade.json"), text);
        author.run("finalize demo").fails("GRD-006");
        assert_eq!(std::fs::read_to_string(file).unwrap(), text);
    }
}

#[test]
fn a_flag_comes_before_a_variable_and_that_before_the_config() {
    let author = Author::new();
    let paths = |flags: &[&str], variables: &[(&str, &str)]| {
        let words = [&["grading", "finalize", "demo"], flags].concat();
        let result = author.user.run_with_env(&words, variables).ok();
        let root = |key: &str| {
            result[key].as_str().unwrap().split("/providers").next().unwrap().to_owned()
        };
        [root("indexPath"), root("proofPath")]
    };
    assert_eq!(paths(&[], &[]), ["~/.flowmcp/grading", "~/.flowmcp/grading/_exports"]);
    let config = author.ok("config --set-data-dir work --set-export-dir ~/out");
    assert_eq!(config["resolvedDataRoot"], json!(author.user.path(".flowmcp/work")));
    assert_eq!(paths(&[], &[]), ["~/.flowmcp/work", "~/out"]);
    let variables = [("FLOWMCP_GRADING_DATA", "a"), ("FLOWMCP_GRADING_EXPORT", "b")];
    assert_eq!(paths(&[], &variables), ["a", "b"]);
    assert_eq!(paths(&["--grading-data", "c", "--export-dir", "d"], &variables), ["c", "d"]);
}

#[test]
fn processes_that_grade_at_once_lose_nothing() {
    let author = Author::new();
    let mut lines = Vec::new();
    for name in ["api", "b", "c", "d"] {
        author.schema(&format!("demo/{name}"), json!({}));
        author.user.write(
            &format!("project/{name}"),
            author.sheet(&format!("demo/{name}"), 3).to_string(),
        );
        lines.push(format!("grading nondet demo/{name} --consume-scores {name}"));
        lines.extend([format!("grading det demo/{name} --force"), "grading det demo".to_owned()]);
    }
    let words: Vec<Vec<_>> = lines.iter().map(|line| line.split(' ').collect()).collect();
    for ran in author.user.run_together(&words.iter().map(Vec::as_slice).collect::<Vec<_>>()) {
        ran.ok();
    }
    for name in ["api", "b", "c", "d"] {
        assert_eq!(author.entries(&format!("providers/demo/{name}")).len(), 6);
    }
    assert_eq!(
        column(&author.ok("finalize demo")["recommendation"]["skip"], "grade"),
        json!(["C", "C", "C", "C"])
    );
    let files = author.island();
    assert!(
        files
            .iter()
            .all(|(path, text)| path.ends_with(".lock")
                || serde_json::from_str::<Value>(text).is_ok())
    );
}
