//! Seeded random flows: nested branches, loops, `try`, parallel work and sub-flows.

use serde_json::{Value, json};

use super::operands::{TYPES, variable};
use super::{Graph, Output, ports};

const DEEPEST: usize = 3;
const OPERAND_DEPTH: usize = 2;
const SUBFLOWS: u64 = 4;
const SUBFLOW_INPUTS: [(&str, &str); 2] = [("n", "Int"), ("text", "String")];
const SUBFLOW_OUTPUTS: [(&str, &str); 2] = [("amount", "Double"), ("all", "Json")];

pub struct Maker {
    pub random: fastrand::Rng,
    pub graph: Graph,
    /// The outputs that can be read here, with their types.
    pub known: Vec<(&'static str, Output)>,
    is_main: bool,
}

/// A main flow of at least this many nodes, which takes what `input` gives.
pub fn flow(name: &str, seed: u64, nodes: usize) -> Value {
    let (mut maker, inputs) = (Maker::new(seed, true), TYPES.map(|(of, _)| (port(of), of)));
    let start =
        maker.graph.start("Json", &inputs.each_ref().map(|(name, of)| (name.as_str(), *of)));
    for (name, of) in inputs {
        maker.graph.write(&variable(of), of, start.at(&name));
    }
    let result = maker.body(nodes);
    maker.graph.end(result);
    maker.graph.document("main", name)
}

/// The files that every random flow may call, by name.
pub fn subflows() -> impl Iterator<Item = (String, Value)> {
    (0..SUBFLOWS).map(|number| {
        let mut maker = Maker::new(number, false);
        let input = maker.graph.step("input", json!({"inputs": ports(&SUBFLOW_INPUTS)}), &[]);
        for (name, of) in SUBFLOW_INPUTS {
            maker.graph.write(&variable(of), of, input.at(name));
        }
        let (all, amount) = (maker.body(15 * number as usize), maker.operand("Double", 1));
        let data = json!({"outputs": ports(&SUBFLOW_OUTPUTS)});
        maker.graph.step("output", data, &[("amount", amount), ("all", all)]);
        (format!("helper{number}"), maker.graph.document("sub", &format!("helper{number}")))
    })
}

pub fn input(seed: u64) -> Value {
    let mut maker = Maker::new(seed, true);
    TYPES.iter().map(|(of, _)| (port(of), maker.constant(of))).collect()
}

fn port(of: &str) -> String {
    format!("given{}", of.replace(['<', '>'], ""))
}

impl Maker {
    fn new(seed: u64, is_main: bool) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            graph: Graph::default(),
            known: Vec::new(),
            is_main,
        }
    }

    /// Most steps are tried, so that one failure does not hide the rest. Gives every variable's value.
    fn body(&mut self, nodes: usize) -> Output {
        while self.graph.len() < nodes {
            match nodes < 500 && self.random.u8(..12) == 0 {
                true => self.statement(0),
                false => self.attempt(0, None),
            }
        }
        self.everything()
    }

    fn everything(&mut self) -> Output {
        let log = self.graph.read("log", "List<Json>");
        TYPES.iter().fold(log, |all, (of, _)| {
            let value = self.graph.read(&variable(of), of);
            self.graph.operator("list.append", [all, value])
        })
    }

    fn log(&mut self, value: Output) {
        let log = self.graph.read("log", "List<Json>");
        let longer = self.graph.operator("list.append", [log, value]);
        self.graph.write("log", "List<Json>", longer);
    }

    /// Runs from this exec output, and gives the tails at its end.
    fn arm(&mut self, from: Output, depth: usize, bound: &[(&'static str, Output)]) -> Vec<Output> {
        let outer = self.known.len();
        self.known.extend_from_slice(bound);
        self.graph.tails = vec![from];
        (0..self.random.u8(1..3)).for_each(|_| self.statement(depth + 1));
        self.known.truncate(outer);
        std::mem::take(&mut self.graph.tails)
    }

    fn statement(&mut self, depth: usize) {
        let (of, _) = TYPES[self.random.usize(..TYPES.len())];
        match self.random.u8(if depth < DEEPEST { 0 } else { 8 }..14) {
            0 | 1 => self.branch(depth),
            2 => self.switch(depth),
            3 | 4 => self.for_each(depth),
            5 => self.repeat(depth),
            6 => {
                let kind =
                    self.random.choice([None, Some("arithmetic"), Some("index"), Some("type")]);
                self.attempt(depth, kind.flatten());
            }
            7 => self.side_by_side(),
            8 if self.is_main => {
                let call = self.call();
                self.log(call.at("all"));
            }
            9 | 10 => {
                let value = self.operand(of, OPERAND_DEPTH);
                self.log(value);
            }
            _ => {
                let value = self.operand(of, OPERAND_DEPTH);
                self.graph.write(&variable(of), of, value);
            }
        }
    }

    fn branch(&mut self, depth: usize) {
        let condition = self.operand("Boolean", OPERAND_DEPTH);
        let node = self.graph.step("ifElse", json!({}), &[("condition", condition)]);
        let mut tails = self.arm(node.at("then"), depth, &[]);
        if self.is_main && self.random.u8(..8) == 0 {
            self.graph.tails = std::mem::take(&mut tails);
            let result = self.everything();
            self.graph.end(result);
        }
        tails.extend(self.arm(node.at("else"), depth, &[]));
        self.graph.tails = tails;
    }

    fn switch(&mut self, depth: usize) {
        let (of, cases) = match self.random.u8(..3) {
            0 => ("Int", json!([1, 0])),
            1 => ("String", json!(["a", ""])),
            _ => ("Json", json!([2, "a"])),
        };
        let value = self.operand(of, 1);
        let node = self.graph.step("switch", json!({"cases": cases}), &[("value", value)]);
        let arms =
            ["case-0", "case-1", "default"].map(|arm| self.arm(node.at(arm), depth + 1, &[]));
        self.graph.tails = arms.concat();
    }

    fn list(&mut self) -> (&'static str, Output) {
        let (of, list) =
            if self.random.bool() { ("Int", "List<Int>") } else { ("String", "List<String>") };
        (of, self.operand(list, 1))
    }

    fn for_each(&mut self, depth: usize) {
        let (of, list) = self.list();
        let node = self.graph.step("forEach", json!({}), &[("list", list)]);
        self.arm(node.at("body"), depth, &[(of, node.at("item")), ("Int", node.at("index"))]);
        self.graph.tails = vec![node.at("done")];
    }

    fn repeat(&mut self, depth: usize) {
        let name = format!("turns{depth}");
        let [zero, one, most] =
            [0, 1, self.random.i8(0..4)].map(|int| self.graph.value("Int", int));
        self.graph.write(&name, "Int", zero);
        let turns = self.graph.read(&name, "Int");
        let condition = self.graph.operator("comparison.lt", [turns.clone(), most]);
        let node = self.graph.step("while", json!({}), &[("condition", condition)]);
        self.graph.tails = vec![node.at("body")];
        let next = self.graph.operator("math.add", [turns, one]);
        let counted = self.graph.write(&name, "Int", next);
        self.arm(counted, depth, &[]);
        self.graph.tails = vec![node.at("done")];
    }

    fn attempt(&mut self, depth: usize, kind: Option<&str>) {
        let data = kind.map_or(json!({}), |kind| json!({"exceptionType": kind}));
        let node = self.graph.step("tryCatch", data, &[]);
        self.arm(node.at("try"), depth, &[]);
        self.graph.tails = vec![node.at("catch")];
        // Each JSON parser has its own words for why a text is not JSON.
        let (reason, first) = (self.graph.value("String", "JSON: "), self.graph.value("Int", 0));
        let pieces = self.graph.operator("string.split", [node.at("error"), reason]);
        let message = self.graph.operator("list.get", [pieces, first]);
        self.log(message);
        self.graph.tails = vec![node.at("done")];
    }

    fn call(&mut self) -> Output {
        let inputs = SUBFLOW_INPUTS.map(|(name, of)| (name, self.operand(of, 1)));
        let file = format!("helper{}.rocketflow", self.random.u64(..SUBFLOWS));
        self.graph.step("subflow", json!({"selectedSubflow": file}), &inputs)
    }

    fn side_by_side(&mut self) {
        if self.random.bool() {
            let zero = self.graph.value("Int", 0);
            let fork = self.graph.write("left", "Int", zero);
            let branches = [("left", "Int"), ("right", "String")].map(|(name, of)| {
                self.graph.tails = vec![fork.clone()];
                let value = self.operand(of, OPERAND_DEPTH);
                self.graph.write(name, of, value)
            });
            self.graph.join(&branches);
            let both = [self.graph.read("left", "Int"), self.graph.read("right", "String")];
            let both = self.graph.operator("string.concat", both);
            return self.log(both);
        }
        let ((of, list), outer) = (self.list(), self.known.len());
        let data = json!({"concurrency": self.random.u8(1..4)});
        let node = self.graph.step("forEachCompletable", data, &[("list", list)]);
        self.graph.tails = vec![node.at("body")];
        self.known.extend([(of, node.at("item")), ("Int", node.at("index"))]);
        if self.is_main && self.random.bool() {
            let call = self.call();
            self.known.push(("Double", call.at("amount")));
        }
        let (of, _) = TYPES[self.random.usize(..TYPES.len())];
        let item = self.operand(of, OPERAND_DEPTH);
        let collected = self.graph.step("listCompletable", json!({}), &[("item", item)]);
        self.known.truncate(outer);
        self.log(collected.at("list"));
    }
}
