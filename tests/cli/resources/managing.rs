use serde_json::{Value, json};

use super::*;
use crate::support::{each, files_under, mentions};

const CREATE: [&str; 4] = ["resource", "create", "~/catalog/providers/demo/api.mjs", "-y"];
const MIGRATE: [&str; 3] = ["resource", "migrate", "-y"];
const MOVED: &str = ".flowmcp/resources/demo-db.db";

fn with_queries(queries: Value) -> User {
    User::with_schema(&declaring(json!({"db": writable(queries)})))
}

fn old_style(path: &str) -> Value {
    sqlite(json!({"database": path, "origin": null, "name": null, "mode": null}))
}

#[test]
fn create_makes_tables_in_which_every_query_runs() {
    let (site, score) = (input("site", "string()", &[]), input("score", "number()", &[]));
    let user = with_queries(json!({
        "latest": query("SELECT r.id, site FROM results r ORDER BY seen LIMIT ?", &[input("limit", "number()", &[])]),
        "add": query("INSERT INTO results (site, score) VALUES (?, ?)", &[site, score]),
        "tags": query("CREATE TABLE IF NOT EXISTS tags (tag TEXT)", &[]),
    }));
    user.fails(&["call", "describeTables_demo"], "RES-033");
    user.fails(&CREATE[..3], "CLI-017");
    assert!(files_under(&user.path("project")).is_empty());

    let path = user.path("project/.flowmcp/resources/demo.db");
    let made = json!([{"resourceName": "db", "dbPath": path, "action": "created", "tables": 2}]);
    assert_eq!(
        user.ok(&CREATE),
        json!({"status": true, "created": 1, "skipped": 0, "failed": 0, "results": made})
    );
    let columns = content(&user, &["describeTables_demo"]);
    assert_eq!(each(&columns, "column"), ["tag", "site", "score", "id", "seen"]);
    assert_eq!(each(&columns, "type")[1..3], ["TEXT", "INTEGER"]);
    content(&user, &["add_demo", "site=a", "score=1"]);
    assert_eq!(user.ok(&CREATE[..3])["skipped"], 1);
    assert_eq!(content(&user, &["latest_demo", "limit=5"]), json!([{"id": 1, "site": "a"}]));
}

#[test]
fn a_created_column_keeps_a_boolean_as_a_number() {
    let user = with_queries(json!({
        "add": query("INSERT INTO tasks (done) VALUES (?)", &[input("done", "boolean()", &[])]),
    }));
    user.ok(&CREATE);
    content(&user, &["add_demo", "done=false"]);
    assert_eq!(run_sql(&user, "SELECT done FROM tasks").ok()["content"], json!([{"done": 0}]));
}

#[test]
fn create_follows_the_basis_and_leaves_tables_to_a_schema_with_get_schema() {
    let user = with_queries(json!({
        "getSchema": query("SELECT sql FROM sqlite_master", &[]),
        "find": query("SELECT * FROM notes WHERE a = ?", &[input("a", "string()", &[])]),
    }));
    let made = &user.ok(&[&CREATE[..], &["--basis", "agent"]].concat())["results"][0];
    assert_eq!(
        (&made["dbPath"], &made["tables"]),
        (&json!(user.path("project/.agent/resources/demo.db")), &json!(0))
    );
    user.fails(&[&CREATE[..], &["--basis", "./x"]].concat(), "RES-051");
}

#[test]
fn create_says_why_it_made_nothing() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    mentions(&user.ok(&CREATE)["message"], &["No file-based"]);
    user.fails(&["resource", "create", "absent.mjs"], "SQL-015");
    let broken = with_queries(json!({"setUp": query("CREATE TABLE (", &[])}));
    assert_eq!(broken.fails(&CREATE, "RES-051")["failed"], 1);
    assert!(files_under(&broken.path("project")).is_empty());
}

#[cfg(unix)]
#[test]
fn create_asks_on_a_terminal() {
    let user = with_queries(json!({}));
    assert_eq!(user.at_terminal(&CREATE[..3], "n\n").0, Some(1));
    let (code, shown) = user.at_terminal(&CREATE[..3], "y\n");
    assert_eq!(code, Some(0));
    mentions(shown, &["demo.db", "created with 0 tables"]);
}

#[test]
fn migrate_moves_a_database_with_its_log_and_calls_still_work() {
    let user = User::with_schema(&declaring(json!({"db": old_style("~/data/old.db")})));
    let writer = database(&user.path("live.db"), &format!("PRAGMA journal_mode = WAL; {TOWNS}"));
    for end in ["", "-wal"] {
        user.write(
            &format!("data/old.db{end}"),
            fs::read(user.path(&format!("live.db{end}"))).unwrap(),
        );
    }
    drop(writer);

    let planned = &user.ok(&["resource", "migrate", "--dry-run"])["results"][0];
    assert_eq!((&planned["action"], &planned["oldExists"]), (&json!("dry-run"), &json!(true)));
    assert_eq!(planned["newPath"], json!(user.path(MOVED)));
    user.fails(&MIGRATE[..2], "CLI-017");
    assert!(!user.path(MOVED).exists());

    assert_eq!(user.ok(&MIGRATE)["migrated"], 1);
    assert!(files_under(&user.path("data")).is_empty());
    assert_eq!(content(&user, &["byName_demo", "name=Ulm"])[0]["people"], 128000);
    mentions(&user.ok(&MIGRATE)["results"][0]["reason"], &["moved already"]);
}

#[test]
fn migrate_replaces_nothing_and_takes_no_file_from_another_resource() {
    let user = User::with_schema(&declaring(json!({"db": old_style("~/old.db")})));
    let files = [user.write("old.db", "old"), user.write(MOVED, "new")];
    mentions(&user.fails(&MIGRATE, "RES-051")["error"], &["exists already"]);
    user.write(SCHEMA, declaring(json!({"a": old_style("~/old.db"), "b": old_style("../old.db")})));
    assert_eq!(user.ok(&MIGRATE)["skipped"], 2);
    assert_eq!(files.map(|file| fs::read_to_string(file).unwrap()), ["old", "new"]);
    mentions(&User::new().ok(&MIGRATE)["message"], &["No schemas"]);
}
