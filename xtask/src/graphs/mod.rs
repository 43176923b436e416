//! `.rocketflow` graphs that a program makes.

pub mod extreme;
mod operands;
pub mod random;

use serde_json::{Value, json};

/// A node's id, and one of its output handles without the prefix.
#[derive(Clone)]
pub struct Output(String, String);

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Value>,
    edges: Vec<Value>,
    /// The exec outputs that lead to the next step.
    pub tails: Vec<Output>,
}

impl Output {
    /// Another handle of the same node.
    pub fn at(&self, handle: &str) -> Self {
        Self(self.0.clone(), handle.to_owned())
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Adds a node with its data inputs, and gives its output `1`.
    pub fn node(&mut self, kind: &str, data: Value, inputs: &[(&str, Output)]) -> Output {
        let id = format!("{kind}{}", self.len());
        self.nodes.push(json!({"id": id, "type": format!("{kind}Node"), "data": data}));
        inputs.iter().for_each(|(handle, source)| self.edge("data", source, &id, handle));
        Output(id, "1".to_owned())
    }

    /// Adds a node that runs after the tails, and becomes the tail.
    pub fn step(&mut self, kind: &str, data: Value, inputs: &[(&str, Output)]) -> Output {
        let node = self.node(kind, data, inputs);
        for tail in std::mem::replace(&mut self.tails, vec![node.clone()]) {
            self.edge("exec", &tail, &node.0, "1");
        }
        node
    }

    /// Adds the allOfNode at which these branches meet.
    pub fn join(&mut self, branches: &[Output]) {
        let node = self.node("allOf", json!({}), &[]);
        for (at, branch) in branches.iter().enumerate() {
            self.edge("exec", branch, &node.0, &(at + 1).to_string());
        }
        self.tails = vec![node];
    }

    fn edge(&mut self, kind: &str, Output(source, from): &Output, target: &str, to: &str) {
        self.edges.push(json!({
            "source": source, "sourceHandle": format!("{kind}-out-{from}"),
            "target": target, "targetHandle": format!("{kind}-in-{to}"),
        }));
    }

    /// Adds a loop of `turns` turns. `body` gets the number of those that are done.
    pub fn repeat(&mut self, turns: Output, body: impl FnOnce(&mut Self, Output)) -> Output {
        let (done, one) = (self.read("done", "Int"), self.value("Int", 1));
        let more = self.operator("comparison.lt", [done.clone(), turns]);
        let repeat = self.step("while", json!({}), &[("condition", more)]);
        self.tails = vec![repeat.at("body")];
        body(self, done.clone());
        let next = self.operator("math.add", [done.clone(), one]);
        self.write("done", "Int", next);
        self.tails = vec![repeat.at("done")];
        done
    }

    pub fn start(&mut self, returns: &str, inputs: &[(&str, &str)]) -> Output {
        let data =
            json!({"triggerType": "controller", "returnType": returns, "inputs": ports(inputs)});
        self.step("start", data, &[])
    }

    pub fn end(&mut self, result: Output) {
        self.step("end", json!({}), &[("1", result)]);
        self.tails.clear();
    }

    pub fn value(&mut self, of: &str, value: impl Into<Value>) -> Output {
        self.node("value", json!({"valueType": of, "value": value.into()}), &[])
    }

    /// `name` is a category and an operator, as in `math.add`.
    pub fn operator(&mut self, name: &str, operands: impl IntoIterator<Item = Output>) -> Output {
        let (category, operator) = name.split_once('.').expect("it has a category");
        let inputs: Vec<_> = ["a", "b", "c"].into_iter().zip(operands).collect();
        self.node("operator", json!({"category": category, "operator": operator}), &inputs)
            .at("result")
    }

    pub fn read(&mut self, name: &str, of: &str) -> Output {
        self.node("variable", json!({"mode": "read", "name": name, "valueType": of}), &[])
            .at("value")
    }

    pub fn write(&mut self, name: &str, of: &str, value: Output) -> Output {
        let data = json!({"mode": "write", "name": name, "valueType": of});
        self.step("variable", data, &[("value", value)])
    }

    /// `kind` is `main` or `sub`.
    pub fn document(self, kind: &str, name: &str) -> Value {
        json!({"type": kind, "name": name, "nodes": self.nodes, "edges": self.edges})
    }
}

fn ports(named: &[(&str, &str)]) -> Value {
    named.iter().map(|(name, of)| json!({"name": name, "type": of})).collect()
}
