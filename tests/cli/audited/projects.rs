//! Creating, choosing and reading projects.

use serde_json::json;

use super::lab::{CONFIG, Client, Lab};
use crate::support::{User, each, mentions};

const REGISTRY: &str = "project/.artifacts/projects.json";

#[test]
fn a_new_project_runs_as_it_is_and_is_never_replaced() {
    let user = User::new();
    user.write("project/package.json", "{}");
    let created = user.ok(&["project", "init", "--agent", "claude"]);
    mentions(&created["checks"], &["npm"]);
    let mut elsewhere = user.command(&["flow", "run", created["stagesFile"].as_str().unwrap()]);
    assert!(elsewhere.current_dir(user.path("")).output().unwrap().status.success());
    mentions(user.ok(&["project", "show"]), &["claude-cli", r#""writeSafetyEnabled":false"#]);
    user.fails(&["project", "init"], "AUD-001");
    user.fails(&["project", "init", "--id", "../up"], "AUD-001");
    mentions(
        user.fails(&["project", "init", "--id", "b", "--check", "t=bash x"], "AUD-001"),
        &["shell"],
    );
    user.run(&["project", "init", "--id", "b", "--check", "t=a && b"]).is_misuse();
    assert_eq!(each(&user.ok(&["project", "list"])["projects"], "id"), ["default"]);
}

#[test]
fn the_named_project_comes_first_then_the_active_one_then_the_first() {
    let user = User::new();
    for id in ["one", "default", "two"] {
        user.ok(&["project", "init", "--id", id]);
    }
    let mut client = Client::of(&user);
    let mut chosen = |arguments| client.ok("get_policy_snapshot", arguments)["projectId"].take();
    assert_eq!(chosen(json!({})), "one");
    let settings = json!({"project": {"activeProjectId": "Two"}, "ui": {"theme": "pink"}, "retention": {"evidenceDays": 7}});
    user.write("project/.artifacts/web-settings.json", settings.to_string());
    assert_eq!(chosen(json!({})), "two");
    assert_eq!(chosen(json!({"projectId": " DEFAULT "})), "default");
    mentions(client.ok("get_settings", json!({})), &[r#""theme":"system""#, r#""evidenceDays":7"#]);
    mentions(
        client.fails("get_project", json!({"projectId": "twp"}), "AUD-001"),
        &["Did you mean"],
    );
}

#[test]
fn a_malformed_registry_is_named_and_left_alone() {
    let lab = Lab::new();
    let broken = lab.read(REGISTRY).replace(']', "");
    lab.user.write(REGISTRY, &broken);
    mentions(lab.serve().fails("list_projects", json!({}), "AUD-001"), &["projects.json", "line"]);
    lab.user.fails(&["project", "init", "--id", "other"], "AUD-001");
    assert_eq!(lab.read(REGISTRY), broken);
}

#[test]
fn a_project_with_a_broken_config_stays_listed_with_the_cause() {
    let lab = Lab::new();
    let sound = lab.read(CONFIG);
    let cases = [
        ("/safety/forbidAutoPush", json!(false), "forbidAutoPush must be true"),
        ("/writeSafety/blockedPath", json!([]), "unknown field `blockedPath`"),
        ("/agents/builder/backend", json!("gone"), "agents.builder"),
        ("/commands/checks", json!([{"name": "t", "command": "npm test"}]), "a space"),
        ("/version", json!(2), "newer"),
    ];
    for (pointer, value, cause) in cases {
        lab.configure(pointer, value);
        mentions(&lab.user.ok(&["project", "list"])["projects"][0]["error"], &[cause]);
        lab.user.write(CONFIG, &sound);
    }
    lab.user.write(CONFIG, format!("\u{feff}{sound}\r\n"));
    lab.user.ok(&["project", "check-write-safety"]);
}
