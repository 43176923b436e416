//! Whole runs, with the kills, approvals and cancellations that people bring to them.

use std::fs;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::lab::{Lab, course, id};
use crate::serve::peers::{eventually, is_running};
use crate::support::{each, mentions};

const ALL: &str = "plan build check fix review approval report";
/// The first time, it notes its process and hangs.
const HANG_ONCE: &str = r#"[ -e ~/pid ] || { echo $$ >~/pid; exec sleep 60; }"#;

/// Starts a run, and gives its process and its id once an act hangs.
fn hanging(lab: &Lab, kinds: &str) -> (Child, Value) {
    let file = lab.save(kinds, json!({"requiredChecks": ["unit"]}));
    let child = lab.user.command(&["flow", "run", file]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the act hangs", || lab.read("pid").ends_with('\n'));
    (child, lab.user.ok(&["runs", "list"])["runs"][0].take())
}

fn kill(lab: &Lab, mut child: Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
    eventually("the act ends with us", || !is_running(lab.read("pid").trim()));
}

#[test]
fn a_change_is_built_fixed_reviewed_and_approved_across_a_kill() {
    let lab = Lab::new();
    let (user, head) = (&lab.user, lab.git("rev-parse HEAD"));
    lab.act("fix", &format!("{HANG_ONCE}; echo 2 >price.txt; echo new >note.txt"));
    let (child, run) = hanging(&lab, ALL);
    kill(&lab, child);
    assert_eq!(user.ok(&["project", "runs"])["runs"][0]["status"], "blocked");
    // The folder is only a view.
    fs::remove_dir_all(user.path("project/.artifacts/runs")).unwrap();

    user.fails(&["runs", "resume", id(&run)], "RUN-004");
    assert_eq!(user.ok(&["runs", "resume", id(&run), "--retry"])["state"], "waiting");
    assert_eq!(lab.result(&run)["status"], "needs-approval");
    user.fails(&["project", "prove", id(&run)], "AUD-006");
    let ended = user.ok(&["runs", "approve", id(&run), "--note", "fine"]);

    let attempts = "plan:passed build:passed check:failed fix:passed check:passed review:passed \
                    approval:passed report:passed";
    assert_eq!(course(&ended["content"]), attempts);
    assert_eq!(lab.result(&run), ended["content"]);
    assert_eq!(lab.performed(), "plan build check fix fix check review");
    mentions(lab.read("prompt-fix"), &["wanted 2, got 3", "## The plan", "+3"]);
    mentions(lab.file(&run, "stages/fix/diff.patch"), &["-1\n+2", "b/note.txt", "+new"]);
    mentions(lab.file(&run, "stages/check/checks/01-unit-stdout.log"), &["got 3"]);
    mentions(lab.file(&run, "stages/check/attempt-2/checks-status.json"), &["executed"]);
    mentions(lab.file(&run, "stages/report/run-report.md"), &["READY", "- note.txt"]);
    let events = lab.events(&run);
    let types = each(&events, "type");
    assert_eq!((types[0], *types.last().unwrap()), ("run.created", "run.completed"));
    mentions(&events, &["write-safety.checked", "files.changed", "approval.decided", head.trim()]);
    assert_eq!(lab.git("rev-parse HEAD"), head);
    assert_eq!(user.ok(&["project", "prove", id(&run)])["report"]["score"], 100);

    user.ok(&["runs", "export", id(&run), "--output", "export.json"]);
    user.ok(&["runs", "verify", "export.json", "--head", ended["head"].as_str().unwrap()]);
    user.write("project/export.json", lab.read("project/export.json").replace("got 3", "got 2"));
    user.fails(&["runs", "verify", "export.json"], "RUN-008");
}

#[test]
fn a_check_that_was_killed_simply_runs_again() {
    let lab = Lab::new();
    lab.act("check", HANG_ONCE);
    let (child, run) = hanging(&lab, "build check");
    kill(&lab, child);
    assert_eq!(user_resumes(&lab, &run, &[]), "build:passed check:passed");
    assert_eq!(lab.performed(), "build check check");
}

fn user_resumes(lab: &Lab, run: &Value, flags: &[&str]) -> String {
    lab.user.run(&[&["runs", "resume", id(run)], flags].concat());
    course(&lab.result(run))
}

#[test]
fn a_run_goes_on_with_the_config_that_it_pinned() {
    let lab = Lab::new();
    let run = lab.run("approval check", json!({})).ok();
    lab.configure("/commands/checks", json!([]));
    mentions(lab.user.fails(&["runs", "approve", id(&run)], "AUD-004"), &["The check unit"]);
}

#[test]
fn a_write_that_a_person_skips_is_still_inspected() {
    let lab = Lab::new();
    lab.act("build", &format!("echo x >key.p12; {HANG_ONCE}"));
    let (child, run) = hanging(&lab, "build check");
    kill(&lab, child);
    assert_eq!(user_resumes(&lab, &run, &["--skip"]), "build:failed");
    mentions(&lab.result(&run)["reason"], &["key.p12"]);
}

#[test]
fn a_second_writer_is_refused_and_cancelling_ends_the_agent() {
    let lab = Lab::new();
    lab.act("build", HANG_ONCE);
    let (mut child, run) = hanging(&lab, "build check");
    mentions(lab.run("build", json!({})).fails("AUD-004"), &["Another run is writing"]);
    lab.user.ok(&["runs", "cancel", id(&run)]);
    child.wait().unwrap();
    eventually("the agent ends", || !is_running(lab.read("pid").trim()));
    assert_eq!(lab.result(&run)["status"], "cancelled");
    lab.user.ok(&["runs", "verify", id(&run)]);
}

#[test]
fn a_client_starts_a_run_that_only_a_person_can_decide() {
    let lab = Lab::new();
    lab.act("check", "true");
    let mut client = lab.serve();
    let run = client.execute(lab.request("check approval build", json!({})));
    assert_eq!(course(&run), "check:passed approval:needs-approval");
    assert_eq!(
        each(&client.ok("list_runs", json!({"status": "blocked"}))["runs"], "id"),
        [id(&run)]
    );
    for command in ["approve", "runs-approve", "runs-resume", "accept-stage"] {
        let request = json!({"command": {"command": command, "runId": id(&run)}});
        client.fails(
            "execute_cli_command",
            json!({"request": request, "confirm": true}),
            "AUD-008",
        );
    }
    assert!(client.0.ask("tasks/update", json!({"taskId": id(&run)}))["error"].is_object());
    lab.act("plan", &format!("{} runs approve {}", env!("CARGO_BIN_EXE_flowmcp"), id(&run)));
    let errand = client.execute(lab.request("plan", json!({})));
    mentions(lab.file(&errand, "stages/plan/answer.md"), &["cannot decide"]);
    let by_agent = json!({"stages": [{"id": "a", "kind": "approval", "executor": "codex"}]});
    client.fails("execute_audited_flow", lab.request("", by_agent), "AUD-002");

    mentions(
        lab.user.fails(&["runs", "reject", id(&run), "--note", "not now"], "AUD-004"),
        &["not now"],
    );
    assert_eq!(lab.performed(), "check plan");
}

#[test]
fn a_client_that_gives_up_sets_its_run_aside() {
    let lab = Lab::new();
    lab.act("check", HANG_ONCE);
    let mut client = lab.serve();
    let call = json!({"name": "execute_audited_flow", "arguments": lab.request("check", json!({})), "_meta": {"progressToken": 1}});
    let asked = client.0.start("tools/call", call);
    assert_eq!(client.0.hear("progress")["params"]["message"], "check");
    eventually("the check hangs", || lab.read("pid").ends_with('\n'));
    client.0.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": asked}}));
    eventually("the check ends", || !is_running(lab.read("pid").trim()));
    let newest = || lab.user.ok(&["runs", "list"])["runs"][0].take();
    eventually("the run is set aside", || newest()["state"] == "interrupted");
    assert_eq!(user_resumes(&lab, &newest(), &[]), "check:passed");
}
