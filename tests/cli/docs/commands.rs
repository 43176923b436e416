//! Each page's `flowmcp` lines, pasted into a shell in their order.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::{block, blocks, checkout, pages};
use crate::support::{Mock, Ran, Reply, User, get, schema, write_feed};

/// A line with one of these in it is only parsed.
const NOT_RUN: &[&str] = &[
    // They go on until they are stopped.
    "flowmcp serve",
    "flowmcp ui",
    "flowmcp worker",
    // They need the network, or a server that is downloaded.
    "find_place_openmeteo",
    "parks.nearPoint",
    "deterministic shop",
    "npx ",
    "read_text_file_files",
    "--action Copier.copy",
    // They need a language model or a coding agent, or what one has done.
    "recipe.rocketflow",
    "--agent judge",
    "--consume-scores",
    "dryRun=false",
    " RUN",
    // It needs a terminal.
    "# asks for",
    // A synopsis.
    " TOOL ",
];
const NEEDS_A_SERVER: &str = "docs/temporal.md";
/// Stands for the id of the last run.
const RUN_ID: &str = "3f9a";

#[test]
fn those_that_need_no_network_succeed() {
    let (api, proxy) = (Mock::ok(), Mock::always(Reply::new(502, "text/plain", "")));
    let (mut count, mut failures) = (0, Vec::new());
    for page in pages().iter().filter(|page| *page != NEEDS_A_SERVER) {
        let user = reader_of(page, &api);
        let (mut variables, mut run_id) = (String::new(), RUN_ID.to_owned());
        for line in blocks(page, "sh").concat().replace("\\\n", " ").lines() {
            let line = line.replace("cargo run -- ", "flowmcp ");
            if line.contains('=') && !line.contains([' ', '\'', '"']) {
                variables += &format!("{line}\n");
            }
            if !line.starts_with("flowmcp ") || NOT_RUN.iter().any(|part| line.contains(part)) {
                continue;
            }
            let script = format!("PATH=$PATH:$TOOLS\n{variables}{}", line.replace(RUN_ID, &run_id));
            let mut shell = user.shell(&script);
            shell.env("TOOLS", std::env::var_os("PATH").unwrap());
            shell.envs(["HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, &proxy.url)));
            let ran = Ran::from(shell.env("NO_PROXY", "127.0.0.1").output().unwrap());
            count += 1;
            let printed =
                serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap_or_default();
            run_id = printed["runId"].as_str().map_or(run_id, str::to_owned);
            if ran.code != Some(0) {
                failures.push(format!("{page}: {line}\n{}{}", ran.stdout, ran.stderr));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(proxy.count(), 0, "an example needs the network: {:?}", proxy.requests());
    assert!(count >= 30, "only {count} lines ran");
}

/// A user who has what the page takes for granted.
fn reader_of(page: &str, api: &Mock) -> User {
    let user = match page {
        "docs/grading.md" => {
            let mut tool = get("/forecast", &[]);
            tool["tests"] = json!([{"_description": "Today"}, {"_description": "Again"}, {"_description": "Once more"}]);
            let main = json!({"namespace": "weather", "tools": {"getForecast": tool}});
            let user = User::with_schema(&schema(&api.url, main));
            fs::rename(user.path("catalog/providers/demo"), user.path("catalog/providers/weather"))
                .unwrap();
            user
        }
        "docs/gtfs.md" => User::with_schema(&block(page, "js", "export const schema")),
        "docs/resources.md" => User::with_schema(&block(page, "js", "export const main")),
        _ => User::new(),
    };
    std::os::unix::fs::symlink(checkout("examples"), user.path("project/examples")).unwrap();
    match page {
        "README.md" => {
            user.write(
                "project/flowmcp-schemas-public/schemas/v4.0.0/providers/demo/api.mjs",
                library(),
            );
            user.write("project/openapi.yaml", openapi());
        }
        "docs/audited-runs.md" => {
            assert!(
                Command::new("git")
                    .args(["init", "-q"])
                    .arg(user.path("shop"))
                    .status()
                    .unwrap()
                    .success()
            );
        }
        "docs/authoring.md" => drop(user.write(".flowmcp/.env", "SHOP_KEY=a-key-for-the-shop")),
        "docs/fml.md" => drop(user.write("project/notes.fml", block(page, "fml", "model Notes"))),
        "docs/gtfs.md" => {
            write_feed(&user, "8011155", "Alexanderplatz");
            fs::rename(user.path("project/feed"), user.path("project/latest.zip")).unwrap();
        }
        "docs/openapi.md" => {
            user.write(".flowmcp/.env", "GITHUB_TOKEN=a-token-for-github");
            user.write("project/api.github.com.json", openapi());
        }
        "docs/resources.md" => {
            user.write("catalog/providers/demo/resources/atlas-guide.md", "# Columns\n\nTwo.");
            let database = user.write(".flowmcp/resources/atlas-towns.db", "");
            let towns =
                "CREATE TABLE towns (name, people); INSERT INTO towns VALUES ('Ulm', 130000)";
            rusqlite::Connection::open(database).unwrap().execute_batch(towns).unwrap();
        }
        "docs/runs.md" => {
            let flow = block("docs/flows.md", "jsonc", "fingerprint");
            let flow = flow
                .replace(r#""name": "text""#, r#""name": "city""#)
                .replace("out-text", "out-city");
            user.write("project/trip.rocketflow", flow);
        }
        "docs/setup.md" => {
            user.write("my-schemas/providers/library/books.mjs", library());
            user.write("secrets/flowmcp.env", "");
        }
        _ => {}
    }
    user
}

fn library() -> String {
    block("docs/schemas.md", "js", "export const main")
}

fn openapi() -> String {
    let in_path =
        |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
    let body = json!({"type": "object", "properties": {"title": {"type": "string"}}});
    let create = json!({
        "operationId": "issues/create",
        "summary": "Create an issue",
        "parameters": [in_path("owner"), in_path("repo")],
        "requestBody": {"content": {"application/json": {"schema": body}}},
        "responses": {"201": {"description": "Created"}},
    });
    let document = json!({
        "openapi": "3.0.3",
        "info": {"title": "Issues", "version": "1"},
        "servers": [{"url": "https://api.example.org"}],
        "paths": {"/repos/{owner}/{repo}/issues": {"post": create}},
    });
    document.to_string()
}
