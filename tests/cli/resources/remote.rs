use std::sync::{Arc, Mutex};

use serde_json::json;

use super::*;
use crate::support::{Mock, Reply, mentions};

const CALL: [&str; 3] = ["call", "byName_demo", "name=Ulm"];

/// A user whose database is at a mock, and what the mock serves.
fn remote(ttl: u64) -> (User, Mock, Arc<Mutex<Vec<u8>>>) {
    let user = user_with(json!({}));
    let body = Arc::new(Mutex::new(fs::read(user.path(DATABASE)).unwrap()));
    let served = body.clone();
    let mock = Mock::new(move |_| {
        Reply::new(200, "application/octet-stream", served.lock().unwrap().clone())
    });
    let url = format!("{}/towns.sqlite", mock.url);
    let fields = json!({"source": "http", "url": url, "cacheTtl": ttl, "path": "~/own.db", "mode": "file-based"});
    user.write(SCHEMA, declaring(json!({"db": sqlite(fields)})));
    (user, mock, body)
}

#[test]
fn a_remote_database_is_fetched_once_and_only_read() {
    let (user, mock, _) = remote(3600);
    user.ok(&["search", "towns"]);
    user.ok(&[&CALL[..], &["--dry-run"]].concat());
    assert!(mock.requests().is_empty());
    assert_eq!(user.ok(&CALL)["content"][0]["people"], 128000);
    run_sql(&user, "DELETE FROM towns").fails("SQL-021");
    assert_eq!((mock.requests().len(), user.path("own.db").exists()), (1, false));
    user.ok(&[&CALL[..], &["--refresh"]].concat());
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn a_file_at_the_path_is_used_in_its_place() {
    let (user, mock, _) = remote(0);
    database(&user.path("own.db"), &TOWNS.replace("128000", "5"));
    assert_eq!(user.ok(&CALL)["content"][0]["people"], 5);
    assert!(mock.requests().is_empty());
}

#[test]
fn a_bad_download_does_not_replace_the_old_copy() {
    let (user, _mock, body) = remote(0);
    user.ok(&CALL);
    *body.lock().unwrap() = b"<html>".to_vec();
    let stale = user.run(&CALL);
    assert_eq!(stale.ok()["content"][0]["people"], 128000);
    mentions(&stale.stderr, &["older copy"]);
    user.ok(&["cache", "clear"]);
    mentions(&user.fails(&CALL, "RES-033")["error"], &["no SQLite database"]);
}
