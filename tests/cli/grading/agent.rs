//! `--agent`, against a scripted model.

use mock_servers::{Say, ScriptedModel};
use serde_json::json;

use super::selections::with_selection;
use super::{Author, filled, sheet_in};
use crate::support::mentions;

/// The agent `judge` gives the score that `score` picks for a message.
fn hire(author: &Author, score: fn(&str) -> u8) -> ScriptedModel {
    let model = ScriptedModel::new(move |heard| {
        let message = &heard.messages[0];
        Say::text(&format!(
            "My {{verdict}}:\n```json\n{:#}\n```",
            filled(&sheet_in(message), score(message))
        ))
    });
    let instances = json!([model.instance("main", "openai", "sk-judge-1234", "wise-1")]);
    author.user.write(".flowmcp/.env", format!("LLM_INSTANCES={instances}"));
    author.user.write(
        "project/prompts/agents/judge.json",
        r#"{"model": "wise-1", "instructions": "Judge."}"#,
    );
    model
}

#[test]
fn one_command_grades_a_provider_and_another_a_selection() {
    let author = with_selection();
    let model = hire(&author, |_| 5);
    let result = author.ok("nondet providers/demo --agent judge");
    assert_eq!(
        json!([result["rollupGrade"], result["taskComplete"], result["model"]]),
        json!(["B", true, "wise-1"])
    );
    mentions(
        &model.heard()[0].messages[0],
        &["[Q-single-test-02]", "/items/:id", r#"getItem (ok): {"ok":true}"#],
    );
    let grader = &author.entries("providers/demo/api")[0]["grader"];
    assert_eq!(
        *grader,
        json!({"kind": "llm", "llmModel": "wise-1", "agent": "judge", "runId": result["runIds"][0]})
    );
    author.user.ok(&["runs", "show", grader["runId"].as_str().unwrap()]);

    author.run("nondet trip --agent judge").fails("PRE-004");
    assert_eq!(author.ok("nondet maps/places --agent judge")["rollupGrade"], "B");
    assert_eq!(author.ok("nondet trip --agent judge")["rollupGrade"], "A");
    mentions(&model.heard().pop().unwrap().messages[0], &["Pack lightly.", "2 namespace(s)"]);
}

#[test]
fn a_refused_answer_is_asked_for_again_and_never_kept() {
    let author = Author::new();
    let stubborn = hire(&author, |_| 9);
    mentions(
        author.run("nondet demo --agent judge").fails("GRD-002"),
        &["the score 9", "runs show"],
    );
    assert!(stubborn.heard().len() == 3 && author.entries("providers/demo/api").is_empty());

    hire(&author, |message| if message.contains("was refused") { 3 } else { 9 });
    assert_eq!(author.ok("nondet demo --agent judge")["rollupGrade"], "C");
    mentions(author.run("nondet demo --agent jugde").json(), &["Did you mean"]);
}
