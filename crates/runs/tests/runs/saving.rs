//! A machine that is saved and restored at every turn does what one that is left alone does.

use flowmcp_flow::ir::{Catch, Expr, Kind, Program, Var};
use flowmcp_flow::{Effect, Machine, Value};
use flowmcp_tool::{Code, Error};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::{LAST, at, flow, repeat, tool};

fn nested() -> Program {
    let catches = vec![Catch { kind: None, into: LAST, body: vec![tool("mend", "read")] }];
    let (body, finally) =
        (vec![repeat("twice", 2, vec![tool("risk", "read")])], vec![tool("tidy", "read")]);
    let each = Kind::ParallelEach {
        list: Expr::Literal(Value::list(vec![Value::Null; 4]).unwrap()),
        item: Var(1),
        index: Var(2),
        concurrency: 2,
        body: vec![at("try", Kind::Try { body, catches, finally })],
        result: Expr::read(LAST),
        into: LAST,
    };
    let branches = vec![vec![at("each", each)], vec![tool("a", "read"), tool("b", "read")]];
    Program::clone(&flow(vec![at("both", Kind::Parallel { branches })]).program)
}

/// Each turn says which open effect ends, and whether it fails.
fn trace(program: &Program, turns: &[(Index, bool)], saves: bool) -> String {
    let mut machine = Machine::start(program, &Default::default()).unwrap();
    let (mut open, mut ended): (Vec<Effect>, _) = (machine.advance(), Vec::new());
    for (which, fails) in turns {
        if let Some(outcome) = machine.outcome() {
            return format!("{ended:?} {outcome:?}");
        }
        if saves {
            let saved = serde_json::to_string(&machine.save(open.iter())).unwrap();
            (machine, open) =
                Machine::restore(program, serde_json::from_str(&saved).unwrap()).unwrap();
        }
        let id = open.remove(which.index(open.len())).id;
        let output = json!({ "id": id, "numbers": [0.1, 1e300, -7, u64::MAX] });
        machine
            .resolve(&id, if *fails { Err(Error::new(Code::HttpStatus, &id)) } else { Ok(output) });
        open.extend(machine.advance());
        ended.push(id);
    }
    panic!("the flow has fewer steps than that");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, failure_persistence: None, ..Default::default() })]

    #[test]
    fn in_any_order_and_with_any_failures(turns in prop::collection::vec((any::<Index>(), prop::bool::weighted(0.15)), 20)) {
        let program = nested();
        prop_assert_eq!(trace(&program, &turns, true), trace(&program, &turns, false));
    }
}
