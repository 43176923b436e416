//! Runs of flows: their commands, their durability, and what starts them.

mod as_tool;
mod commands;
mod crashes;
mod tasks;
mod triggers;

use serde_json::{Value, json};

use crate::support::{Graph, Mock, User, get, param, request, schema};

/// A user with `write_demo` and `read_demo`, which send their `key` to the API, as `/write/KEY` and
/// `/read/KEY`.
fn user_of(api: &Mock) -> User {
    let key = [param("key", "insert", "string()", &[])];
    let tools = json!({"write": request("POST", "/write/{{key}}", &key), "read": get("/read/{{key}}", &key)});
    User::with_schema(&schema(&api.url, json!({ "tools": tools })))
}

fn targets(api: &Mock) -> Vec<String> {
    api.requests().into_iter().map(|request| request.target).collect()
}

/// Writes `before`, asks, and gives the note if approved and "no" if not.
fn asking() -> Graph {
    Graph::main("ask", "String", &[])
        .tool("before", "write_demo", json!({"key": "before"}))
        .add("ask", "approval", json!({"message": "Ship it?"}))
        .end("yes", "ask.note")
        .value("word", "no")
        .end("no", "word")
        .exec("start > before > ask.approved > yes; ask.rejected > no")
}

fn doubling() -> Graph {
    Graph::main("doubleIt", "Int", &["n: Int"])
        .described("Doubles a number")
        .op("twice", "math.add", &["start.n", "start.n"])
        .end("end", "twice")
        .exec("start > end")
}

/// Calls the tool with each key in turn.
fn calling(name: &str, tool: &str, keys: &[&str]) -> Graph {
    let start = Graph::main(name, "void", &[]).end("end", "");
    let graph = keys.iter().fold(start, |graph, key| graph.tool(key, tool, json!({ "key": key })));
    graph.exec(&format!("start > {} > end", keys.join(" > ")))
}

impl User {
    /// Saves a flow in the current folder.
    fn save_flow(&self, name: &str, graph: &Graph) {
        self.write(&format!("project/{name}"), graph.to_string());
    }

    fn shelve(&self, name: &str, graph: &Graph) {
        self.write(&format!(".flowmcp/flows/{name}.rocketflow"), graph.to_string());
    }

    fn all_runs(&self) -> Vec<Value> {
        self.ok(&["runs", "list"])["runs"].as_array().unwrap().clone()
    }

    fn newest_run(&self) -> String {
        id_of(&self.all_runs()[0]).to_owned()
    }
}

#[track_caller]
fn id_of(run: &Value) -> &str {
    run["runId"].as_str().unwrap_or_else(|| panic!("no run: {run}"))
}
