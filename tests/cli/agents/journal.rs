use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use mock_servers::{Say, ScriptedModel};
use serde_json::json;

use super::{Desk, MODEL_KEY, RUN, shout};
use crate::support::{Demo, KEY, Mock, Reply, User, each, files_under, keyed, mentions, request};

fn with_api(api: Mock, model: ScriptedModel) -> (Mock, Desk) {
    let Demo { api, user } = Demo::new(api, keyed(request("POST", "/", &[])), "");
    let desk = Desk::of(user, "anthropic", model);
    desk.agent(json!({"functions": ["run_demo"]}));
    (api, desk)
}

#[test]
fn a_killed_agent_goes_on_where_it_was() {
    let ((arrived, arrival), has_hung) = (mpsc::channel(), AtomicBool::new(false));
    let model = ScriptedModel::new(move |heard| match heard.outputs.len() {
        2 if !has_hung.swap(true, Ordering::Relaxed) => {
            arrived.send(()).unwrap();
            thread::sleep(Duration::from_secs(60));
            Say::text("Too late")
        }
        0..3 => Say::call("run_demo", "{}"),
        _ => Say::text("Done"),
    });
    let (api, desk) = with_api(Mock::ok(), model);
    let mut child = desk.user.command(&RUN).stdout(Stdio::null()).spawn().unwrap();
    let has_arrived = arrival.recv_timeout(Duration::from_secs(25));
    child.kill().and_then(|()| child.wait()).unwrap();
    has_arrived.unwrap();

    // The run has pinned its agent.
    fs::remove_dir_all(desk.user.path("project/prompts")).unwrap();
    let runs = desk.user.ok(&["runs", "list"]);
    let id = each(&runs["runs"], "runId")[0];
    assert_eq!(desk.user.ok(&["runs", "resume", id])["content"], "Done");
    let heard = desk.model.heard();
    let results: Vec<_> = heard.iter().map(|heard| heard.outputs.len()).collect();
    assert_eq!((results, api.count()), (vec![0, 1, 2, 2, 3], 3));
    assert_eq!(heard[2].body, heard[3].body);
    desk.user.ok(&["runs", "verify", id]);
}

#[test]
fn no_key_reaches_the_journal_or_the_model() {
    let refusal =
        |status| Say::raw(Reply::new(status, "text/plain", MODEL_KEY).header("retry-after", "0"));
    let lines = [refusal(429), Say::text(MODEL_KEY).and_call("run_demo", "{}"), refusal(401)];
    let api = Mock::always(Reply::json(json!({"yourKey": KEY})));
    let (_, desk) = with_api(api, ScriptedModel::saying(lines));
    let failure = desk.run().hides(MODEL_KEY).fails("LLM-002");
    mentions(&failure, &["m on main: HTTP 401: ***"]);
    assert_eq!(desk.outputs(), [r#"{"yourKey":"***"}"#]);

    let files = files_under(&desk.user.path(".flowmcp")).into_iter();
    let stored =
        files.filter(|file| !file.ends_with(".env")).flat_map(|file| fs::read(file).unwrap());
    let stored = String::from_utf8_lossy(&stored.collect::<Vec<_>>()).into_owned();
    assert!(stored.contains("HTTP 429: ***") && stored.contains("yourKey"));
    assert!(!stored.contains(MODEL_KEY) && !stored.contains(KEY));
}

#[test]
fn each_call_is_a_step_and_the_history_is_not_repeated() {
    let desk = Desk::new("openai", [shout("first"), shout("second"), Say::text("Done")]);
    let run = desk.run().ok();
    let steps = &desk.user.ok(&["runs", "show", run["runId"].as_str().unwrap()])["steps"];
    assert_eq!(each(steps, "kind"), ["model", "script", "model", "script", "model"]);
    assert_eq!(steps[0]["input"], json!({"instructions": "Help.", "message": "Hello"}));
    assert_eq!(steps[4]["input"], json!({"earlierTurns": 2}));
    assert_eq!(steps[4]["output"]["usage"], json!({"input": 11, "output": 7}));
    assert_eq!(steps.to_string().matches("FIRST").count(), 1);
}

#[test]
fn a_dry_run_shows_the_prompt_and_where_it_would_go() {
    let desk = Desk::new("anthropic", [Say::text("Hi")]);
    let rehearsal = desk.user.run(&[&RUN[..], &["--dry-run"]].concat()).hides(MODEL_KEY).ok();
    let step = &rehearsal["steps"][0];
    assert_eq!(step["input"]["instructions"], "Help.");
    assert_eq!(step["request"]["url"], format!("{}/v1/messages", desk.model.mock.url));
    assert_eq!(step["request"]["tools"], json!(["shout"]));
    assert_eq!((rehearsal.get("stopped"), desk.model.mock.count()), (None, 0));
}

#[test]
fn an_address_from_the_project_gets_no_global_key() {
    let desk = Desk::of(User::new(), "custom", ScriptedModel::saying([Say::text("Hi")]));
    desk.user.write(".flowmcp/.env", format!("OPENAI_API_KEY={MODEL_KEY}"));
    desk.user.write("project/.flowmcp/.env", format!("OPENAI_BASE_URL={}", desk.model.mock.url));
    desk.run().ok();
    assert_eq!(desk.model.mock.last().headers.get("authorization"), None);

    desk.user.run_with_env(&RUN, &[("FLOWMCP_KEY_OPENAI_API_KEY", "sk-for-this-run")]).ok();
    assert_eq!(desk.model.mock.last().headers["authorization"], "Bearer sk-for-this-run");
}
