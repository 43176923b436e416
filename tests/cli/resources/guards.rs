use serde_json::json;

use super::*;
use crate::support::{files_under, mentions};

/// What no mode allows. Every file that they name is in the test's own folder.
const BEYOND_THE_DATABASE: [&str; 11] = [
    "ATTACH 'other.db' AS other",
    "ATTACH 'oth' || 'er.db' AS other",
    "/* SELECT */ attach database 'file:other.db?mode=rwc' AS other",
    "VACUUM INTO 'copy.db'",
    "SELECT load_extension('./none')",
    "SELECT fts3_tokenizer('simple')",
    "PRAGMA writable_schema = ON",
    "PRAGMA Query_Only = OFF",
    "PRAGMA journal_mode = OFF",
    "PRAGMA temp_store_directory = '.'",
    "PRAGMA hard_heap_limit = 1",
];

const WRITES: [&str; 11] = [
    "INSERT INTO towns VALUES ('Hof', 1, 0)",
    "WITH a AS (SELECT 1) DELETE FROM towns",
    "WITH a AS (SELECT 1) UPDATE towns SET people = 0 RETURNING *",
    "DROP TABLE towns",
    "ALTER TABLE towns RENAME TO cities",
    "CREATE TEMP TABLE scratch (a)",
    "CREATE VIRTUAL TABLE words USING fts5(a)",
    "PRAGMA user_version = 7",
    "ANALYZE",
    "VACUUM",
    "ATTACH '' AS scratch",
];

#[test]
fn a_read_only_database_refuses_all_but_reading() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    let before = fs::read(user.path(DATABASE)).unwrap();
    for sql in WRITES.iter().chain(&BEYOND_THE_DATABASE) {
        assert_eq!(run_sql(&user, sql).json()["code"], "SQL-021", "{sql}");
    }
    run_sql(&user, "SELECT 1; DELETE FROM towns").fails("SQL-020");
    assert_eq!(fs::read(user.path(DATABASE)).unwrap(), before);
    assert_eq!(files_under(&user.path(".flowmcp/resources")).len(), 1);
    assert_eq!(files_under(&user.path("project")).len(), 0);
}

#[test]
fn a_declared_write_is_refused_too() {
    let queries = json!({"wipe": query("DELETE FROM towns", &[])});
    user_with(json!({"db": sqlite(json!({"queries": queries}))}))
        .fails(&["call", "wipe_demo"], "SQL-021");
}

#[test]
fn a_writable_database_reaches_no_other_file() {
    let user = user_with(json!({"db": writable(json!({}))}));
    run_sql(&user, "CREATE TABLE notes (text)").ok();
    for sql in BEYOND_THE_DATABASE {
        assert_eq!(run_sql(&user, sql).json()["code"], "SQL-021", "{sql}");
    }
    run_sql(&user, "VACUUM").ok();
    let resources = user.path("project/.flowmcp/resources");
    assert!(files_under(&user.path("project")).iter().all(|file| file.starts_with(&resources)));
}

#[test]
fn reading_is_not_judged_by_its_words() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    database(
        &user.path(DATABASE),
        "CREATE VIRTUAL TABLE words USING fts5(text); INSERT INTO words VALUES ('one');
         CREATE VIRTUAL TABLE older USING fts4(text); INSERT INTO older VALUES ('one');
         CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (1, 0, 2);
         CREATE VIEW coastal AS SELECT name FROM towns WHERE coast",
    );
    for sql in [
        "-- DROP nothing\nSELECT 'DELETE; ATTACH' AS \"insert\";",
        "VALUES (1)",
        "PRAGMA user_version",
        "SELECT * FROM words WHERE words MATCH 'one' ORDER BY rank",
        "SELECT * FROM older WHERE older MATCH 'one'",
        "SELECT * FROM boxes WHERE low < 1",
        "SELECT value FROM json_each('[1]')",
        "SELECT * FROM coastal",
    ] {
        assert_eq!(run_sql(&user, sql).ok()["content"].as_array().unwrap().len(), 1, "{sql}");
    }
    mentions(content(&user, &["describeTables_demo"]), &["words", "boxes"]);
}

#[test]
fn a_query_has_limits_on_time_and_size() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    let endless =
        "sql=WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";
    user.run_or_kill(&["call", "runSql_demo", endless, "--timeout", "0.3"]).fails("CAL-004");
    mentions(
        &run_sql(&user, "SELECT randomblob(900000000)").fails("SQL-020")["error"],
        &["too big"],
    );
    mentions(&run_sql(&user, " -- nothing").fails("SQL-020")["error"], &["no statement"]);
}
