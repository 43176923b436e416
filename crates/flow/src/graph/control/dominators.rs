//! The dominator tree of the points.

use super::paths::Point;
use crate::graph::describe::NodeKind::{ForEach, ParallelEach, TryCatch, While};
use crate::graph::model::Graph;

/// A sequel of fewer points than this is left where it reads best.
const LONG_SEQUEL: usize = 100;

pub fn find(points: &mut [Point]) {
    for at in 0..points.len() {
        let common =
            points[at].sources.iter().copied().reduce(|a, b| common_dominator(points, a, b));
        if let Some(dominator) = common {
            let (above, far) = (&points[dominator], &points[points[dominator].leap]);
            let is_even = above.depth - far.depth == far.depth - points[far.leap].depth;
            let (depth, leap) = (above.depth + 1, if is_even { far.leap } else { dominator });
            (points[at].dominator, points[at].depth, points[at].leap) = (dominator, depth, leap);
            if points[at].is_meeting() {
                points[dominator].meetings.push(at);
            }
        }
        for out in 0..points[at].outs.len() {
            if let Some(to) = points[at].outs[out].to {
                points[to].sources.push(at);
            }
        }
        (points[at].weight, points[at].escape) = (1, usize::MAX);
    }
    for at in (1..points.len()).rev() {
        let depths = points[at].outs.iter().flat_map(|out| out.to).map(|to| points[to].depth - 1);
        let escape = depths.fold(points[at].escape, usize::min);
        let (weight, dominator) = (points[at].weight, points[at].dominator);
        points[at].escape = escape;
        points[dominator].weight += weight;
        points[dominator].escape = points[dominator].escape.min(escape);
    }
}

/// The dominator of a point at this depth, or the point itself.
pub fn dominator_at(points: &[Point], mut at: usize, depth: usize) -> usize {
    while points[at].depth > depth {
        let Point { leap, dominator, .. } = points[at];
        at = if points[leap].depth < depth { dominator } else { leap };
    }
    at
}

fn common_dominator(points: &[Point], a: usize, b: usize) -> usize {
    let depth = points[a].depth.min(points[b].depth);
    let (mut a, mut b) = (dominator_at(points, a, depth), dominator_at(points, b, depth));
    while a != b {
        (a, b) = match points[a].leap == points[b].leap {
            true => (points[a].dominator, points[b].dominator),
            false => (points[a].leap, points[b].leap),
        };
    }
    a
}

/// Several guards may share one way out, while the flow goes on behind the last of them. That sequel
/// becomes their last meeting, so that a row of such guards does not nest.
pub fn lift_sequels(graph: &Graph, points: &mut [Point]) {
    for at in 0..points.len() {
        if let Some(sequel) = sequel(graph, points, at) {
            points[sequel].lifted_to = Some(at);
            points[at].meetings.push(sequel);
        }
    }
}

fn sequel(graph: &Graph, points: &[Point], guard: usize) -> Option<usize> {
    const GUARDS: usize = 20;
    let meetings = &points[guard].meetings;
    let heaviest = meetings.iter().map(|at| points[*at].weight).max()?.max(LONG_SEQUEL);
    let onward = |at: &usize| {
        let point = &points[*at];
        let has_body =
            matches!(graph.nodes[point.node].kind, Some(ForEach | While | TryCatch | ParallelEach));
        let is_plain = !point.is_fork && !has_body && (*at == guard || point.meetings.is_empty());
        let own = point.outs.iter().flat_map(|out| out.to).filter(|to| !points[*to].is_meeting());
        own.max_by_key(|to| points[*to].weight)
            .filter(|to| is_plain && points[*to].weight > heaviest)
    };
    let sources = || meetings.iter().flat_map(|at| &points[*at].sources);
    std::iter::successors(onward(&guard), onward)
        .take(GUARDS)
        .find(|at| sources().all(|source| dominator_at(points, *source, points[*at].depth) != *at))
}
