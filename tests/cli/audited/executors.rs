//! Commands, the presets for coding agents, and flows as executors.

use std::fs;

use serde_json::{Value, json};

use super::lab::{ACT, Lab, course, id};
use crate::serve::peers::{eventually, is_running};
use crate::support::{files_under, mentions};

#[test]
fn each_preset_gets_its_flags_and_the_prompt() {
    let presets = [
        (
            "codex-cli",
            r#"exec -m m1 -c model_reasoning_effort="high" -C SHOP -o FILE -s "#,
            "read-only",
            "workspace-write",
        ),
        ("opencode-cli", "run --model m1 --variant high --dir SHOP --agent ", "plan", "build"),
        (
            "claude-cli",
            "--print --model m1 --effort high --permission-mode ",
            "dontAsk --tools Read,Grep,Glob",
            "acceptEdits",
        ),
    ];
    let lab = Lab::new();
    let echo = r#"echo "$*" | sed "s|$PWD|SHOP|; s|/[^ ]*answer.md|FILE|""#;
    for (kind, role) in [("plan", "planner"), ("build", "builder")] {
        lab.act(kind, echo);
        lab.configure(
            &format!("/agents/{role}"),
            json!({"backend": "codex", "model": "m1", "reasoningEffort": "high"}),
        );
    }
    for (preset, shared, reading, writing) in presets {
        lab.configure("/executionBackends/codex", json!({"type": preset, "command": ACT}));
        let stages = lab.run("plan build", json!({})).ok()["content"]["stageResults"].take();
        assert_eq!(stages[0]["summary"], format!("{shared}{reading}"));
        assert_eq!(stages[1]["summary"], format!("{shared}{writing}"));
    }
    mentions(lab.read("prompt-build"), &["Raise the price", "Do not commit"]);
}

#[test]
fn a_command_has_its_own_arguments_prompt_and_answer_file() {
    let lab = Lab::new();
    let args = json!([["--model", "{model}"], "{kind}; $HOME", "{answerFile}"]);
    lab.configure("/executionBackends/codex/args", args);
    lab.user.write("project/.artifacts/projects/default/prompts/plan.md", "Prices are in cents.");
    lab.act("plan", r#"echo noise; echo "$1 $OTHER" >"$2""#);
    let ran =
        lab.user.run_with_env(&["flow", "run", lab.save("plan", json!({}))], &[("OTHER", "ours")]);
    assert_eq!(ran.ok()["content"]["stageResults"][0]["summary"], "plan; $HOME");
    mentions(lab.read("prompt-plan"), &["Prices are in cents."]);
}

#[test]
fn checks_and_agents_have_a_time_limit_and_an_output_cap() {
    let lab = Lab::new();
    lab.configure(
        "/commands/checks",
        json!([{"name": "unit", "command": ACT, "timeoutSeconds": 1}]),
    );
    lab.configure("/executionBackends/codex/timeoutSeconds", json!(1));
    for kind in ["check", "plan"] {
        lab.act(kind, "sleep 60 & echo $! >~/pid; wait");
        mentions(lab.run(kind, json!({})).fails("AUD-004"), &["did not end within"]);
        eventually("its helper ends", || !is_running(lab.read("pid").trim()));
    }
    lab.configure("/commands/checks", json!([{"name": "unit", "command": ACT}]));
    lab.act("check", "echo first; yes | head -c 5000000; echo last; sleep 60 &");
    let log = lab.file(&lab.run("check", json!({})).ok(), "stages/check/checks/01-unit-stdout.log");
    assert!(log.len() < 300_000 && log.starts_with("first") && log.ends_with("last\n"));
    mentions(log, &["bytes were left out"]);
}

#[test]
fn a_missing_program_fails_its_stage_and_is_not_fixed() {
    let lab = Lab::new();
    lab.configure("/commands/checks", json!([{"name": "unit", "command": "no-such-program"}]));
    mentions(lab.run("check fix", json!({})).fails("AUD-004"), &["cannot start no-such-program"]);
    assert_eq!(lab.performed(), "");
}

#[test]
fn no_secret_of_an_argument_a_key_or_a_log_is_kept() {
    let lab = Lab::new();
    let check = json!({"name": "unit", "command": ACT, "args": ["--token", "s3cret-arg"], "env": {"DB_PASSWORD": "s3cret-env"}, "keys": ["SHOP"]});
    lab.configure("/commands/checks", json!([check]));
    lab.act(
        "check",
        r#"echo "$2 $DB_PASSWORD $SHOP" | tee ~/given; echo "api_key=s3cret-log" >&2"#,
    );
    let key = [("FLOWMCP_KEY_SHOP", "s3cret-key")];
    let run =
        lab.user.run_with_env(&["flow", "run", lab.save("approval check", json!({}))], &key).ok();
    lab.user.run_with_env(&["runs", "approve", id(&run)], &key).hides("s3cret").ok();
    assert_eq!(lab.read("given"), "s3cret-arg s3cret-env s3cret-key\n");
    let kept =
        [".flowmcp", "project/.artifacts/runs"].map(|folder| files_under(&lab.user.path(folder)));
    for file in kept.concat() {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("s3cret"), "{file:?}");
    }
    mentions(lab.events(&run), &["[REDACTED]"]);
}

/// A flow from its goal to what the script returns.
fn flow(code: &str) -> String {
    let edge = |from: &str, out: &str, to: &str, into: &str| -> Value {
        json!({"id": format!("{from}-{out}"), "source": from, "sourceHandle": out, "target": to, "targetHandle": into})
    };
    let start = json!({"returnType": "Json", "inputs": [{"name": "goal", "type": "String"}]});
    let nodes = json!([
        {"id": "start", "type": "startNode", "data": start},
        {"id": "judge", "type": "scriptNode", "data": {"code": code}},
        {"id": "end", "type": "endNode", "data": {}},
    ]);
    let edges = [
        edge("start", "exec-out-1", "judge", "exec-in-1"),
        edge("start", "data-out-goal", "judge", "data-in-goal"),
        edge("judge", "exec-out-1", "end", "exec-in-1"),
        edge("judge", "data-out-result", "end", "data-in-1"),
    ];
    json!({"nodes": nodes, "edges": edges}).to_string()
}

#[test]
fn a_flow_reviews_or_checks() {
    let lab = Lab::new();
    let verdict = "return {verdict: 'FAIL', blockingIssues: [{severity: 'low', summary: goal}]}";
    lab.user.write("project/judge.rocketflow", flow(verdict));
    lab.user.write("project/check.rocketflow", flow("return goal.length > 3"));
    lab.configure("/executionBackends/judge", json!({"type": "flow", "file": "judge.rocketflow"}));
    let stages = json!({"stages": [
        {"id": "long", "kind": "check", "executor": "flow:check.rocketflow"},
        {"id": "review", "kind": "review", "executor": "judge"},
    ]});
    let run = lab.run("", stages.clone()).fails("AUD-004");
    mentions(&run["error"], &["FAIL: Raise the price"]);
    let result = lab.result(&run);
    assert_eq!(course(&result), "long:passed review:failed");
    lab.user.ok(&[
        "runs",
        "verify",
        result["stageResults"][1]["metadata"]["flowRunId"].as_str().unwrap(),
    ]);
    mentions(
        lab.user.fails(&["flow", "run", "work.stages.json", "goal=No"], "AUD-004"),
        &["it gave false"],
    );
    let refused = lab.serve().fails("execute_audited_flow", lab.request("", stages), "AUD-002");
    mentions(refused, &["executionBackends"]);
}

#[test]
fn masking_does_not_spoil_a_verdict() {
    let lab = Lab::new();
    let verdict = r#"{"verdict": "PASS", "tokensUsed": 12345, "nonBlockingIssues":
        [{"severity": "low", "summary": "It logs api_key=s3cret-value"}]}"#;
    lab.act("review", &format!("printf '```json reviewer-verdict\n{verdict}\n```\n'"));
    let run = lab.run("review", json!({})).hides("s3cret").ok();
    mentions(lab.result(&run), &["verdict is PASS", "It logs api_key=[REDACTED]"]);
}
