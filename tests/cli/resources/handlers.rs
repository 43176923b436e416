use serde_json::json;

use super::*;
use crate::support::{Mock, Reply, mentions};

fn handled(root: &str, queries: &str) -> User {
    let user = user_with(json!({}));
    let main = schema(root, json!({"resources": {"db": sqlite(json!({}))}}));
    user.write(SCHEMA, format!("{main}export const handlers = () => ({{ db: {{ {queries} }} }})"));
    user
}

#[test]
fn a_handler_gets_the_rows_the_query_and_the_arguments() {
    let user = handled("", "byName: { postRequest: async (given) => ({ response: given }) }");
    let expected = json!({
        "response": [{"name": "Ulm", "people": 128000, "coast": 0}],
        "struct": {"queryName": "byName", "sql": "SELECT * FROM towns WHERE name = ?"},
        "payload": {"name": "Ulm"},
    });
    assert_eq!(content(&user, &["byName_demo", "name=Ulm"]), expected);
    assert_eq!(run_sql(&user, "SELECT 1 AS a").ok()["content"], json!([{"a": 1}]));
}

#[test]
fn a_handler_cannot_send_the_rows_away() {
    let mock = Mock::always(Reply::json("{}"));
    let user =
        handled(&mock.url, &format!("byName: {{ postRequest: () => fetch('{}') }}", mock.url));
    let failed = user.run(&["call", "byName_demo", "name=Ulm"]).json();
    mentions(&failed["error"], &["postRequest error", "no network"]);
    assert!(mock.requests().is_empty());
}

#[test]
fn the_check_finds_a_handler_that_would_never_run() {
    let user = handled("", "byNam: {}, byName: { preRequest() {} }");
    let messages = &user.fails(&["schema-check"], "SCH-005")["results"][0]["messages"];
    mentions(messages, &["VAL005 handlers.db.byNam", "VAL092 handlers.db.byName.preRequest"]);
}
