//! `docs/security.md` names a test for each statement. Those that fit no other topic are here.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use flowmcp_tool::CallContext;
use serde_json::json;

use crate::support::{
    Demo, Graph, KEY, Mock, Reply, SCHEMA_FILE, User, cached, files_under, get, hooks, keyed,
    mentions, with,
};

fn test_names() -> HashSet<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["crates", "src", "tests"].into_iter().flat_map(|it| files_under(&root.join(it)));
    let mut names = HashSet::new();
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let text = fs::read_to_string(file).unwrap().replace("#[tokio::test", "#[test");
        let after_marks = text.split("#[test").skip(1);
        let found = after_marks.filter_map(|rest| rest.split_once("fn ")?.1.split('(').next());
        names.extend(found.map(str::to_owned));
    }
    let suites = include_str!("../../xtask/src/e2e/mod.rs").split("(\"").skip(1);
    names.extend(suites.filter_map(|rest| Some(format!("e2e:{}", rest.split_once('"')?.0))));
    names
}

#[test]
fn each_statement_names_tests_that_exist() {
    let page = include_str!("../../docs/security.md").replace("\n  ", " ");
    let is_row = |line: &str| line.starts_with("| ") && !line.starts_with("| What |");
    let statements: Vec<_> = page.lines().filter(|it| it.starts_with("- ") || is_row(it)).collect();
    assert!(statements.len() > 40);
    let known = test_names();
    for statement in statements {
        let comment = statement.split_once("<!--").and_then(|(_, rest)| rest.split_once("-->"));
        let named: Vec<_> = comment.unwrap_or_default().0.split_whitespace().collect();
        assert!(!named.is_empty(), "no test is named for: {statement}");
        for name in named {
            assert!(known.contains(name), "there is no test {name}");
        }
    }
}

#[test]
fn only_four_headers_follow_a_redirect_to_another_origin() {
    let other = Mock::ok();
    let location = other.url.clone();
    let headers = json!({"Accept": "a/b", "Accept-Language": "de", "Content-Type": "c/d", "User-Agent": "e", "Cookie": "f=g", "X-Account": "h"});
    let main = with(keyed(get("/", &[])), json!({"headers": headers}));
    Demo::new(Mock::new(move |_| Reply::redirect(307, &location)), main, "").call(&[]).ok();
    let sent = other.last().headers;
    for (name, value) in headers.as_object().unwrap() {
        let follows = !["Cookie", "X-Account"].contains(&name.as_str());
        assert_eq!(sent.get(&name.to_lowercase()).is_some_and(|it| it == value), follows, "{name}");
    }
}

#[test]
fn a_schema_gets_only_the_keys_that_it_names() {
    let seen = "executeRequest: (all) => ({ response: [...JSON.stringify(all)].join(' ') })";
    let demo = Demo::new(Mock::ok(), keyed(get("/", &[])), &hooks(seen));
    demo.user.write(".flowmcp/.env", format!("API_KEY={KEY}\nOTHER_KEY=not-for-this-one\n"));
    let seen = demo.content(&[]).as_str().unwrap().replace(' ', "");
    assert!(seen.contains(KEY) && !seen.contains("not-for-this-one"), "{seen}");

    let asking =
        with(keyed(get("/", &[])), json!({"headers": {"X": "{{SERVER_PARAM:OTHER_KEY}}"}}));
    demo.user.write(SCHEMA_FILE, crate::support::schema(&demo.api.url, asking));
    mentions(demo.call(&[]).stdout, &["OTHER_KEY, which requiredServerParams does not list"]);
    assert_eq!(demo.api.count(), 0);
}

#[test]
fn masking_misses_a_scrambled_key_and_a_very_short_one() {
    let both = "executeRequest: ({ struct }) => {
        const key = struct.headers['X-Api-Key']
        return { response: [key, [...key].reverse().join('')] }
    }";
    let demo = Demo::new(Mock::ok(), keyed(get("/", &[])), &hooks(both));
    assert_eq!(demo.content(&[]), json!(["***", KEY.chars().rev().collect::<String>()]));
    demo.user.write(".flowmcp/.env", "API_KEY=abc");
    assert_eq!(demo.content(&[]), json!(["abc", "cba"]));
}

#[test]
fn what_is_kept_is_out_of_other_users_reach() {
    let Demo { user, api } = Demo::of(cached(get("/", &[])));
    let document =
        json!({"openapi": "3.0.3", "servers": [{"url": api.url}], "paths": {"/": {"get": {}}}});
    user.write("project/shop.json", document.to_string());
    user.write("project/a.fml", "return 1;");
    // The folder itself is the user's own here, and open to all.
    let own = files_under(&user.path(".flowmcp"));
    for line in [
        "call run_demo",
        "flow run a.fml",
        "server add notes --no-check -- notes",
        "openapi add shop.json --namespace shop",
        "env backup",
    ] {
        user.ok(&line.split(' ').collect::<Vec<_>>());
    }
    let kept = files_under(&user.path(".flowmcp"));
    assert!(kept.len() >= own.len() + 6, "{kept:?}");
    for file in kept.iter().filter(|file| !own.contains(file)) {
        let about = file.metadata().unwrap();
        assert!(about.len() == 0 || about.permissions().mode() & 0o077 == 0, "{file:?}");
    }
}

#[test]
fn a_secret_in_a_flows_input_is_recorded() {
    let user = User::new();
    let flow =
        Graph::main("keep", "void", &["password: String"]).end("end", "").exec("start > end");
    user.write("project/f.rocketflow", flow.to_string());
    let run = user.ok(&["flow", "run", "f.rocketflow", "password=open-sesame"]);
    mentions(user.ok(&["runs", "events", run["runId"].as_str().unwrap()]), &["open-sesame"]);
}

#[test]
fn a_call_has_thirty_seconds_by_default() {
    assert_eq!(CallContext::default().timeout.as_secs(), 30);
}

#[test]
fn a_file_past_its_limit_is_refused() {
    let user = User::with_schema("");
    for (file, bytes, command, limit) in [
        (SCHEMA_FILE, 16_000_000, "list", "16 MB"),
        ("project/a.rocketflow", 32 << 20, "flow check a.rocketflow", "32 MiB"),
        ("project/a.json", 200_000_000, "openapi add a.json --namespace a", "200 MB"),
    ] {
        File::create(user.path(file)).unwrap().set_len(bytes + 1).unwrap();
        mentions(user.run(&command.split(' ').collect::<Vec<_>>()).stdout, &[limit]);
    }
}
