//! Many commands at once, in a home folder that none of them has set up.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Graph, Ran, User, each, files_under, get, schema};

const CROWD: usize = 32;

/// Runs the lines at once, each with its number for `#`.
fn together(user: &User, lines: &[&str]) -> Vec<Ran> {
    let numbered = (0..CROWD).map(|at| lines[at % lines.len()].replace('#', &at.to_string()));
    let numbered: Vec<_> = numbered.collect();
    let words: Vec<Vec<_>> = numbered.iter().map(|line| line.split(' ').collect()).collect();
    user.run_together(&words.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn thirty_two_writers_lose_nothing() {
    let user = User::new();
    let api = json!({"openapi": "3.0.3", "servers": [{"url": "https://api.example"}], "paths": {"/": {"get": {}}}});
    user.write("project/shop.json", api.to_string());
    user.write("project/a.fml", "return 1;");
    user.write(".flowmcp/.env", "API_KEY=first-of-all\n");
    for at in 0..CROWD {
        let main = json!({"namespace": format!("f{at}"), "tools": {"run": get("/", &[])}});
        user.write(&format!("f{at}/providers/x/api.mjs"), schema("https://api.example", main));
    }
    let lines = [
        "folder add ~/f#",
        "server add s# --no-check -- notes",
        "openapi add shop.json --namespace n#",
        "flow run a.fml",
        "env backup",
        "project init . --id p#",
        "init -y",
        "list",
    ];
    for ran in together(&user, &lines) {
        ran.ok();
    }
    let config: Value = serde_json::from_str(&user.text_of(".flowmcp/config.json")).unwrap();
    let kept = [
        count(&config["schemaFolders"]),
        count(&user.ok(&["server", "list"])["servers"]),
        count(&user.ok(&["openapi", "list"])["apis"]),
        count(&user.ok(&["runs", "list"])["runs"]),
        files_under(&user.path(".flowmcp/.env-backups")).len(),
        count(&user.ok(&["project", "list"])["projects"]),
    ];
    assert_eq!(kept, [CROWD / lines.len(); 6]);
}

#[test]
fn no_key_is_lost_among_thirty_two_restores() {
    let user = User::new();
    user.write(".flowmcp/.env", "API_KEY=first\n");
    for at in 0..CROWD {
        user.write(&format!("project/{at}.env"), format!("API_KEY=key-{at}\n"));
    }
    for ran in together(&user, &["env restore #.env -y"]) {
        ran.ok();
    }
    let files = files_under(&user.path(".flowmcp/.env-backups")).into_iter();
    let files = files.chain([user.path(".flowmcp/.env")]);
    let versions: BTreeSet<_> = files.map(|file| std::fs::read(file).unwrap()).collect();
    assert_eq!(versions.len(), CROWD + 1);
}

#[test]
fn thirty_two_runs_are_recorded_and_one_of_thirty_two_decisions_counts() {
    let user = User::new();
    let flow = Graph::main("ask", "String", &[])
        .add("ask", "approval", json!({"message": "Ship it?"}))
        .end("end", "ask.note")
        .exec("start > ask.approved > end; ask.rejected > end");
    user.write("project/ask.rocketflow", flow.to_string());
    let started: Value =
        together(&user, &["flow run ask.rocketflow"]).iter().map(Ran::ok).collect();
    let ids = each(&started, "runId");
    assert_eq!(BTreeSet::from_iter(&ids).len(), CROWD);

    let lines = ["approve", "reject"].map(|verb| format!("runs {verb} {} --note n#", ids[0]));
    let decided = together(&user, &[&lines[0], &lines[1]]);
    let winners: Vec<_> = (0..CROWD).filter(|at| decided[*at].code == Some(0)).collect();
    assert_eq!(winners.len(), 1, "{decided:?}");
    assert_eq!(user.ok(&["runs", "show", ids[0]])["content"], format!("n{}", winners[0]));
    user.ok(&["runs", "verify", ids[0]]);
}
