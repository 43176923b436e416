//! Walks the dominator tree and writes each point once, after Ramsey's "Beyond Relooper". A point
//! with one edge to it is written in place. A meeting follows a block around all that leads to it.
//! Only nesting recurses: what follows a statement is written in a loop.

use std::collections::{HashMap, HashSet};

use super::jumps::{Enclosure, Region};
use super::paths::{Out, Point};
use super::{Block, Label, Shape, Step, Structure};
use crate::graph::describe::NodeKind;
use crate::graph::model::Graph;
use crate::graph::rules::{self, Findings};
use crate::limits::NESTING;

/// From this depth on, the largest arm of a choice goes after it rather than in it.
const DEEP: usize = 12;
/// More meetings of one point than this are not nested, but written one after another.
const FEW_MEETINGS: usize = 4;

pub struct Writer<'a> {
    pub graph: &'a Graph<'a>,
    pub points: &'a [Point],
    pub findings: &'a mut Findings,
    pub regions: Vec<Region>,
    /// A meeting's label is its point. The others are counted from there.
    pub labels: usize,
    /// How many exits name each label.
    pub exits: HashMap<Label, usize>,
    /// The labels that control comes to, by an exit or from the end of a block.
    pub arrived: HashSet<Label>,
    /// For each point whose meetings are written in a row, the end of the one being written.
    pub rows: HashMap<usize, Label>,
    /// The meetings to which a parallel branch leads.
    pub joined: HashSet<usize>,
    pub asked_slots: HashSet<usize>,
    reached: Vec<bool>,
    is_too_deep: bool,
}

/// Where a block stands.
#[derive(Clone, Copy)]
pub struct Place {
    /// What comes after its end.
    pub follow: Label,
    pub depth: usize,
}

pub enum Next {
    At(usize),
    /// Whether control reaches the end of the block.
    Stop(bool),
}

/// The label of the end of the flow: the entry is no meeting, so its number is free.
pub const END: Label = 0;

/// `None` if the graph is nested too deeply.
pub fn build<'a>(
    graph: &'a Graph,
    points: &'a [Point],
    findings: &'a mut Findings,
) -> Option<Structure> {
    let mut writer = Writer {
        graph,
        points,
        findings,
        regions: Vec::new(),
        labels: points.len(),
        exits: HashMap::new(),
        arrived: HashSet::new(),
        rows: HashMap::new(),
        joined: HashSet::new(),
        asked_slots: HashSet::new(),
        reached: vec![false; graph.nodes.len()],
        is_too_deep: false,
    };
    let mut body = Block::new();
    writer.write(Next::At(0), Place { follow: END, depth: 0 }, &mut body);
    let Writer { asked_slots, reached, is_too_deep, .. } = writer;
    (!is_too_deep).then_some(Structure { body, asked_slots, reached })
}

impl Place {
    pub fn inside(self, follow: Label) -> Self {
        Self { follow, depth: self.depth + 1 }
    }
}

impl Writer<'_> {
    /// Writes a path to its end, and says whether control reaches the end of the block.
    pub fn write(&mut self, mut next: Next, place: Place, out: &mut Block) -> bool {
        loop {
            next = match next {
                Next::Stop(falls) => return falls,
                Next::At(at) if self.passes_limit(at, place) => return false,
                Next::At(at) if self.points[at].is_fork => self.fork(at, place, out),
                Next::At(at) => self.with_meetings(at, place, out),
            };
        }
    }

    pub fn passes_limit(&mut self, at: usize, place: Place) -> bool {
        if place.depth > NESTING && !std::mem::replace(&mut self.is_too_deep, true) {
            let spot = self.graph.nodes[self.points[at].node].spot();
            let message = format!("branches, loops and tries are nested more than {NESTING} deep");
            self.findings.add(rules::LIMIT, spot, message, "Move the inner part into a sub-flow.");
        }
        self.is_too_deep
    }

    fn with_meetings(&mut self, at: usize, place: Place, out: &mut Block) -> Next {
        let Point { node, ref meetings, .. } = self.points[at];
        let Some((&last, earlier)) = meetings.split_last() else {
            return self.point(at, place, out);
        };
        let mut steps = Block::new();
        if earlier.len() > FEW_MEETINGS {
            self.row(at, earlier, place, &mut steps);
        } else {
            let place = Place { follow: meetings[0], depth: place.depth + earlier.len() };
            let next = self.point(at, place, &mut steps);
            self.write(next, place.inside(meetings[0]), &mut steps);
            for (&meeting, &follow) in meetings.iter().zip(&meetings[1..]) {
                steps = self.labelled(node, meeting, steps);
                if self.arrived.contains(&meeting) {
                    self.write(Next::At(meeting), place.inside(follow), &mut steps);
                }
            }
        }
        out.extend(self.labelled(node, last, steps));
        if self.arrived.contains(&last) { Next::At(last) } else { Next::Stop(false) }
    }

    /// Writes each meeting under a test of whether it was named as the next.
    fn row(&mut self, at: usize, meetings: &[usize], place: Place, out: &mut Block) {
        let node = self.points[at].node;
        self.asked_slots.insert(at);
        for &part in [at].iter().chain(meetings) {
            let (end, mut steps) = (self.new_label(), Block::new());
            let place = place.inside(end);
            self.rows.insert(at, end);
            if part == at {
                let next = self.point(at, place, &mut steps);
                self.write(next, place, &mut steps);
                out.extend(self.labelled(node, end, steps));
            } else if self.arrived.contains(&part) {
                self.write(Next::At(part), place.inside(end), &mut steps);
                let body = self.labelled(node, end, steps);
                out.push(Step { node, shape: Shape::IfNoted { slot: at, word: part, body } });
            }
        }
    }

    /// Writes one node, with its arms.
    fn point(&mut self, at: usize, place: Place, out: &mut Block) -> Next {
        let Point { node, ref outs, collector, .. } = self.points[at];
        let step = |shape| Step { node, shape };
        self.reached[node] = true;
        self.check_meeting(at);
        match (self.graph.nodes[node].kind, &outs[..]) {
            (Some(NodeKind::End | NodeKind::Output), _) => Next::Stop(self.end(node, place, out)),
            (Some(NodeKind::ForEach | NodeKind::While), [body, done, ..]) => {
                out.push(step(Shape::Loop(self.body(at, *body, Enclosure::Loop, place).0)));
                self.go(*done, place, out)
            }
            (Some(NodeKind::ParallelEach), [body, done, ..]) if let Some(collector) = collector => {
                let (body, _) = self.body(at, *body, Enclosure::Each, place);
                out.push(step(Shape::Each { collector, body }));
                self.go(*done, place, out)
            }
            (Some(NodeKind::TryCatch), [body, catch, done, ..]) => {
                let arms =
                    [body, catch].map(|arm| self.body(at, *arm, Enclosure::Try(done.to), place));
                let [(mut body, body_falls), (mut catch, catch_falls)] = arms;
                let is_done = body_falls || catch_falls;
                // Arms that lead straight to what follows need no exit to get there.
                let arms = [&mut body, &mut catch].into_iter().filter(|_| !is_done);
                let falls = arms
                    .map(|arm| self.drop_last_exit(place.follow, arm))
                    .fold(false, |a, b| a | b);
                out.push(step(Shape::Try { body, catch }));
                if is_done { self.go(*done, place, out) } else { Next::Stop(falls) }
            }
            (_, [] | [_]) => {
                out.push(step(Shape::Act));
                outs.first().map_or(Next::Stop(false), |only| self.go(*only, place, out))
            }
            _ => self.choice(at, place, out),
        }
    }

    fn choice(&mut self, at: usize, place: Place, out: &mut Block) -> Next {
        let points = self.points;
        let Point { node, ref outs, .. } = points[at];
        let own = |arm: &Out| arm.to.filter(|to| !points[*to].is_meeting());
        let largest = outs.iter().filter_map(own).max_by_key(|to| points[*to].weight);
        let is_largest = |arm: &Out| largest.is_some() && arm.to == largest;
        let inner = place.inside(place.follow);
        let mut arms: Vec<_> = outs
            .iter()
            .map(|arm| if is_largest(arm) { (Block::new(), false) } else { self.arm(*arm, inner) })
            .collect();
        let others_fall = arms.iter().any(|(_, falls)| *falls);
        let next = match largest {
            Some(largest) if !others_fall || place.depth >= DEEP => {
                for (arm, _) in arms.iter_mut().filter(|(_, falls)| *falls) {
                    self.exit(node, place.follow, arm);
                }
                Next::At(largest)
            }
            _ => {
                if let Some(position) = outs.iter().position(is_largest) {
                    arms[position] = self.arm(outs[position], inner);
                }
                Next::Stop(others_fall)
            }
        };
        out.push(Step {
            node,
            shape: Shape::Choice(arms.into_iter().map(|(arm, _)| arm).collect()),
        });
        next
    }

    fn arm(&mut self, from: Out, place: Place) -> (Block, bool) {
        let mut steps = Block::new();
        let next = self.go(from, place, &mut steps);
        let falls = self.write(next, place, &mut steps);
        (steps, falls)
    }

    /// A path that ends at the end of its statement, and whether it gets there.
    fn body(&mut self, owner: usize, from: Out, kind: Enclosure, place: Place) -> (Block, bool) {
        let end = self.enter(owner, kind);
        let (steps, _) = self.arm(from, place.inside(end));
        self.regions.pop();
        (self.labelled(from.node, end, steps), self.arrived.contains(&end))
    }

    pub fn labelled(&mut self, node: usize, label: Label, mut body: Block) -> Block {
        self.drop_last_exit(label, &mut body);
        match self.exits.get(&label) {
            None | Some(0) => body,
            Some(_) => vec![Step { node, shape: Shape::Labelled(label, body) }],
        }
    }

    fn drop_last_exit(&mut self, label: Label, block: &mut Block) -> bool {
        let dropped = block.pop_if(|last| matches!(last.shape, Shape::Exit(to) if to == label));
        dropped.map(|_| *self.exits.entry(label).or_default() -= 1).is_some()
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }
}
