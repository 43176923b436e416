use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::Editor;
use crate::support::{Graph, User};

#[test]
fn a_file_that_changed_on_disk_is_not_overwritten() {
    let editor = Editor::open(User::new());
    let file = editor.user.write("project/a.rocketflow", "\u{feff}{}\r\n");
    let read = editor.ok("read", json!({"path": "a.rocketflow"}));
    assert_eq!(read["text"], "{}\r\n");
    let saving = |version| json!({"path": "a.rocketflow", "text": "{ }\r\n", "version": version});
    let saved = editor.ok("save", saving(&read["version"]));
    assert_eq!(fs::read_to_string(&file).unwrap(), "\u{feff}{ }\r\n");

    fs::write(&file, "theirs").unwrap();
    editor.fails("save", saving(&saved["version"]), "EDT-003");
    editor.fails("save", saving(&json!(null)), "EDT-003");
    assert_eq!(fs::read_to_string(&file).unwrap(), "theirs");
    fs::remove_file(&file).unwrap();
    editor.fails("save", saving(&saved["version"]), "EDT-003");
}

#[test]
fn a_new_file_has_the_permissions_that_any_program_gives_it() {
    let editor = Editor::open(User::new());
    editor.ok("save", json!({"path": "new/a.rocketflow", "text": "{}", "version": null}));
    fs::create_dir(editor.user.path("usual")).unwrap();
    fs::write(editor.user.path("usual/file"), "").unwrap();
    let mode = |path| fs::metadata(editor.user.path(path)).unwrap().permissions();
    assert_eq!(
        ["project/new", "project/new/a.rocketflow"].map(mode),
        ["usual", "usual/file"].map(mode)
    );
}

#[test]
fn only_the_flows_of_its_own_folder_are_within_reach() {
    let editor = Editor::open(User::new());
    let user = &editor.user;
    let sub = Graph::sub("secret", &["hidden: Int"], &[]).exec("in > out").to_string();
    let outside = user.write("other/b.rocketflow", &sub);
    let keys = user.write("project/.flowmcp/.env", "KEY=value");
    user.write("project/settings.json", "{}");
    user.write("project/deep/prompts/agents/cook.json", "{}");
    symlink(user.path("other"), user.path("project/linked")).unwrap();
    user.write("project/.hidden/globals.json", "{}");
    symlink(user.path("project/.hidden"), user.path("project/shown")).unwrap();
    symlink(user.path("other/none.rocketflow"), user.path("project/broken.rocketflow")).unwrap();
    symlink(keys, user.path("project/keys.rocketflow")).unwrap();

    let paths = "../other/b.rocketflow linked/b.rocketflow linked/new/c.rocketflow keys.rocketflow .flowmcp/.env .flowmcp/d.rocketflow settings.json shown/globals.json broken.rocketflow";
    for path in paths.split(' ').chain([outside.to_str().unwrap(), ""]) {
        for request in ["read", "save", "check", "start"] {
            editor.fails(request, json!({"path": path, "text": "{}"}), "EDT-002");
        }
    }
    assert_eq!(fs::read_to_string(outside).unwrap(), sub);
    let files = editor.ok("files", json!({}))["files"].take();
    let paths: Vec<_> = files.as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, ["deep/prompts/agents/cook.json"]);

    let text = Graph::main("a", "void", &[]).call("call", "../other/b").to_string();
    let checked = editor.ok("check", json!({"path": "a.rocketflow", "text": text})).to_string();
    assert!(checked.contains("outside") && !checked.contains("data-in-hidden"), "{checked}");
}

#[test]
fn unsaved_text_gets_the_checkers_diagnostics_and_handles() {
    let editor = Editor::open(User::new());
    let graph = Graph::main("a", "void", &["word: String", "flag: Boolean"]);
    let graph = graph.add("if", "ifElse", json!({})).end("end", "");
    let graph = graph.exec("start > if.then > end; if.else > end");
    let check =
        |text: String| editor.ok("check", json!({"path": "new/a.rocketflow", "text": text}));

    let faulty = check(graph.to_string());
    let found = &faulty["diagnostics"][0];
    assert_eq!((&found["node"], &found["file"]), (&json!("if"), &json!("new/a.rocketflow")));
    assert_eq!(faulty["handles"]["if"]["data-in-condition"]["accepts"], json!(["Boolean", "Json"]));
    assert_eq!(faulty["inputSchema"], json!(null));

    let sound = check(graph.data("start.flag", "if.condition").to_string());
    assert_eq!(sound["diagnostics"], json!([]));
    assert_eq!(sound["inputSchema"]["required"], json!(["word", "flag"]));
    assert!(!editor.user.path("project/new").exists());

    let agent = json!({"path": "prompts/agents/cook.json", "text": r#"{"instructions": "Cook."}"#});
    assert_eq!(editor.ok("check", agent)["diagnostics"][0]["rule"], "AGN002");
}

#[test]
fn java_is_previewed_and_then_written_inside_the_folder() {
    let editor = Editor::open(User::new());
    let graph = Graph::main("echo", "Int", &["n: Int"]).end("end", "start.n").exec("start > end");
    let fields =
        |output| json!({"path": "a.rocketflow", "text": graph.to_string(), "output": output});
    let preview = editor.ok("java", fields(""));
    editor.fails("write-java", fields("../out"), "EDT-002");
    editor.ok("write-java", fields("out"));
    let pom = preview["files"].as_array().unwrap().iter().find(|file| file["path"] == "pom.xml");
    assert_eq!(
        pom.unwrap()["text"],
        fs::read_to_string(editor.user.path("project/out/pom.xml")).unwrap()
    );

    let script = Graph::main("a", "void", &[]).script("js", "return 1").end("end", "");
    let text = script.exec("start > js > end").to_string();
    editor.fails("java", json!({"path": "a.rocketflow", "text": text}), "FLW-001");
}

#[test]
fn java_is_neither_written_nor_deleted_through_a_link_that_leads_outside() {
    let editor = Editor::open(User::new());
    let user = &editor.user;
    let graph = Graph::main("echo", "Int", &["n: Int"]).end("end", "start.n").exec("start > end");
    let fields = json!({"path": "a.rocketflow", "text": graph.to_string(), "output": "out"});
    fs::create_dir_all(user.path("project/out")).unwrap();
    fs::create_dir_all(user.path("other")).unwrap();
    for name in ["pom.xml", ".flowmcp-build.json"] {
        let link = user.path("project/out").join(name);
        symlink(user.path("other/made"), &link).unwrap();
        editor.fails("write-java", fields.clone(), "EDT-002");
        assert!(!user.path("other/made").exists());
        fs::remove_file(link).unwrap();
    }

    editor.ok("write-java", fields.clone());
    let record = user.path("project/out/.flowmcp-build.json");
    let moved = fs::read_to_string(&record).unwrap().replace("\"pom.xml\"", "\"old/pom.xml\"");
    fs::write(record, moved).unwrap();
    fs::rename(user.path("project/out/pom.xml"), user.path("other/pom.xml")).unwrap();
    symlink(user.path("other"), user.path("project/out/old")).unwrap();
    editor.fails("write-java", fields, "EDT-002");
    assert!(user.path("other/pom.xml").exists());
}

#[test]
fn a_pasted_byte_order_mark_causes_no_conflict() {
    let editor = Editor::open(User::new());
    let saved = editor.ok("save", json!({"path": "a.rocketflow", "text": "\u{feff}{}"}));
    editor.ok("save", json!({"path": "a.rocketflow", "text": "{ }", "version": saved["version"]}));
}
