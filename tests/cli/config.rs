//! `config.json`, and the `folder` commands that edit it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{User, each, get, mentions, names, schema};

const CONFIG: &str = ".flowmcp/config.json";

/// A user with these folders, each holding the tool `run_<folder>`, and no configuration.
fn with_folders(folders: &[&str]) -> User {
    let user = User::new();
    for folder in folders {
        let main = json!({"namespace": folder, "tools": {"run": get("/", &[])}});
        user.write(&format!("{folder}/providers/x/api.mjs"), schema("https://api.example", main));
    }
    user
}

fn config(user: &User) -> Value {
    serde_json::from_slice(&fs::read(user.path(CONFIG)).unwrap()).unwrap()
}

#[test]
fn a_byte_order_mark_and_crlf_are_accepted() {
    let user = with_folders(&["one"]);
    let text = "\u{feff}{\r\n\"schemaFolders\": [{\"name\": \"a\", \"path\": \"~/one\"}]\r\n}\r\n";
    user.write(CONFIG, text);
    assert_eq!(names(&user.ok(&["list"])), ["run_one"]);
}

#[test]
fn a_broken_config_is_located_and_left_alone() {
    let user = with_folders(&["one"]);
    for (text, place) in [
        ("{\n  \"schemaFolders\": [],\n}", "config.json:3:1"),
        ("{\n  \"schemaFolders\": \"~/one\"\n}", "config.json:2:"),
    ] {
        user.write(CONFIG, text);
        for command in
            [&["list"][..], &["search", "x"], &["call", "x"], &["folder", "add", "~/one"]]
        {
            mentions(&user.fails(command, "CFG-001")["error"], &[place]);
        }
        assert_eq!(fs::read_to_string(user.path(CONFIG)).unwrap(), text);
    }
    user.ok(&["version"]);
}

#[test]
fn a_path_may_be_relative_and_an_incomplete_entry_is_skipped() {
    let user = with_folders(&["one", "two"]);
    let folders =
        json!([{"name": "", "path": "~/one"}, {"name": "b"}, {"name": "c", "path": "../two/"}]);
    user.write(CONFIG, json!({"schemaFolders": folders}).to_string());
    assert_eq!(names(&user.ok(&["list"])), ["run_two"]);
}

#[test]
fn a_repeated_folder_name_fails_until_one_is_removed() {
    let user = with_folders(&["one", "two"]);
    let folders = json!([{"name": "twin", "path": "~/one"}, {"name": "twin", "path": "~/two"}]);
    user.write(CONFIG, json!({"schemaFolders": folders}).to_string());
    for command in [&["list"][..], &["schemas"], &["call", "run_one"]] {
        mentions(&user.fails(command, "CFG-002")["error"], &["Duplicate", "twin"]);
    }
    user.ok(&["folder", "remove", "twin"]);
    assert_eq!(user.ok(&["list"])["toolCount"], 1);
}

#[test]
fn a_missing_folder_is_named_and_spares_the_others() {
    let user = with_folders(&["one"]);
    let folders = json!([{"name": "a", "path": "~/gone"}, {"name": "b", "path": "~/one"}]);
    user.write(CONFIG, json!({"schemaFolders": folders}).to_string());
    let listing = user.ok(&["list"]);
    assert_eq!(names(&listing), ["run_one"]);
    mentions(&listing["problems"], &["gone"]);
}

#[test]
fn folders_are_added_and_removed_around_other_settings() {
    let user = with_folders(&["one", "two"]);
    user.write(CONFIG, r#"{"initialized": "2025-01-01", "mine": {"id": 9007199254740993}}"#);
    user.ok(&["folder", "add", "../one"]);
    user.ok(&["folder", "add", "~/two/providers/", "--name", "second"]);
    user.ok(&["folder", "add", "~/one/"]);
    assert_eq!(
        config(&user)["schemaFolders"],
        json!([
            {"name": "one", "path": user.path("one")},
            {"name": "second", "path": user.path("two")},
        ])
    );
    assert_eq!(names(&user.ok(&["list"])), ["run_one", "run_two"]);

    user.ok(&["folder", "remove", "one"]);
    assert_eq!(names(&user.ok(&["list"])), ["run_two"]);
    assert!(user.path("one/providers/x/api.mjs").exists());
    assert_eq!(config(&user)["mine"]["id"], 9_007_199_254_740_993_u64);
    assert_eq!(config(&user)["initialized"], "2025-01-01");

    user.ok(&["folder", "remove", "second"]);
    assert!(names(&user.ok(&["list"])).contains(&"convert_units_local"));
}

#[test]
fn a_wrong_folder_or_name_changes_nothing() {
    let user = with_folders(&["one", "two"]);
    user.ok(&["folder", "add", "~/one"]);
    let before = config(&user);
    for (arguments, cause) in [
        (&["add", "~/absent"][..], "absent"),
        (&["add", "."], "providers"),
        (&["add", "~/two/providers/x/api.mjs"], "api.mjs"),
        (&["add", "~/two", "--name", "one"], "--name"),
        (&["add", "~/two", "--name", "a:b"], "a:b"),
        (&["add", "~/two", "--name", ""], "name"),
        (&["remove", "two"], "one"),
    ] {
        mentions(user.fails(&[&["folder"], arguments].concat(), "CFG-002"), &[cause]);
    }
    assert_eq!(config(&user), before);
}

#[test]
fn folders_added_at_once_are_all_kept() {
    let folders = ["~/a", "~/b", "~/c", "~/d"];
    let user = with_folders(&folders.map(|path| &path[2..]));
    let commands = folders.map(|path| ["folder", "add", path]);
    for ran in user.run_together(&commands.each_ref().map(|command| &command[..])) {
        assert_eq!(ran.ok()["toolCount"], 1);
    }
    let config = config(&user);
    let mut added = each(&config["schemaFolders"], "name");
    added.sort_unstable();
    assert_eq!(added, ["a", "b", "c", "d"]);
}

#[test]
fn a_linked_config_stays_linked() {
    let user = with_folders(&["one"]);
    let real = user.write("dotfiles/flowmcp.json", "{}");
    fs::create_dir(user.path(".flowmcp")).unwrap();
    std::os::unix::fs::symlink(&real, user.path(CONFIG)).unwrap();
    user.ok(&["folder", "add", "~/one"]);
    mentions(fs::read_to_string(real).unwrap(), &["schemaFolders"]);
}

#[test]
fn the_legacy_store_is_read_until_a_folder_is_configured() {
    let user = with_folders(&["one"]);
    let main = json!({"version": "2.0.0", "routes": {"ping": get("/", &[])}});
    user.write(".flowmcp/schemas/old/ping.mjs", schema("https://api.example", main));
    assert!(names(&user.ok(&["list"])).contains(&"ping_demo"));
    user.ok(&["folder", "add", "~/one"]);
    assert_eq!(names(&user.ok(&["list"])), ["run_one"]);
}

#[test]
fn a_setting_of_the_wrong_shape_says_what_is_expected() {
    let user = with_folders(&["one"]);
    user.write(CONFIG, r#"{"schemaFolders": ["~/one"]}"#);
    mentions(&user.fails(&["list"], "CFG-001")["error"], &["name", "path"]);
}

#[test]
fn a_setting_in_another_spelling_is_not_ignored() {
    let user = User::new();
    for name in ["schemafolders", "SchemaFolders", "schema_folders"] {
        user.write(CONFIG, json!({name: [], "other": 1.5}).to_string());
        mentions(user.fails(&["list"], "CFG-001"), &[name, "schemaFolders"]);
    }
}
