use serde_json::{Value, json};

use super::*;
use crate::support::{each, mentions, names};

fn with_query(sql: &str, parameters: &[Value]) -> User {
    user_with(json!({"db": sqlite(json!({"queries": {"find": query(sql, parameters)}}))}))
}

#[test]
fn a_query_has_one_name_everywhere() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    let all = ["byName_demo", "runSql_demo", "describeTables_demo"];
    assert_eq!(names(&user.ok(&["list"])), all);
    assert_eq!(each(&user.ok(&["call", "list-tools"])["tools"], "type"), ["resource"; 3]);
    let found = &user.ok(&["search", "towns by name"])["tools"][0];
    assert_eq!((&found["name"], &found["type"]), (&json!(all[0]), &json!("resource")));
    assert_eq!(found["requiredParams"], json!([{"key": "name", "type": "string"}]));
    assert_eq!(user.ok(&["search", "gazetteer"])["matchCount"], 3);

    let ulm = json!([{"name": "Ulm", "people": 128000, "coast": 0}]);
    let expected = json!({"status": true, "toolName": all[0], "content": ulm});
    for address in [all[0], "by_name_demo", "demo/tool/byName", "main:demo/resource/byName"] {
        assert_eq!(user.ok(&["call", address, "name=Ulm"]), expected);
    }
    let file = format!("~/{SCHEMA}");
    for name in [all[0], "byName"] {
        assert_eq!(user.ok(&["private", "call", &file, name, "name=Ulm"]), expected);
    }
    user.fails(&["private", "call", &file, "runSql", "sql=SELECT nope"], "PRV-010");
}

#[test]
fn arguments_are_checked_converted_and_bound_as_values() {
    let fixed =
        json!({"position": {"key": "least", "value": "200000"}, "z": {"primitive": "number()"}});
    let user = with_query(
        "SELECT name FROM towns WHERE people + 0 > ? AND coast = coalesce(?, coast) ORDER BY name LIMIT ?",
        &[
            fixed,
            input("coast", "boolean()", &["optional()"]),
            input("limit", "number()", &["default(1)", "max(5)"]),
        ],
    );
    assert_eq!(content(&user, &["find_demo"]), json!([{"name": "Bonn"}]));
    assert_eq!(each(&content(&user, &["find_demo", "limit=5"]), "name"), ["Bonn", "Kiel"]);
    assert_eq!(content(&user, &["find_demo", "coast=true"]), json!([{"name": "Kiel"}]));
    for wrong in ["limit=6", "least=0", "limt=1"] {
        user.fails(&["call", "find_demo", wrong], "CAL-003");
    }
}

#[test]
fn an_argument_never_becomes_sql() {
    let mut part = input("part", "string()", &[]);
    part["position"]["value"] = "%{{USER_PARAM}}%".into();
    let user = with_query("SELECT name FROM towns WHERE name LIKE ?", &[part]);
    assert_eq!(content(&user, &["find_demo", "part=ie"]), json!([{"name": "Kiel"}]));
    assert_eq!(content(&user, &["find_demo", "part=' OR 1=1 --"]), json!([]));
}

#[test]
fn a_placeholder_can_be_named_and_a_parameter_repeated() {
    let (a, b) = (input("a", "number()", &[]), input("b", "string()", &[]));
    let named = with_query("SELECT :b AS b, :a AS a, :b AS c", &[a.clone(), b.clone()]);
    let repeated = with_query("SELECT ? AS b, ? AS a, ? AS c", &[b.clone(), a, b]);
    for user in [named, repeated] {
        let rows = content(&user, &["find_demo", "a=1.5", "b=007"]);
        assert_eq!(rows, json!([{"b": "007", "a": 1.5, "c": "007"}]));
    }
    let error = with_query("SELECT ?", &[]).fails(&["call", "find_demo"], "SQL-020");
    mentions(&error["error"], &["1 placeholder(s) for 0 parameter(s)"]);
}

#[test]
fn no_value_is_lost_on_its_way_to_json() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    let rows =
        run_sql(&user, "SELECT 9007199254740993 AS a, x'00ff' AS a, NULL AS a, 'é' AS t").ok();
    assert_eq!(
        rows["content"],
        json!([{"a": 9007199254740993_i64, "a:1": "AP8=", "a:2": null, "t": "é"}])
    );
}

#[test]
fn describe_tables_gives_every_column() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    let columns = content(&user, &["describeTables_demo"]);
    assert_eq!(each(&columns, "column"), ["name", "people", "coast"]);
    assert_eq!(columns[1], json!({"table_name": "towns", "column": "people", "type": "INTEGER"}));
    mentions(&run_sql(&user, "SELECT * FROM town").fails("SQL-020")["fix"], &["describeTables"]);
}

#[test]
fn a_result_says_when_it_was_cut_off() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    for (ending, limit, rows, is_cut) in [
        ("", None, 100, true),
        ("; -- no LIMIT here", None, 100, true),
        (" WHERE 'limit' != (SELECT 1 LIMIT 1)", None, 100, true),
        ("", Some(7), 7, true),
        ("", Some(5000), 1000, true),
        (" LIMIT 7", Some(7), 7, false),
        (" limit 500", None, 500, false),
        (" LIMIT 5000", None, 1000, true),
    ] {
        let arguments = json!({"sql": format!("{endless}{ending}"), "limit": limit}).to_string();
        let result = user.ok(&["call", "runSql_demo", &arguments]);
        assert_eq!(result["content"].as_array().unwrap().len(), rows, "{arguments}");
        assert_eq!((result["truncated"] == true, result["hint"].is_string()), (is_cut, is_cut));
    }
}

#[test]
fn a_declared_query_is_cut_by_size_alone() {
    let rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1500)";
    let user = with_query(
        &format!("{rows} SELECT hex(zeroblob(?)) AS t FROM n"),
        &[input("size", "number()", &[])],
    );
    assert_eq!(content(&user, &["find_demo", "size=1"]).as_array().unwrap().len(), 1500);
    let large = user.ok(&["call", "find_demo", "size=4500000"]);
    assert_eq!(large["content"].as_array().unwrap().len(), 1);
    mentions(&large["hint"], &["16 MB"]);
}

#[test]
fn a_declared_free_form_query_is_guarded_like_run_sql() {
    let user = with_query("{{DYNAMIC_SQL}}", &[input("sql", "string()", &["min(6)"])]);
    assert_eq!(content(&user, &["find_demo", "sql=SELECT 1 AS a"]), json!([{"a": 1}]));
    user.fails(&["call", "find_demo", "sql=DELETE FROM towns"], "SQL-021");
}

#[test]
fn a_second_database_has_tools_of_its_own() {
    let user =
        user_with(json!({"db": sqlite(json!({})), "archive": sqlite(json!({"name": "old.db"}))}));
    database(&user.path(".flowmcp/resources/old.db"), "CREATE TABLE past (year)");
    assert_eq!(content(&user, &["describeTables_demo"])[0]["table_name"], "towns");
    assert_eq!(content(&user, &["describeTablesArchive_demo"])[0]["table_name"], "past");
}

#[test]
fn a_query_needs_no_key_and_a_broken_one_spares_the_rest() {
    let queries = json!({"broken": {"description": "No SQL"}});
    let main = json!({"requiredServerParams": ["KEY"], "resources": {"db": sqlite(json!({"queries": queries}))}});
    let user = user_with(json!({}));
    user.write(SCHEMA, schema("", main));
    assert_eq!(user.ok(&["list"])["disabledCount"], 1);
    mentions(&user.fails(&["call", "broken_demo"], "SCH-002")["error"], &["RES007"]);
    run_sql(&user, "SELECT 1").ok();
    mentions(user.run(&["doctor"]).json(), &["RES007"]);
    let private = |query| user.run(&["private", "call", &format!("~/{SCHEMA}"), query]);
    private("describeTables").ok();
    private("broken").fails("PRV-006");
}
