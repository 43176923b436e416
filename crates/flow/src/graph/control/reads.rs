//! Which nodes have surely run when a value is read, and which writes may happen at once.

use std::collections::{BTreeMap, HashMap};

use bit_set::BitSet;

use super::{Block, Label, Shape, Step};
use crate::graph::describe::NodeKind;
use crate::graph::model::Graph;
use crate::graph::rules::{self, Findings};

/// The nodes whose outputs can be read, or `None` where control never comes.
type Known = Option<BitSet>;

/// The first node that writes each variable. `None` stands for the flow's result.
type Writes<'a> = BTreeMap<Option<&'a str>, usize>;

struct Walk<'a> {
    graph: &'a Graph<'a>,
    findings: &'a mut Findings,
    is_pure: Vec<bool>,
    /// For each pure node, what is known wherever it is evaluated.
    at_use: Vec<Known>,
    /// The same for all the reads and writes of each variable.
    at_access: HashMap<&'a str, Known>,
    at_label: HashMap<Label, Known>,
    at_note: HashMap<(usize, usize), Known>,
    writes: Writes<'a>,
    /// Each parallel loop, with what its body writes.
    item_writes: Vec<(usize, Writes<'a>)>,
    /// For each variable, its writes in parallel branches.
    branch_writes: HashMap<&'a str, Vec<BranchWrite>>,
    next_mark: usize,
}

/// The marks are known only inside the parallel statement, and inside the writer's branch of it.
struct BranchWrite {
    node: usize,
    parallel_mark: usize,
    branch_mark: usize,
}

pub fn check<'a>(graph: &'a Graph, body: &Block, findings: &'a mut Findings) {
    let count = graph.nodes.len();
    let mut walk = Walk {
        graph,
        findings,
        is_pure: graph.faces.iter().map(|face| face.is_pure()).collect(),
        at_use: vec![None; count],
        at_access: HashMap::new(),
        at_label: HashMap::new(),
        at_note: HashMap::new(),
        writes: Writes::new(),
        item_writes: Vec::new(),
        branch_writes: HashMap::new(),
        next_mark: 2 * count,
    };
    walk.block(body, Some(BitSet::new()));
    for &node in graph.data_order.iter().rev() {
        if let Some(known) = walk.at_use[node].take() {
            walk.read(node, &known);
            walk.check_parallel_read(node, &known);
        }
    }
    walk.check_item_writes();
}

/// What is known after either of two ways.
fn meet(into: &mut Known, other: Known) {
    match (into.as_mut(), other) {
        (Some(known), Some(other)) => known.intersect_with(&other),
        (None, other) => *into = other,
        (Some(_), None) => {}
    }
}

fn with(mut known: BitSet, node: usize) -> Known {
    known.insert(node);
    Some(known)
}

impl<'a> Walk<'a> {
    fn block(&mut self, block: &Block, known: Known) -> Known {
        block.iter().fold(known, |known, step| match &step.shape {
            Shape::IfNoted { slot, word, body } => {
                let noted = self.at_note.remove(&(*slot, *word)).flatten();
                let mut after = self.block(body, noted);
                meet(&mut after, known);
                after
            }
            _ => self.step(step, known?),
        })
    }

    fn step(&mut self, step: &Step, known: BitSet) -> Known {
        let node = step.node;
        match &step.shape {
            Shape::Act if self.graph.nodes[node].is(NodeKind::Collect) => {
                self.run(node, &known);
                with(known, self.collected(node))
            }
            Shape::Act => {
                self.run(node, &known);
                with(known, node)
            }
            Shape::Choice(arms) => {
                self.run(node, &known);
                let (before, mut after) = (with(known, node), None);
                arms.iter().for_each(|arm| meet(&mut after, self.block(arm, before.clone())));
                after
            }
            Shape::Loop(body) => {
                self.run(node, &known);
                self.block(body, with(known.clone(), node));
                Some(known)
            }
            Shape::Try { body, catch } => {
                self.run(node, &known);
                let mut after = self.block(body, Some(known.clone()));
                meet(&mut after, self.block(catch, with(known, node)));
                after
            }
            Shape::Each { collector, body } => self.each(node, *collector, body, known),
            Shape::Parallel(threads) => self.parallel(threads, known),
            Shape::Labelled(label, body) => {
                let mut after = self.block(body, Some(known));
                meet(&mut after, self.at_label.remove(label).flatten());
                after
            }
            Shape::Exit(label) => {
                meet(self.at_label.entry(*label).or_default(), Some(known));
                None
            }
            Shape::Keep => {
                self.run(node, &known);
                if self.graph.faces[node].sources().next().is_some() {
                    self.writes.entry(None).or_insert(node);
                }
                Some(known)
            }
            Shape::Return => {
                self.run(node, &known);
                None
            }
            Shape::ReturnKept => None,
            Shape::Note { word: 0, .. } | Shape::IfNoted { .. } => Some(known),
            Shape::Note { slot, word } => {
                meet(self.at_note.entry((*slot, *word)).or_default(), Some(known));
                None
            }
        }
    }

    /// The mark of an item that has come to its collector, whose own output is ready only later.
    fn collected(&self, collector: usize) -> usize {
        self.graph.nodes.len() + collector
    }

    fn each(&mut self, node: usize, collector: usize, body: &Block, known: BitSet) -> Known {
        self.run(node, &known);
        let (after, writes) = self.apart(body, with(known.clone(), node));
        if after.is_some_and(|after| !after.contains(self.collected(collector))) {
            let [each, collector] = [node, collector].map(|at| &self.graph.nodes[at]);
            let message = format!("an item of \"{}\" can end before \"{}\"", each.id, collector.id);
            let fix = "Lead every path of the body there, after any loop in it is done.";
            self.findings.add(rules::COLLECTOR, each.spot(), message, fix);
        }
        self.item_writes.push((node, writes));
        with(known, collector)
    }

    fn parallel(&mut self, threads: &[Block], known: BitSet) -> Known {
        let (mut all, mut written) = (Some(known.clone()), Writes::new());
        let parallel_mark = self.new_mark();
        for thread in threads {
            let (branch_mark, mut inside) = (self.new_mark(), known.clone());
            inside.extend([parallel_mark, branch_mark]);
            let (after, writes) = self.apart(thread, Some(inside));
            all = all.zip(after).map(|(mut all, after)| {
                all.union_with(&after);
                all.remove(parallel_mark);
                all
            });
            for (variable, node) in writes {
                if let Some(name) = variable {
                    let write = BranchWrite { node, parallel_mark, branch_mark };
                    self.branch_writes.entry(name).or_default().push(write);
                }
                let first = *written.entry(variable).or_insert(node);
                if first != node {
                    self.report_race(variable, first, node);
                }
            }
        }
        written
            .into_iter()
            .for_each(|(variable, node)| _ = self.writes.entry(variable).or_insert(node));
        all
    }

    fn new_mark(&mut self) -> usize {
        self.next_mark += 1;
        self.next_mark
    }

    fn check_parallel_read(&mut self, node: usize, known: &BitSet) {
        let Some((name, writes)) =
            self.variable(node).and_then(|name| self.branch_writes.get_key_value(name))
        else {
            return;
        };
        let is_beside = |write: &&BranchWrite| {
            known.contains(write.parallel_mark) && !known.contains(write.branch_mark)
        };
        if let Some(write) = writes.iter().find(is_beside) {
            let [reader, writer] = [node, write.node].map(|at| &self.graph.nodes[at]);
            let message = format!(
                "\"{}\" reads \"{name}\" while \"{}\" may be writing it in a parallel branch",
                reader.id, writer.id
            );
            self.findings.add(
                rules::PARALLEL_READ,
                reader.spot(),
                message,
                "Read it after an allOfNode that joins the two.",
            );
        }
    }

    /// Walks a block, and keeps its writes apart.
    fn apart(&mut self, block: &Block, known: Known) -> (Known, Writes<'a>) {
        let outer = std::mem::take(&mut self.writes);
        let after = self.block(block, known);
        (after, std::mem::replace(&mut self.writes, outer))
    }

    fn run(&mut self, node: usize, known: &BitSet) {
        self.read(node, known);
        if let Some(name) = self.variable(node) {
            self.writes.entry(Some(name)).or_insert(node);
        }
    }

    fn variable(&self, node: usize) -> Option<&'a str> {
        Some(&self.graph.nodes[node]).filter(|node| node.is(NodeKind::Variable))?.text("name")
    }

    fn read(&mut self, node: usize, known: &BitSet) {
        let graph = self.graph;
        if let Some(name) = self.variable(node) {
            meet(self.at_access.entry(name).or_default(), Some(known.clone()));
        }
        for source in graph.faces[node].sources() {
            if graph.faces[source.node].constant.is_some() {
                continue;
            } else if self.is_pure[source.node] {
                meet(&mut self.at_use[source.node], Some(known.clone()));
            } else if !known.contains(source.node) {
                let (reader, from) = (&graph.nodes[node], &graph.nodes[source.node]);
                let fix = match from.kind {
                    Some(NodeKind::ForEach | NodeKind::ParallelEach) => {
                        "Read it only in the loop's body."
                    }
                    Some(NodeKind::TryCatch) => {
                        "Read it only in the catch arm, or write it to a variable there."
                    }
                    _ => {
                        "Put it on every exec path to the reader, or pass the value in a variable."
                    }
                };
                let message = format!(
                    "\"{}\" reads \"{}\", which may not have run by then",
                    reader.id, from.id
                );
                self.findings.add(rules::NOT_RUN, graph.arrival(node, source), message, fix);
            }
        }
    }

    fn report_race(&mut self, variable: Option<&str>, first: usize, second: usize) {
        let [first, second] = [first, second].map(|at| &self.graph.nodes[at]);
        let (what, fix) = match variable {
            Some(name) => (
                format!("write \"{name}\""),
                "Give each branch its own variable, and combine them after an allOfNode.",
            ),
            None => (
                "give the flow's result".to_owned(),
                "Join the branches at an allOfNode, or give only one endNode a value.",
            ),
        };
        let message =
            format!("\"{}\" and \"{}\" run in parallel, and both {what}", first.id, second.id);
        self.findings.add(rules::PARALLEL_WRITE, second.spot(), message, fix);
    }

    /// Each item has its own copy of the variables, which is safe for one that only the body uses.
    fn check_item_writes(&mut self) {
        for (each, writes) in &self.item_writes {
            for (name, node) in writes.iter().filter_map(|(name, node)| Some(((*name)?, *node))) {
                if self.at_access[name].as_ref().is_some_and(|known| !known.contains(*each)) {
                    let each = &self.graph.nodes[*each].id;
                    let message = format!(
                        "the items of \"{each}\" write \"{name}\" in parallel, and it is also used outside"
                    );
                    let fix =
                        "Hand each item's value to the listCompletableNode, or use a forEachNode.";
                    self.findings.add(
                        rules::PARALLEL_WRITE,
                        self.graph.nodes[node].spot(),
                        message,
                        fix,
                    );
                }
            }
        }
    }
}
