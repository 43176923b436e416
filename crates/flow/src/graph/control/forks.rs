//! Parallel branches. A fork's parts are the branches that start at it, and the paths that start at
//! their joins. Parts that do not depend on each other run side by side, and the others in stages.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::dominators::dominator_at;
use super::jumps::{Branch, Enclosure, Region};
use super::paths::Out;
use super::structure::{Next, Place, Writer};
use super::{Block, Shape, Step};

struct Fork {
    at: usize,
    /// For each part, the parts that it waits for or that wait for it. The later point waits.
    links: HashMap<usize, Vec<usize>>,
    /// Whether a part leads to a point that is also reached without this fork.
    is_left: bool,
    /// Those points, as far as they are known.
    goals: BTreeSet<usize>,
}

impl Fork {
    fn linked(&self, part: usize) -> impl Iterator<Item = usize> {
        self.links.get(&part).into_iter().flatten().copied()
    }

    /// The parts that none of the others waits for, and the others.
    fn split_last(&self, parts: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let is_waiting = |part, other| other > part && parts.binary_search(&other).is_ok();
        parts.iter().partition(|part| !self.linked(**part).any(|other| is_waiting(**part, other)))
    }

    /// The sets of parts that have nothing to do with each other.
    fn groups(&self, parts: &[usize]) -> Vec<Vec<usize>> {
        let mut left: HashSet<_> = parts.iter().copied().collect();
        let group = |first: &usize| {
            let (mut group, mut next) = (vec![left.take(first)?], 0);
            while let Some(&part) = group.get(next) {
                group.extend(self.linked(part).filter(|other| left.remove(other)));
                next += 1;
            }
            group.sort_unstable();
            Some(group)
        };
        parts.iter().filter_map(group).collect()
    }
}

impl Writer<'_> {
    pub fn fork(&mut self, at: usize, place: Place, out: &mut Block) -> Next {
        let (points, point) = (self.points, &self.points[at]);
        let targets = point.outs.iter().flat_map(|out| out.to);
        let (mut parts, goals): (BTreeSet<_>, BTreeSet<_>) =
            targets.partition(|to| points[*to].dominator == at);
        parts.extend(&point.meetings);
        let mut links = HashMap::<_, Vec<_>>::new();
        for &join in &point.meetings {
            for source in points[join].sources.iter().filter(|source| **source != at) {
                let part = dominator_at(points, *source, point.depth + 1);
                links.entry(part).or_default().push(join);
                links.entry(join).or_default().push(part);
            }
        }
        let leaves = |part: &usize| points[*part].escape < point.depth;
        let parts: Vec<_> = parts.into_iter().collect();
        let is_left = !goals.is_empty() || parts.iter().any(leaves);
        let mut fork = Fork { at, links, is_left, goals };

        // One join that waits for all the rest simply follows them.
        if let (last, earlier) = fork.split_last(&parts)
            && let [last] = last[..]
            && fork.goals.is_empty()
            && !earlier.iter().any(leaves)
        {
            fork.is_left = false;
            return if self.stages(&mut fork, &earlier, place, out) {
                Next::At(last)
            } else {
                Next::Stop(false)
            };
        }
        let falls = self.stages(&mut fork, &parts, place, out);
        let goals: Vec<_> = fork.goals.into_iter().collect();
        self.joined.extend(&goals);
        Next::Stop(match goals.is_empty() {
            _ if !falls => false,
            true => self.stop(Out { to: None, ..point.outs[0] }, place, out),
            false => self.jump(point.node, &goals, place, out),
        })
    }

    /// Says whether the flow can go on after these parts.
    fn stages(&mut self, fork: &mut Fork, parts: &[usize], place: Place, out: &mut Block) -> bool {
        match fork.groups(parts).as_slice() {
            _ if self.passes_limit(fork.at, place) => false,
            [] => true,
            [only] if let [part] = only[..] => self.branch(fork, part, place, out),
            [_] => {
                let (last, earlier) = fork.split_last(parts);
                self.stages(fork, &earlier, place.inside(place.follow), out)
                    && self.stages(fork, &last, place, out)
            }
            groups => self.parallel(fork, groups, place, out),
        }
    }

    fn parallel(
        &mut self,
        fork: &mut Fork,
        groups: &[Vec<usize>],
        place: Place,
        out: &mut Block,
    ) -> bool {
        let (node, slot) = (self.points[fork.at].node, self.new_label());
        let (mut threads, mut falls, mut may_end) = (Vec::new(), true, false);
        for group in groups {
            let end = self.enter(fork.at, Enclosure::Thread { slot, ends_flow: false });
            let mut steps = Block::new();
            falls &= self.stages(fork, group, place, &mut steps);
            let region = self.regions.pop().map(|region| region.kind);
            may_end |= matches!(region, Some(Enclosure::Thread { ends_flow: true, .. }));
            threads.push(self.labelled(node, end, steps));
        }
        let step = |shape| Step { node, shape };
        out.extend(may_end.then(|| step(Shape::Note { slot, word: 0 })));
        out.push(step(Shape::Parallel(threads)));
        if may_end && falls {
            let mut body = Block::new();
            self.end_after_keeping(node, &mut body);
            self.asked_slots.insert(slot);
            out.push(step(Shape::IfNoted { slot, word: 1, body }));
        } else if may_end {
            self.end_after_keeping(node, out);
        }
        falls
    }

    fn branch(&mut self, fork: &mut Fork, part: usize, place: Place, out: &mut Block) -> bool {
        let (points, point) = (self.points, &self.points[part]);
        let is_aside = fork.is_left && point.escape >= point.depth;
        let end = self.enter(fork.at, Enclosure::Branch(Branch { is_aside, ..Branch::default() }));
        let mut steps = Block::new();
        self.write(Next::At(part), place.inside(end), &mut steps);
        if let Some(Region { kind: Enclosure::Branch(branch), .. }) = self.regions.pop() {
            // Its author may mean a gate or an optional step, and a wrong guess would run what was refused.
            if let Some(goal) = branch.goals.first().filter(|_| branch.may_stop) {
                self.report_dropout(point.node, points[*goal].node);
            }
            fork.goals
                .extend(branch.goals.into_iter().filter(|goal| points[*goal].dominator != fork.at));
        }
        out.extend(self.labelled(point.node, end, steps));
        self.arrived.contains(&end)
    }
}
