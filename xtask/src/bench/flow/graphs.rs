//! The flows that are measured.

use serde_json::{Value, json};

#[derive(Default)]
struct Graph {
    nodes: Vec<Value>,
    edges: Vec<Value>,
}

impl Graph {
    fn node(&mut self, id: &str, kind: &str, data: Value) {
        self.nodes.push(json!({"id": id, "type": kind, "data": data}));
    }

    fn edge(&mut self, kind: &str, (source, out): (&str, &str), (target, into): (&str, &str)) {
        self.edges.push(json!({
            "id": format!("e{}", self.edges.len()), "source": source, "target": target,
            "sourceHandle": format!("{kind}-out-{out}"), "targetHandle": format!("{kind}-in-{into}"),
        }));
    }

    /// The nodes `start`, `end`, `count` and `next`, which is one more than `count`.
    fn counting() -> Self {
        let mut graph = Self::default();
        let inputs = json!([{"name": "steps", "type": "Int"}]);
        let start = json!({"triggerType": "controller", "returnType": "Int", "inputs": inputs});
        graph.node("start", "startNode", start);
        graph.node("end", "endNode", json!({}));
        graph.node("count", "variableNode", variable("read"));
        graph.node("one", "valueNode", json!({"valueType": "Int", "value": 1}));
        graph.node("next", "operatorNode", json!({"category": "math", "operator": "add"}));
        graph.edge("data", ("count", "value"), ("next", "a"));
        graph.edge("data", ("one", "1"), ("next", "b"));
        graph.edge("data", ("count", "value"), ("end", "1"));
        graph
    }

    fn add_increment(&mut self, id: &str, after: (&str, &str)) {
        self.node(id, "variableNode", variable("write"));
        self.edge("exec", after, (id, "1"));
        self.edge("data", ("next", "result"), (id, "value"));
    }

    fn text(self) -> String {
        format!("{:#}", json!({"type": "main", "nodes": self.nodes, "edges": self.edges}))
    }
}

fn variable(mode: &str) -> Value {
    json!({"mode": mode, "name": "count", "valueType": "Int"})
}

/// Runs a tool node with this data, or else a script, `steps` times.
pub fn looping(tool: Option<Value>, then_asks: bool) -> String {
    let mut graph = Graph::counting();
    graph.node("more", "operatorNode", json!({"category": "comparison", "operator": "lt"}));
    graph.edge("data", ("count", "value"), ("more", "a"));
    graph.edge("data", ("start", "steps"), ("more", "b"));
    graph.node("loop", "whileNode", json!({}));
    graph.edge("exec", ("start", "1"), ("loop", "1"));
    graph.edge("data", ("more", "result"), ("loop", "condition"));
    if let Some(tool) = tool {
        graph.node("step", "toolNode", tool);
    } else {
        graph.node("step", "scriptNode", json!({"code": "return done + 1"}));
        graph.edge("data", ("count", "value"), ("step", "done"));
    }
    graph.edge("exec", ("loop", "body"), ("step", "1"));
    graph.add_increment("increment", ("step", "1"));
    if then_asks {
        graph.node("ask", "approvalNode", json!({"message": "Go on?"}));
        graph.edge("exec", ("loop", "done"), ("ask", "1"));
        graph.edge("exec", ("ask", "approved"), ("end", "1"));
        graph.edge("exec", ("ask", "rejected"), ("end", "1"));
    } else {
        graph.edge("exec", ("loop", "done"), ("end", "1"));
    }
    graph.text()
}

/// A row of branches whose arms meet again, of at least this many nodes.
pub fn large(nodes: usize) -> String {
    let mut graph = Graph::counting();
    let mut open = vec!["start".to_owned()];
    while graph.nodes.len() < nodes {
        let number = graph.nodes.len();
        let [test, branch, yes, no] = ["test", "if", "yes", "no"].map(|id| format!("{id}{number}"));
        graph.node(&test, "operatorNode", json!({"category": "comparison", "operator": "lt"}));
        graph.edge("data", ("count", "value"), (&test, "a"));
        graph.edge("data", ("start", "steps"), (&test, "b"));
        graph.node(&branch, "ifElseNode", json!({}));
        graph.edge("data", (&test, "result"), (&branch, "condition"));
        open.iter().for_each(|id| graph.edge("exec", (id, "1"), (&branch, "1")));
        graph.add_increment(&yes, (&branch, "then"));
        graph.add_increment(&no, (&branch, "else"));
        open = vec![yes, no];
    }
    open.iter().for_each(|id| graph.edge("exec", (id, "1"), ("end", "1")));
    graph.text()
}
