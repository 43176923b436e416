//! A client stays within the root and its projects' folders.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::lab::{CONFIG, Lab, id};
use crate::support::files_under;

#[test]
fn no_path_leads_outside() {
    let lab = Lab::new();
    let user = &lab.user;
    let config = user.write("other/config.json", lab.read(CONFIG));
    symlink(user.path("other"), user.path("project/link")).unwrap();
    let mut client = lab.serve();
    for outside in [
        "../other",
        "link",
        "gone/../link",
        "../shop/../other",
        user.path("other").to_str().unwrap(),
    ] {
        let requests = [
            json!({"workspace": outside}),
            json!({"runsRoot": format!("{outside}/new")}),
            json!({"orchestratorRoot": outside}),
            json!({"projectId": null, "configPath": format!("{outside}/config.json")}),
        ];
        for more in requests {
            client.fails("execute_audited_flow", lab.request("check", more), "AUD-003");
        }
        client.fails("get_audited_flow_run", json!({"runId": "x", "runsRoot": outside}), "AUD-003");
        let request = json!({"command": {"command": "schema-check", "path": outside}});
        client.fails("execute_cli_command", json!({"request": request}), "AUD-003");
    }
    assert_eq!((files_under(&user.path("other")), lab.performed()), (vec![config], String::new()));
}

#[test]
fn a_config_or_a_root_of_the_clients_choosing_opens_no_more_folders() {
    let lab = Lab::new();
    for folder in ["other", "project/inner"] {
        fs::create_dir(lab.user.path(folder)).unwrap();
    }
    lab.user.ok(&["project", "init", "../other", "--orchestrator-root", "inner"]);
    let mut client = lab.serve();
    client.ok("list_projects", json!({"orchestratorRoot": "inner"}));
    client.fails("get_write_safety_status", json!({"orchestratorRoot": "inner"}), "AUD-003");
    let config = "inner/.artifacts/projects/default/config.json";
    let more = json!({"projectId": null, "configPath": config, "workspace": "../other"});
    client.fails("execute_audited_flow", lab.request("check", more), "AUD-003");
}

#[test]
fn ids_are_never_paths() {
    let lab = Lab::new();
    let mut client = lab.serve();
    let named = |id| {
        lab.request(
            "",
            json!({"dryRun": true, "flow": "../x", "stages": [{"id": id, "kind": "plan"}]}),
        )
    };
    for id in ["..", "../../up", "."] {
        client.fails("execute_audited_flow", named(id), "AUD-002");
    }
    let run = client.execute(named("/tmp/a b"));
    assert!(!lab.file(&run, "stages/-tmp-a-b/prompt.md").is_empty());
    for run_id in [format!("../default/{}", id(&run)), "..".to_owned(), "audited".to_owned()] {
        client.fails(
            "get_audited_flow_run",
            json!({"runId": run_id, "projectId": "default"}),
            "RUN-001",
        );
        client.fails("get_run_detail", json!({"runId": run_id}), "RUN-001");
    }
    let elsewhere = lab.run("plan", json!({"runsRoot": "../private"})).ok();
    let request = json!({"command": {"command": "runs-export", "runId": id(&elsewhere)}});
    assert_eq!(
        client.ok("execute_cli_command", json!({"request": request}))["result"]["code"],
        "RUN-001"
    );
}
