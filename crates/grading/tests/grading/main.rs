//! Scores and hashes, which must equal the Node CLI's.

use flowmcp_grading::{
    Area, Flow, Grade, Island, Scores, canonical, hash8, mean, schema_hash, task_id,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn mean_of(scores: Value) -> Option<f64> {
    mean(scores.as_array().unwrap())
}

#[test]
fn a_grade_follows_from_the_plain_mean() {
    for (scores, expected, grade) in [
        (json!([3, 3, 2, 3]), 2.75, Grade::C),
        (json!([2, 2, 1, 2, 2]), 1.8, Grade::D),
        (json!(["pass", "pass", "fail"]), 11.0 / 3.0, Grade::B),
        (json!([5, 5, 5, 5]), 5.0, Grade::A),
        (json!([5, 4, 4, "n/a", 3, 2]), 3.6, Grade::B),
        (json!([4.5, "stale"]), 4.5, Grade::A),
    ] {
        assert_eq!((mean_of(scores), Grade::of(expected)), (Some(expected), grade));
    }
    assert_eq!(mean_of(json!(["n/a", "stale"])), None);
    let grades = [4.49, 3.5, 3.49, 2.5, 2.49, 1.5, 1.49].map(|mean| Grade::of(mean).to_string());
    assert_eq!(grades.concat(), "BBCCDDF");
}

#[test]
fn hashes_and_task_ids_are_the_known_ones() {
    assert_eq!(schema_hash(&json!({"tools": {}, "namespace": "demo", "name": "x"})), "7296af01");
    let with_own = json!({"name": "x", "namespace": "demo", "tools": {}, "schemaHash": "0"});
    assert_eq!(schema_hash(&with_own), "7296af01");
    let areas: Vec<_> = Area::all().collect();
    assert_eq!(task_id("ns/schema", &areas[..2]), "ns/schema--6a387a3f");
    assert_eq!(task_id("ns", &areas[..5]), "ns--375671be");
}

#[test]
fn json_is_written_as_javascript_writes_it() {
    let text = r#"{"\uff5e": [1.0, 1e21, 1e-7, 0.000001, -0, 1e3, 12345678901234567890],
        "\ud83d\ude00": "\u001f\n\u007f/é", "10": null, "9": true}"#;
    assert_eq!(
        canonical(&serde_json::from_str(text).unwrap()),
        "{\"10\":null,\"9\":true,\"😀\":\"\\u001f\\n\u{7f}/é\",\
         \"～\":[1,1e+21,1e-7,0.000001,0,1000,12345678901234567000]}"
    );
}

#[test]
fn each_area_has_its_questions() {
    let counts: Vec<_> = Area::all().map(|area| area.questions().len()).collect();
    assert_eq!(counts, [10, 6, 5, 4, 6, 7, 7, 4, 5, 6, 4]);
    assert_eq!(Area::SkillsL2.questions()[4].0, "Q-selection-skills-L2-05");
    assert!(Area::all().all(|area| area.name().parse() == Ok(area)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_keys_does_not_change_a_hash(fields in prop::collection::btree_map(".*", any::<i32>(), 0..6)) {
        let (forward, backward) = (Value::from_iter(fields.clone()), Value::from_iter(fields.into_iter().rev()));
        prop_assert_eq!(hash8(&forward), hash8(&backward));
        prop_assert_eq!(serde_json::from_str::<Value>(&canonical(&forward)).unwrap(), backward);
    }

    #[test]
    fn no_name_leads_out_of_the_island(name in r"[./\\a%]{1,6}") {
        let island = Island { root: "/island".into(), export_root: "/out".into() };
        let path = island.folder(Flow::Provider, &name).path;
        prop_assert!(path.file_name().is_some() && path.parent().unwrap().ends_with("island/providers"));
    }

    #[test]
    fn a_cut_file_of_scores_is_refused(length in 0_usize..90) {
        let text = r#"{"taskId":"a","scores":[],"areas":[{"area":"single-test","results":[{"scores":{"Q":1.5}}]}]}"#;
        prop_assert!(Scores::parse(text).is_ok() && Scores::parse(&text[..length]).is_err());
    }
}
