//! A disk that is full, and a home folder that cannot be written.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Demo, Graph, User, cached, files_under, get, mentions, names};

const PAGE: usize = 4096;

const WRITERS: [&[&str]; 9] = [
    &["folder", "add", "~/more"],
    &["server", "add", "notes", "--no-check", "--", "notes"],
    &["openapi", "add", "shop.json", "--namespace", "shop"],
    &["env", "backup"],
    &["schema", "new", "mine"],
    &["project", "init", "."],
    &["flow", "build", "one.rocketflow", "--out", "java"],
    &["flow", "run", "one.rocketflow"],
    &["catalog", "generate"],
];

fn demo() -> Demo {
    let demo = Demo::of(cached(get("/", &[])));
    let flow = Graph::main("one", "Int", &[]).value("n", 1).end("end", "n").exec("start > end");
    let api = json!({"openapi": "3.0.3", "servers": [{"url": demo.api.url}], "paths": {"/": {"get": {}}}});
    demo.user.write("project/one.rocketflow", flow.to_string());
    demo.user.write("project/shop.json", api.to_string());
    demo.user.write("more/providers/README.md", "More");
    demo
}

/// What the user would miss. Locks are empty.
fn contents(user: &User) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = files_under(&user.path("")).into_iter();
    let files = files.filter(|file| !file.starts_with(user.path(".flowmcp/cache")));
    let files = files.filter(|file| !file.starts_with(user.path(".flowmcp/runs")));
    files
        .map(|file| (file.clone(), fs::read(file).unwrap()))
        .filter(|it| !it.1.is_empty())
        .collect()
}

#[test]
#[ignore = "needs user namespaces; .ci/run runs it"]
fn tools_are_found_and_called_where_nothing_can_be_saved() {
    let Demo { user, api } = demo();
    let full = |args: &[&str]| user.with_free_bytes(0, args);
    let read_only = |args: &[&str]| user.with_read_only_home(args);
    for run in [&full as &dyn Fn(&[&str]) -> _, &read_only] {
        assert_eq!(names(&run(&["search", "thing"]).ok()), ["run_demo"]);
        let called = run(&["call", "run_demo"]);
        assert_eq!(called.ok()["content"], json!({"ok": true}));
        mentions(called.stderr, &["CCH-001"]);
        run(&["flow", "check", "one.rocketflow"]).ok();
    }
    assert_eq!(api.count(), 2);
}

#[test]
#[ignore = "needs user namespaces; .ci/run runs it"]
fn a_full_disk_is_named_costs_no_file_and_spoils_no_later_try() {
    for command in WRITERS {
        let user = demo().user;
        let before = contents(&user);
        let mut free = 0;
        loop {
            let ran = user.with_free_bytes(free, command);
            if ran.code == Some(0) {
                break;
            }
            mentions(&ran.hides("at path").json()["fix"], &["disk space"]);
            let after = contents(&user);
            assert!(before.iter().all(|(file, old)| after.get(file) == Some(old)), "{command:?}");
            free = PAGE.max(free * 2);
        }
        assert!(free > 0, "{command:?} wrote nothing");
    }
}

#[test]
#[ignore = "needs user namespaces; .ci/run runs it"]
fn a_read_only_home_is_named_with_what_to_do() {
    let user = demo().user;
    user.ok(&["flow", "run", "one.rocketflow"]);
    for command in WRITERS {
        let ran = user.with_read_only_home(command);
        assert_eq!(ran.code, Some(1), "{ran:?}");
        mentions(&ran.hides("at path").json()["fix"], &["writ"]);
    }
}
