use std::time::Duration;

use flowmcp_flow::ir::{Action, Expr, Kind};
use flowmcp_flow::{Value, limits};
use flowmcp_runs::{Drive, Export, Filter, Journal, Retention, Standing, State};
use flowmcp_tool::Code;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rusqlite::Connection;
use serde_json::{Value as Json, json};

use crate::support::{World, at, flow, journal, perform, repeat, tool};

fn finished(journal: &Journal) -> Standing {
    let run = journal.create(flow(vec![repeat("each", 2, vec![tool("a", "write")])]));
    World::default().drive(run.unwrap(), Drive::default())
}

#[test]
fn an_edited_removed_or_reordered_event_fails_in_the_journal() {
    for change in [
        "UPDATE events SET body = replace(body, 'each[0]', 'each[7]') WHERE seq = 4",
        "UPDATE events SET hash = 'x' WHERE seq = 3",
        "DELETE FROM events WHERE seq = 1",
        "DELETE FROM events WHERE seq = 4",
        "DELETE FROM events WHERE seq = 8",
        "DELETE FROM events",
        "UPDATE events SET seq = seq + 100 WHERE seq IN (2, 5); UPDATE events SET seq = 107 - seq WHERE seq > 100",
        "UPDATE events SET seq = 9 WHERE seq = 8",
        "UPDATE programs SET body = replace(body, 'write', 'read')",
        "UPDATE runs SET state = 'failed'",
        "UPDATE runs SET state = 'running'",
    ] {
        let (folder, journal) = journal();
        let Standing { run_id, head, .. } = finished(&journal);
        assert_eq!(journal.verify(&run_id, head.as_deref()).unwrap().events, 8);
        Connection::open(folder.path().join("journal.db")).unwrap().execute_batch(change).unwrap();
        let verified = journal.verify(&run_id, None);
        assert_eq!(
            verified.map_err(|error| error.code).err(),
            Some(Code::JournalAltered),
            "{change}"
        );
    }
}

#[test]
fn an_edited_removed_or_reordered_event_fails_in_an_export() {
    let (_folder, journal) = journal();
    let Standing { run_id, head, .. } = finished(&journal);
    let export = json!(journal.export(&run_id).unwrap());
    let verify = |export: &Json| Export::parse(&format!("{export:#}"))?.verify(head.as_deref());
    verify(&export).unwrap();
    let changes: [fn(&mut Json); 7] = [
        |export| export["events"][3]["data"]["output"] = json!("other"),
        |export| export["events"][3]["remark"] = json!("added"),
        |export| export["events"].as_array_mut().unwrap().swap(1, 4),
        |export| drop(export["events"].as_array_mut().unwrap().remove(2)),
        |export| drop(export["events"].as_array_mut().unwrap().pop()),
        |export| export["runId"] = json!("another"),
        |export| {
            export["events"].as_array_mut().unwrap().pop();
            export["head"] = export["events"][6]["hash"].clone();
        },
    ];
    for change in changes {
        let mut changed = export.clone();
        change(&mut changed);
        assert_eq!(verify(&changed).unwrap_err().code, Code::JournalAltered, "{changed}");
    }
}

#[test]
fn pruning_spares_the_newest_and_whatever_has_not_ended() {
    let (_folder, journal) = journal();
    let waiting = journal.create(flow(vec![perform("ask", Action::Approval)])).unwrap();
    World::default().drive(waiting, Drive::default());
    let ended = [(); 3].map(|()| finished(&journal).run_id);
    let prune = |days: u64, keep| {
        journal.prune(Retention { older_than: Duration::from_secs(days * 86_400), keep })
    };
    assert_eq!((prune(1, 0).unwrap(), prune(0, 1).unwrap()), (0, 2));
    let left = journal.list(&Filter::default()).unwrap();
    assert_eq!((&left[0].run_id, left[1].state, left.len()), (&ended[2], State::Waiting, 2));
    left.iter().for_each(|run| drop(journal.verify(&run.run_id, None).unwrap()));
}

#[test]
fn a_newer_journal_is_refused() {
    let (folder, _) = journal();
    let database = Connection::open(folder.path().join("journal.db")).unwrap();
    database.pragma_update(None, "user_version", 99).unwrap();
    assert!(Journal::open(folder.path()).err().unwrap().message.contains("version 99"));
}

#[test]
fn the_deepest_program_and_value_are_read_back() {
    let (_folder, journal) = journal();
    let deep = (1..limits::VALUE_DEPTH).fold(json!([]), |inner, _| json!([inner]));
    let values = vec![Expr::Literal(Value::try_from(deep.clone()).unwrap())];
    let nest = |inner, _| repeat("loop", 1, vec![inner]);
    let run = journal
        .create(flow(vec![(0..limits::NESTING).fold(at("end", Kind::Return { values }), nest)]));
    let id = run.unwrap().summary.run_id;
    World::default().drive(journal.claim(&id).unwrap(), Drive::default());
    assert_eq!(journal.standing(&id).unwrap().ending.content, deep);
    let export = serde_json::to_string(&journal.export(&id).unwrap()).unwrap();
    Export::parse(&export).unwrap().verify(None).unwrap();
}

fn any_json() -> impl Strategy<Value = Json> {
    let number = "-?(0|[1-9][0-9]{0,30})(\\.[0-9]{1,30})?([eE][-+]?[0-9]{1,3})?";
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<f64>().prop_map(Json::from),
        any::<String>().prop_map(Json::from),
        number.prop_map(|digits| serde_json::from_str(&digits).unwrap()),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        let fields = prop::collection::vec((any::<String>(), inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Json::from),
            fields.prop_map(Json::from_iter)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn any_value_comes_out_of_a_pinned_run_and_its_export_unchanged(value in any_json()) {
        let (_folder, journal) = journal();
        let values = vec![Expr::Literal(Value::try_from(value.clone()).unwrap())];
        let id = journal.create(flow(vec![at("end", Kind::Return { values })])).unwrap().summary.run_id;
        World::default().drive(journal.claim(&id).unwrap(), Drive::default());
        prop_assert_eq!(journal.standing(&id).unwrap().ending.content, value);
        let export = format!("{:#}", json!(journal.export(&id).unwrap()));
        prop_assert!(Export::parse(&export).unwrap().verify(None).is_ok());
    }
}
