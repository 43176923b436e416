//! The flows that the suites run. Each is a controller at `POST /NAME`, unless it says otherwise.

use serde_json::{Value, json};

use crate::graphs::{Graph, Output};

pub fn usual() -> [Value; 6] {
    [calls(), ask(), spread(), scripts(), writes(), measure()]
}

fn flow(
    name: &str,
    inputs: &[(&str, &str)],
    body: impl FnOnce(&mut Graph, Output) -> Output,
) -> Value {
    let mut graph = Graph::default();
    let start = graph.start("Json", inputs);
    let result = body(&mut graph, start);
    graph.end(result);
    graph.document("main", name)
}

fn call(graph: &mut Graph, tool: &str, key: Output) -> Output {
    graph.step("tool", json!({"tool": tool}), &[("key", key)]).at("result")
}

/// Sends each of its `keys` in turn: as a read if it has the word "read", and else as a write.
fn calls() -> Value {
    flow("calls", &[("keys", "List<String>")], |graph, start| {
        let each = graph.step("forEach", json!({}), &[("list", start.at("keys"))]);
        let word = graph.value("String", "read");
        let is_read = graph.operator("string.contains", [each.at("item"), word]);
        graph.tails = vec![each.at("body")];
        let branch = graph.step("ifElse", json!({}), &[("condition", is_read)]);
        for (arm, tool) in [("then", "read_api"), ("else", "write_api")] {
            graph.tails = vec![branch.at(arm)];
            call(graph, tool, each.at("item"));
        }
        graph.tails = vec![each.at("done")];
        start.at("keys")
    })
}

/// Asks. Gives the note if it is approved, and "no" if not.
fn approval(graph: &mut Graph) -> Output {
    let approval = graph.step("approval", json!({"message": "Ship it?"}), &[]);
    let no = graph.value("String", "no");
    graph.tails = vec![approval.at("rejected")];
    graph.end(no);
    graph.tails = vec![approval.at("approved")];
    approval.at("note")
}

/// Writes its `key`, and asks.
pub fn ask() -> Value {
    flow("ask", &[("key", "String")], |graph, start| {
        call(graph, "write_api", start.at("key"));
        approval(graph)
    })
}

/// Writes all its `keys` at once, with a second try for each. Gives the answers, or the error.
fn spread() -> Value {
    flow("spread", &[("keys", "List<String>")], |graph, start| {
        let attempt = graph.step("tryCatch", json!({}), &[]);
        graph.tails = vec![attempt.at("catch")];
        graph.end(attempt.at("error"));
        graph.tails = vec![attempt.at("try")];
        let each = graph.step("forEachCompletable", json!({}), &[("list", start.at("keys"))]);
        graph.tails = vec![each.at("body")];
        let write = graph.step(
            "tool",
            json!({"tool": "write_api", "retries": 1}),
            &[("key", each.at("item"))],
        );
        graph.step("listCompletable", json!({}), &[("item", write.at("result"))]).at("list")
    })
}

/// Runs a script `steps` times.
fn scripts() -> Value {
    flow("scripts", &[("steps", "Int")], |graph, start| {
        graph.repeat(start.at("steps"), |graph, done| {
            graph.step("script", json!({"code": "return done + 1"}), &[("done", done)]);
        })
    })
}

/// Runs a script that sleeps this long, a thousand times.
pub fn naps(milliseconds: u32) -> Value {
    flow("naps", &[], |graph, _| {
        let code = format!("await new Promise((wake) => setTimeout(wake, {milliseconds}))");
        let turns = graph.value("Int", 1000);
        graph.repeat(turns, |graph, _| drop(graph.step("script", json!({"code": code}), &[])))
    })
}

/// Writes `w0`, `w1` and so on, while an approval is open beside that. Gives their number and the note.
fn writes() -> Value {
    flow("writes", &[("steps", "Int")], |graph, start| {
        let approval = graph.step("approval", json!({"message": "Ship it?"}), &[]);
        graph.tails = vec![approval.at("approved"), approval.at("rejected")];
        let noted = graph.write("note", "String", approval.at("note"));
        graph.tails = vec![start.clone()];
        let count = graph.repeat(start.at("steps"), |graph, done| {
            let letter = graph.value("String", "w");
            let key = graph.operator("string.concat", [letter, done]);
            call(graph, "write_api", key);
        });
        let written = graph.tails.remove(0);
        graph.join(&[noted, written]);
        let note = graph.read("note", "String");
        graph.operator("string.concat", [count, note])
    })
}

/// Reads its `key`, and has a script measure the answer's filling.
fn measure() -> Value {
    flow("measure", &[("key", "String")], |graph, start| {
        let answer = call(graph, "read_api", start.at("key"));
        let data = json!({"code": "return answer.filling.length"});
        graph.step("script", data, &[("answer", answer)]).at("result")
    })
}

/// Emits its `key` as the event `placed`.
pub fn announce() -> Value {
    flow("announce", &[("key", "String")], |graph, start| {
        graph.step("eventEmitter", json!({"event": "placed"}), &[("payload", start.at("key"))]);
        start.at("key")
    })
}

/// Calls the flow `measure` as a tool.
pub fn delegate() -> Value {
    flow("delegate", &[("key", "String")], |graph, start| {
        call(graph, "measure_flows", start.at("key"))
    })
}

/// A routine whose every run waits for an approval.
pub fn nagging() -> Value {
    let mut graph = Graph::default();
    graph.step("start", json!({"triggerType": "routine", "fixedRate": 3000}), &[]);
    graph.step("approval", json!({"message": "Now?"}), &[]);
    graph.document("main", "nagging")
}

/// A flow with this trigger, which writes its `key`: by default its own name.
pub fn triggered(name: &str, mut trigger: Value) -> Value {
    let mut graph = Graph::default();
    trigger["inputs"] = json!([{"name": "key", "type": "String", "default": name}]);
    let key = graph.step("start", trigger, &[]).at("key");
    call(&mut graph, "write_api", key);
    graph.document("main", name)
}
