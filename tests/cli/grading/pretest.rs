//! `grading deterministic` and `grading reload`.

use serde_json::json;

use super::{API, Author, tool};
use crate::support::{KEY, Mock, Reply, column, get, mentions, with};

#[test]
fn a_schema_that_passes_gets_partial_entries() {
    let author = Author::new();
    let result = author.user.ok(&["dev", "grading", "deterministic", "main:demo/api"]);
    assert_eq!(
        result["pretest"]["perTool"]["getItem"],
        json!({
            "working": 2, "total": 2, "bar": 2, "parameterless": false, "class": "normal",
            "level": "schema-validatable", "maxResponseBytes": 11, "large": false, "extreme": false,
        })
    );
    assert_eq!((&result["validate"]["status"], &result["hints"]), (&json!(true), &json!([])));
    assert_eq!((&result["gradingsWritten"], &result["rollupGrade"]), (&json!(2), &json!("B")));
    assert_eq!(result["indexPath"], "~/.flowmcp/grading/providers/demo/index.json");
    let entry = &author.entries("providers/demo/api/tools/getItem")[0];
    assert_eq!(
        (&entry["gradingMode"], &entry["grader"]),
        (&json!("partial"), &json!({"kind": "script"}))
    );
    assert_eq!(
        author.stored("providers/demo/api/tools/getItem/tests/test-2.json")["response"],
        json!({"ok": true})
    );
    mentions(author.user.on_terminal(&["grading", "det", "demo/api"], &[]), &["2 of 2 tests work"]);
}

#[test]
fn empty_failed_and_repeated_tests_do_not_work() {
    let author = Author::of(Mock::new(|request| match &request.target["/items/".len()..] {
        "list" => Reply::json("[ ]"),
        "object" => Reply::json("{}"),
        "null" => Reply::json("null"),
        "blank" => Reply::new(200, "text/plain", " \n"),
        "gone" => Reply::new(404, "text/plain", "no"),
        _ => Reply::new(201, "application/json", "0"),
    }));
    let ids = ["zero", "zero", "list", "object", "null", "blank", "gone"];
    author.schema("demo/api", json!({"tools": {"getItem": tool(&ids)}}));
    let result = author.run("det demo/api").fails("GRD-005");
    let pretest = &result["pretest"];
    assert_eq!(
        column(&pretest["results"], "working"),
        json!([true, false, false, false, false, false, false])
    );
    assert_eq!(pretest["toolsBelowThreshold"], json!(["getItem (1/2)"]));
    assert_eq!(pretest["stopReason"], "tools-below-2-working-downloadable-tests");
    assert_eq!(pretest["results"][6]["httpStatus"], 404);
    mentions(&result["hints"], &["pretest: DPT-008: getItem: test 2", "DPT-004", "DPT-003"]);
    assert_eq!(author.entries("providers/demo/api/tools/getItem")[0]["grade"], "F");
}

#[test]
fn a_tool_without_input_passes_with_one_test_in_its_entry_too() {
    let author = Author::new();
    let ping = with(get("/ping", &[]), json!({"tests": [{"_description": "Is up"}]}));
    author.schema("demo/api", json!({"tools": {"getPing": ping}}));
    assert_eq!(
        author.ok("det demo/api")["pretest"]["perTool"]["getPing"]["class"],
        "parameterless"
    );
    assert_eq!(author.entries("providers/demo/api/tools/getPing")[0]["grade"], "B");
}

#[test]
fn an_extreme_response_lowers_the_entry() {
    let author = Author::of(Mock::new(|request| {
        let length = if request.target.ends_with("one") { (10 << 20) + 1 } else { 1 };
        Reply::new(200, "text/csv", "x".repeat(length))
    }));
    assert_eq!(author.ok("det demo/api")["pretest"]["perTool"]["getItem"]["extreme"], true);
    let entry = &author.entries("providers/demo/api/tools/getItem")[0];
    assert_eq!(
        column(&entry["gradings"], "dimension"),
        json!(["outputSchemaMatch", "responseSizeWithinLimit"])
    );
    assert_eq!(entry["grade"], "C");
}

#[test]
fn stored_responses_last_until_the_schema_changes() {
    let author = Author::new();
    let from_cache = |words| author.ok(words)["pretest"]["fromCache"] == true;
    assert!(!from_cache("det demo/api") && from_cache("det demo/api"));
    assert_eq!(author.api.count(), 2);
    assert!(!from_cache("det demo/api --force"));
    assert_eq!(author.ok("reload demo")["schemas"][0]["testsWritten"], 2);
    assert_eq!(author.api.count(), 6);

    let handlers = "export const handlers = () => ({ getItem: { postRequest: async () => ({ response: [] }) } })";
    author.user.write(API, author.user.text_of(API) + handlers);
    author.run("det demo/api").fails("GRD-005");
}

#[test]
fn a_run_without_a_connection_spoils_no_later_one() {
    use std::io::Write;
    let calls = std::sync::atomic::AtomicUsize::new(0);
    let author = Author::of(Mock::raw(move |_, stream| {
        match calls.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
            0 | 1 => Ok(()),
            _ => stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\nfine"),
        }
    }));
    author.schema("demo/api", json!({"tools": {"getItem": tool(&["private-1", "private-2"])}}));
    assert_eq!(author.emit("demo")["gatedAreas"].as_array().unwrap().len(), 3);
    assert!(
        author
            .island()
            .iter()
            .all(|(path, text)| !path.ends_with("test-1.json") && !text.contains("private-"))
    );
    author.ok("det demo/api");
}

#[test]
fn keys_are_withheld_until_allowed_and_neither_they_nor_requests_are_stored() {
    let author =
        Author::of(Mock::new(|request| Reply::json(json!({"you": request.headers["x-key"]}))));
    let tools = json!({"getItem": tool(&["private-1", "private-2"])});
    let main = json!({"requiredServerParams": ["DEMO_KEY"], "headers": {"x-key": "{{DEMO_KEY}}"}, "tools": tools});
    author.schema("demo/api", main);
    author.user.write(".flowmcp/.env", format!("DEMO_KEY={KEY}"));

    let gated = author.run("det demo/api").fails("GRD-005");
    assert_eq!(gated["pretest"]["stopReason"], "key-gated-not-evaluable-without-key");
    assert_eq!((author.api.count(), &gated["gradingsSkipped"][0]["tool"]), (0, &json!("getItem")));

    author.run("det demo/api --with-keys").hides(KEY).ok();
    assert_eq!(author.api.last().headers["x-key"], KEY);
    author
        .user
        .run_with_env(&["grading", "det", "demo"], &[("FLOWMCP_GRADING_USE_KEYS", "Yes")])
        .ok();
    let config =
        with(author.user.json_of(".flowmcp/config.json"), json!({"grading": {"useKeys": true}}));
    author.user.write(".flowmcp/config.json", config.to_string());
    assert_eq!(author.emit("demo")["useKeys"], true);
    author.grade("demo/api", 4);
    assert!(author.island().values().all(|text| !text.contains(KEY) && !text.contains("private-")));
}

#[test]
fn a_tool_or_one_test_can_be_the_target() {
    let author = Author::new();
    author.schema(
        "demo/api",
        json!({"tools": {"getItem": tool(&["a", "b"]), "getThin": tool(&["c"])}}),
    );
    author.schema("demo/more", json!({}));
    let result = author.ok("det demo/tool/getItem/tests/2");
    assert_eq!((author.api.count(), &result["gradingsWritten"]), (2, &json!(1)));
    assert_eq!(
        (&result["testScope"]["testIndex"], &result["testScope"]["working"]),
        (&json!(2), &json!(true))
    );
    mentions(&result["note"], &["api, more"]);
    for target in [
        "demo/tool/getItem/tests/3",
        "demo/tool/getItem/tests/0",
        "demo/tool/nope",
        "demo/nope",
        "demo/../x",
    ] {
        author.run(&format!("det {target}")).fails("GRD-001");
    }
    mentions(author.run("det dmeo").fails("SRC-001"), &["Did you mean demo?"]);

    let all = author.run("det providers/demo/").fails("GRD-005");
    assert_eq!(column(&all["schemas"], "pretestOk"), json!([false, true]));
}

#[test]
fn a_malformed_or_broken_schema_fails() {
    let author = Author::new();
    author.schema("demo/api", json!({"description": 7}));
    mentions(&author.run("det demo/api").fails("GRD-005")["hints"], &["structural: "]);
    author.schema("demo/api", json!({}));
    author.user.write("catalog/providers/demo/cut.mjs", "export const main = {");
    let all = author.run("det demo").fails("GRD-005");
    assert_eq!(
        (column(&all["schemas"], "status"), &all["rollupGrade"]),
        (json!([true, false]), &json!("F"))
    );
}

#[test]
fn no_save_writes_nothing() {
    let author = Author::new();
    assert_eq!(author.ok("det demo --no-save")["saved"], false);
    assert_eq!(author.emit("demo --no-save")["promptsPath"], json!(null));
    assert!(!author.user.path(super::ISLAND).exists());

    let (scores, before) = (author.sheet("demo", 4), author.island());
    assert_eq!(author.consume("demo --no-save", &scores).ok()["rollupStatus"], "not-saved");
    assert_eq!(author.island(), before);
}

#[test]
fn a_tool_that_may_write_is_called_only_when_that_is_allowed() {
    let author = Author::new();
    let changed = |ids, changes| with(tool(ids), changes);
    let meta = |is_read_only| {
        json!({
            "isReadOnly": is_read_only, "isConcurrencySafe": true, "isDestructive": false,
            "searchHint": "items", "aliases": [], "alwaysLoad": false,
        })
    };
    let tools = json!({
        "dropItem": changed(&["a", "b"], json!({"method": "DELETE"})),
        "bumpItem": changed(&["c", "d"], json!({"meta": meta(false)})),
        "findItem": changed(&["e", "f"], json!({"method": "POST", "meta": meta(true)})),
    });
    author.schema("demo/api", json!({"tools": tools}));
    let called = || -> String {
        author.api.requests().iter().map(|it| &it.target["/items/".len()..]).collect()
    };

    let gated = author.run("det demo/api").fails("GRD-005");
    assert_eq!(gated["pretest"]["stopReason"], "write-gated-not-evaluable-without-writes");
    assert_eq!(gated["gradingsSkipped"][1]["tool"], "bumpItem");
    mentions(&gated["hints"][0], &["DPT-010: dropItem", "--with-writes"]);
    author.emit("demo");
    assert_eq!(called(), "ef");

    author.ok("det demo/api --with-writes");
    author.ok("det providers/demo/api.mjs");
    assert_eq!(called(), "efabcd");
    author.ok("reload demo/api");
    assert_eq!(called(), "efabcdef");
}
