//! The exec edges as an acyclic graph of points.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::dominators;
use crate::graph::describe::NodeKind;
use crate::graph::model::{EXEC_OUT, Graph, Wire};
use crate::graph::rules::{self, Findings};
use crate::graph::search::depth_first;

/// A node, or the place where the edges of one output fork. Each stands after all that lead to it.
#[derive(Default)]
pub struct Point {
    pub node: usize,
    pub is_fork: bool,
    /// A forEachCompletableNode has its collector's output as a second one.
    pub outs: Vec<Out>,
    pub collector: Option<usize>,
    /// The point at the start of each edge that arrives.
    pub sources: Vec<usize>,
    /// The last point through which every path to this one leads.
    pub dominator: usize,
    pub depth: usize,
    /// A farther dominator, for climbing the tree in logarithmic time.
    pub leap: usize,
    /// The points where paths that part here meet again, in order.
    pub meetings: Vec<usize>,
    /// How many points it dominates.
    pub weight: usize,
    /// The least depth of the dominator of any point that those lead to.
    pub escape: usize,
    /// The point whose last meeting it is made, though only one edge leads to it.
    pub lifted_to: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Out {
    pub node: usize,
    /// A position in the node's handles.
    pub handle: usize,
    pub to: Option<usize>,
    /// Whether it leads nowhere only because of a fault that was already reported.
    pub is_faulty: bool,
}

impl Point {
    pub fn is_meeting(&self) -> bool {
        self.sources.len() > 1 || self.lifted_to.is_some()
    }
}

pub fn trace(graph: &Graph, entry: usize, findings: &mut Findings) -> Vec<Point> {
    let onward = |at: usize| -> Vec<Wire> {
        graph.faces[at].side(EXEC_OUT).flat_map(|(_, handle)| &handle.wires).copied().collect()
    };
    let mut cyclic = HashSet::new();
    let mut order = depth_first(graph.nodes.len(), [entry], onward, |from, wire| {
        cyclic.insert(wire.edge);
        report_cycle(graph, from, wire, findings);
    });
    order.reverse();
    let targets = |wires: &[Wire]| -> IndexSet<usize> {
        wires.iter().filter(|wire| !cyclic.contains(&wire.edge)).map(|wire| wire.node).collect()
    };

    // An edge leads to a later node, so points are made from the last, and then turned around.
    let (mut points, mut of_node) = (Vec::<Point>::new(), HashMap::new());
    for &node in order.iter().rev() {
        let mut outs = Vec::new();
        let handles = graph.faces[node].handles.iter().enumerate();
        for (handle, (_, output)) in handles.filter(|(_, (id, _))| id.starts_with(EXEC_OUT)) {
            let out = |to| Out { node, handle, to, is_faulty: to.is_none() && output.is_named };
            let next = targets(&output.wires).into_iter().map(|target| out(Some(of_node[&target])));
            let next: Vec<_> = next.collect();
            if next.len() > 1 {
                outs.push(out(Some(points.len())));
                points.push(Point { node, is_fork: true, outs: next, ..Point::default() });
            } else {
                outs.push(next.first().copied().unwrap_or(out(None)));
            }
        }
        of_node.insert(node, points.len());
        points.push(Point { node, outs, ..Point::default() });
    }
    let last = points.len() - 1;
    points.reverse();
    points
        .iter_mut()
        .flat_map(|point| &mut point.outs)
        .flat_map(|out| &mut out.to)
        .for_each(|to| *to = last - *to);

    pair_collectors(graph, &mut points, findings);
    dominators::find(&mut points);
    dominators::lift_sequels(graph, &mut points);
    points
}

fn report_cycle(graph: &Graph, from: usize, wire: Wire, findings: &mut Findings) {
    let (from, to) = (&graph.nodes[from], &graph.nodes[wire.node]);
    let fix = match to.kind {
        Some(NodeKind::ForEach | NodeKind::While) => {
            "Remove the edge. A body repeats when its path ends."
        }
        _ => "Remove the edge, and repeat the steps with a whileNode or a forEachNode.",
    };
    let message = format!("the exec edge from \"{}\" leads back to \"{}\"", from.id, to.id);
    findings.add(rules::CYCLE, graph.arrival(wire.node, wire), message, fix);
}

/// Matches each listCompletableNode with the innermost forEachCompletableNode before it.
fn pair_collectors(graph: &Graph, points: &mut [Point], findings: &mut Findings) {
    let mut inside: Vec<Option<usize>> = vec![None; points.len()];
    for at in 0..points.len() {
        let node = &graph.nodes[points[at].node];
        let mut open = inside[at];
        let next: Vec<_> = points[at].outs.iter().flat_map(|out| out.to).collect();
        match (node.kind.filter(|_| !points[at].is_fork), open) {
            (Some(NodeKind::ParallelEach), _) => open = Some(at),
            (Some(NodeKind::Collect), Some(each)) if points[each].collector.is_none() => {
                let onward = points[at].outs[0];
                points[at].outs[0] = Out { to: None, is_faulty: true, ..onward };
                points[each].outs.insert(1, onward);
                points[each].collector = Some(points[at].node);
                open = inside[each];
            }
            (Some(NodeKind::Collect), _) => {
                let message = format!("\"{}\" has no forEachCompletableNode of its own", node.id);
                let fix = "End the body of each forEachCompletableNode at one listCompletableNode.";
                findings.add(rules::COLLECTOR, node.spot(), message, fix);
            }
            _ => {}
        }
        next.into_iter().for_each(|to| inside[to] = inside[to].or(open));
    }
    for point in points.iter().filter(|point| !point.is_fork && point.collector.is_none()) {
        let node = &graph.nodes[point.node];
        if node.is(NodeKind::ParallelEach) {
            let message = format!("the body of \"{}\" leads to no listCompletableNode", node.id);
            let fix = "End the body at one. What comes after the loop starts at its exec-out-1.";
            findings.add(rules::COLLECTOR, node.spot(), message, fix);
        }
    }
}
