use serde_json::{Value, json};

use super::Editor;
use crate::serve::peers::{eventually, signal};
use crate::support::{Graph, User};

impl Editor {
    /// Gives the fields that name the run.
    fn start(&self, graph: Graph, input: Value) -> Value {
        self.user.write("project/a.rocketflow", graph.to_string());
        let started = self.ok("start", json!({"path": "a.rocketflow", "input": input}));
        json!({"runId": started["runId"]})
    }

    fn wait_for(&self, run: &Value, state: &str) -> Value {
        eventually(state, || self.ok("progress", run.clone())["state"] == state);
        self.ok("progress", run.clone())
    }
}

fn gate() -> Graph {
    let graph = Graph::main("gate", "String", &["n: Int"]).script("work", "return n + 1");
    let graph = graph.data("start.n", "work.n").add("ask", "approval", json!({"message": "Go?"}));
    graph.end("end", "ask.note").exec("start > work > ask.approved > end; ask.rejected > end")
}

#[test]
fn a_run_is_followed_and_approved() {
    let editor = Editor::open(User::new());
    let run = editor.start(gate(), json!({"n": 1}));
    let id = &run["runId"];
    editor.wait_for(&run, "waiting");
    assert_eq!(editor.ok("run", run.clone())["path"], "a.rocketflow");
    let first = editor.ok("steps", json!({"runId": id, "after": 0, "open": []}));
    let [work, ask] = &first["steps"].as_array().unwrap()[..] else { panic!("{first}") };
    let step = editor.ok("step", json!({"runId": id, "seq": work["seq"]}))["step"].take();
    assert_eq!((&step["input"], &step["output"]), (&json!({"n": 1}), &json!(2)));

    editor.fails("decide", json!({"runId": id, "step": "work"}), "RUN-003");
    editor.ok("decide", json!({"runId": id, "approved": true, "note": "Fine"}));
    assert_eq!(editor.wait_for(&run, "completed")["content"], "Fine");
    let next = editor.ok("steps", json!({"runId": id, "after": first["after"], "open": [ask]}));
    assert_eq!((&ask["state"], &next["steps"][0]["state"]), (&json!("open"), &json!("finished")));

    editor.user.write("project/run.json", editor.ok("export", run).to_string());
    editor.user.ok(&["runs", "verify", "run.json"]);
    editor.fails("start", json!({"path": "a.rocketflow", "input": {"n": "one"}}), "FLW-002");
}

#[test]
fn a_waiting_run_is_cancelled() {
    let editor = Editor::open(User::new());
    let run = editor.start(gate(), json!({"n": 1}));
    editor.wait_for(&run, "waiting");
    editor.ok("cancel", run);
    assert_eq!(editor.ok("runs", json!({"state": "cancelled"}))["runs"][0]["flow"], "gate");
}

#[test]
fn stopping_the_editor_sets_a_run_aside_for_the_next() {
    let mut editor = Editor::open(User::new());
    let nap = "await new Promise((wake) => setTimeout(wake, 2000)); return 7";
    let graph = Graph::main("slow", "Json", &[]).script("nap", nap).end("end", "nap");
    let run = editor.start(graph.exec("start > nap > end"), json!({}));
    signal(&editor.web.server.child, "TERM");
    editor.web.server.exits_cleanly();

    let editor = Editor::open(editor.user);
    editor.wait_for(&run, "interrupted");
    editor.ok("resume", run.clone());
    assert_eq!(editor.wait_for(&run, "completed")["content"], 7);
}
