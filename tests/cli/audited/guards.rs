//! Write safety before a stage, and the rules about paths after it.

use serde_json::{Value, json};

use super::lab::{ACT, Lab, course};
use crate::support::mentions;

#[track_caller]
fn breaks(script: &str, more: Value, parts: &[&str]) -> (Lab, Value) {
    let lab = Lab::new();
    lab.act("build", script);
    let run = lab.run("build check fix", more).fails("AUD-004");
    mentions(run["error"].as_str().unwrap(), parts);
    assert_eq!(course(&lab.result(&run)), "build:failed");
    (lab, run)
}

#[test]
fn touching_a_blocked_path_fails_and_names_the_file() {
    let script = r#"mkdir -p sub new/deep; echo KEY=hidden >sub/.env; echo hidden >new/deep/a.p12
        echo x >'é "q".p12'; echo x >.git/hooks/pre-commit; echo 2 >price.txt"#;
    let names = [
        "sub/.env, which matches the blocked path .env",
        "new/deep/a.p12",
        "é \"q\".p12",
        ".git/hooks/pre-commit",
    ];
    let (lab, run) = breaks(script, json!({}), &names);
    let diff = lab.file(&run, "stages/build/diff.patch");
    assert!(diff.contains("+2") && !diff.contains("hidden"), "{diff}");
}

#[test]
fn the_contract_limits_what_changes() {
    breaks(
        "mv price.txt cost.txt",
        json!({"allowedPaths": ["cost.txt"]}),
        &["price.txt, which is not in allowedPaths"],
    );
    breaks(
        "mkdir out; touch out/a",
        json!({"forbiddenPaths": ["out/"]}),
        &["out/a", "forbiddenPaths"],
    );
    breaks("echo >>~/project/.artifacts/projects.json", json!({}), &["projects.json"]);
}

#[test]
fn a_blocked_path_is_seen_in_a_new_repository() {
    breaks("git init -q app; echo x >app/key.p12", json!({}), &["app/key.p12, which matches"]);
}

#[test]
fn a_blocked_path_is_seen_in_an_ignored_folder_and_a_submodule() {
    let lab = Lab::new();
    lab.user.write("shop/.gitignore", "config/\nnode_modules/\nruns/\n");
    lab.user.write("shop/config/.env", "KEY=old");
    lab.user.write("shop/lib/readme.txt", "A library");
    for words in
        ["-C lib init -q", "-C lib add .", "-C lib commit -qm Lib", "add .", "commit -qm More"]
    {
        lab.git(words);
    }
    let install = "mkdir -p node_modules/a; touch node_modules/a/.env node_modules/a/key.pem";
    lab.act("build", &format!("{install} config/notes"));
    lab.run("build", json!({"runsRoot": "../shop/runs", "forbiddenPaths": ["*.md"]})).ok();

    lab.act("build", "echo KEY=new >config/.env; touch lib/a.p12; rm node_modules/a/key.pem");
    let run = lab.run("build", json!({"forbiddenPaths": ["node_modules/"]})).fails("AUD-004");
    let names = ["config/.env, which matches", "lib/a.p12, which", "node_modules/a/key.pem, which"];
    mentions(&run["error"], &names);
}

#[test]
fn a_file_that_git_was_told_to_pass_over_is_still_watched() {
    for mark in ["skip-worktree", "assume-unchanged"] {
        let lab = Lab::new();
        lab.git(&format!("update-index --{mark} price.txt"));
        lab.run("plan", json!({})).ok();
        let run = lab.run("build", json!({"forbiddenPaths": ["price.txt"]})).fails("AUD-004");
        mentions(&run["error"], &["Changed price.txt", "forbiddenPaths"]);
    }
}

#[test]
fn a_stage_may_not_commit() {
    let commit = "git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m x";
    breaks(commit, json!({}), &["may not commit"]);
}

#[test]
fn a_stage_that_only_reads_may_not_write() {
    let lab = Lab::new();
    lab.act("plan", "echo 5 >price.txt");
    mentions(
        lab.run("plan", json!({})).fails("AUD-004"),
        &["price.txt, which a plan stage may not"],
    );
}

#[test]
fn no_agent_starts_in_an_unsafe_workspace() {
    let lab = Lab::new();
    lab.git("checkout -q -b main");
    lab.user.write("shop/new/key.p12", "x");
    lab.configure("/writeSafety/enabled", json!(false));
    let causes = ["not clean", "branch main", "new/key.p12 -> *.p12", "enabled is false"];
    mentions(lab.run("build", json!({})).fails("AUD-004"), &causes);
    mentions(lab.run("plan build", json!({})).fails("AUD-004"), &["requireCleanStart"]);
    assert_eq!(lab.performed(), "");
    let checked = lab.user.fails(&["project", "check-write-safety"], "AUD-005");
    assert_eq!(checked["result"]["failures"].as_array().unwrap().len(), causes.len());
    lab.git("checkout -q --detach");
    mentions(lab.user.fails(&["project", "check-write-safety"], "AUD-005"), &["detached"]);
    std::fs::remove_dir_all(lab.user.path("shop/.git")).unwrap();
    let status = lab.serve().ok("get_write_safety_status", json!({}));
    mentions(status, &[r#""isGitWorkTree":false"#, r#""workingTreeState":"unknown""#]);
}

#[test]
fn what_a_check_leaves_and_the_run_folder_do_not_block_a_write() {
    let lab = Lab::new();
    lab.act("check", "date >coverage.txt");
    let more = json!({"runsRoot": "../shop/runs", "allowedPaths": ["price.txt"]});
    let run = lab.run("check build", more).ok();
    assert_eq!(run["content"]["stageResults"][1]["changedFiles"], json!(["price.txt"]));
}

#[test]
fn git_runs_nothing_from_the_workspace_and_writes_nothing() {
    let lab = Lab::new();
    lab.user.write("shop/.git/info/attributes", "* filter=own diff=own\n");
    let names = "core.fsmonitor diff.external diff.own.textconv diff.own.command filter.own.clean filter.own.process";
    for name in names.split(' ') {
        lab.git(&format!("config {name} {ACT}"));
    }
    lab.git("config filter.own.required true");
    std::os::unix::fs::symlink(ACT, lab.user.path("shop/.git/hooks/post-index-change")).unwrap();
    let index = || std::fs::read(lab.user.path("shop/.git/index")).unwrap();
    let before = index();
    lab.act("build", "echo 3 >price.txt; echo new >note.txt; touch .gitignore");
    let run = lab.run("build review", json!({})).ok();
    mentions(lab.file(&run, "stages/build/diff.patch"), &["+3", "+new"]);
    assert_eq!(lab.read("performed"), "build\nreview\n");
    assert_eq!(index(), before);
}

#[test]
fn a_required_audit_stops_a_run_whose_folder_cannot_be_written() {
    let lab = Lab::new();
    lab.act("plan", r#"touch ~/project/.artifacts/runs/default/"$FLOWMCP_RUN_ID"/stages/report"#);
    mentions(lab.run("plan report review", json!({})).fails("AUD-004"), &["auditMode is required"]);
    lab.run("plan report review", json!({"auditMode": "best-effort"})).ok();
}
