//! Flows at the limits of Java and of a run. Each takes the Int `n`.

use serde_json::{Value, json};

use super::{Graph, Output};

type Shape = fn(&mut Graph, Output) -> Output;

pub const SHAPES: [(&str, Shape); 8] = [
    ("longPath", long_path),
    ("longExpression", long_expression),
    ("diamonds", diamonds),
    ("manyCases", many_cases),
    ("longConstants", long_constants),
    ("longParallelBody", long_parallel_body),
    ("endlessLoop", endless_loop),
    ("endlessText", endless_text),
];

pub fn flow(name: &str, shape: Shape) -> Value {
    let mut graph = Graph::default();
    let n = graph.start("Json", &[("n", "Int")]).at("n");
    let result = shape(&mut graph, n);
    graph.end(result);
    graph.document("main", name)
}

/// Several thousand steps in a loop, any of which may end the flow.
fn long_path(graph: &mut Graph, n: Output) -> Output {
    let (list, sum) = (graph.value("List<Int>", [1, 2]), graph.read("sum", "Int"));
    let each = graph.step("forEach", json!({}), &[("list", list)]);
    let next = graph.operator("math.add", [sum.clone(), each.at("item")]);
    let is_reached = graph.operator("comparison.eq", [sum.clone(), n]);
    graph.tails = vec![each.at("body")];
    for step in 0..1500 {
        graph.write("sum", "Int", next.clone());
        if step % 30 == 0 {
            let branch = graph.step("ifElse", json!({}), &[("condition", is_reached.clone())]);
            graph.tails = vec![branch.at("then")];
            let place = graph.value("String", format!("step {step}"));
            graph.end(place);
            graph.tails = vec![branch.at("else")];
        }
    }
    graph.tails = vec![each.at("done")];
    sum
}

fn long_expression(graph: &mut Graph, n: Output) -> Output {
    (0..3000).fold(n.clone(), |sum, _| graph.operator("math.add", [sum, n.clone()]))
}

/// Written out, it would have 2 to the 200th operators, of which half never run.
fn diamonds(graph: &mut Graph, n: Output) -> Output {
    let (hundred, zero) = (graph.value("Int", 100), graph.value("Int", 0));
    let quotient = graph.operator("math.divide", [hundred, n.clone()]);
    let top = (0..200).fold(quotient, |it, _| graph.operator("math.max", [it.clone(), it]));
    let is_zero = graph.operator("comparison.eq", [n, zero.clone()]);
    let is_positive = graph.operator("comparison.gt", [top, zero]);
    graph.operator("logical.or", [is_zero, is_positive])
}

fn many_cases(graph: &mut Graph, n: Output) -> Output {
    let switch =
        graph.step("switch", json!({"cases": Vec::from_iter(0..500)}), &[("value", n.clone())]);
    for case in 0..500 {
        graph.tails = vec![switch.at(&format!("case-{case}"))];
        let square = graph.value("Int", case * case);
        graph.end(square);
    }
    graph.tails = vec![switch.at("default")];
    n
}

fn long_constants(graph: &mut Graph, n: Output) -> Output {
    let text = graph.value("String", "😀é\\u000a\0".repeat(9000));
    let numbers = graph.value("List<Int>", Vec::from_iter(0..20_000));
    let number = graph.operator("list.get", [numbers, n]);
    graph.operator("string.concat", [text, number])
}

/// Each item calls sub-flows, whose outputs are its own though they are read in another method.
fn long_parallel_body(graph: &mut Graph, n: Output) -> Output {
    let (list, text) = (graph.value("List<Int>", Vec::from_iter(0..8)), graph.value("String", "a"));
    let each = graph.step("forEachCompletable", json!({}), &[("list", list)]);
    graph.tails = vec![each.at("body")];
    let own = graph.operator("math.add", [each.at("item"), n]);
    let calls = Vec::from_iter((0..200).map(|_| {
        let data = json!({"selectedSubflow": "helper0.rocketflow"});
        graph.step("subflow", data, &[("n", own.clone()), ("text", text.clone())]).at("all")
    }));
    let item =
        graph.operator("string.concat", [calls[0].clone(), each.at("index"), calls[199].clone()]);
    graph.step("listCompletable", json!({}), &[("item", item)]).at("list")
}

/// A passed limit is not caught.
fn endless_loop(graph: &mut Graph, n: Output) -> Output {
    let (attempt, always) = (graph.step("tryCatch", json!({}), &[]), graph.value("Boolean", true));
    graph.tails = vec![attempt.at("try")];
    let repeat = graph.step("while", json!({}), &[("condition", always)]);
    graph.tails = vec![repeat.at("body")];
    graph.write("last", "Int", n.clone());
    graph.tails = vec![attempt.at("done")];
    n
}

fn endless_text(graph: &mut Graph, n: Output) -> Output {
    let (always, text) = (graph.value("Boolean", true), graph.read("text", "String"));
    let repeat = graph.step("while", json!({}), &[("condition", always)]);
    graph.tails = vec![repeat.at("body")];
    let doubled = graph.operator("string.concat", [text.clone(), text.clone(), n]);
    graph.write("text", "String", doubled);
    graph.tails = vec![repeat.at("done")];
    text
}
