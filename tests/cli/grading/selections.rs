//! Grading selections.

use serde_json::json;

use super::{Author, ISLAND, filled, sheet_in, tool};
use crate::support::{column, mentions};

/// The selection `trip` has a tool of `demo` and one of `maps`, and a skill of level 2.
pub fn with_selection() -> Author {
    let author = Author::new();
    author.schema("maps/places", json!({}));
    let tools = ["demo/tool/getItem", "maps/tool/getItem"];
    let selection =
        json!({"namespace": "travel", "name": "trip", "tools": tools, "skills": ["pack"]});
    author.user.write_module("catalog/selections/travel/trip.mjs", "selection", selection);
    let skill = json!({"level": "L2", "content": "Pack lightly."});
    author.user.write_module("catalog/selections/travel/skills/pack.mjs", "skill", skill);
    author
}

#[test]
fn a_selection_of_stable_members_earns_an_a() {
    let author = with_selection();
    author.grade("providers/demo", 4);
    author.grade("maps/places", 3);
    let blocked = author.run("nondet selections/trip --emit-prompts").fails("PRE-004");
    assert_eq!(column(&blocked["blockedMembers"], "schemaId"), json!(["maps.places"]));
    author.grade("maps/places", 4);

    let scores = filled(&sheet_in(&author.run("nondet selections/trip --emit-prompts").stdout), 5);
    assert_eq!(
        column(&scores["areas"], "area"),
        json!(["about-selection", "selection-skills-L2", "selection-aggregate"])
    );
    assert_eq!(author.consume("selections/trip", &scores).ok()["taskComplete"], true);
    for target in ["selections/trip", "trip", "travel/selection/trip"] {
        let state = author.ok(&format!("state {target}"));
        assert_eq!(
            json!([state["tier"], state["rollupGrade"], state["rollupStatus"]]),
            json!(["group-bound", "A", "operational"])
        );
    }
    let exported = author.ok("export selections/trip");
    let index = author.user.json_of(&exported["indexExportPath"].as_str().unwrap()["~/".len()..]);
    assert_eq!((&exported["flow"], &index["grade"]), (&json!("selection"), &json!("A")));
    assert_eq!(
        column(&index["lockSnapshot"]["members"], "gradingStatus"),
        json!(["stable", "stable"])
    );
}

#[test]
fn an_edited_member_must_be_graded_again_and_is_then_pinned_anew() {
    let author = with_selection();
    let pinned = || {
        author.stored("selections/trip/index.json")["lockSnapshot"]["members"][1]["schemaHash"]
            .clone()
    };
    for target in ["demo", "maps"] {
        author.grade(target, 5);
    }
    let (scores, first) = (author.sheet("trip", 5), pinned());
    author.schema("maps/places", json!({"description": "Edited"}));
    mentions(author.consume("trip", &scores).fails("GRD-002"), &["stale"]);
    mentions(author.run("nondet trip --emit-prompts").fails("PRE-004"), &["has changed"]);
    assert_eq!(pinned(), first);
    author.grade("maps", 5);
    assert_eq!(author.grade("trip", 3)["rollupGrade"], "C");
    assert_ne!(pinned(), first);
}

#[test]
fn good_scores_do_not_make_a_failing_schema_stable() {
    let author = with_selection();
    author.schema("demo/api", json!({"tools": {"getItem": tool(&["a"])}}));
    for target in ["demo", "maps"] {
        author.grade(target, 5);
    }
    let blocked = author.run("nondet trip --emit-prompts").fails("PRE-004");
    assert_eq!(column(&blocked["blockedMembers"], "schemaId"), json!(["demo.api"]));
}

#[test]
fn a_selection_can_be_defined_in_the_island() {
    let author = Author::new();
    author.schema("maps/places", json!({}));
    author.grade("maps", 5);
    std::fs::rename(author.user.path("catalog/providers/maps"), author.user.path("project/maps"))
        .unwrap();
    let definition = json!({"selectionId": "demo", "members": [{"schemaId": "maps.places"}]});
    let path =
        format!("{ISLAND}/selections/demo/selection/demo--2026-01-01T00-00-00Z--00000000.json");
    author.user.write(&path, definition.to_string());
    author.run("nondet demo --emit-prompts").fails("SRC-002");
    assert_eq!(author.grade("demo --member-source .", 5)["rollupGrade"], "A");

    author.ok("det demo");
    mentions(author.run("state demo").fails("GRD-001"), &["providers/demo or selections/demo"]);
    author.run("det selections/demo").fails("GRD-001");
    author.run("state selections/nope").fails("SEL-001");
}
