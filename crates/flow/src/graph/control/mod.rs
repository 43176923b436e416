//! From exec edges to nested blocks, and the rules that depend on the order of nodes.

mod dominators;
mod forks;
mod jumps;
mod paths;
mod reads;
mod structure;

use std::collections::HashSet;

use super::describe::NodeKind;
use super::model::Graph;
use super::rules::{self, Findings};

pub type Block = Vec<Step>;
pub type Label = usize;

/// A statement whose expressions are still the wires of its node.
pub struct Step {
    pub node: usize,
    pub shape: Shape,
}

pub enum Shape {
    /// A node with one way on.
    Act,
    /// One arm for each exec output.
    Choice(Vec<Block>),
    Loop(Block),
    Try {
        body: Block,
        catch: Block,
    },
    Each {
        collector: usize,
        body: Block,
    },
    Parallel(Vec<Block>),
    Labelled(Label, Block),
    Exit(Label),
    Return,
    /// Stores the node's results, since a parallel branch cannot return.
    Keep,
    ReturnKept,
    /// Leaves word of where to go on, for a place that no `Exit` can reach. 0 clears it.
    Note {
        slot: usize,
        word: usize,
    },
    IfNoted {
        slot: usize,
        word: usize,
        body: Block,
    },
}

#[derive(Default)]
pub struct Structure {
    pub body: Block,
    /// The slots that an `IfNoted` asks for.
    pub asked_slots: HashSet<usize>,
    /// For each node, whether it can run.
    reached: Vec<bool>,
}

pub fn check(graph: &Graph, findings: &mut Findings) -> Structure {
    let Some(entry) = graph.entry else { return Structure::default() };
    let points = paths::trace(graph, entry, findings);
    let Some(structure) = structure::build(graph, &points, findings) else {
        return Structure::default();
    };
    reads::check(graph, &structure.body, findings);
    report_unreached(graph, &structure.reached, findings);
    structure
}

/// Names only the first node of each path that never runs.
fn report_unreached(graph: &Graph, reached: &[bool], findings: &mut Findings) {
    for (at, node) in graph.nodes.iter().enumerate().filter(|(at, _)| !reached[*at]) {
        let face = &graph.faces[at];
        let inputs = || face.side("exec-in-").map(|(_, handle)| handle);
        let is_entry = matches!(node.kind, Some(NodeKind::Start | NodeKind::Input));
        if face.is_pure() || is_entry {
            continue;
        }
        if inputs().all(|handle| !handle.is_named) {
            let rule = if node.is_ending() { rules::ORPHAN_END } else { rules::UNREACHED };
            let message = format!("no exec edge leads to \"{}\", so it never runs", node.id);
            findings.add(rule, node.spot(), message, "Wire its exec-in-1, or remove it.");
        } else if inputs().flat_map(|handle| &handle.wires).any(|wire| reached[wire.node]) {
            let message =
                format!("\"{}\" never runs, as every way to it ends the flow first", node.id);
            findings.add(
                rules::UNREACHED,
                node.spot(),
                message,
                "Remove it, or an endNode before it.",
            );
        }
    }
}
