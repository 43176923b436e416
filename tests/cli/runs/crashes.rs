//! Killing a run's process, and filling its disk.

use std::collections::HashMap;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::{calling, id_of, targets, user_of};
use crate::serve::peers::{eventually, signal};
use crate::support::{Graph, Mock, Ran, Reply, User, each};

const KILLS: usize = 200;
const TURNS: usize = 4;

/// Each turn writes twice in a sub-flow and, beside that, for three items at once.
fn save_busy_flow(user: &User) {
    let pair = Graph::sub("pair", &["prefix: String"], &[])
        .value("x", "-x")
        .value("y", "-y")
        .op("first", "string.concat", &["in.prefix", "x"])
        .op("second", "string.concat", &["in.prefix", "y"])
        .tool("one", "write_demo", json!({}))
        .tool("look", "read_demo", json!({"key": "any"}))
        .tool("two", "write_demo", json!({}))
        .data("first", "one.key")
        .data("second", "two.key")
        .exec("in > one > look > two > out");
    let main = Graph::main("busy", "Json", &["turns: List<String>"])
        .each("turn", "start.turns")
        .call("pair", "pair.rocketflow")
        .data("turn.item", "pair.prefix")
        .value("letters", json!(["-a", "-b", "-c"]))
        .add("spread", "forEachCompletable", json!({}))
        .data("letters", "spread.list")
        .op("key", "string.concat", &["turn.item", "spread.item"])
        .tool("each", "write_demo", json!({}))
        .data("key", "each.key")
        .add("gather", "listCompletable", json!({}))
        .data("key", "gather.item")
        .add("join", "allOf", json!({}))
        .end("end", "start.turns")
        .exec("start > turn.body > pair > join.1; turn.body > spread.body > each > gather > join.2")
        .exec("turn.done > end");
    user.save_flow("pair.rocketflow", &pair);
    user.save_flow("busy.rocketflow", &main);
}

fn spawn(user: &User, arguments: &[&str]) -> Child {
    user.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

/// Kills the process a moment after some more requests have arrived. Gives its answer if it ended first.
fn run_and_kill(
    user: &User,
    api: &Mock,
    arguments: &[&str],
    random: &mut fastrand::Rng,
) -> Option<Value> {
    let (awaited, moment) = (api.count() + random.usize(1..4), random.u64(0..4000));
    let mut child = spawn(user, arguments);
    while api.count() < awaited && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_micros(200));
    }
    thread::sleep(Duration::from_micros(moment));
    child.kill().unwrap();
    let ran = finish(child);
    ran.code.map(|_| ran.json())
}

#[test]
fn a_run_that_is_killed_anywhere_repeats_and_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(53);
    let (mut kills, mut doubts) = (0, 0);
    while kills < KILLS {
        let api = Mock::ok();
        let user = user_of(&api);
        save_busy_flow(&user);
        let turns: Vec<_> = (0..TURNS).map(|turn| format!("t{turn}")).collect();
        let input = json!({ "turns": turns }).to_string();
        let mut answer =
            run_and_kill(&user, &api, &["flow", "run", "busy.rocketflow", &input], &mut random);
        let id = user.newest_run();
        let mut retries = HashMap::<String, usize>::new();
        loop {
            let mut next = vec!["runs", "resume", &id];
            match &answer {
                None => kills += 1,
                Some(ended) if ended["state"] == "completed" => break,
                Some(doubt) => {
                    assert_eq!(doubt["code"], "RUN-004", "{doubt}");
                    doubts += 1;
                    let step = &doubt["inDoubt"][0];
                    let target = format!("/write/{}", step["input"]["key"].as_str().unwrap());
                    let has_arrived = targets(&api).contains(&target);
                    *retries.entry(target).or_default() += usize::from(!has_arrived);
                    let verdict = if has_arrived { "--skip" } else { "--retry" };
                    next.extend([verdict, "--step", step["step"].as_str().unwrap()]);
                }
            }
            answer = run_and_kill(&user, &api, &next, &mut random);
        }
        assert_eq!(answer.unwrap()["content"], json!(turns));
        let sent = targets(&api);
        for (turn, end) in
            turns.iter().flat_map(|turn| ["x", "y", "a", "b", "c"].map(|end| (turn, end)))
        {
            let target = format!("/write/{turn}-{end}");
            let count = sent.iter().filter(|sent| **sent == target).count();
            // A request may still be on its way when the test decides that it never arrived.
            let most = 1 + retries.get(&target).unwrap_or(&0);
            assert!((1..=most).contains(&count), "{target} was sent {count} times");
        }
        user.ok(&["runs", "verify", &id]);
    }
    assert!(doubts > 20, "only {doubts} kills left a write in doubt");
}

/// Holds up the first request for `stuck`, and answers the rest at once.
fn stuck_once() -> Mock {
    let is_first = std::sync::atomic::AtomicBool::new(true);
    Mock::new(move |request| {
        if request.target.ends_with("/stuck")
            && is_first.swap(false, std::sync::atomic::Ordering::SeqCst)
        {
            thread::sleep(Duration::from_secs(60));
        }
        Reply::json("{}")
    })
}

pub fn start_until_stuck(tool: &str) -> (Mock, User, Child) {
    let api = stuck_once();
    let user = user_of(&api);
    user.save_flow("f.rocketflow", &calling("f", tool, &["first", "stuck", "last"]));
    let child = spawn(&user, &["flow", "run", "f.rocketflow"]);
    eventually("the run is stuck", || api.count() == 2);
    (api, user, child)
}

#[test]
fn resuming_does_not_repeat_a_step_inside_a_sub_flow_or_read_its_edited_file() {
    let api = stuck_once();
    let user = user_of(&api);
    let inner = Graph::sub("inner", &[], &[])
        .tool("done", "write_demo", json!({"key": "done"}))
        .tool("stuck", "read_demo", json!({"key": "stuck"}))
        .exec("in > done > stuck > out");
    user.save_flow("inner.rocketflow", &inner);
    let main = Graph::main("f", "void", &[]).call("a", "inner").call("b", "inner").end("end", "");
    user.save_flow("f.rocketflow", &main.exec("start > a > b > end"));
    let mut child = spawn(&user, &["flow", "run", "f.rocketflow"]);
    eventually("the run is stuck", || api.count() == 2);
    child.kill().and_then(|()| child.wait()).unwrap();
    user.write("project/inner.rocketflow", "broken");
    user.ok(&["runs", "resume", &user.newest_run()]);
    let (done, stuck) = ("/write/done", "/read/stuck");
    assert_eq!(targets(&api), [done, stuck, stuck, done, stuck]);
}

#[test]
fn of_processes_that_resume_one_run_only_one_executes_it() {
    let (api, user, mut child) = start_until_stuck("write_demo");
    let id = user.newest_run();
    user.fails(&["runs", "resume", &id, "--retry"], "RUN-002");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(user.all_runs()[0]["state"], "interrupted");
    user.fails(&["runs", "resume", &id, "--retry", "--step", "first"], "RUN-003");
    let resume: &[&str] = &["runs", "resume", &id, "--retry"];
    for answer in user.run_together(&[resume; 8]).iter().map(Ran::json) {
        assert!(answer["state"] == "completed" || answer["code"] == "RUN-002", "{answer}");
    }
    assert_eq!(targets(&api), ["/write/first", "/write/stuck", "/write/stuck", "/write/last"]);
}

#[test]
fn a_flow_that_is_called_as_a_tool_is_found_again() {
    for stop in ["INT", "KILL"] {
        let api = stuck_once();
        let user = user_of(&api);
        user.shelve("child", &calling("child", "write_demo", &["first", "stuck", "last"]));
        let parent = Graph::main("parent", "void", &[]).tool("call", "child_flows", json!({}));
        user.save_flow("f.rocketflow", &parent.end("end", "").exec("start > call > end"));
        let process = spawn(&user, &["flow", "run", "f.rocketflow"]);
        eventually("the child is stuck", || api.count() == 2);
        signal(&process, stop);
        finish(process);
        let runs = user.all_runs();
        let (child, parent) = (id_of(&runs[0]), id_of(&runs[1]));
        let doubt = user.fails(&["runs", "resume", parent, "--retry"], "RUN-004");
        assert!(doubt["fix"].as_str().unwrap().contains(child), "{doubt}");
        user.ok(&["runs", "resume", child, "--skip"]);
        assert_eq!(user.ok(&["runs", "resume", parent, "--retry"])["state"], "completed");
        assert_eq!(targets(&api), ["/write/first", "/write/stuck", "/write/last"]);
    }
}

#[test]
fn ctrl_c_sets_a_run_aside() {
    let (api, user, child) = start_until_stuck("read_demo");
    signal(&child, "INT");
    let stopped = finish(child).fails("RUN-006");
    assert_eq!(user.ok(&["runs", "resume", id_of(&stopped)])["state"], "completed");
    assert_eq!(targets(&api), ["/read/first", "/read/stuck", "/read/stuck", "/read/last"]);
}

#[test]
fn cancelling_reaches_another_process_and_names_its_open_write() {
    let (api, user, child) = start_until_stuck("write_demo");
    let cancelled = user.ok(&["runs", "cancel", &user.newest_run()]);
    assert_eq!(
        (&cancelled["state"], each(&cancelled["inDoubt"], "step")),
        (&json!("cancelled"), vec!["stuck"])
    );
    finish(child).fails("RUN-005");
    user.fails(&["runs", "resume", id_of(&cancelled), "--retry"], "RUN-005");
    assert_eq!(api.count(), 2);
}

#[test]
fn a_full_disk_fails_the_run_and_leaves_the_journal_whole() {
    let api = Mock::always(Reply::json(json!("x".repeat(100_000))));
    let user = user_of(&api);
    let keys: Vec<_> = (0..40).map(|number| format!("k{number}")).collect();
    user.save_flow(
        "f.rocketflow",
        &calling("f", "read_demo", &Vec::from_iter(keys.iter().map(String::as_str))),
    );
    // A limit on the size of files fails a write as a full disk does.
    let ran = user.shell("trap '' XFSZ; ulimit -f 1000; flowmcp flow run f.rocketflow").output();
    let failure = Ran::from(ran.unwrap()).fails("RUN-007");
    assert!(failure["fix"].as_str().unwrap().contains("disk space"), "{failure}");
    let (id, sent) = (user.newest_run(), api.count());
    assert!((2..40).contains(&sent), "{sent}");
    user.ok(&["runs", "verify", &id]);
    assert_eq!(user.ok(&["runs", "resume", &id])["state"], "completed");
    assert_eq!(api.count(), 41);
}
