//! How a path ends: at a meeting, at the end of what encloses it, or at the end of the flow.

use super::paths::Out;
use super::structure::{END, Next, Place, Writer};
use super::{Block, Label, Shape, Step};
use crate::graph::describe::NodeKind;
use crate::graph::rules::{self, Rule};

/// A part of the graph that a path cannot leave freely.
pub struct Region {
    /// The point whose statement it is in.
    pub owner: usize,
    pub end: Label,
    pub kind: Enclosure,
}

pub enum Enclosure {
    Loop,
    /// With the point after `done`.
    Try(Option<usize>),
    Each,
    /// One thread of a `Parallel`, which notes in the slot if it ends the flow.
    Thread {
        slot: usize,
        ends_flow: bool,
    },
    Branch(Branch),
}

/// What runs from a fork, or from a join of its branches, up to the next joins.
#[derive(Default)]
pub struct Branch {
    /// The meetings that it leads to.
    pub goals: Vec<usize>,
    pub may_stop: bool,
    /// Whether it leads nowhere, while the flow goes on through another branch.
    pub is_aside: bool,
}

impl Writer<'_> {
    pub fn enter(&mut self, owner: usize, kind: Enclosure) -> Label {
        let end = self.new_label();
        self.regions.push(Region { owner, end, kind });
        end
    }

    pub fn go(&mut self, from: Out, place: Place, out: &mut Block) -> Next {
        match from.to {
            Some(to) if self.points[to].is_meeting() => {
                Next::Stop(self.jump(from.node, &[to], place, out))
            }
            Some(to) => Next::At(to),
            None => Next::Stop(self.stop(from, place, out)),
        }
    }

    /// Ends a path that leads nowhere.
    pub fn stop(&mut self, from: Out, place: Place, out: &mut Block) -> bool {
        if let Some(Region { kind: Enclosure::Branch(branch), .. }) = self.regions.last_mut() {
            branch.may_stop = true;
        }
        let end = self.regions.last().map_or(END, |region| region.end);
        if end == END && self.graph.has_results() && !from.is_faulty {
            let handle = self.graph.faces[from.node].id(from.handle);
            let message = format!("the flow can end after {handle} without a result");
            let fix = match self.graph.document().is_sub {
                true => "Lead that path to the outputNode.",
                false => "Lead that path to an endNode with a value.",
            };
            self.report(rules::NO_RESULT, from.node, message, fix);
        }
        self.leave(from.node, end, place, out)
    }

    /// Goes on at meetings. There are several only after parallel branches.
    pub fn jump(&mut self, node: usize, goals: &[usize], place: Place, out: &mut Block) -> bool {
        let (points, goal) = (self.points, goals[0]);
        let is_ending = goals.iter().all(|goal| self.graph.nodes[points[*goal].node].is_ending());
        for at in (0..self.regions.len()).rev() {
            let Region { owner, end, ref mut kind } = self.regions[at];
            let is_outside = |goal: &usize| points[*goal].depth <= points[owner].depth + 1;
            if !goals.iter().any(is_outside) {
                break;
            }
            match kind {
                Enclosure::Loop | Enclosure::Try(_) if is_ending => continue,
                Enclosure::Try(None) | Enclosure::Thread { .. } => continue,
                Enclosure::Try(Some(done)) if goals == [*done] => {}
                Enclosure::Branch(branch) => {
                    let is_sole = branch.goals.is_empty() || branch.goals == goals;
                    branch.goals = goals.to_vec();
                    self.joined.extend(goals);
                    if !is_sole || !goals.iter().all(is_outside) {
                        self.report_tangle(node);
                    }
                }
                _ => self.report_escape(node, owner, goal),
            }
            return self.leave(node, end, place, out);
        }
        if goals.len() > 1 {
            self.report_tangle(node);
        }
        let slot = points[goal].lifted_to.unwrap_or(points[goal].dominator);
        match self.rows.get(&slot).filter(|_| points[slot].meetings.last() != Some(&goal)) {
            Some(&end) => {
                self.arrived.insert(goal);
                out.push(Step { node, shape: Shape::Note { slot, word: goal } });
                self.leave(node, end, place, out)
            }
            None => self.leave(node, goal, place, out),
        }
    }

    /// Writes an endNode or an outputNode.
    pub fn end(&mut self, node: usize, place: Place, out: &mut Block) -> bool {
        let graph = self.graph;
        let is_bare =
            graph.nodes[node].is(NodeKind::End) && !graph.faces[node].handles["data-in-1"].is_named;
        for region in self.regions.iter_mut().rev() {
            match &mut region.kind {
                Enclosure::Each => {
                    let message = "one item of a parallel loop cannot end the flow";
                    let fix =
                        "Lead the path to the listCompletableNode, and end the flow after it.";
                    self.report(rules::LEAVES_BODY, node, message, fix);
                    out.push(Step { node, shape: Shape::Return });
                    return false;
                }
                // It has nothing to return, so it ends only its own branch.
                Enclosure::Branch(branch)
                    if is_bare && (branch.is_aside || graph.has_results()) =>
                {
                    branch.may_stop = true;
                    let end = region.end;
                    return self.leave(node, end, place, out);
                }
                _ => {}
            }
        }
        if is_bare && graph.has_results() {
            let fix = match graph.document().is_sub {
                true => "Lead the path to the outputNode instead.",
                false => "Wire a value to its data-in-1.",
            };
            self.report(rules::NO_RESULT, node, "the flow can end here without a result", fix);
        }
        if self.regions.iter().any(|region| matches!(region.kind, Enclosure::Thread { .. })) {
            out.push(Step { node, shape: Shape::Keep });
            self.end_after_keeping(node, out);
        } else {
            out.push(Step { node, shape: Shape::Return });
        }
        false
    }

    pub fn end_after_keeping(&mut self, node: usize, out: &mut Block) {
        let thread = self.regions.iter_mut().rev().find_map(|region| match &mut region.kind {
            Enclosure::Thread { slot, ends_flow } => {
                *ends_flow = true;
                Some((*slot, region.end))
            }
            _ => None,
        });
        out.extend(thread.map(|(slot, _)| Step { node, shape: Shape::Note { slot, word: 1 } }));
        self.exit(node, thread.map_or(END, |(_, end)| end), out);
    }

    /// Says whether the end of the block already leads to the label, and else writes an exit.
    fn leave(&mut self, node: usize, label: Label, place: Place, out: &mut Block) -> bool {
        self.arrived.insert(label);
        if place.follow != label {
            self.exit(node, label, out);
        }
        place.follow == label
    }

    pub fn exit(&mut self, node: usize, label: Label, out: &mut Block) {
        *self.exits.entry(label).or_default() += 1;
        out.push(Step {
            node,
            shape: if label == END { Shape::ReturnKept } else { Shape::Exit(label) },
        });
    }

    /// Parallel branches meet at an allOfNode, and the arms of a choice at any other node.
    pub fn check_meeting(&mut self, at: usize) {
        let point = &self.points[at];
        if point.sources.len() < 2 {
            return;
        }
        let is_join = self.points[point.dominator].is_fork;
        let inputs = self.graph.faces[point.node].side("exec-in-");
        if !self.graph.nodes[point.node].is(NodeKind::AllOf) {
            if is_join {
                let message = "parallel branches meet here, so it waits for them all and runs once";
                self.report(
                    rules::IMPLIED_JOIN,
                    point.node,
                    message,
                    "Put an allOfNode before it.",
                );
            }
        } else if !is_join
            && !self.joined.contains(&at)
            && inputs.filter(|(_, it)| it.is_named).count() > 1
        {
            let message = "it waits for inputs of which only one can run";
            let fix = "Lead the arms of a choice straight to the next node, without an allOfNode.";
            self.report(rules::JOIN, point.node, message, fix);
        }
    }

    pub fn report_tangle(&mut self, node: usize) {
        let message =
            "a parallel branch goes on at different places, depending on the way it takes";
        let fix = "Lead all its ways to one allOfNode, and choose after that.";
        self.report(rules::JOIN, node, message, fix);
    }

    pub fn report_dropout(&mut self, node: usize, join: usize) {
        let join = &self.graph.nodes[join].id;
        let message = format!("this parallel branch can stop before it comes to \"{join}\"");
        let ending =
            if self.graph.has_results() { "the flow's end, with a result" } else { "an endNode" };
        let fix = format!(
            "Lead each of its ways to \"{join}\", or, to keep that from running, to {ending}."
        );
        self.report(rules::JOIN, node, message, &fix);
    }

    fn report_escape(&mut self, node: usize, owner: usize, goal: usize) {
        let [owner, goal] = [owner, goal].map(|at| &self.graph.nodes[self.points[at].node]);
        let message = format!(
            "the path leaves \"{}\" for \"{}\", which other paths lead to",
            owner.id, goal.id
        );
        let fix = match owner.is(NodeKind::ParallelEach) {
            true => "End the body at its listCompletableNode, and go on from there.",
            false => "End the path here, and go on from exec-out-done.",
        };
        self.report(rules::LEAVES_BODY, node, message, fix);
    }

    fn report(&mut self, rule: Rule, node: usize, message: impl ToString, fix: &str) {
        let node = &self.graph.nodes[node];
        self.findings.add(
            rule,
            node.spot(),
            format!("\"{}\": {}", node.id, message.to_string()),
            fix,
        );
    }
}
