//! Seeded random graphs, against a plain walk along their edges.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::builder::Graph;
use crate::support::{Folder, run};

/// Each node notes its number, and then the bits of the input choose one of its ways on.
/// A way is a distance, and one past the last node ends the flow.
fn branching(ways: &[Vec<usize>]) -> Graph {
    let mut graph =
        Graph::main("random", "List<Int>", &["bits: List<Int>"]).read("trace", "trace: List<Int>");
    graph = graph.exec("start > note0");
    let mut ends = HashSet::new();
    let reached = (0..ways.len()).fold(HashSet::from([0]), |mut reached, at| {
        let onward: Vec<_> =
            ways[at].iter().map(|way| at + way).filter(|_| reached.contains(&at)).collect();
        reached.extend(onward);
        reached
    });
    for (at, ways_on) in ways.iter().enumerate().filter(|(at, _)| reached.contains(at)) {
        let [number, longer, note, bit, pick] =
            ["number", "longer", "note", "bit", "pick"].map(|it| format!("{it}{at}"));
        graph = graph.value(&number, at).op(&longer, "list.append", &["trace", &number]);
        graph = graph.write(&note, "trace: List<Int>", &longer).op(
            &bit,
            "list.get",
            &["start.bits", &number],
        );
        let outputs = match ways_on.len() {
            1 => vec![note.clone()],
            2 => {
                let test = format!("test{at}");
                graph = graph.value(&format!("zero{at}"), 0).op(
                    &test,
                    "comparison.eq",
                    &[&bit, &format!("zero{at}")],
                );
                graph = graph.branch(&pick, &test).exec(&format!("{note} > {pick}"));
                vec![format!("{pick}.then"), format!("{pick}.else")]
            }
            _ => {
                graph = graph
                    .add(&pick, "switch", json!({"cases": [0, 1]}))
                    .data(&bit, &format!("{pick}.value"));
                graph = graph.exec(&format!("{note} > {pick}"));
                ["case-0", "case-1", "default"].map(|arm| format!("{pick}.{arm}")).to_vec()
            }
        };
        for (output, way) in outputs.iter().zip(ways_on) {
            let target = format!("note{}", at + way);
            if at + way >= ways.len() && ends.insert(at + way) {
                graph = graph.end(&target, "trace");
            }
            graph = graph.exec(&format!("{output} > {target}"));
        }
    }
    graph
}

fn walk(ways: &[Vec<usize>], bits: &[usize]) -> Vec<usize> {
    let next = |at: &usize| Some(at + ways[*at][bits[*at].min(ways[*at].len() - 1)]);
    std::iter::successors(Some(0), |at| next(at).filter(|next| *next < ways.len())).collect()
}

/// Each step waits for some earlier ones, and adds one to the sum of their results.
fn joining(needs: &[Vec<usize>]) -> (Graph, i64) {
    let (mut graph, mut sums) =
        (Graph::main("random", "Int", &[]).value("one", 1), Vec::<i64>::new());
    let every = [(0..needs.len()).collect()];
    for (at, needs) in needs.iter().chain(&every).enumerate() {
        let needs: HashSet<_> = needs.iter().filter(|need| **need < at).collect();
        let (mut sum, step) = ("one".to_owned(), format!("step{at}"));
        graph = graph
            .add(&format!("join{at}"), "allOf", json!({}))
            .call(&step, "same")
            .exec(&format!("join{at} > {step}"));
        for need in (0..at).filter(|need| needs.contains(need)) {
            let added = format!("add{at}x{need}");
            graph = graph
                .op(&added, "math.add", &[&sum, &format!("step{need}.n")])
                .exec(&format!("step{need} > join{at}.{need}"));
            sum = added;
        }
        if needs.is_empty() {
            graph = graph.exec(&format!("start > join{at}"));
        }
        graph = graph.data(&sum, &format!("{step}.n"));
        sums.push(1 + needs.iter().map(|need| sums[**need]).sum::<i64>());
    }
    let last = needs.len();
    (graph.end("end", &format!("step{last}.n")).exec(&format!("step{last} > end")), sums[last])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 150, max_shrink_iters: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn branches_run_as_a_walk_does(
        ways in prop::collection::vec(prop::collection::vec(1..6usize, 1..4), 1..24),
        inputs in prop::collection::vec(prop::collection::vec(0..3usize, 24), 8),
    ) {
        let program = Folder::of(branching(&ways)).program();
        for bits in inputs {
            prop_assert_eq!(run(&program, &json!({"bits": bits})), Ok(json!(walk(&ways, &bits))), "{}", program);
        }
    }

    #[test]
    fn a_step_runs_after_all_that_it_waits_for(needs in prop::collection::vec(prop::collection::vec(0..10usize, 0..5), 1..12)) {
        let (graph, sum) = joining(&needs);
        let same = Graph::sub("same", &["n: Int"], &["n: Int"]).data("in.n", "out.n").exec("in > out");
        let program = Folder::of(graph).and("same.rocketflow", same).program();
        prop_assert_eq!(run(&program, &json!({})), Ok(json!(sum)), "{}", program);
    }
}
