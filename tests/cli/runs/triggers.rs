//! What `serve --http` starts.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::crashes::start_until_stuck;
use super::{asking, calling, doubling, id_of, targets, user_of};
use crate::serve::peers::{eventually, text};
use crate::serve::web::Web;
use crate::support::{Graph, Mock, User, mentions};

fn at(graph: Graph, method: &str, route: &str) -> Graph {
    graph.with("start", json!({"triggerType": "controller", "method": method, "route": route}))
}

fn ask(web: &Web, line: &str, body: &str) -> (u16, Value) {
    let mut response = web.send(line, &[], body);
    (response.status, response.next())
}

#[test]
fn the_complex_example_answers_by_command_line_route_and_tool() {
    let user = User::new();
    for name in ["main", "outer", "inner"] {
        let file =
            format!("{}/examples/flows/complex/{name}.rocketflow", env!("CARGO_MANIFEST_DIR"));
        user.write(&format!(".flowmcp/flows/{name}.rocketflow"), std::fs::read(file).unwrap());
    }
    assert_eq!(user.ok(&["call", "complex_flow_flows"])["content"], "positive");
    let mut command = user.command(&["serve", "--http", "0", "--tools", "all"]);
    command.env("FLOWMCP_TOKEN", "sesame");
    let (web, token) = (Web::from_command(&user, command), [("authorization", "Bearer sesame")]);
    assert_eq!(web.send("POST /complex", &[], "").status, 401);
    assert_eq!(web.send("POST /complex", &token, "").next()["content"], "positive");
    assert_eq!(text(&web.call(&token, json!({"name": "complex_flow_flows"})).next()), "positive");
    assert_eq!(user.all_runs().len(), 3);
}

#[test]
fn a_route_takes_its_input_from_the_body_the_query_and_the_path() {
    let user = User::new();
    let web = Web::start(&user, &["--no-auth"]);
    assert_eq!(ask(&web, "POST /double", "1").0, 404);
    user.shelve("post", &at(doubling(), "POST", "/double"));
    user.shelve("get", &at(doubling(), "GET", "/double/{n}"));
    for (line, body) in [
        ("POST /double", r#"{"n": 4}"#),
        ("POST /double/", "4"),
        ("POST /double?n=4", ""),
        ("GET /double/%34?n=1", ""),
    ] {
        let (status, answer) = ask(&web, line, body);
        assert_eq!(
            (status, &answer["content"], &answer["status"]),
            (200, &json!(8), &json!(true)),
            "{line}"
        );
    }
    for body in ["", "{", r#"{"n": "x"}"#, r#"{"n": 1, "m": 2}"#] {
        let (status, answer) = ask(&web, "POST /double", body);
        assert_eq!((status, &answer["code"]), (400, &json!("FLW-002")), "{body}");
    }
    let (status, answer) = ask(&web, "POST /double", &i64::MAX.to_string());
    assert_eq!(
        (status, &answer["code"], &answer["state"]),
        (500, &json!("FLW-003"), &json!("failed"))
    );
    assert_eq!(web.send("PUT /double", &[], "").headers["allow"], "POST");
    assert_eq!(web.send("GET /double/4", &[("sec-fetch-site", "cross-site")], "").status, 403);

    user.shelve("twin", &at(doubling(), "POST", "/double"));
    mentions(ask(&web, "POST /double", "1").1, &["post.rocketflow", "twin.rocketflow"]);
}

#[test]
fn a_route_that_waits_can_be_asked_again() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.shelve("ask", &at(asking(), "POST", "/ask"));
    let web = Web::start(&user, &["--no-auth"]);
    let (status, waiting) = ask(&web, "POST /ask", "");
    assert_eq!((status, &waiting["state"]), (202, &json!("waiting")));
    user.ok(&["runs", "approve", id_of(&waiting), "--note", "go"]);
    let (status, ended) = ask(&web, &format!("GET /runs/{}", id_of(&waiting)), "");
    assert_eq!((status, &ended["content"]), (200, &json!("go")));

    user.ok(&["call", "ask_flows"]);
    assert_eq!(ask(&web, &format!("GET /runs/{}", user.newest_run()), "").0, 404);
    assert_eq!(
        Web::start(&user, &["--no-auth", "--read-only"]).send("POST /ask", &[], "").status,
        404
    );
}

#[test]
fn routines_fire_once_however_many_servers_there_are() {
    let api = Mock::ok();
    let user = user_of(&api);
    let routine = |key, when| {
        calling(key, "write_demo", &[key])
            .with("start", json!({"triggerType": "routine"}))
            .with("start", when)
    };
    user.shelve("cron", &routine("cron", json!({"cron": "* * * * * *"})));
    user.shelve("rate", &routine("rate", json!({"fixedRate": 200})));
    user.shelve("once", &routine("once", json!({"fixedRate": 30_000_000_000_u64})));
    let count = |key: &str| targets(&api).iter().filter(|target| target.ends_with(key)).count();
    let started = std::time::Instant::now();
    let servers = [(); 2].map(|()| Web::start(&user, &["--no-auth"]));
    eventually("all have fired", || count("cron") >= 3 && count("rate") >= 5 && count("once") > 0);
    drop(servers);
    let elapsed = started.elapsed().as_millis() as usize;
    assert!(count("cron") <= elapsed / 1000 + 1 && count("rate") <= elapsed / 200 + 2);
    assert_eq!(count("once"), 1);
    let triggers: HashSet<_> =
        user.all_runs().iter().map(|run| run["labels"]["trigger"].clone()).collect();
    assert_eq!(triggers, HashSet::from([json!("routine")]));
}

#[test]
fn a_routine_does_not_overlap_its_resumed_run() {
    let user = User::new();
    let nap = Graph::main("nap", "void", &[])
        .script("nap", "await new Promise((wake) => setTimeout(wake, 25000))");
    user.shelve(
        "nap",
        &nap.with("start", json!({"triggerType": "routine", "fixedRate": 100})).exec("start > nap"),
    );
    for _ in 0..2 {
        let web = Web::start(&user, &["--no-auth"]);
        eventually("a firing is skipped", || web.server.log().contains("is skipped"));
    }
    assert_eq!(user.all_runs().len(), 1);
}

#[test]
fn a_server_resumes_interrupted_runs_but_no_write_in_doubt() {
    for (tool, state, requests) in [("read_demo", "completed", 4), ("write_demo", "in-doubt", 2)] {
        let (api, user, mut child) = start_until_stuck(tool);
        child.kill().and_then(|()| child.wait()).unwrap();
        let _web = Web::start(&user, &["--no-auth"]);
        eventually(state, || user.all_runs()[0]["state"] == state);
        assert_eq!(api.count(), requests);
    }
}

#[test]
fn no_route_decides_an_approval() {
    let api = Mock::ok();
    let user = user_of(&api);
    user.shelve("ask", &at(asking(), "POST", "/ask"));
    let web = Web::start(&user, &["--no-auth"]);
    let id = id_of(&ask(&web, "POST /ask", "").1).to_owned();
    for route in [format!("/runs/{id}"), format!("/runs/{id}/approve")] {
        let status = web.send(&format!("POST {route}"), &[], r#"{"approved": true}"#).status;
        assert!([404, 405].contains(&status), "{route}: {status}");
    }
    assert_eq!(user.ok(&["runs", "show", &id])["state"], "waiting");
}
