//! The flows in `examples/flows`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Mock, Reply, User, files_under, get, param, schema};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/flows");

fn run(user: &User, name: &str, input: &[&str]) -> Value {
    user.ok(&[&["flow", "run", &format!("{EXAMPLES}/{name}.rocketflow")], input].concat())
}

/// A user for whom one of the starter's tools is served by a mock.
fn stand_in(api: &Mock, namespace: &str, tool: &str, parameters: &[&str]) -> User {
    let parameters: Vec<_> =
        parameters.iter().map(|it| param(it, "query", "string()", &[])).collect();
    let main = json!({"namespace": namespace, "tools": {tool: get("/", &parameters)}});
    User::with_schema(&schema(&api.url, main))
}

#[test]
fn each_passes_the_check_with_the_starter_catalog() {
    let (user, mut files) = (User::new(), files_under(Path::new(EXAMPLES)));
    files.retain(|file| file.extension().is_some_and(|it| it == "rocketflow"));
    assert!(files.len() >= 6);
    for file in files {
        assert_eq!(user.ok(&["flow", "check", file.to_str().unwrap()])["diagnostics"], json!([]));
    }
}

#[test]
fn complex_finds_its_sub_flows() {
    let user = User::new();
    assert_eq!(run(&user, "complex/main", &[])["content"], "positive");
    assert_eq!(run(&user, "complex/main", &["n=0"])["content"], "non-positive");
    assert_eq!(run(&user, "complex/outer", &["n=4"])["content"], json!({"doubled": 8}));
}

#[test]
fn an_expense_waits_only_if_it_is_large() {
    let api = Mock::always(Reply::json(json!([{"rate": 0.5}])));
    let user = stand_in(&api, "frankfurter", "getExchangeRates", &["base", "quotes"]);
    assert_eq!(run(&user, "expense", &["amount=200", "currency=USD"])["content"], "approved");
    assert_eq!(api.last().target, "/?base=USD&quotes=EUR");
    for (verdict, content) in [("approve", "approved"), ("reject", "rejected: too much")] {
        let waiting = run(&user, "expense", &["amount=250", "currency=USD"]);
        assert_eq!(
            waiting["waiting"][0]["input"]["message"],
            "Approve an expense of about EUR 125?"
        );
        let id = waiting["runId"].as_str().unwrap();
        assert_eq!(user.ok(&["runs", verdict, id, "--note", "too much"])["content"], content);
    }
    assert_eq!(api.count(), 3);
}

#[test]
fn the_world_clock_keeps_the_order_of_its_zones() {
    let input = r#"{"time": "2027-01-15T20:00Z", "zones": ["Asia/Tokyo", "Europe/Berlin"]}"#;
    assert_eq!(
        run(&User::new(), "world-clock", &[input])["content"],
        json!([
            "Asia/Tokyo: 2027-01-16T05:00:00+09:00",
            "Europe/Berlin: 2027-01-15T21:00:00+01:00"
        ])
    );
}

#[test]
fn the_holiday_reminder_names_the_next_one() {
    let api = Mock::always(Reply::json(json!([{"name": "Labour Day", "date": "2027-05-01"}])));
    let user = stand_in(&api, "nagerdate", "listUpcomingHolidays", &["country"]);
    assert_eq!(run(&user, "holiday-reminder", &[])["content"], "Labour Day is on 2027-05-01.");
    assert_eq!(api.last().target, "/?country=DE");
}
