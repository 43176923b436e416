//! Writes `.rocketflow` graphs compactly. An end of an edge is `node` or `node.handle`, without the
//! handle's prefix:
//!
//! ```text
//! Graph::main("sign", "String", &["n: Int"])
//!     .value("zero", 0).op("isUp", "comparison.gt", &["start.n", "zero"])
//!     .add("if", "ifElse", json!({})).data("isUp", "if.condition")
//!     .value("up", "up").end("yes", "up").value("down", "down").end("no", "down")
//!     .exec("start > if.then > yes; if.else > no")
//! ```

// Several test programs share it, and none uses all of it.
#![allow(dead_code)]

use std::collections::HashMap;
use std::fmt;

use serde_json::{Value, json};

/// Its text is the file, with each node and edge on a line of its own.
#[derive(Clone)]
pub struct Graph {
    head: Value,
    nodes: Vec<Value>,
    edges: Vec<Value>,
    positions: HashMap<String, usize>,
}

fn ports(typed_names: &[&str]) -> Value {
    let port = |it: &&str| it.split_once(": ").map(|(name, of)| json!({"name": name, "type": of}));
    typed_names.iter().map(|it| port(it).expect("a port is `name: Type`")).collect()
}

impl Graph {
    pub fn empty(name: &str, role: &str) -> Self {
        let head = json!({"type": role, "name": name});
        Self { head, nodes: Vec::new(), edges: Vec::new(), positions: HashMap::new() }
    }

    /// A main flow with the node `start`. `returns` is a type or `void`.
    pub fn main(name: &str, returns: &str, inputs: &[&str]) -> Self {
        let data = json!({"returnType": returns, "inputs": ports(inputs)});
        Self::empty(name, "main").add("start", "start", data)
    }

    /// A sub-flow with the nodes `in` and `out`.
    pub fn sub(name: &str, inputs: &[&str], outputs: &[&str]) -> Self {
        let graph = Self::empty(name, "sub").add("in", "input", json!({"inputs": ports(inputs)}));
        graph.add("out", "output", json!({"outputs": ports(outputs)}))
    }

    pub fn described(mut self, description: &str) -> Self {
        self.head["description"] = description.into();
        self
    }

    /// `kind` is the node's type without `Node`.
    pub fn add(mut self, id: &str, kind: &str, data: Value) -> Self {
        self.positions.insert(id.to_owned(), self.nodes.len());
        self.nodes.push(json!({"id": id, "type": format!("{kind}Node"), "data": data}));
        self
    }

    /// Adds fields to a node's data, such as a trigger to `start`.
    pub fn with(mut self, id: &str, fields: Value) -> Self {
        let data = self.nodes[self.positions[id]]["data"].as_object_mut().unwrap();
        data.extend(fields.as_object().unwrap().clone());
        self
    }

    pub fn value(self, id: &str, value: impl Into<Value>) -> Self {
        self.add(id, "value", json!({"value": value.into()}))
    }

    /// `operator` is as in `math.add`.
    pub fn op(self, id: &str, operator: &str, operands: &[&str]) -> Self {
        let (category, operator) = operator.split_once('.').unwrap();
        let graph = self.add(id, "operator", json!({"category": category, "operator": operator}));
        let wire = |graph: Self, (from, to): (&&str, _)| graph.data(from, &format!("{id}.{to}"));
        operands.iter().zip(["a", "b", "c"]).fold(graph, wire)
    }

    /// `variable` is as in `sum: Int`.
    pub fn read(self, id: &str, variable: &str) -> Self {
        self.variable(id, variable, "read")
    }

    pub fn write(self, id: &str, variable: &str, from: &str) -> Self {
        self.variable(id, variable, "write").data(from, &format!("{id}.value"))
    }

    fn variable(self, id: &str, variable: &str, mode: &str) -> Self {
        let (name, of) = variable.split_once(": ").unwrap();
        self.add(id, "variable", json!({"mode": mode, "name": name, "valueType": of}))
    }

    pub fn branch(self, id: &str, condition: &str) -> Self {
        self.add(id, "ifElse", json!({})).data(condition, &format!("{id}.condition"))
    }

    /// A forEachNode.
    pub fn each(self, id: &str, list: &str) -> Self {
        self.add(id, "forEach", json!({})).data(list, &format!("{id}.list"))
    }

    pub fn tool(self, id: &str, tool: &str, args: Value) -> Self {
        self.add(id, "tool", json!({"tool": tool, "args": args}))
    }

    pub fn script(self, id: &str, code: &str) -> Self {
        self.add(id, "script", json!({"code": code}))
    }

    pub fn call(self, id: &str, subflow: &str) -> Self {
        self.add(id, "subflow", json!({"selectedSubflow": subflow}))
    }

    /// An endNode that returns what `from` gives, or nothing if that is empty.
    pub fn end(self, id: &str, from: &str) -> Self {
        let graph = self.add(id, "end", json!({}));
        if from.is_empty() { graph } else { graph.data(from, id) }
    }

    /// Paths such as `start > loop.body > step; loop.done > end`. A handle names the node's output,
    /// or at the end of a path its input, as in `step > join.2`.
    pub fn exec(mut self, paths: &str) -> Self {
        for path in paths.split(';') {
            let stops: Vec<_> = path.split('>').map(|stop| split(stop.trim())).collect();
            for (at, pair) in stops.windows(2).enumerate() {
                let input = pair[1].1.filter(|_| at + 2 == stops.len()).unwrap_or("1");
                let output = format!("exec-out-{}", pair[0].1.unwrap_or("1"));
                self = self.edge((pair[0].0, &output), (pair[1].0, &format!("exec-in-{input}")));
            }
        }
        self
    }

    /// A source without a handle is its node's one output, so that node must be there already.
    pub fn data(self, from: &str, to: &str) -> Self {
        let ((source, output), (target, input)) = (split(from), split(to));
        let usual = || match self.nodes[self.positions[source]]["type"].as_str().unwrap() {
            "valueNode" | "globalVariableNode" => "1",
            "variableNode" => "value",
            "listCompletableNode" => "list",
            _ => "result",
        };
        let output = format!("data-out-{}", output.unwrap_or_else(usual));
        self.edge((source, &output), (target, &format!("data-in-{}", input.unwrap_or("1"))))
    }

    /// Takes whole handle ids.
    pub fn edge(mut self, from: (&str, &str), to: (&str, &str)) -> Self {
        self.edges.push(
            json!({"source": from.0, "sourceHandle": from.1, "target": to.0, "targetHandle": to.1}),
        );
        self
    }
}

fn split(end: &str) -> (&str, Option<&str>) {
    end.split_once('.').map_or((end, None), |(node, handle)| (node, Some(handle)))
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines =
            |all: &[Value]| all.iter().map(|it| format!("  {it}")).collect::<Vec<_>>().join(",\n");
        let (head, nodes, edges) = (self.head.to_string(), lines(&self.nodes), lines(&self.edges));
        writeln!(
            f,
            "{},\"nodes\":[\n{nodes}\n],\"edges\":[\n{edges}\n]}}",
            head.trim_end_matches('}')
        )
    }
}
