//! The files that the docs show. `fml/actions.rs` runs the FML scripts.

use std::fs;

use serde_json::{Value, json};

use super::{block, blocks, checkout, pages};
use crate::support::{Mock, Reply, User, get, mentions, param, schema};

/// A block may also be some of an object's fields.
fn parse(code: &str) -> Value {
    let whole = if code.starts_with('"') { format!("{{{code}}}") } else { code.to_owned() };
    serde_json::from_str(&whole).unwrap_or_else(|cause| panic!("{cause}: {code}"))
}

#[track_caller]
fn passes_the_check(text: &str) {
    let user = User::new();
    let file = user.write("project/providers/example/api.mjs", text);
    user.ok(&["schema-check", file.to_str().unwrap()]);
}

#[test]
fn all_json_is_json() {
    let all: Vec<_> = pages().iter().flat_map(|page| blocks(page, "json")).collect();
    assert!(all.len() >= 10 && all.iter().all(|code| parse(code).is_object()));
}

#[test]
fn every_schema_passes_the_check_with_its_pages_handlers() {
    let is_schema =
        |code: &&String| code.contains("export const main") || code.contains("export const schema");
    let mut count = 0;
    for code in pages().iter().map(|page| blocks(page, "js")) {
        let handlers = code.iter().find(|code| code.starts_with("export const handlers"));
        for schema in code.iter().filter(is_schema) {
            passes_the_check(&format!("{schema}{}", handlers.map_or("", String::as_str)));
            count += 1;
        }
    }
    assert!(count >= 4, "only {count} schemas were found");

    let chargers = block("docs/geo.md", "js", "chargers: {");
    let parks = block("docs/geo.md", "js", "export const main");
    passes_the_check(&parks.replace("resources: {", &format!("resources: {{ {chargers},")));
}

#[test]
fn the_skill_renders() {
    let api = Mock::always(Reply::json(json!(["Easter"])));
    let tools = json!({"getHolidays": get("/", &[param("country", "query", "string()", &[])])});
    let user =
        User::with_schema(&schema(&api.url, json!({"namespace": "calendar", "tools": tools})));
    let skill = block("docs/prompts.md", "js", "export const skill");
    user.write("catalog/providers/demo/skills/holidays.mjs", skill);
    mentions(
        user.ok(&["skill", "render", "holidays", "country=DE"]),
        &["holidays in DE", "Easter"],
    );
}

#[test]
fn every_flow_passes_the_check() {
    let flows: Vec<_> = pages().iter().flat_map(|page| blocks(page, "jsonc")).collect();
    let flows: Vec<_> = flows.iter().filter(|code| code.contains(r#""edges""#)).collect();
    assert!(!flows.is_empty());
    let user = User::new();
    for flow in flows {
        user.write("project/example.rocketflow", flow);
        user.ok(&["flow", "check", "example.rocketflow"]);
    }
}

#[test]
fn the_agent_passes_the_check() {
    let user = User::new();
    user.write("project/agents/cook.json", block("docs/agents.md", "json", "instruction_code"));
    let flow = checkout("examples/flows/recipe.rocketflow");
    user.ok(&["flow", "check", flow.to_str().unwrap(), "--agents", "agents"]);
}

#[test]
fn the_config_the_keys_and_the_server_are_read() {
    let user = User::new();
    user.write(".flowmcp/config.json", block("docs/configuration.md", "json", "configVersion"));
    user.write(".flowmcp/.env", block("docs/configuration.md", "sh", "PLAIN_KEY"));
    let library = block("docs/schemas.md", "js", "export const main");
    user.write(
        "my-schemas/providers/library/books.mjs",
        library.replace("LIBRARY_KEY", "LITERAL_KEY"),
    );
    let ran = user.run(&["call", "get_book_library", "isbn=9780142437247", "--dry-run"]);
    assert_eq!(ran.ok()["request"]["url"], "https://api.library.example/books/9780142437247");
    assert_eq!(ran.stderr, "");

    user.write(".flowmcp/servers/notes.mcp", block("docs/servers.md", "json", "notes.js"));
    assert_eq!(user.ok(&["server", "list"])["servers"][0]["name"], "notes");
}

#[test]
fn a_project_takes_the_check_and_the_executors() {
    let (user, page) = (User::new(), "docs/audited-projects.md");
    user.ok(&["project", "init"]);
    let read = |path: &str| parse(&fs::read_to_string(user.path("project").join(path)).unwrap());
    let file = read(".artifacts/projects.json")["projects"][0]["configPath"].take();
    let mut config = read(file.as_str().unwrap());
    config["commands"]["checks"] = json!([parse(&block(page, "json", "timeoutSeconds"))]);
    let executors = parse(&block(page, "json", "executionBackends"));
    config.as_object_mut().unwrap().extend(executors.as_object().unwrap().clone());
    fs::write(user.path("project").join(file.as_str().unwrap()), config.to_string()).unwrap();
    mentions(user.ok(&["project", "show"]), &["builder"]);
}
