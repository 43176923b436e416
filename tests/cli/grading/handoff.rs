//! Emitting tasks, and the two ways through them.

use serde_json::json;

use super::{Author, filled, sheet_in, tool};
use crate::support::{Ran, column, mentions};

#[test]
fn a_provider_goes_from_emit_to_export_in_four_commands() {
    let author = Author::new();
    author.schema("demo/more", json!({}));
    let text = author.run("non-deterministic providers/demo --emit-prompts").stdout;
    assert!(text.starts_with("# Grade providers/demo") && text == author.run("skill demo").stdout);

    let prompts = author.stored("providers/demo/prompts.json");
    assert_eq!(prompts["taskId"], "demo--375671be");
    assert_eq!(
        prompts["skippedAreas"],
        json!([{"area": "about-namespace", "naReason": "out-of-scope-resource"}])
    );
    assert_eq!(column(&prompts["areas"], "deferred"), json!([false, false, false, false, true]));
    mentions(
        &prompts["areas"][0]["prompt"],
        &["## Questions", "10. [Q-single-test-10] ", "Goal-Block", "[GRADING] DONE"],
    );

    let consumed = author.consume("providers/demo", &filled(&prompts["payloadTemplate"], 5)).ok();
    assert_eq!(
        (&consumed["taskComplete"], &consumed["gradingsWritten"]),
        (&json!(true), &json!(6))
    );
    let entry = &author.entries("providers/demo/more/tools/getItem")[0];
    assert_eq!((&entry["rawGrade"], &entry["grade"]), (&json!("A"), &json!("B")));

    let state = author.ok("state providers/demo");
    assert_eq!((&state["rollupGrade"], &state["batonStatus"]), (&json!("B"), &json!("graded")));
    assert_eq!(state["nextAction"]["nonDeterministic"]["taskIdPreview"], "demo--375671be");
    let exported = author.ok("export providers/demo");
    let copy = author.user.json_of(&exported["indexExportPath"].as_str().unwrap()["~/".len()..]);
    assert_eq!(
        (&exported["flow"], copy),
        (&json!("namespace"), author.stored("providers/demo/index.json"))
    );
}

#[test]
fn a_harness_can_follow_the_printed_commands() {
    let author = Author::new();
    author.schema("demo/more", json!({}));
    let commands = |text: &str| -> Vec<String> {
        text.lines().filter(|line| line.starts_with("    flowmcp ")).map(str::to_owned).collect()
    };
    let shell = |line: &str| Ran::from(author.user.shell(line).output().unwrap());
    let steps = commands(
        &shell("flowmcp grading run demo --emit-prompts --grading-data 'my island'").stdout,
    );
    let [first, second, state, _, finalize] = &steps[..] else { panic!("{steps:?}") };

    for (emit, name) in [(first, "api"), (second, "more")] {
        let skill = shell(emit).stdout;
        let scores = filled(&sheet_in(&skill), 3);
        assert_eq!(scores["taskId"], format!("demo/{name}--6a387a3f"));
        author.user.write(&format!("project/scores-demo-{name}.json"), scores.to_string());
        assert_eq!(shell(&commands(&skill)[0]).ok()["scoped"], true);
    }
    let progress = &shell(state).ok()["schemaProgress"];
    assert_eq!((&progress["scored"], &progress["total"]), (&json!(2), &json!(2)));
    assert_eq!(progress["schemas"][0]["runId"], "demo--375671be");
    assert_eq!(shell(finalize).ok()["rollupGrade"], "C");
    assert!(author.island().is_empty());
}

#[test]
fn a_failing_pretest_holds_the_namespace_areas_back() {
    let author = Author::new();
    author.schema("demo/thin", json!({"tools": {"getThin": tool(&["a"])}}));
    author.run("worklist demo").fails("WL-001");
    let emitted = author.emit("demo");
    assert_eq!(emitted["emittedAreaSet"], json!(["single-test", "tools-aggregate-schema"]));
    assert_eq!(emitted["gatedAreas"][0]["reason"], "the pretest fails: thin");
    assert_eq!(
        column(&author.run("worklist demo").json(), "code"),
        json!(["DPT-003", "IMPORT", "IMPORT"])
    );

    let some = author.emit("demo --phase single-test,namespace-description");
    assert_eq!(
        some["skippedAreas"],
        json!([{"area": "namespace-description", "naReason": "blocked-by-precondition"}])
    );
    author.run("nondet demo --emit-prompts --phase namespace-description").fails("GRD-004");
    author.user.write(".flowmcp/grading/providers/demo/prompts.json", "{");
    author.run("worklist demo").fails("WL-002");
}

#[test]
fn prompts_are_kept_only_for_the_same_task() {
    let author = Author::new();
    let is_kept = |words| author.emit(words)["skipped"] == true;
    assert!(!is_kept("demo") && is_kept("demo") && !is_kept("demo --on-conflict overwrite"));
    mentions(
        author.run("nondet demo --emit-prompts --on-conflict abort").fails("GRD-003"),
        &["NO-OVERWRITE conflict"],
    );
    assert!(!is_kept("demo --phase single-test"));
    assert_eq!(author.ok("skill demo --json")["emittedAreaSet"], json!(["single-test"]));
    author.schema("demo/api", json!({"description": "Edited"}));
    assert!(!is_kept("demo --phase single-test"));
    assert!(!is_kept("demo/api --run a") && is_kept("demo/api") && !is_kept("demo/api --run b"));
}

#[test]
fn a_wrong_command_line_is_refused() {
    let author = Author::new();
    for flags in [
        "--quiet",
        "--emit-prompts --consume-scores a",
        "--emit-prompts --phase nope",
        "--emit-prompts --phase single-test,",
        "--emit-prompts --phase single-test,single-test",
        "--emit-prompts --on-conflict merge",
        "--emit-prompts --max-turns 0",
    ] {
        author.run(&format!("nondet demo {flags}")).is_misuse();
    }
    author.run("nondet demo/tool/getItem --emit-prompts").fails("GRD-001");
    assert!(author.island().is_empty() && author.api.count() == 0);
}
