//! The index follows the files by itself, and can be lost at any time.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use serde_json::{Map, json};

use crate::support::{Demo, Mock, SCHEMA_FILE, User, files_under, get, names, only, schema};

const CACHE: &str = ".flowmcp/cache";

fn with_tool(name: &str) -> String {
    schema("https://api.example", json!({"tools": {name: get("/", &[])}}))
}

/// Files that changed a moment ago are always read again, which would hide a missed change.
fn settle(user: &User) {
    thread::sleep(Duration::from_millis(60));
    user.ok(&["list"]);
}

fn index_file(user: &User) -> PathBuf {
    let files = files_under(&user.path(CACHE)).into_iter();
    files.max_by_key(|file| file.metadata().unwrap().len()).expect("an index")
}

#[test]
fn an_edit_of_the_same_size_shows_at_once() {
    let demo = Demo::of(get("/", &[]));
    for round in 10..25 {
        let path = format!("/v{round}");
        demo.user.write(SCHEMA_FILE, schema(&demo.api.url, only(get(&path, &[]))));
        assert_eq!(demo.sent(&[]).target, path);
    }
}

#[test]
fn an_edit_that_keeps_size_and_time_shows_too() {
    let user = User::with_schema(&with_tool("apple"));
    settle(&user);
    let modified = user.path(SCHEMA_FILE).metadata().unwrap().modified().unwrap();
    let file = user.write(SCHEMA_FILE, with_tool("lemon"));
    File::open(file).unwrap().set_modified(modified).unwrap();
    assert_eq!(names(&user.ok(&["search", "lemon"])), ["lemon_demo"]);
    user.fails(&["describe", "apple_demo"], "CAL-002");
}

#[test]
fn added_renamed_and_deleted_files_show() {
    let user = User::with_schema(&with_tool("apple"));
    settle(&user);
    let added = user.write("catalog/providers/new/deep/api.mjs", with_tool("lemon"));
    assert_eq!(user.ok(&["describe", "lemon_demo"])["schema"], "main/new/deep/api.mjs");

    settle(&user);
    fs::rename(&added, added.with_file_name("fruit.mjs")).unwrap();
    assert_eq!(user.ok(&["describe", "lemon_demo"])["schema"], "main/new/deep/fruit.mjs");

    settle(&user);
    user.write("catalog/providers/new/deep/more.mjs", with_tool("peach"));
    assert_eq!(names(&user.ok(&["search", "peach"])), ["peach_demo"]);

    settle(&user);
    fs::remove_dir_all(user.path("catalog/providers/new")).unwrap();
    user.fails(&["call", "lemon_demo", "--dry-run"], "CAL-002");
    assert_eq!(names(&user.ok(&["list"])), ["apple_demo"]);
}

#[test]
fn a_name_goes_at_once_to_an_earlier_tool_that_takes_it() {
    let user = User::with_schema(&with_tool("apple"));
    user.write("mine/providers/other/api.mjs", "export const skill = {}");
    let folders = [("mine", "~/mine"), ("main", "~/catalog")];
    let folders = folders.map(|(name, path)| json!({"name": name, "path": path}));
    user.write(".flowmcp/config.json", json!({"schemaFolders": folders}).to_string());
    let after = |file: &str, text: &str| {
        settle(&user);
        user.write(file, text);
        user.ok(&["describe", "apple_demo"])["schema"].clone()
    };
    let apple = with_tool("apple");
    assert_eq!(after("catalog/providers/demo/all.mjs", &apple), "main/demo/all.mjs");
    assert_eq!(after("mine/providers/demo/c.mjs", &apple), "mine/demo/c.mjs");
    for (file, before) in [("demo/b.mjs", &*with_tool("lemon")), ("demo/a.mjs", "{")] {
        after(&format!("mine/providers/{file}"), before);
        assert_eq!(after(&format!("mine/providers/{file}"), &apple), format!("mine/{file}"));
    }
}

#[test]
fn a_file_that_breaks_loses_its_tools_until_it_is_repaired() {
    let user = User::with_schema(&with_tool("apple"));
    settle(&user);
    user.write(SCHEMA_FILE, "export const main = {");
    user.fails(&["call", "apple_demo", "--dry-run"], "CAL-002");
    settle(&user);
    user.write(SCHEMA_FILE, with_tool("apple"));
    user.ok(&["call", "apple_demo", "--dry-run"]);
}

#[test]
fn an_edited_config_or_a_moved_link_shows() {
    let user = User::with_schema(&with_tool("apple"));
    user.write("other/providers/demo/api.mjs", with_tool("lemon"));
    std::os::unix::fs::symlink("other", user.path("current")).unwrap();
    settle(&user);
    let config = json!({"schemaFolders": [{"name": "main", "path": "~/current"}]});
    user.write(".flowmcp/config.json", config.to_string());
    user.fails(&["describe", "apple_demo"], "CAL-002");

    settle(&user);
    fs::remove_file(user.path("current")).unwrap();
    std::os::unix::fs::symlink("catalog", user.path("current")).unwrap();
    assert_eq!(names(&user.ok(&["list"])), ["apple_demo"]);
}

#[test]
fn the_index_is_kept_in_the_users_cache_and_reused() {
    let demo = Demo::of(get("/", &[]));
    settle(&demo.user);
    let written = || index_file(&demo.user).metadata().unwrap().modified().unwrap();
    let before = written();
    demo.user.ok(&["call", "demo/tool/run"]);
    demo.user.ok(&["search", "thing"]);
    assert_eq!(written(), before);
    assert_eq!(fs::read_dir(demo.user.path("project")).unwrap().count(), 0);
    assert_eq!(files_under(&demo.user.path("catalog")).len(), 1);
}

#[test]
fn a_deleted_or_unwritable_index_changes_no_answer() {
    let user = User::with_schema(&with_tool("apple"));
    let expected = user.ok(&["search", "apple"]);
    fs::remove_dir_all(user.path(CACHE)).unwrap();
    assert_eq!(user.ok(&["search", "apple"]), expected);
    fs::remove_dir_all(user.path(CACHE)).unwrap();
    user.write(CACHE, "not a folder");
    assert_eq!(user.ok(&["search", "apple"]), expected);
}

#[test]
fn damage_anywhere_in_the_index_changes_no_answer() {
    let user = User::with_schema(&with_tool("apple"));
    settle(&user);
    let commands = [&["search", "apple"][..], &["call", "apple_demo", "--dry-run"], &["list"]];
    let expected = commands.map(|command| user.ok(command));
    let file = index_file(&user);
    let sound = fs::read(&file).unwrap();

    let offsets = (0..sound.len()).step_by(sound.len() / 40).chain([sound.len() - 1]);
    let flipped = offsets.map(|offset| {
        let mut bytes = sound.clone();
        bytes[offset] ^= 1;
        bytes
    });
    let cut = [0, 7, sound.len() / 2, sound.len() - 1].map(|length| sound[..length].to_vec());
    for damaged in flipped.chain(cut).chain([vec![0; sound.len()], sound.repeat(2)]) {
        for (command, expected) in commands.iter().zip(&expected) {
            fs::write(&file, &damaged).unwrap();
            assert_eq!(&user.ok(command), expected);
        }
    }
}

#[test]
fn commands_that_build_the_index_at_once_all_succeed() {
    let demo = Demo::of(get("/", &[]));
    for round in 0..3 {
        demo.user.write(&format!("catalog/providers/{round}.mjs"), with_tool(&format!("t{round}")));
        let commands = [&["list"][..], &["call", "run_demo"], &["search", "thing"]].repeat(3);
        for ran in demo.user.run_together(&commands).chunks(3) {
            assert_eq!(ran[0].ok()["toolCount"], round + 2);
            assert_eq!(ran[1].ok()["content"], json!({"ok": true}));
            assert_eq!(ran[2].ok()["matchCount"], round + 2);
        }
    }
}

#[test]
fn clearing_the_cache_does_not_disturb_other_commands() {
    let demo = Demo::of(get("/", &[]));
    let commands = [&["call", "run_demo"][..], &["cache", "clear"], &["list"]].repeat(5);
    for ran in demo.user.run_together(&commands) {
        ran.ok();
    }
}

#[test]
fn a_large_catalog_can_be_filtered_and_limited() {
    let user = Demo::new(Mock::ok(), json!({}), "").user;
    let tools: Map<_, _> = (0..100).map(|n| (format!("tool{n}"), get("/", &[]))).collect();
    for n in 0..20 {
        let main = json!({"namespace": format!("api{n}"), "tools": tools});
        user.write(&format!("catalog/providers/{n}.mjs"), schema("https://api.example", main));
    }
    let listing = user.ok(&["list", "--limit", "5"]);
    assert_eq!((names(&listing).len(), &listing["toolCount"]), (5, &json!(2000)));
    let listing = user.ok(&["list", "--namespace", "api1", "--limit=2"]);
    assert_eq!(names(&listing), ["tool0_api1", "tool1_api1"]);
    assert_eq!(listing["toolCount"], 100);
    assert_eq!(names(&user.ok(&["search", "thing"])).len(), 10);
}
