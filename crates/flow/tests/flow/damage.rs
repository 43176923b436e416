//! Seeded damage: whatever a file holds, the check ends with diagnostics or a program that runs.

use std::fs;

use flowmcp_flow::Machine;
use flowmcp_flow::graph::NODE_TYPES;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::builder::Graph;
use crate::support::{Folder, MAIN, repository};

fn survives(folder: &Folder) {
    let compiled = folder.compile();
    assert_eq!(compiled.program.is_none(), compiled.errors().next().is_some());
    for found in compiled.diagnostics.iter().filter(|found| found.file == MAIN) {
        let text = &folder.0[std::path::Path::new(MAIN)];
        assert!(text.get(found.span.clone()).is_some() && !found.fix.is_empty(), "{found:?}");
    }
    let Some(program) = compiled.program else { return };
    if let Ok(mut machine) = Machine::start(&program, &Default::default()) {
        machine.advance();
    }
}

/// Control nodes with their data wired, and any exec edges between them.
fn tangle(kinds: &[usize], edges: &[(Index, Index, usize)]) -> Graph {
    let mut graph = Graph::main("tangle", "void", &[]).value("no", false).value("list", json!([1]));
    let mut outputs = vec![(0, "start".to_owned())];
    for (at, kind) in kinds.iter().enumerate() {
        let (kind, input, ways): (_, _, &[_]) = [
            ("ifElse", Some(("no", "condition")), &["then", "else"][..]),
            ("while", Some(("no", "condition")), &["body", "done"]),
            ("forEach", Some(("list", "list")), &["body", "done"]),
            ("forEachCompletable", Some(("list", "list")), &["body"]),
            ("listCompletable", None, &["1"]),
            ("tryCatch", None, &["try", "catch", "done"]),
            ("allOf", None, &["1"]),
            ("allOf", None, &["1"]),
            ("end", None, &[]),
        ][*kind];
        graph = graph.add(&format!("n{at}"), kind, json!({}));
        if let Some((from, to)) = input {
            graph = graph.data(from, &format!("n{at}.{to}"));
        }
        let earlier = outputs.len();
        outputs.extend(ways.iter().map(|way| (at + 1, format!("n{at}.{way}"))));
        graph = graph.exec(&format!("{} > n{at}", outputs[edges[at].0.index(earlier)].1));
    }
    edges[kinds.len()..].iter().fold(graph, |graph, (from, to, back)| {
        let (after, output) = from.get(&outputs);
        let first = if *back == 0 { 0 } else { *after };
        match first < kinds.len() {
            true => graph.exec(&format!("{output} > n{}", first + to.index(kinds.len() - first))),
            false => graph,
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 400, max_shrink_iters: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_spliced_file(edits in prop::collection::vec((any::<Index>(), 0..12usize, r#"[\[\]{}",:/*#\\é0a \n]{0,3}|null"#), 1..4)) {
        let mut text = fs::read_to_string(repository("examples/flows/expense.rocketflow")).unwrap();
        for (at, length, new) in edits {
            let at = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(at..text.floor_char_boundary(at + length), &new);
        }
        survives(&Folder::of(text));
    }

    #[test]
    fn any_nodes_with_any_edges(
        kinds in prop::collection::vec(prop::sample::select(NODE_TYPES.iter().collect::<Vec<_>>()), 1..8),
        edges in prop::collection::vec(any::<[Index; 4]>(), 0..16),
    ) {
        let mut graph = Graph::main("any", "Json", &[]).exec("start > 0");
        for (at, kind) in kinds.iter().enumerate() {
            graph = graph.add(&at.to_string(), kind.name.trim_end_matches("Node"), json!({}));
        }
        for [from, output, to, input] in edges {
            let (from, to) = (from.index(kinds.len()), to.index(kinds.len()));
            let (output, input) = (output.get(kinds[from].handles).id, input.get(kinds[to].handles).id);
            graph = graph.edge((&from.to_string(), output), (&to.to_string(), input));
        }
        survives(&Folder::of(graph));
    }

    #[test]
    fn any_control_flow(
        kinds in prop::collection::vec(0..9usize, 10),
        edges in prop::collection::vec((any::<Index>(), any::<Index>(), 0..30usize), 10..15),
    ) {
        survives(&Folder::of(tangle(&kinds, &edges)));
    }
}

#[test]
fn a_file_that_ends_in_a_comment() {
    for text in ["{\"nodes\": // é", "[ /* é", "[1, # 日本", "// é"] {
        survives(&Folder::of(text));
    }
}
