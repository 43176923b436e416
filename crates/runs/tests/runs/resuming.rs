use std::thread;
use std::time::Duration;

use flowmcp_flow::ir::{Action, Kind};
use flowmcp_runs::{Doubt, Drive, NewRun, Request, State};
use flowmcp_tool::Code;
use serde_json::json;

use crate::support::{World, at, flow, journal, perform, repeat, tool};

const MOMENT: Duration = Duration::from_millis(300);

fn decision(step: &str, approved: bool) -> Request {
    Request::Decide { step: step.into(), approved, note: "fine".into(), by: "ada".into() }
}

#[test]
fn effects_are_named_by_their_path_and_turn() {
    let ((_folder, journal), world) = (journal(), World::default());
    let inner = repeat("in", 2, vec![tool("a/b", "write")]);
    let run = journal.create(flow(vec![repeat("out", 2, vec![inner]), tool("z", "read")]));
    let standing = world.drive(run.unwrap(), Drive::default());
    assert_eq!((standing.state, standing.ending.content), (State::Completed, json!("z")));
    let path = |outer, inner| format!(r#"out[{outer}]/in[{inner}]/"a/b""#);
    assert_eq!(world.calls(), [path(0, 0), path(0, 1), path(1, 0), path(1, 1), "z".into()]);
}

#[test]
fn a_write_without_a_result_is_in_doubt_until_a_person_decides() {
    let ((_folder, journal), world) = (journal(), World::default());
    let run = journal.create(flow(vec![tool("a", "write"), tool("b", "hang"), tool("c", "write")]));
    let id = run.as_ref().unwrap().summary.run_id.clone();
    assert!(world.drive_for(run.unwrap(), Drive::default(), MOMENT).is_none());
    assert_eq!(journal.find(&id).unwrap().state, State::Interrupted);

    let resume = |doubt| {
        world.drive_for(
            journal.claim(&id).unwrap(),
            Drive { doubt, ..Drive::default() },
            MOMENT * 10,
        )
    };
    let doubt = resume(None).unwrap();
    assert_eq!((doubt.state, &*doubt.ending.in_doubt[0].step), (State::InDoubt, "b"));
    assert_eq!(resume(None).unwrap().head, doubt.head);
    assert_eq!(world.calls(), ["a", "b"]);

    assert!(resume(Some(Doubt::Retry)).is_none());
    assert_eq!(resume(Some(Doubt::Skip)).unwrap().state, State::Completed);
    assert_eq!(world.calls(), ["a", "b", "b", "c"]);
    journal.verify(&id, None).unwrap();
}

#[test]
fn all_branches_end_and_the_first_in_order_gives_the_fault() {
    let ((_folder, journal), world) = (journal(), World::default());
    let slow = vec![tool("a", "read"), tool("b", "read"), tool("late", "fail")];
    let branches =
        vec![slow, vec![tool("early", "fail")], vec![tool("c", "write"), tool("d", "write")]];
    let run =
        journal.create(flow(vec![at("fork", Kind::Parallel { branches }), tool("never", "read")]));
    let standing = world.drive(run.unwrap(), Drive::default());
    assert_eq!(standing.ending.fault.unwrap().message, "late broke");
    let mut calls = world.calls();
    calls.sort();
    assert_eq!(calls, ["a", "b", "c", "d", "early", "late"]);
}

#[test]
fn an_approval_frees_the_run_and_the_first_decision_stands() {
    let ((_folder, journal), world) = (journal(), World::default());
    let run =
        journal.create(flow(vec![tool("a", "write"), perform("ask", Action::Approval)])).unwrap();
    let summary = run.summary.clone();
    let waiting = world.drive(run, Drive::default());
    assert_eq!((waiting.state, &*waiting.ending.waiting[0].step), (State::Waiting, "ask"));
    let resume = || world.drive(journal.claim(&summary.run_id).unwrap(), Drive::default());
    assert_eq!(resume().head, waiting.head);

    journal.request(&summary, &decision("ask", false)).unwrap();
    assert_eq!(journal.request(&summary, &decision("ask", true)).unwrap_err().code, Code::RunState);
    assert_eq!(resume().ending.content, json!({"approved": false, "note": "fine", "by": "ada"}));
    assert_eq!(world.calls(), ["a"]);
}

#[test]
fn a_held_run_hears_decisions_and_cancellations() {
    let ((_folder, journal), world) = (journal(), World::default());
    let branches = vec![
        vec![tool("stuck", "hang")],
        vec![perform("ask", Action::Approval), tool("b", "read")],
    ];
    let run = journal.create(flow(vec![at("fork", Kind::Parallel { branches })])).unwrap();
    let summary = run.summary.clone();
    let standing = thread::scope(|scope| {
        let driver = scope.spawn(|| world.drive(run, Drive::default()));
        assert_eq!(journal.claim(&summary.run_id).err().unwrap().code, Code::RunBusy);
        journal.request(&summary, &decision("ask", true)).unwrap();
        while world.calls().len() < 2 && !driver.is_finished() {
            thread::sleep(Duration::from_millis(10));
        }
        journal.request(&summary, &Request::Cancel { by: "ada".into() }).unwrap();
        driver.join().unwrap()
    });
    assert_eq!((standing.state, &*standing.ending.in_doubt[0].step), (State::Cancelled, "stuck"));
    assert_eq!(world.calls(), ["stuck", "b"]);
    assert_eq!(journal.claim(&summary.run_id).err().unwrap().code, Code::RunState);
}

#[test]
fn many_runs_share_a_journal_and_an_id_is_taken_once() {
    let ((_folder, journal), world) = (journal(), World::default());
    let start = |number: usize| {
        let new = flow(vec![repeat("each", 10, vec![tool("a", "write")])]);
        let run = journal.create(NewRun { id: Some(format!("run-{}", number / 2)), ..new });
        run.map(|run| world.drive(run, Drive::default()).run_id).map_err(|error| error.code)
    };
    let ends: Vec<_> = thread::scope(|scope| {
        let runs: Vec<_> = (0..32).map(|number| scope.spawn(move || start(number))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert_eq!(ends.iter().filter(|end| **end == Err(Code::RunState)).count(), 16);
    assert_eq!(world.calls().len(), 160);
    for id in ends.iter().flatten() {
        assert_eq!(journal.verify(id, None).unwrap().events, 32);
    }
}
