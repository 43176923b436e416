//! `flow run` and `runs`.

use std::fs;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::json;

use super::{asking, calling, doubling, id_of, targets, user_of};
use crate::support::{
    Demo, Graph, KEY, Mock, Reply, User, each, files_under, get, keyed, mentions,
};

#[test]
fn a_run_is_listed_shown_exported_and_verified() {
    let api =
        Mock::always(Reply::json(r#"{"wei": 123456789012345678901234567890, "price": 1.10}"#));
    let user = user_of(&api);
    assert!(user.all_runs().is_empty());
    user.save_flow("f.rocketflow", &calling("twoReads", "read_demo", &["a", "b"]));
    let [older, ran] = [(); 2].map(|()| user.ok(&["flow", "run", "f.rocketflow"]));
    let (id, head) = (id_of(&ran), ran["head"].as_str().unwrap());
    assert_eq!(each(&json!(user.all_runs()), "runId"), [id, id_of(&older)]);
    assert_eq!(user.ok(&["runs", "list", "--flow", "other"])["runs"], json!([]));

    let shown = user.ok(&["runs", "show", &id[..8], "--limit", "1"]);
    assert_eq!(
        (&shown["stepCount"], &shown["steps"][0]["input"]),
        (&json!(2), &json!({"key": "b"}))
    );
    mentions(&shown["steps"][0]["output"], &["123456789012345678901234567890", "1.10"]);
    let events = user.ok(&["runs", "events", id, "--after", "3"]);
    assert_eq!(each(&events["events"], "type"), ["step.started", "step.finished", "run.completed"]);

    user.ok(&["runs", "verify", id, "--head", head]);
    user.fails(&["runs", "verify", id_of(&older), "--head", head], "RUN-008");
    user.ok(&["runs", "export", id, "--output", "run.json"]);
    let saved = user.text_of("project/run.json");
    let piped = user.run(&["runs", "export", id]).stdout;
    for text in [piped, format!("\u{feff}{}", saved.replace('\n', "\r\n"))] {
        user.write("project/copy.json", text);
        assert_eq!(user.ok(&["runs", "verify", "copy.json", "--head", head])["events"], 6);
    }
    user.write("project/run.json", saved.replace("1.10", "1.11"));
    mentions(user.fails(&["runs", "verify", "run.json"], "RUN-008"), &["event 3"]);
    user.fails(&["runs", "show", "nothing"], "RUN-001");

    assert_eq!(user.ok(&["runs", "prune"])["deleted"], 0);
    assert_eq!(user.ok(&["runs", "prune", "--older-than", "0", "--dry-run"])["deleted"], 2);
    assert_eq!(user.ok(&["runs", "prune", "--older-than", "0", "--keep", "1"])["deleted"], 1);
    assert_eq!(user.newest_run(), id);
}

#[test]
fn wrong_input_starts_no_run() {
    let user = User::new();
    user.save_flow("f.rocketflow", &doubling());
    mentions(
        user.fails(&["flow", "run", "f.rocketflow", "N=1"], "FLW-002"),
        &["did you mean", "is missing"],
    );
    mentions(
        user.fails(&["flow", "run", "f.rocketflow", "n=1.5"], "FLW-002"),
        &["expected an Int"],
    );
    assert!(user.all_runs().is_empty());
    assert_eq!(user.ok(&["flow", "run", "f.rocketflow", "n=21"])["content"], 42);
}

#[test]
fn an_approval_ends_the_process_until_a_person_decides() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.save_flow("f.rocketflow", &asking());
    let [first, second, third] = [(); 3].map(|()| user.ok(&["flow", "run", "f.rocketflow"]));
    assert_eq!(
        (&first["state"], &first["waiting"][0]["input"]["message"]),
        (&json!("waiting"), &json!("Ship it?"))
    );
    assert_eq!(user.ok(&["runs", "resume", id_of(&first)])["state"], "waiting");
    user.fails(&["runs", "approve", id_of(&first), "--step", "before"], "RUN-003");
    assert_eq!(user.ok(&["runs", "approve", id_of(&first), "--note", "fine"])["content"], "fine");
    user.fails(&["runs", "reject", id_of(&first)], "RUN-003");
    assert_eq!(user.ok(&["runs", "reject", id_of(&second)])["content"], "no");
    assert_eq!(
        each(&user.ok(&["runs", "list", "--state", "waiting"])["runs"], "runId"),
        [id_of(&third)]
    );
    assert_eq!(user.ok(&["runs", "cancel", id_of(&third)])["state"], "cancelled");
    user.fails(&["runs", "approve", id_of(&third)], "RUN-003");
    assert_eq!(api.count(), 3);
}

#[test]
fn nobody_is_asked_to_approve_a_run_that_is_failing() {
    let api = Mock::ok();
    let user = user_of(&api);
    let flow = Graph::main("f", "void", &[])
        .add("ask", "approval", json!({"message": "Pay?"}))
        .tool("pay", "write_demo", json!({"key": "pay"}))
        .script("reserve", "throw new Error('sold out')");
    user.save_flow("f.rocketflow", &flow.exec("start > ask.approved > pay; start > reserve"));
    mentions(user.fails(&["flow", "run", "f.rocketflow"], "FLW-008"), &["sold out"]);
    assert_eq!(api.count(), 0);
}

#[test]
fn a_dry_run_sends_and_records_nothing() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.save_flow("f.rocketflow", &asking());
    let dry = user.ok(&["flow", "run", "f.rocketflow", "--dry-run"]);
    assert_eq!(each(&dry["steps"], "step"), ["before", "ask"]);
    assert_eq!(dry["steps"][0]["request"]["url"], format!("{}/write/before", api.url));
    assert_eq!((api.count(), user.path(".flowmcp/runs").exists()), (0, false));
}

#[test]
fn a_write_is_retried_only_after_an_answer() {
    let count = AtomicU32::new(0);
    let api =
        Mock::new(move |request| match (&*request.target, count.fetch_add(1, Ordering::SeqCst)) {
            ("/write/flaky", 0) => Reply::new(500, "text/plain", ""),
            ("/write/flaky", _) => Reply::json("1"),
            _ => loop {
                std::thread::park();
            },
        });
    let user = user_of(&api);
    let retries = json!({"retries": 2});
    let flow = calling("f", "write_demo", &["flaky", "silent"]);
    user.save_flow("f.rocketflow", &flow.with("flaky", retries.clone()).with("silent", retries));
    user.fails(&["flow", "run", "f.rocketflow", "--timeout", "2"], "CAL-004");
    assert_eq!(targets(&api), ["/write/flaky", "/write/flaky", "/write/silent"]);
}

#[test]
fn no_key_is_in_the_journal_which_is_the_owners_alone() {
    let api = Mock::new(|request| Reply::json(json!({"echo": request.headers["x-api-key"]})));
    let Demo { user, .. } = Demo::new(api, keyed(get("/", &[])), "");
    let flow = Graph::main("f", "Json", &[]).tool("call", "run_demo", json!({})).end("end", "call");
    user.save_flow("f.rocketflow", &flow.exec("start > call > end"));
    assert_eq!(user.ok(&["flow", "run", "f.rocketflow"])["content"], json!({"echo": "***"}));
    let stored = files_under(&user.path(".flowmcp/runs"));
    let text: String = stored
        .iter()
        .map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned())
        .collect();
    assert!(text.contains(r#""echo":"***""#) && !text.contains(KEY));
    let mode =
        |path| std::os::unix::fs::MetadataExt::mode(&user.path(path).metadata().unwrap()) & 0o777;
    assert_eq!((mode(".flowmcp/runs"), mode(".flowmcp/runs/journal.db")), (0o700, 0o600));
}

#[test]
fn a_damaged_journal_is_named_and_kept() {
    let user = User::new();
    let damage = "not a database, but long enough to have a header".repeat(50);
    user.write(".flowmcp/runs/journal.db", &damage);
    user.save_flow("f.rocketflow", &doubling());
    mentions(
        user.fails(&["flow", "run", "f.rocketflow", "n=1"], "RUN-007"),
        &["journal.db", "backup"],
    );
    assert_eq!(user.text_of(".flowmcp/runs/journal.db"), damage);
}

#[test]
fn a_terminal_shows_each_step_and_what_to_do_next() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.save_flow("f.rocketflow", &asking());
    let shown = user.on_terminal(&["flow", "run", "f.rocketflow"], &[("TERM", "xterm")]);
    let id = user.newest_run();
    mentions(
        shown,
        &["✓", "before (write_demo)", "Ship it?", &format!("flowmcp runs approve {id}")],
    );
    mentions(user.on_terminal(&["runs", "show", &id], &[]), &["waiting", "before (write_demo)"]);
}

#[test]
fn damage_to_the_journal_is_reported_and_never_gives_another_result() {
    let user = User::new();
    user.save_flow("f.rocketflow", &doubling());
    let ran = user.ok(&["flow", "run", "f.rocketflow", "n=21"]);
    let file = user.path(".flowmcp/runs/journal.db");
    let sound = std::fs::read(&file).unwrap();
    let changed = |at: usize, change: fn(&mut [u8])| {
        let mut bytes = sound.clone();
        change(&mut bytes[at..]);
        bytes
    };
    let blanked = (0..sound.len()).step_by(4096).map(|at| changed(at, |page| page[..4096].fill(0)));
    let events = (0..sound.len()).filter(|at| sound[*at..].starts_with(b"\"seq\""));
    let flipped = events.flat_map(|at| {
        [changed(at + 20, |rest| rest[0] ^= 1), changed(at + 20, |rest| rest[0] ^= 0x80)]
    });
    let mut codes = std::collections::BTreeSet::new();
    for damaged in blanked.chain(flipped).chain([sound[..sound.len() / 2].to_vec()]) {
        std::fs::write(&file, damaged).unwrap();
        let verified = user.run(&["runs", "verify", id_of(&ran)]).json();
        match verified["code"].as_str() {
            None => assert_eq!(verified["head"], ran["head"]),
            Some("RUN-007") => mentions(&verified["fix"], &["damaged", "backup"]),
            Some(code) => assert_eq!(code, "RUN-008"),
        }
        codes.insert(verified["code"].to_string());
    }
    assert_eq!(codes.len(), 3, "{codes:?}");
}

#[test]
fn a_journal_that_is_out_of_reach_is_not_an_empty_one() {
    let user = User::new();
    user.write(".flowmcp/runs", "not a folder");
    mentions(user.fails(&["runs", "list"], "CLI-002"), &[".flowmcp/runs"]);
}
