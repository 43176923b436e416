use serde_json::json;

use super::*;

const FILE: &str = "project/.flowmcp/resources/demo.db";

fn notebook() -> User {
    let user = User::with_schema(&declaring(json!({"db": writable(json!({
        "add": query("INSERT INTO notes (text) VALUES (?)", &[input("text", "string()", &[])]),
        "count": query("SELECT count(*) AS n FROM notes", &[]),
    }))})));
    run_sql(&user, "CREATE TABLE notes (text TEXT UNIQUE)").ok();
    user
}

fn notes_in(user: &User, file: &str) -> i64 {
    database(&user.path(file), "")
        .query_row("SELECT count(*) FROM notes", [], |row| row.get(0))
        .unwrap()
}

#[test]
fn a_write_lasts_and_leaves_a_backup() {
    let user = notebook();
    assert_eq!(
        content(&user, &["add_demo", "text=one"]),
        json!({"changes": 1, "lastInsertRowid": 1})
    );
    let returned = run_sql(&user, "INSERT INTO notes VALUES ('two') RETURNING text").ok();
    assert_eq!(returned["content"], json!([{"text": "two"}]));
    assert_eq!(content(&user, &["count_demo"]), json!([{"n": 2}]));
    assert_eq!((notes_in(&user, FILE), notes_in(&user, &format!("{FILE}.bak"))), (2, 1));
    assert_eq!(run_sql(&user, "PRAGMA journal_mode").ok()["content"][0]["journal_mode"], "wal");
    user.fails(&["call", "add_demo", "text=one"], "SQL-020");
}

#[test]
fn only_what_writes_is_marked_so() {
    let user = notebook();
    for (tool, only_reads) in
        [("add", false), ("runSql", false), ("count", true), ("describeTables", true)]
    {
        let described = user.ok(&["describe", &format!("{tool}_demo")]);
        assert_eq!(described["annotations"]["readOnlyHint"], only_reads, "{tool}");
    }
}

#[test]
fn a_dry_run_and_an_open_transaction_change_nothing() {
    let user = notebook();
    let request = &user.ok(&["call", "add_demo", "text=one", "--dry-run"])["request"];
    assert_eq!(
        (&request["database"], &request["parameters"]),
        (&json!(user.path(FILE)), &json!(["one"]))
    );
    run_sql(&user, "BEGIN").fails("SQL-021");
    assert_eq!(notes_in(&user, FILE), 0);
}

#[test]
fn writers_at_the_same_time_all_succeed() {
    let user = notebook();
    let calls =
        ["text=a", "text=b", "text=c", "text=d", "text=e"].map(|text| ["call", "add_demo", text]);
    for ran in user.run_together(&calls.each_ref().map(|call| &call[..])) {
        ran.ok();
    }
    assert_eq!(notes_in(&user, FILE), 5);
}

#[test]
fn a_write_whose_rows_are_cut_off_is_kept_or_fails() {
    let user = notebook();
    let first_row = |sql: &str| {
        user.run(&["call", "runSql_demo", &json!({"sql": sql, "limit": 1}).to_string()])
    };
    let added = first_row("INSERT INTO notes VALUES ('a'), ('b'), ('c') RETURNING text").ok();
    assert_eq!(added["truncated"], true);
    assert_eq!(notes_in(&user, FILE), 3);
    let links = "CREATE TABLE links (note REFERENCES notes (text) DEFERRABLE INITIALLY DEFERRED)";
    run_sql(&user, links).ok();
    first_row("INSERT INTO links VALUES ('x'), ('y'), ('z') RETURNING note").fails("SQL-020");
}
