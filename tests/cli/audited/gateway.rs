//! `preview_cli_command` and `execute_cli_command`.

use serde_json::{Value, json};

use super::lab::{Lab, id};
use crate::support::{Ran, mentions};

fn request(command: Value) -> Value {
    json!({"request": {"requestId": "r1", "command": command}})
}

#[test]
fn the_previewed_line_does_what_executing_does_with_every_flag() {
    let lab = Lab::new();
    lab.act("check", "echo not protocol; echo nor this >&2");
    let mut client = lab.serve();
    let [a, b] =
        ["review", "check review"].map(|kinds| client.execute(lab.request(kinds, json!({}))));
    lab.user.write("project/it's broken.rocketflow", "{");
    let commands = [
        (json!({"command": "check-write-safety"}), true),
        (json!({"command": "prove", "runId": id(&a)}), false),
        (json!({"command": "prove", "runId": id(&b)}), true),
        (json!({"command": "report-run", "runId": id(&b), "prSummary": true}), true),
        (json!({"command": "compare-runs", "runIdA": id(&a), "runIdB": id(&b)}), true),
        (json!({"command": "runs-show", "runId": id(&a), "limit": 1}), true),
        (json!({"command": "runs-export", "runId": id(&a)}), true),
        (json!({"command": "runs-verify", "runId": id(&a), "head": a["head"]}), true),
        (json!({"command": "runs-verify", "runId": id(&a), "head": b["head"]}), false),
        (json!({"command": "flow-check", "path": "it's broken.rocketflow"}), false),
        (json!({"command": "schema-check", "path": "."}), false),
        (json!({"command": "validate-catalog", "path": "."}), false),
        (json!({"command": "search", "query": "convert units", "limit": 1}), true),
        (json!({"command": "list", "namespace": "local"}), true),
        (json!({"command": "describe", "tool": "convert_units_local"}), true),
    ];
    for (command, ok) in commands {
        let preview = client.ok("preview_cli_command", request(command.clone()))["preview"].take();
        let result = client.ok("execute_cli_command", request(command.clone()))["result"].take();
        assert_eq!((&result["ok"], &result["requestId"]), (&json!(ok), &json!("r1")), "{result}");
        assert_eq!(preview["effects"]["mayWriteArtifacts"], command["command"] == "report-run");
        let pasted = Ran::from(
            lab.user
                .shell(preview["equivalentCli"].as_str().unwrap())
                .env("PATH", path())
                .output()
                .unwrap(),
        );
        assert_eq!(json!(pasted.code), result["exitCode"], "{pasted:?}");
        for (name, value) in result["data"].as_object().into_iter().flatten() {
            assert_eq!(&pasted.json()[name], value, "{command}");
        }
    }
    mentions(lab.file(&b, "pr-summary.md"), &["# Raise the price", "READY"]);
}

/// With git, too.
fn path() -> String {
    let ours = std::path::Path::new(env!("CARGO_BIN_EXE_flowmcp")).parent().unwrap();
    format!("{}:{}", ours.display(), env!("PATH"))
}

#[test]
fn what_needs_confirmation_is_refused_without_it() {
    let lab = Lab::new();
    let run = lab.run("review", json!({})).ok();
    lab.user.write(&format!("project/.artifacts/runs/default/{}/pr-summary.md", id(&run)), "Mine");
    let mut client = lab.serve();
    let report = |force| {
        request(
            json!({"command": "report-run", "runId": id(&run), "prSummary": true, "force": force}),
        )
    };
    assert_eq!(client.ok("execute_cli_command", report(false))["result"]["ok"], false);
    let preview = client.ok("preview_cli_command", report(true));
    mentions(preview, &[r#""requiresConfirmation":true"#, "--pr-summary --force"]);
    client.fails("execute_cli_command", report(true), "AUD-008");
    assert_eq!(lab.file(&run, "pr-summary.md"), "Mine");
    let mut confirmed = report(true);
    confirmed["confirm"] = true.into();
    mentions(
        &client.ok("execute_cli_command", confirmed)["result"]["artifacts"],
        &["pr-summary.md"],
    );
    assert_ne!(lab.file(&run, "pr-summary.md"), "Mine");
}

#[test]
fn any_other_command_or_field_is_refused() {
    let lab = Lab::new();
    let mut client = lab.serve();
    for tool in ["preview_cli_command", "execute_cli_command"] {
        let mut refusal = |command, code| client.fails(tool, request(command), code);
        mentions(
            refusal(json!({"command": "run"}), "AUD-008"),
            &["check-write-safety, prove, report-run"],
        );
        refusal(json!({"command": "check-write-safety", "allowWrites": true}), "AUD-008");
        refusal(json!({"command": "check-write-safety", "streamCodex": true}), "CAL-003");
        refusal(json!({"command": "search", "query": "--help"}), "CAL-003");
    }
}
