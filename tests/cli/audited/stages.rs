//! Gates, conditions and the fix loop.

use serde_json::{Value, json};

use super::lab::{FAIL, Lab, PASS, course, id, stage};
use crate::support::mentions;

fn with(kind: &str, more: Value) -> Value {
    let mut stage = stage(kind);
    stage.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    stage
}

#[test]
fn the_fix_loop_is_bounded() {
    let lab = Lab::new();
    lab.act("fix", "true");
    let run = lab.run("build check fix review", json!({})).fails("AUD-004");
    mentions(&run["error"], &["Stage check failed: The check unit exited with 1"]);
    assert_eq!(lab.performed(), "build check fix check fix check");
    let last = lab.events(&run).as_array().unwrap().last().unwrap().clone();
    assert_eq!(
        (&last["type"], &last["payload"]["failedStageId"]),
        (&json!("run.failed"), &json!("check"))
    );
}

#[test]
fn a_failed_review_is_fixed_and_then_the_checks_run_again() {
    let lab = Lab::new();
    lab.act("build", "echo 2 >price.txt");
    lab.act("fix", "echo EUR >unit.txt");
    lab.act("review", &format!("if [ -e unit.txt ]; then {PASS}; else {FAIL}; fi"));
    let run = lab.run("build check fix review", json!({"requiredChecks": ["unit"]})).ok();
    assert_eq!(lab.performed(), "build check review fix check review");
    mentions(lab.read("prompt-fix"), &["No unit is given"]);
    lab.user.ok(&["project", "prove", id(&run)]);
}

#[test]
fn a_verdict_gates_the_run_and_only_a_finding_is_fixed() {
    let lab = Lab::new();
    lab.act("review", FAIL);
    mentions(lab.run("review report", json!({})).fails("AUD-004"), &["FAIL: No unit is given"]);
    lab.act("review", "echo Looks good, PASS");
    mentions(lab.run("review fix", json!({})).fails("AUD-004"), &["no usable verdict"]);
    assert_eq!(lab.performed(), "review review");
}

#[test]
fn nothing_is_fixed_after_it_was_approved() {
    let lab = Lab::new();
    let run = lab.run("build fix approval check", json!({}));
    lab.act("check", "false");
    lab.user.fails(&["runs", "approve", id(&run.ok())], "AUD-004");
    assert_eq!(lab.performed(), "build fix check");
}

#[test]
fn only_if_sees_the_failure_of_an_optional_stage() {
    let lab = Lab::new();
    let optional = |id, kind, condition| {
        with(kind, json!({"id": id, "required": false, "onlyIf": [condition]}))
    };
    let stages = json!([
        with("check", json!({"required": false})),
        optional("why", "plan", "stage:check:failed"),
        optional("never", "plan", "stage:check:passed"),
        optional("odd", "plan", "whenever"),
        with("report", json!({"onlyIf": ["stage:never:passed"]})),
        stage("review"),
    ]);
    let run = lab.run("", json!({"stages": stages})).fails("AUD-004");
    assert_eq!(
        course(&lab.result(&run)),
        "check:failed why:passed never:skipped odd:skipped report:failed"
    );
}

#[test]
fn required_checks_that_never_ran_fail_the_run() {
    let lab = Lab::new();
    lab.act("check", "true");
    let required = |name: &str, dry: bool| json!({"requiredChecks": [name], "dryRun": dry});
    for (kinds, dry) in [("plan", true), ("plan", false), ("check build", false)] {
        mentions(
            lab.run(kinds, required("unit", dry)).fails("AUD-004"),
            &["requiredChecks", "unit"],
        );
    }
    mentions(lab.run("check", required("lint", true)).fails("AUD-004"), &["no check named lint"]);
    lab.run("check", required("unit", true)).ok();
}

#[test]
fn a_run_that_did_no_work_never_looks_ready() {
    let lab = Lab::new();
    lab.act("check", "true");
    let mut client = lab.serve();
    let dry = client.execute(
        lab.request("plan build check fix review approval report", json!({"dryRun": true})),
    );
    assert_eq!(
        (&dry["status"], &dry["dryRun"], lab.performed()),
        (&json!("passed"), &json!(true), String::new())
    );
    let idle_review = json!({"stages": [stage("check"), {"id": "review", "kind": "review"}]});
    let idle = client.execute(lab.request("", idle_review));
    lab.act("build", "echo All done");
    let empty = client.execute(lab.request("build check review", json!({})));
    let real = client.execute(lab.request("check", json!({})));
    lab.act("check", "exit 1");
    let broken = client.execute(lab.request("check", json!({})));
    let mut readiness =
        |run| client.ok("get_run_detail", json!({"runId": id(run)}))["run"]["readiness"].take();
    mentions(readiness(&dry), &["NEEDS_REVIEW", r#""checksState":"skipped""#, "Dry run"]);
    mentions(readiness(&idle), &["NEEDS_REVIEW", "No real executor ran review"]);
    mentions(readiness(&empty), &["NEEDS_REVIEW", "No stage changed a file"]);
    assert_eq!(readiness(&real)["status"], "READY");
    assert_eq!(lab.user.ok(&["project", "prove", id(&real)])["report"]["status"], "READY");
    assert_eq!(readiness(&broken)["status"], "NEEDS_FIX");
    let proof = lab.user.fails(&["project", "prove", id(&broken)], "AUD-006");
    assert_eq!(proof["report"]["status"], "NEEDS_FIX");
    assert_eq!(lab.user.fails(&["project", "prove", id(&dry)], "AUD-006")["report"]["score"], 0);
    let refused =
        client.fails("execute_audited_flow", lab.request("", json!({"stages": null})), "AUD-002");
    mentions(refused, &["no stage has a real executor"]);
}

#[test]
fn the_report_weighs_risk_drift_and_a_missing_review() {
    let lab = Lab::new();
    lab.act("plan", r#"printf '```json planned-files\n["price.txt"]\n```\n'"#);
    lab.act("build", "echo 2 >price.txt; echo x >auth.txt");
    let run = lab.run("plan build check", json!({})).ok();
    let report = lab.user.fails(&["project", "prove", id(&run)], "AUD-006")["report"].take();
    assert_eq!(
        (&report["status"], &report["score"]),
        (&json!("BLOCKED"), &json!(100 - 20 - 15 - 10))
    );
    assert_eq!((&report["risk"], &report["scopeDrift"]), (&json!("high"), &json!(["auth.txt"])));
}

#[test]
fn a_wrong_stage_list_is_refused_before_anything_is_written() {
    let lab = Lab::new();
    let cases = [
        (json!({"goal": " "}), "goal is blank"),
        (json!({"stages": []}), "1 to 50 stages"),
        (json!({"stages": [stage("plan"), stage("plan")]}), "duplicate"),
        (
            json!({"stages": [stage("plan"), with("plan", json!({"id": "PLAN"}))]}),
            "share the folder",
        ),
        (json!({"stages": [with("plan", json!({"executor": "codx"}))]}), "did you mean"),
        (json!({"stages": [with("plan", json!({"executor": "shell-check"}))]}), "only for check"),
        (json!({"stages": [with("plan", json!({"model": "--auto"}))]}), "as a flag"),
        (json!({"stages": [with("plan", json!({"onlyif": []}))]}), "stages[0].onlyif"),
        (
            json!({"stages": [with("check", json!({"id": "unit", "executor": "codex"}))]}),
            "only shell-check runs",
        ),
        (json!({"runsRoot": "../shop/.git/hooks"}), "own folder"),
        (json!({"projectId": null}), "needs projectId"),
        (json!({"configPath": "x.json"}), "not both"),
        (json!({"dryrun": false}), "did you mean"),
        (json!({"allowWrites": false}), "allowWrites"),
        (json!({"workspace": "../shop/gone"}), "does not exist"),
        (json!({"workspace": "."}), "workspaceRoot"),
    ];
    for (more, cause) in cases {
        mentions(lab.run("build check", more).fails("FLW-001"), &[cause]);
    }
    assert!(!lab.user.path("project/.artifacts/runs").exists());
}

#[test]
fn a_file_is_checked_rehearsed_and_overridden() {
    let lab = Lab::new();
    let file = lab.save("build check fix approval", json!({}));
    lab.user.ok(&["flow", "check", file]);
    mentions(lab.user.ok(&["flow", "run", file, "--dry-run"]), &["act.sh", "approval", ":close"]);
    let run = lab.user.ok(&["flow", "run", file, "dryRun=true", "goal=Other"]);
    mentions(lab.file(&run, "run-contract.json"), &["Other"]);
    assert_eq!(lab.performed(), "");
    for stages in [r#"[{"id": "a", "kind": "plann"}]"#, "[}"] {
        let text = format!("{{\"goal\": \"é\", \"workspace\": \".\",\r\n\"stages\": {stages}}}");
        lab.user.write("project/bad.stages.json", text);
        mentions(lab.user.fails(&["flow", "run", "bad.stages.json"], "FLW-001"), &["json:2: "]);
    }
}
