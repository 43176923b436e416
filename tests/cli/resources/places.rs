use serde_json::json;

use super::*;
use crate::support::{files_under, mentions};

const CALL: [&str; 3] = ["call", "byName_demo", "name=Ulm"];

#[test]
fn each_way_to_name_a_file_finds_it() {
    for (fields, file) in [
        (json!({}), DATABASE),
        (json!({"origin": "project"}), "project/.flowmcp/resources/demo.db"),
        (json!({"origin": "inline"}), "catalog/providers/demo/resources/demo.db"),
        (json!({"database": "~/data/a b?.db"}), "data/a b?.db"),
        (json!({"database": "${HOME}/a.db", "mode": null}), "a.db"),
        (json!({"database": "file:a.db"}), "project/file:a.db"),
        (json!({"database": "${FLOWMCP_RESOURCES}/a.db"}), ".flowmcp/resources/a.db"),
        (json!({"source": "http", "path": "~/copy.sqlite"}), "copy.sqlite"),
    ] {
        let user = User::with_schema(&declaring(json!({"db": sqlite(fields)})));
        let path = user.path(file);
        mentions(&user.fails(&CALL, "RES-033")["error"], &[path.to_str().unwrap(), "no such file"]);
        assert!(!path.exists());
        database(&path, TOWNS);
        assert_eq!(user.ok(&CALL)["content"][0]["people"], 128000);
    }
}

#[test]
fn the_variable_moves_the_resources_folder() {
    for fields in [json!({}), json!({"database": "${FLOWMCP_RESOURCES}/demo.db"})] {
        let user = user_with(json!({"db": sqlite(fields)}));
        database(&user.path("disk/demo.db"), &TOWNS.replace("128000", "5"));
        for (folder, people) in [("~/disk", 5), ("", 128000), ("../disk", 5)] {
            let called = user.run_with_env(&CALL, &[("FLOWMCP_RESOURCES", folder)]).ok();
            assert_eq!(called["content"][0]["people"], people, "{folder}");
        }
    }
}

#[test]
fn each_project_has_its_own_database() {
    let user = User::with_schema(&declaring(json!({"db": sqlite(json!({"origin": "project"}))})));
    database(&user.path("project/.flowmcp/resources/demo.db"), TOWNS);
    database(&user.path("other/.flowmcp/resources/demo.db"), &TOWNS.replace("128000", "5"));
    assert_eq!(user.ok(&CALL)["content"][0]["people"], 128000);
    let elsewhere =
        Ran::from(user.command(&CALL).current_dir(user.path("other")).output().unwrap());
    assert_eq!(elsewhere.ok()["content"][0]["people"], 5);
}

#[test]
fn an_unknown_variable_is_res035_everywhere() {
    let user = user_with(json!({"db": sqlite(json!({"database": "${FLOWMCP_LOGS}/demo.db"}))}));
    let called = user.run_with_env(&CALL, &[("FLOWMCP_LOGS", "/")]).fails("RES-035");
    mentions(&called["error"], &["RES035", "FLOWMCP_LOGS"]);
    mentions(&user.ok(&["list"])["tools"][0]["disabledReason"], &["RES035"]);
    mentions(&user.fails(&["schema-check"], "SCH-005")["results"][0]["messages"], &["RES035"]);
}

#[test]
fn a_name_stays_in_its_folder() {
    let user = user_with(json!({"db": sqlite(json!({"name": "../resources/demo.db"}))}));
    mentions(&user.fails(&CALL, "SCH-002")["error"], &["RES027"]);
}

#[test]
fn a_file_that_is_no_database_is_named_and_kept() {
    let user = User::with_schema(&declaring(json!({"db": writable(json!({}))})));
    let path = user.write("project/.flowmcp/resources/demo.db", "name,people\n".repeat(20));
    mentions(&run_sql(&user, "CREATE TABLE a (b)").fails("RES-033")["error"], &["not a database"]);
    assert_eq!(files_under(&user.path("project")), [path]);
}

#[test]
fn the_check_warns_of_a_missing_file_and_opens_none() {
    let user = User::with_schema(&declaring(json!({"guide": markdown("guide.md")})));
    mentions(&user.ok(&["schema-check"])["results"][0]["warnings"], &["RES020", "guide.md"]);
    user.write(GUIDE, [0xff]);
    assert!(!user.ok(&["schema-check"]).to_string().contains("RES020"));
}

#[test]
fn a_wrapped_schema_with_an_array_of_resources_is_read() {
    let main = json!({"resources": [markdown("guide.md")], "tools": []});
    let wrapped = json!({"namespace": "demo", "name": "Demo", "version": "2.0.0", "main": main});
    let user = User::with_schema(&format!("export const schema = {wrapped:#}"));
    user.write(GUIDE, "Hello");
    assert_eq!(content(&user, &["guide_demo"]), "Hello");
    assert_eq!(user.ok(&["schema-check"])["results"][0]["resources"], 1);
    assert_eq!(user.ok(&["migrate", "~/catalog"])["skipped"], 1);
}
