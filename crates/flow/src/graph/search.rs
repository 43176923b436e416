//! Depth-first search without recursion, since a graph may be one long chain.

use super::model::Wire;

/// The nodes that the roots lead to, each after all that it leads to. A wire that closes a cycle is
/// handed to `on_cycle`, with the node that has it.
pub fn depth_first(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    wires: impl Fn(usize) -> Vec<Wire>,
    mut on_cycle: impl FnMut(usize, Wire),
) -> Vec<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Entered,
        Left,
    }

    let (mut states, mut order, mut path) = (vec![State::New; count], Vec::new(), Vec::new());
    for root in roots {
        if states[root] == State::New {
            states[root] = State::Entered;
            path.push((root, wires(root)));
        }
        while let Some((node, ahead)) = path.last_mut() {
            match ahead.pop().map(|wire| (wire, states[wire.node])) {
                Some((wire, State::New)) => {
                    states[wire.node] = State::Entered;
                    path.push((wire.node, wires(wire.node)));
                }
                Some((wire, State::Entered)) => on_cycle(*node, wire),
                Some((_, State::Left)) => {}
                None => {
                    states[*node] = State::Left;
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}
